import { type Call, defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { shared } from "../../runtime/core/shared.ts";
import { embindStandIn } from "./embind.ts";
import { has, type Test } from "./recognise.ts";
import { after, tie } from "./stand-ins.ts";

/** Embind names each class at run time, so the names outlast minifiers. The record `$$`, which others have, does not. */
const classOf = (value: Handle): unknown => "isAliasOf" in value && !("$$" in value) && value.constructor?.name;

const CLASSES = new Set<unknown>(
  `AnimatedImage Animation Blender ColorFilter ColorSpace ContourMeasure ContourMeasureIter DebugTrace Font
  FontCollection FontMgr GrDirectContext Image ImageFilter ManagedAnimation MaskFilter Paint Paragraph ParagraphBuilder
  Path PathBuilder PathEffect Picture PictureRecorder RuntimeEffect Shader Surface TextBlob Typeface
  TypefaceFontProvider Vertices`.split(/\s+/),
);

/** Skia counts what its objects share, so they can be freed in any order. */
const handle: TypeNote = {
  is: (value) => CLASSES.has(classOf(value)),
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

/**
 * A block has no stand-in: its address is a number that anyone can keep, and `Free` leaves a trace only on the block.
 */
const block: TypeNote = {
  is: (value) => value._ck === true && "toTypedArray" in value,
  // A block does not refer to the module that frees it, so the note for `Malloc` records that on it.
  free: (value) => value["tsarc.module"]?.Free(value),
  freed: (value) => value.toTypedArray === null,
  bytes: (value) => value.toTypedArray?.().byteLength ?? 0,
};

function named(name: string): Test {
  return (value) => classOf(value) === name;
}

const NAMED = `ContourMeasure Font Image ImageFilter Paint ParagraphBuilder Path PathBuilder PictureRecorder
  RuntimeEffect Vertices`.split(/\s+/);
const isRoot = has("MakeSurface", "Malloc", "Color4f");

const view: MemberNote = { result: "view" };
const needsFirstArgument: MemberNote = { args: ["keptByResult"] };

const reportsErrors: MemberNote = { args: ["borrowed", { keep: "borrowed", callback: { result: "ignored" } }] };
const needsArguments: MemberNote = { rest: "keptByResult" };

/**
 * The surface draws and flushes on a later frame, and must last until then. The frame's callback keeps it, so that the
 * collector lets it go if the frame is cancelled.
 */
const drawsLater: MemberNote = {
  args: ["borrowed"],
  via: (call) => {
    const surface = call.receiver;
    const draw = call.args[0];
    if (typeof draw !== "function") return call.invoke();
    const frame = (canvas: Handle): void => {
      // The flush follows the callback.
      queueMicrotask(() => keep(undefined, undefined));
      call.nested((run) => run.callback(draw, { result: "ignored" })(run.depend(canvas, surface)));
    };
    const keep = (...values: unknown[]): void => values.forEach((value, at) => call.keep(frame, value, `${at}`));
    keep(surface, draw);
    call.args[0] = frame;
    return call.invoke();
  },
};

/** These fill in the array at this position, if they are given one, and give it back. It may be a view of a block. */
const OUTPUTS = {
  "Canvas.getDeviceClipBounds": 0,
  "Canvas.readPixels": 3,
  "ContourMeasure.getPosTan": 1,
  "Font.getGlyphBounds": 2,
  "Font.getGlyphIDs": 2,
  "Font.getGlyphWidths": 2,
  "Image.readPixels": 3,
  "ImageFilter.getOutputBounds": 2,
  "Path.computeTightBounds": 0,
  "Path.getBounds": 0,
  "Path.getPoint": 1,
  "PathBuilder.getBounds": 0,
  "SkPicture.cullRect": 0,
  "SkottieAnimation.seek": 1,
  "SkottieAnimation.seekFrame": 1,
  "SkottieAnimation.size": 0,
  "Typeface.getGlyphIDs": 2,
  "Vertices.bounds": 0,
};

/** The emulated canvas's contexts, paths and images are declared as the browser's, and look like them. */
const emulated = shared("canvaskit.emulated", new WeakSet<object>());
const emulates: MemberNote = {
  ...view,
  via: (call) => {
    const part = call.invoke();
    if (typeof part === "object" && part !== null) emulated.add(part);
    return part;
  },
};

const EFFECTS = "tsarc.effects";

/** A paint keeps the effect that it has in each role. */
function setsEffect(role: string): MemberNote {
  const via = (call: Call): unknown => {
    const { receiver: paint, args } = call;
    const result = call.invoke();
    Object.defineProperty(paint, EFFECTS, { value: { ...paint[EFFECTS], [role]: args[0] }, configurable: true });
    call.keep(paint, args[0], role);
    return result;
  };
  return { via };
}

/** A paint lists its effects, for whatever takes a copy of it. */
const copiesPaint: MemberNote = {
  via: (call) => {
    const effects = call.receiver[EFFECTS];
    if (effects === undefined) return call.invoke();
    const copy = call.own(call.invoke());
    if (!call.isCounted(copy)) return copy;
    Object.defineProperty(copy, EFFECTS, { value: effects, configurable: true });
    for (const [role, effect] of Object.entries(effects)) call.keep(copy, effect, role);
    return copy;
  },
};

/** A canvas does not refer to its surface or recorder, so this records its owner on it. */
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
  spares: ["Font", "Image", "Paint", "Path", "TextBlob", "Vertices"],
  via: (call) => {
    const result = call.invoke();
    const owner = call.receiver["tsarc.owner"] ?? call.receiver;
    const records = "beginRecording" in owner;
    // Only `saveLayer` gives a number, which is its depth.
    if (!records && typeof result !== "number") return result;
    const needed = call.args.flatMap((each) =>
      each?.cullRect || each?.getOutputBounds || each?.getLineMetrics ? [each] : Object.values(each?.[EFFECTS] ?? {}),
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
      for (const effect of call.args.flatMap((each) => Object.values(each?.[EFFECTS] ?? {})))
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
  versions: ">=0.39.0 <0.43",
  globals: ["CanvasKit"],
  root: isRoot,
  classes: {
    CanvasKit: isRoot,
    ...Object.fromEntries(NAMED.map((name) => [name, named(name)])),
    EmulatedCanvas2DContext: (value) => emulated.has(value),
    SkPicture: named("Picture"),
    SkottieAnimation: has("isAliasOf", "seekFrame", "fps"),
    Typeface: named("Typeface"),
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
    // A canvas's `delete` works, but breaks the surface or recorder that it belongs to.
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
    // Up to 0.40 a path is its own builder.
    "Path.close": { result: "borrowed" },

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
    ...Object.fromEntries(Object.entries(OUTPUTS).map(([key, viewOf]) => [key, { viewOf }])),
    "CanvasKit.MakeRasterDirectSurface": { args: ["borrowed", "keptByResult"] },

    // A runtime effect reads a block of uniforms in place, so whatever Skia builds on its shader needs that block.
    "RuntimeEffect.make*": needsArguments,
    "RuntimeEffectFactory.MakeTraced": needsArguments,
    "ShaderFactory.MakeBlend": needsArguments,
    "ImageFilterFactory.Make*": needsArguments,
    "Paint.copy": copiesPaint,
    "Paint.setShader": setsEffect("shader"),
    "Paint.setBlender": setsEffect("blender"),
    "Paint.setImageFilter": setsEffect("filter"),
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
    "EmulatedCanvas2D.getContext": emulates,
    "EmulatedCanvas2D.makePath2D": emulates,
    "EmulatedCanvas2D.decodeImage": emulates,
  },
});
