import { bridgeTransfer } from "tsarc";

const tick = () => new Promise<void>((resolve) => setTimeout(resolve));

function painted(colour: string): OffscreenCanvas {
  const canvas = new OffscreenCanvas(32, 32);
  const context = canvas.getContext("2d")!;
  context.fillStyle = colour;
  context.fillRect(0, 0, 32, 32);
  return canvas;
}

const frameOf = (colour: string, timestamp = 0) => new VideoFrame(painted(colour), { timestamp });

/** Drawing a closed image throws. */
function colourOf(image: CanvasImageSource): string {
  const context = new OffscreenCanvas(1, 1).getContext("2d")!;
  context.drawImage(image, 0, 0);
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return red > 128 ? "red" : green > 128 ? "lime" : blue > 128 ? "blue" : "black";
}

function framesOf(colours: string[]): ReadableStream<VideoFrame> {
  const waiting = colours.map((colour, index) => frameOf(colour, index));
  return new ReadableStream<VideoFrame>({
    pull(controller) {
      const frame = waiting.at(0);
      if (frame === undefined) return controller.close();
      controller.enqueue(frame);
      waiting.shift();
    },
  });
}

export async function framesAndBitmaps() {
  const clone = frameOf("red").clone();
  const copy = structuredClone({ frame: frameOf("blue") });
  const bitmap = await createImageBitmap(frameOf("lime"));
  const bytes = new Uint8Array(32 * 32 * 4);
  const start = () => ({ copied: frameOf("white").copyTo(bytes) });
  await start().copied;
  const shown = new OffscreenCanvas(32, 32);
  shown.getContext("bitmaprenderer")!.transferFromImageBitmap(painted("red").transferToImageBitmap());
  return [colourOf(clone), colourOf(copy.frame), colourOf(bitmap), bytes[0], colourOf(shown)];
}

export async function imageDecoder() {
  const data = await (await painted("blue").convertToBlob()).arrayBuffer();
  const { image } = await new ImageDecoder({ data, type: "image/png" }).decode();
  await tick();
  return colourOf(image);
}

export async function videoCodec() {
  const kept: VideoFrame[] = [];
  const decoder = new VideoDecoder({
    output(frame) {
      if (frame.timestamp % 20 === 0) kept.push(frame);
    },
    error: reportError,
  });
  const encoder = new VideoEncoder({ output: (chunk) => decoder.decode(chunk), error: reportError });
  decoder.configure({ codec: "vp8" });
  encoder.configure({ codec: "vp8", width: 32, height: 32 });
  for (let index = 0; index < 60; index++)
    encoder.encode(frameOf(["red", "lime", "blue"][Math.floor(index / 20)], index));
  await encoder.flush();
  await decoder.flush();
  encoder.close();
  decoder.close();
  return kept.map(colourOf);
}

export async function audioCodec() {
  const format = { sampleRate: 48_000, numberOfChannels: 1 };
  let last: AudioData | undefined;
  const decoder = new AudioDecoder({
    async output(data) {
      await Promise.resolve();
      last = data;
    },
    error: reportError,
  });
  const encoder = new AudioEncoder({ output: (chunk) => decoder.decode(chunk), error: reportError });
  decoder.configure({ codec: "opus", ...format });
  encoder.configure({ codec: "opus", ...format });
  for (let index = 0; index < 10; index++) {
    const data = Float32Array.from({ length: 960 }, (_, at) => Math.sin(at / 8) / 2);
    encoder.encode(new AudioData({ ...format, format: "f32", numberOfFrames: 960, timestamp: index * 20_000, data }));
  }
  await encoder.flush();
  await decoder.flush();
  decoder.close();
  const samples = new Float32Array(last!.numberOfFrames);
  last!.copyTo(samples, { planeIndex: 0, format: "f32-planar" });
  return samples.some((sample) => sample !== 0);
}

export async function pipedStreams() {
  const seen: VideoFrame[] = [];
  const filter = new TransformStream<VideoFrame, VideoFrame>({
    async transform(frame, controller) {
      await tick();
      if (frame.timestamp === 0) controller.enqueue(frame);
      if (frame.timestamp === 2) controller.enqueue(new VideoFrame(frame, { timestamp: 7 }));
    },
  });
  await framesOf(["red", "lime", "blue"])
    .pipeThrough(filter)
    .pipeTo(new WritableStream<VideoFrame>({ write: (frame) => void seen.push(frame) }));
  return seen.map((frame) => `${colourOf(frame)} ${frame.timestamp}`);
}

export async function readersAndWriters() {
  const { readable, writable } = new TransformStream<VideoFrame, VideoFrame>();
  const writer = writable.getWriter();
  const shared = frameOf("lime");
  for (const frame of [shared, frameOf("red"), shared]) void writer.write(frame);
  void writer.close();
  const colours: string[] = [];
  const reader = readable.getReader();
  for (let step = await reader.read(); !step.done; step = await reader.read()) colours.push(colourOf(step.value));
  for await (const frame of framesOf(["blue", "red"])) colours.push(colourOf(frame));
  return [...colours, colourOf(shared)];
}

declare const camera: () => ReadableStream<VideoFrame>;
declare const filmed: () => MediaStream;

export async function framesFromTheBrowser() {
  const { value } = await camera().getReader().read();
  const colours = [colourOf(value!)];
  for await (const frame of camera()) if (colours.push(colourOf(frame)) === 3) break;
  return colours;
}

/** The page's own declarations lack this class. */
export async function trackProcessor() {
  const [track] = filmed().getVideoTracks();
  // oxlint-disable-next-line typescript/no-explicit-any -- the case is about an untyped stream
  const { readable } = new (globalThis as any).MediaStreamTrackProcessor({ track });
  const reader = readable.getReader();
  const colours: string[] = [];
  for (let count = 0; count < 3; count++) colours.push(colourOf((await reader.read()).value));
  track.stop();
  return colours;
}

export function eitherContext() {
  const contexts = [document.createElement("canvas").getContext("2d")!, new OffscreenCanvas(1, 1).getContext("2d")!];
  return contexts.map((context) => {
    context.drawImage(frameOf("red"), 0, 0);
    return context.getImageData(0, 0, 1, 1).data[0];
  });
}

export async function worker() {
  const thread = new Worker("worker.js", { type: "module" });
  const ask = (frame: VideoFrame, transfer: boolean) =>
    new Promise<ImageBitmap>((resolve) => {
      thread.addEventListener("message", (event) => resolve(bridgeTransfer<ImageBitmap>(event.data)), { once: true });
      thread.postMessage({ frame }, transfer ? [frame] : []);
    });
  const copied = frameOf("red");
  const bitmaps = [await ask(copied, false), await ask(frameOf("blue"), true)];
  return [colourOf(copied), ...bitmaps.map((bitmap) => `${colourOf(bitmap)} ${bitmap.width}`)];
}

export function manyFrames() {
  const canvas = painted("red");
  let latest = frameOf("blue");
  for (let timestamp = 0; timestamp < 10_000; timestamp++) latest = new VideoFrame(canvas, { timestamp }).clone();
  return latest.timestamp;
}
