import { defineNotes, type Call, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { has, orItsClass, type Test } from "./recognise.ts";
import { leftToFinalizer } from "./stand-ins.ts";

function bytes(value: Handle): number {
  if (value.pointer === 0) return 0;
  if ("getPixels" in value) return value.getStride() * value.getHeight();
  return "asUint8Array" in value ? value.getLength() : (value.heldBytes ?? 0);
}

/** A test for a class and its instances, by some of their methods. */
function withMethods(...names: string[]): Test {
  return orItsClass(has("destroy", ...names));
}

/** Use after a free gives wrong answers and no exception. `PDFObject.Null` has no pointer, and is not counted. */
const userdata: TypeNote = {
  finalized: true,
  is: (value) => typeof value.pointer === "number" && value.pointer !== 0 && "_drop" in (value.constructor ?? {}),
  free: (value) => {
    // A page caches the wrappers of its annotations, and nothing else frees them.
    if ("_annots" in value) {
      const cached = [value._annots, value._widgets, value[Symbol.for("tsarc.deleted")]];
      for (const annotation of cached.flat()) annotation?.destroy();
    }
    value.destroy();
  },
  freed: (value) => value.pointer === 0,
  frees: ["destroy"],
  bytes,
  standIn: (value) => leftToFinalizer(value, "pointer", "destroy", bytes(value)),
  // An object of a PDF file does not keep its document alive.
  owner: (value) => value._doc,
};

const live =
  (test: Test): Test =>
  (value) =>
    userdata.is(value) && test(value);

const memory: TypeNote = { ...userdata, plain: true };

/**
 * Many calls wrap their arguments in buffers and PDF objects, and leave those to the finalizer.
 * Registering with it is the only sign of them, so that is watched for the length of the call.
 */
const freeingTemporaries = (call: Call): unknown => {
  const registry: Handle = FinalizationRegistry.prototype;
  const register = registry.register;
  const made: Handle[] = [];
  const watching = function (this: unknown, target: Handle, ...rest: unknown[]): unknown {
    if (typeof target?.asUint8Array === "function" || typeof target.isIndirect === "function") made.push(target);
    return register.call(this, target, ...rest);
  };
  const visit = call.args[0];
  if (typeof visit === "function") {
    // The callback of `forEach` is given a new object each time. What it makes is its own affair.
    call.args[0] = (value: unknown, ...rest: unknown[]): unknown => {
      registry.register = register;
      try {
        return call.nested((step) => step.callback(visit, { result: "ignored" })(step.own(value), ...rest));
      } finally {
        registry.register = watching;
      }
    };
  }
  registry.register = watching;
  try {
    return call.invoke();
  } finally {
    registry.register = register;
    for (const temporary of made) call.own(temporary);
  }
};

/** Before 1.26.4, a device's arguments and the device of a new page take no reference. Only the source shows it. */
const takesReferences = (): boolean => String((globalThis as Handle).$libmupdf_device?.fill_path).includes("keep_path");

/** The methods of a walker or device are given new handles, even for parameters that they do not declare. */
const visiting = (call: Call): unknown => {
  const visitor = call.args[0];
  if (typeof visitor !== "object" || visitor === null) return call.invoke();
  const owns = call.receiver?.walk !== undefined || takesReferences();
  call.args[0] = new Proxy(
    {},
    {
      get: (_, name): unknown => {
        if (typeof visitor[name] !== "function") return undefined;
        // A shade is the exception: its wrapper takes no reference.
        const note = { args: owns && name !== "fillShade" ? "owned" : "borrowed", result: "ignored" } as const;
        return call.callback(visitor[name], note).bind(visitor);
      },
    },
  );
  return call.invoke();
};

const converts: MemberNote = { via: freeingTemporaries };
const opens: MemberNote = { ...converts, args: ["keptByResult"] };
const needsReceiver: MemberNote = { receiver: "keptByResult" };

export const mupdf: Notes = defineNotes({
  package: "mupdf",
  versions: ">=1.26.2 <1.29",
  root: has("PDFDocument", "Pixmap", "StructuredText"),
  // `DrawDevice`, `DisplayListDevice` and `Stream` have notes only on their constructors, which are reached by name.
  classes: {
    Buffer: withMethods("asUint8Array", "writeBuffer"),
    ColorSpace: withMethods("isDeviceN"),
    // Its subclasses inherit `BLEND_MODES`, and take other arguments.
    Device: (value) =>
      typeof value === "function" ? Object.hasOwn(value, "BLEND_MODES") : has("destroy", "clipStrokeText")(value),
    PDFDocument: withMethods("getTrailer"),
    Document: withMethods("outlineIterator"),
    DocumentWriter: withMethods("beginPage", "endPage"),
    Font: withMethods("advanceGlyph"),
    Image: withMethods("getImageMask"),
    OutlineIterator: withMethods("item", "up", "down", "insert"),
    PDFAnnotation: withMethods("setAppearance"),
    PDFObject: withMethods("isIndirect"),
    PDFPage: withMethods("getWidgets"),
    Page: withMethods("runPageContents"),
    Path: withMethods("curveToV"),
    Text: withMethods("showGlyph"),
  },
  types: {
    Buffer: { ...memory, is: live(has("asUint8Array")) },
    DisplayList: {
      ...memory,
      is: live((value) => "toStructuredText" in value && !("getLinks" in value)),
    },
    Image: { ...memory, is: live(has("getImageMask")) },
    Pixmap: {
      ...memory,
      is: live(has("getPixels", "getStride")),
    },
    StructuredText: {
      ...memory,
      is: live(has("asHTML", "walk")),
    },
    Userdata: userdata,
  },
  // The only properties that are handles are constants, such as `ColorSpace.DeviceRGB`.
  defaults: { read: { result: "borrowed" } },
  members: {
    "Buffer.asUint8Array": { result: "view" },
    "Pixmap.getPixels": { result: "view" },

    // These free nothing: they finish the output, or edit the outline.
    "Device.close": {},
    "DocumentWriter.close": {},
    "OutlineIterator.delete": {},

    "Document.openDocument": opens,
    "PDFDocument.constructor": opens,
    "Stream.constructor": { args: ["keptByResult"] },
    "DrawDevice.constructor": { args: ["borrowed", "keptByResult"] },
    "DisplayListDevice.constructor": { args: ["keptByResult"] },
    "DocumentWriter.constructor": { args: ["keptByResult"] },
    "DocumentWriter.beginPage": {
      ...needsReceiver,
      via: (call) => (takesReferences() ? call.invoke() : call.depend(call.invoke(), call.receiver)),
    },
    "Document.loadPage": needsReceiver,
    "Document.outlineIterator": needsReceiver,
    "Page.getLinks": needsReceiver,
    "Page.createLink": needsReceiver,

    "PDFPage.getAnnotations": { result: "dependent" },
    "PDFPage.getWidgets": { result: "dependent" },
    "PDFPage.createAnnotation": {
      via: (call) => {
        const page = call.receiver;
        const annotation = call.invoke();
        if (!annotation) return annotation;
        if (!page._annots) call.keep(call.own(annotation), page);
        else call.depend(annotation, page);
        // The cache has grown, and compiled code may be holding it.
        if (call.isCounted(page._annots)) call.keep(page._annots, annotation);
        return annotation;
      },
    },
    "PDFPage.deleteAnnotation": {
      via: (call) => {
        const page = call.receiver;
        const wasCached = page._annots?.includes(call.args[0]);
        call.invoke();
        if (!wasCached) return;
        // The annotation has left the cache, but is still the page's to free.
        const deleted = Symbol.for("tsarc.deleted");
        if (!(deleted in page)) Object.defineProperty(page, deleted, { value: [] });
        page[deleted].push(call.args[0]);
      },
    },

    "Device.constructor": { args: ["keptByResult"], via: visiting },
    "StructuredText.walk": { args: ["borrowed"], via: visiting },
    "PDFObject.forEach": { args: ["borrowed"], via: freeingTemporaries },
    // The library caches the font that it gives this walker.
    "Text.walk": { args: ["borrowed"] },
    "Path.walk": { args: ["borrowed"] },
    installLoadFontFunction: { args: [{ keep: "collected", callback: { result: "held" } }] },

    "PDFObject.put": { resultType: "PDFObject", via: freeingTemporaries },
    "PDFObject.push": { resultType: "PDFObject", via: freeingTemporaries },
    "PDFObject.asJS": converts,
    "PDFObject.write*": converts,
    "PDFDocument.add*": converts,
    "PDFDocument.deleteEmbeddedFile": converts,
    "PDFDocument.getEmbeddedFiles": converts,
    "PDFDocument.insertEmbeddedFile": converts,
    "PDFDocument.insertPage": converts,
    "PDFDocument.loadNameTree": converts,
    "PDFDocument.resetForm": converts,
    "PDFDocument.save": converts,
    "PDFAnnotation.setAppearance": converts,
    "PDFAnnotation.setFileSpec": converts,
    "Buffer.writeBuffer": converts,
    "ColorSpace.constructor": converts,
    "Font.constructor": converts,
    "Image.constructor": converts,
  },
});
