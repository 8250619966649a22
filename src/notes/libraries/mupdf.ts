import { defineNotes, type Call, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";

/** Use after a free gives wrong answers and no exception. `PDFObject.Null` has no pointer, and is not counted. */
const userdata: TypeNote = {
  is: (value) => typeof value.pointer === "number" && value.pointer !== 0 && typeof value.destroy === "function",
  free: (value) => {
    // A page caches the wrappers of its annotations, and nothing else frees them.
    for (const cached of [...(value._annots ?? []), ...(value._widgets ?? [])]) cached.destroy();
    value.destroy();
  },
  freed: (value) => value.pointer === 0,
  frees: ["destroy"],
  // An object of a PDF file does not keep its document alive.
  owner: (value) => value._doc,
};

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
    if (typeof target.asUint8Array === "function" || typeof target.isIndirect === "function") made.push(target);
    return register.call(this, target, ...rest);
  };
  const visit = call.args[0];
  if (typeof visit === "function") {
    // What the callback of `forEach` makes is its own affair.
    call.args[0] = (...args: unknown[]): unknown => {
      registry.register = register;
      try {
        return visit(...args);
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

const converts: MemberNote = { via: freeingTemporaries };
const needsReceiver: MemberNote = { receiver: "keptByResult" };

export const mupdf: Notes = defineNotes({
  package: "mupdf",
  versions: "~1.28.1",
  types: {
    Userdata: userdata,
    Buffer: memory,
    DisplayList: memory,
    Image: memory,
    Pixmap: memory,
    StructuredText: memory,
  },
  // The only properties that are handles are constants, such as `ColorSpace.DeviceRGB`.
  defaults: { read: { result: "immortal" } },
  members: {
    "Buffer.asUint8Array": { result: "view" },
    "Pixmap.getPixels": { result: "view" },

    "Document.openDocument": { args: ["keptByResult"] },
    "PDFDocument.constructor": { args: ["keptByResult"] },
    "Stream.constructor": { args: ["keptByResult"] },
    "DrawDevice.constructor": { args: ["borrowed", "keptByResult"] },
    "DisplayListDevice.constructor": { args: ["keptByResult"] },
    "DocumentWriter.constructor": { args: ["keptByResult"] },
    "DocumentWriter.beginPage": needsReceiver,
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
        if (page._annots) return call.depend(annotation, page);
        call.keep(call.own(annotation), page);
        return annotation;
      },
    },

    // Callbacks are given new handles, even for parameters that they do not declare.
    "PDFObject.forEach": { args: [{ keep: "borrowed", callback: { args: "owned" } }], via: freeingTemporaries },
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
