import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { embindStandIn } from "./embind.ts";
import { has, type Test } from "./recognise.ts";
import { after, tie } from "./stand-ins.ts";

/** Skia counts what its objects share, so they can be freed in any order. */
const handle: TypeNote = {
  // Embind names each class at run time, so the names outlast minifiers. The record `$$` does not.
  is: (value) =>
    typeof value.isAliasOf === "function" &&
    value.$$ === undefined &&
    /^(Paint|Path(Builder|Effect)?|(Animated)?Image|(Color|Image|Mask)Filter|Shader|Surface|Font(Mgr|Collection)?|Typeface(FontProvider)?|Paragraph(Builder)?|Picture(Recorder)?|ContourMeasure(Iter)?|(Managed)?Animation|Blender|ColorSpace|DebugTrace|GrDirectContext|RuntimeEffect|TextBlob|Vertices)$/.test(
      value.constructor?.name,
    ),
  // Only `dispose` frees the pixels that `MakeSurface` allocates.
  free: (value) => (typeof value.dispose === "function" ? value.dispose() : value.delete()),
  freed: (value) => value.isDeleted(),
  frees: ["delete", "deleteLater"],
  bytes: (value) =>
    "height" in value && "width" in value && !value.isDeleted() ? value.width() * value.height() * 4 : 0,
  standIn: (value) => {
    after(value, ["getCanvas", "beginRecording"], (canvas) => tie(canvas, value));
    return embindStandIn(value);
  },
  plain: true,
  unique: true,
};

/** It has no stand-in: its address is a number that anyone can keep, and `Free` leaves no trace but on the block. */
const block: TypeNote = {
  is: (value) => value._ck === true && "toTypedArray" in value,
  // A block does not lead to the module that frees it, so `Malloc` leaves the way on it.
  free: (value) => value["tsarc.module"]?.Free(value),
  freed: (value) => value.toTypedArray === null,
  bytes: (value) => value.toTypedArray?.().byteLength ?? 0,
};

function named(name: string): Test {
  return (value) => "isAliasOf" in value && !("$$" in value) && value.constructor?.name === name;
}

const NAMED = ["Image", "Paint", "ParagraphBuilder", "PathBuilder", "PictureRecorder", "RuntimeEffect"];
const isRoot = has("MakeSurface", "Malloc", "Color4f");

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
    if (typeof draw !== "function") return call.invoke();
    const holds = [call.hold(surface), call.hold(draw)];
    call.args[0] = (canvas: Handle): void => {
      // The flush follows the callback.
      queueMicrotask(() => holds.forEach((letGo) => letGo()));
      call.nested((frame) => frame.callback(draw, { result: "ignored" })(frame.depend(canvas, surface)));
    };
    return call.invoke();
  },
};

/** A paint lists its effects, for whatever takes a copy of it. */
const copiesPaint: MemberNote = {
  via: (call) => {
    const key = "tsarc.effects";
    const effects = { ...call.receiver[key] };
    const copy = call.own(call.invoke());
    if (!call.isCounted(copy)) return copy;
    Object.defineProperty(copy, key, { value: effects, configurable: true });
    for (const [role, effect] of Object.entries(effects)) call.keep(copy, effect, role);
    return copy;
  },
};

/** A canvas does not lead to its surface or recorder, so this leaves the way on it. */
const givesCanvas: MemberNote = {
  result: "dependent",
  via: (call) => {
    const canvas = call.invoke();
    if (canvas) Reflect.defineProperty(canvas, "tsarc.owner", { value: call.receiver, configurable: true });
    return canvas;
  },
};

/** A recorder keeps the effects and pictures that are drawn with. A surface keeps those of each open layer. */
const draws: MemberNote = {
  via: (call) => {
    const result = call.invoke();
    const owner = call.receiver["tsarc.owner"] ?? call.receiver;
    const records = "beginRecording" in owner;
    // Only `saveLayer` gives a number, which is its depth.
    if (!records && typeof result !== "number") return result;
    const needed = call.args.flatMap((each) =>
      each?.cullRect || each?.getOutputBounds || each?.getLineMetrics
        ? [each]
        : Object.values(each?.["tsarc.effects"] ?? {}),
    );
    const key = "tsarc.recorded";
    if (records && !(key in owner)) Object.defineProperty(owner, key, { value: new Set() });
    for (const [index, each] of needed.entries()) {
      if (!records) call.keep(owner, each, `layer ${result} ${index}`);
      else if (!owner[key].has(each)) call.keep(owner, each, `recorded ${owner[key].add(each).size}`);
    }
    return result;
  },
};

