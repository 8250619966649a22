// The browser's frames and bitmaps, and the codecs, canvases and messages that they pass through.
import { type Call, defineNotes, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { each } from "../standard/collections.ts";
import { streams } from "./web-streams.ts";

/**
 * Closing twice does nothing, so one that was transferred or given to a canvas needs no care. None has a stand-in: the
 * browser closes one that it collects.
 */
const closable: Omit<TypeNote, "is"> = {
  free: (value) => value.close(),
  frees: ["close"],
  plain: true,
  finalized: true,
};

/** Each output is the callback's to close. Closing the decoder lets go of what the callback captures. */
const decoding = (call: Call): unknown => {
  const init = call.args[0];
  const { output, error } = init ?? {};
  if (typeof output !== "function") return call.invoke();
  call.args[0] = { error, output: call.callback(output, { args: "owned", result: "ignored" }) };
  const decoder = call.invoke();
  call.keep(decoder, output, "output");
  call.keep(decoder, error, "error");
  const close = (): void => {
    Object.getPrototypeOf(decoder).close.call(decoder);
    call.keep(decoder, undefined, "output");
    call.keep(decoder, undefined, "error");
  };
  return Object.defineProperty(decoder, "close", { value: close, writable: true, configurable: true });
};

const borrows: MemberNote = {};
const creates: MemberNote = { result: "owned" };
const GLOBAL = " WindowOrWorkerGlobalScope";

export const webMedia: Notes = defineNotes({
  package: "standard",
  // By tag, because the classes are missing in Node and differ between frames.
  types: {
    VideoFrame: {
      ...closable,
      is: (value) => value[Symbol.toStringTag] === "VideoFrame",
      freed: (value) => value.codedWidth === 0,
      bytes: (value) => value.codedWidth * value.codedHeight * 4,
    },
    AudioData: {
      ...closable,
      is: (value) => value[Symbol.toStringTag] === "AudioData",
      freed: (value) => value.numberOfFrames === 0,
      bytes: (value) => value.numberOfFrames * value.numberOfChannels * 4,
    },
    ImageBitmap: {
      ...closable,
      is: (value) => value[Symbol.toStringTag] === "ImageBitmap",
      freed: (value) => value.width === 0,
      bytes: (value) => value.width * value.height * 4,
    },
    // The platform's records are not searched, so this one frees its frame itself.
    ImageDecodeResult: {
      is: (value) => "complete" in value && value.image?.[Symbol.toStringTag] === "VideoFrame",
      free: (value) => value.image.close(),
      finalized: true,
      plain: true,
    },
  },
  members: {
    ...streams,
    "VideoFrame.copyTo": { receiver: "untilSettled", result: "immortal" },
    ...each(GLOBAL, "createImageBitmap", { result: "owned", args: ["untilSettled"] }),
    "OffscreenCanvas.transferToImageBitmap": creates,
    "ImageDecoder.decode": creates,
    "ImageCapture.grabFrame": creates,

    ...each("VideoDecoder AudioDecoder", "constructor", { args: ["borrowed"], via: decoding }),
    // An encoder takes a clone of its own.
    ...each("VideoEncoder AudioEncoder", "encode", borrows),

    "CanvasDrawImage.drawImage": borrows,
    "CanvasFillStrokeStyles.createPattern": borrows,
    "ImageBitmapRenderingContext.transferFromImageBitmap": borrows,
    ...each("WebGLRenderingContext WebGL2RenderingContext", "texImage2D texSubImage2D", borrows),
    ...each("WebGL2RenderingContext", "texImage3D texSubImage3D", borrows),
    "GPUQueue.copyExternalImageToTexture": borrows,

    // A message is copied or transferred before the call returns.
    ...each(" Window DedicatedWorkerGlobalScope Worker MessagePort BroadcastChannel", "postMessage", borrows),
    // Several listeners can read one message, and nothing shows which is the last. So its frames are left alone.
    "MessageEvent.data": { result: "borrowed" },
    ...each(GLOBAL, "structuredClone", creates),
  },
});
