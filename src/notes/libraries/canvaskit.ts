import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";

/** Skia counts what its objects share, so they can be freed in any order. */
const handle: TypeNote = {
  is: (value) => typeof value.isAliasOf === "function" && typeof value.drawPaint !== "function",
  // Only `dispose` frees the pixels that `MakeSurface` allocates.
  free: (value) => (typeof value.dispose === "function" ? value.dispose() : value.delete()),
  freed: (value) => value.isDeleted(),
  frees: ["delete", "deleteLater"],
  plain: true,
};

const view: MemberNote = { result: "view" };
const needsFirstArgument: MemberNote = { args: ["keptByResult"] };

const reportsErrors: MemberNote = { args: ["borrowed", { keep: "borrowed", callback: { result: "ignored" } }] };
const needsArguments: MemberNote = { rest: "keptByResult" };

/** The surface draws and flushes on a later frame, and must last until then. */
const drawsLater: MemberNote = {
  args: ["borrowed"],
  via: (call) => {
    const surface = call.receiver;
    const draw = call.args[0];
    const holds = [call.hold(surface), call.hold(draw)];
    call.args[0] = (canvas: Handle): void => {
      // The flush follows the callback.
      queueMicrotask(() => holds.forEach((letGo) => letGo()));
      call.nested((frame) => frame.callback(draw, { result: "ignored" })(frame.depend(canvas, surface)));
    };
    return call.invoke();
  },
};

export const canvasKit: Notes = defineNotes({
  package: "canvaskit-wasm",
  versions: "~0.42.0",
  types: {
    EmbindObject: handle,
    Surface: { ...handle, frees: ["delete", "deleteLater", "dispose"] },
    // Its `delete` works, and breaks the surface or recorder that it belongs to.
    Canvas: { is: (value) => typeof value.drawPaint === "function", frees: ["delete", "deleteLater"], plain: true },
    MallocObj: {
      is: (value) => value._ck === true && "toTypedArray" in value,
      // A block does not lead to the module that frees it, so `Malloc` leaves the way on it.
      free: (value) => value[Symbol.for("tsarc.module")]?.Free(value),
      freed: (value) => value.toTypedArray === null,
    },
    EmulatedCanvas2D: {
      is: (value) => typeof value.makePath2D === "function",
      free: (value) => value.dispose(),
      frees: ["dispose"],
    },
  },
  uncounted: ["CanvasKit", "ColorSpaceEnumValues"],
  // Only plain records and constants have properties that are handles.
  defaults: { read: { result: "borrowed" } },
  members: {
    "ColorSpaceEnumValues.*": { result: "immortal" },

    "Surface.getCanvas": { result: "dependent" },
    "PictureRecorder.beginRecording": { result: "dependent" },
    "Surface.drawOnce": drawsLater,
    "Surface.requestAnimationFrame": drawsLater,

    "WebGPUCanvasContext.requestAnimationFrame": { args: [{ keep: "collected", callback: { result: "ignored" } }] },

    // These fill in the record that they are given, and give it back.
    "ParagraphStyle.constructor": { result: "borrowed" },
    "SlottableTextProperty.constructor": { result: "borrowed" },
    "TextStyle.constructor": { result: "borrowed" },
    "RuntimeEffectFactory.Make": reportsErrors,
    "RuntimeEffectFactory.MakeForBlender": reportsErrors,

    // Declared as giving a `Path`; it gives the builder.
    "PathBuilder.close": { result: "borrowed" },
    // A fluent builder is often shared, so counting does the deleting.
    "PathBuilder.detachAndDelete": { via: (call) => call.receiver.detach() },

    "CanvasKit.Malloc*": {
      via: (call) => Object.defineProperty(call.invoke(), Symbol.for("tsarc.module"), { value: call.receiver }),
    },
    "CanvasKit.Free": { manual: "freesArguments" },
    "MallocObj.toTypedArray": view,
    "MallocObj.subarray": view,
    "Canvas.readPixels": { viewOf: 3 },
    "Image.readPixels": { viewOf: 3 },
    "CanvasKit.MakeRasterDirectSurface": { args: ["borrowed", "keptByResult"] },

    // A runtime effect reads a block of uniforms in place, so whatever Skia builds on its shader needs that block.
    "RuntimeEffect.make*": needsArguments,
    "RuntimeEffectFactory.MakeTraced": needsArguments,
    "ShaderFactory.MakeBlend": needsArguments,
    "ImageFilterFactory.Make*": needsArguments,
    "Paint.copy": { receiver: "keptByResult" },
    "Paint.setShader": { via: (call) => (call.invoke(), call.keep(call.receiver, call.args[0], "shader")) },
    "Paint.setBlender": { via: (call) => (call.invoke(), call.keep(call.receiver, call.args[0], "blender")) },
    "Paint.setImageFilter": { via: (call) => (call.invoke(), call.keep(call.receiver, call.args[0], "filter")) },

    "CanvasKit.MakeOnScreenGLSurface": needsFirstArgument,
    "CanvasKit.MakeRenderTarget": needsFirstArgument,
    "CanvasKit.MakeGPUTextureSurface": needsFirstArgument,
    // The source is read when the image is first drawn.
    "CanvasKit.MakeLazyImageFromTextureSource": needsFirstArgument,

    // The canvas frees what these use.
    "EmulatedCanvas2D.getContext": view,
    "EmulatedCanvas2D.makePath2D": view,
    "EmulatedCanvas2D.decodeImage": view,
  },
});