/** The picture takes over what the recorder has kept. */
const finishesRecording: MemberNote = {
  via: (call) => {
    const picture = call.own(call.invoke());
    if (!call.isCounted(picture)) return picture;
    const recorded = call.receiver["tsarc.recorded"];
    for (const [index, each] of [...(recorded ?? [])].entries()) {
      call.keep(picture, each);
      call.keep(call.receiver, undefined, `recorded ${index + 1}`);
    }
    recorded?.clear();
    return picture;
  },
};

/** A builder keeps the effects of its paints until it is reset, and so does each paragraph that it builds. */
const paragraphs: Record<string, MemberNote> = {
  "ParagraphBuilder.pushPaintStyle": {
    via: (call) => {
      const [builder, key] = [call.receiver, "tsarc.recorded"];
      call.invoke();
      if (!(key in builder)) Object.defineProperty(builder, key, { value: [] });
      for (const effect of call.args.flatMap((each) => Object.values(each?.["tsarc.effects"] ?? {})))
        call.keep(builder, effect, `recorded ${builder[key].push(effect)}`);
    },
  },
  "ParagraphBuilder.build": {
    via: (call) => {
      const paragraph = call.own(call.invoke());
      if (!call.isCounted(paragraph)) return paragraph;
      for (const effect of call.receiver["tsarc.recorded"] ?? []) call.keep(paragraph, effect);
      return paragraph;
    },
  },
  "ParagraphBuilder.reset": {
    via: (call) => {
      call.invoke();
      const recorded = call.receiver["tsarc.recorded"] ?? [];
      for (; recorded.length > 0; recorded.pop()) call.keep(call.receiver, undefined, `recorded ${recorded.length}`);
    },
  },
};

export const canvasKit: Notes = defineNotes({
  package: "canvaskit-wasm",
  versions: "~0.42.0",
  globals: ["CanvasKit"],
  root: isRoot,
  classes: {
    CanvasKit: isRoot,
    ...Object.fromEntries(NAMED.map((name) => [name, named(name)])),
    SkPicture: named("Picture"),
    ColorSpaceEnumValues: has("SRGB", "DISPLAY_P3", "Equals"),
    ImageFilterFactory: has("MakeDropShadowOnly", "MakeCompose"),
    RuntimeEffectFactory: has("MakeTraced", "Make"),
    ShaderFactory: has("MakeFractalNoise", "MakeBlend"),
  },
  types: {
    Surface: {
      ...handle,
      is: (value) => typeof value.isAliasOf === "function" && typeof value.makeImageSnapshot === "function",
      frees: ["delete", "deleteLater", "dispose"],
    },
    // Its `delete` works, and breaks the surface or recorder that it belongs to.
    Canvas: {
      is: (value) => typeof value.isAliasOf === "function" && typeof value.drawPaint === "function",
      frees: ["delete", "deleteLater"],
      plain: true,
    },
    EmbindObject: handle,
    MallocObj: block,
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

    "Surface.getCanvas": givesCanvas,
    "PictureRecorder.beginRecording": givesCanvas,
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

    "CanvasKit.Malloc*": {
      via: (call) => {
        const made = call.invoke();
        if (made?._ck === true) Reflect.defineProperty(made, "tsarc.module", { value: call.receiver });
        return made;
      },
    },
    "CanvasKit.Free": { manual: "freesArguments", rest: "borrowed" },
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
    "Paint.copy": copiesPaint,
    "Paint.setShader": {
      via: (call) => {
        const [paint, key] = [call.receiver, "tsarc.effects"];
        call.invoke();
        Object.defineProperty(paint, key, { value: { ...paint[key], shader: call.args[0] }, configurable: true });
        call.keep(paint, call.args[0], "shader");
      },
    },
    "Paint.setBlender": {
      via: (call) => {
        const [paint, key] = [call.receiver, "tsarc.effects"];
        call.invoke();
        Object.defineProperty(paint, key, { value: { ...paint[key], blender: call.args[0] }, configurable: true });
        call.keep(paint, call.args[0], "blender");
      },
    },
    "Paint.setImageFilter": {
      via: (call) => {
        const [paint, key] = [call.receiver, "tsarc.effects"];
        call.invoke();
        Object.defineProperty(paint, key, { value: { ...paint[key], filter: call.args[0] }, configurable: true });
        call.keep(paint, call.args[0], "filter");
      },
    },
    ...paragraphs,
    "Canvas.draw*": draws,
    "Canvas.saveLayer": draws,
    "PictureRecorder.finishRecordingAsPicture": finishesRecording,
    "SkPicture.makeShader": { receiver: "keptByResult" },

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
