// Notes for the standard library, for tsarc's own functions, and for assertion libraries.
import type { ArgumentNote, MemberNote, Notes } from "../define.ts";
import { collections, each } from "./collections.ts";

const FUNCTIONS = "Function CallableFunction NewableFunction";
const TARGETS = "EventTarget Window Document HTMLElement Element AbortSignal MessagePort Worker";
const EMITTERS = "EventEmitter Process";
const visits: ArgumentNote = { callback: { result: "ignored" } };

/** Calls that are done with a view when they return, and so need no copy. */
const bytes: Record<string, MemberNote> = {
  ...each("fs", "writeFileSync appendFileSync writeSync writevSync readSync readvSync", {}),
  ...each("crypto", "randomFillSync getRandomValues", { result: "borrowed", flow: "0 > result" }),
  ...each("Crypto", "getRandomValues", { result: "borrowed", flow: "0 > result" }),
  ...each("Hash Hmac", "update", {}),
  ...each("v8", "serialize", {}),
  ...each("TextDecoder", "decode", {}),
  ...each("TextEncoder", "encodeInto", {}),
  ...each("Blob File", "constructor", {}),
  ...each("CanvasImageData CanvasRenderingContext2D OffscreenCanvasRenderingContext2D", "putImageData", {}),
  ...each("WebGLRenderingContext WebGL2RenderingContext", "bufferData bufferSubData readPixels uniform*", {}),
};

const FILE_CALLS = `access appendFile chmod chown close copyFile cp exists fchmod fchown fdatasync fstat fsync ftruncate
futimes lchown link lstat lutimes mkdir mkdtemp open opendir read readdir readFile readlink readv realpath rename rm rmdir
stat statfs symlink truncate unlink utimes write writeFile writev`.replaceAll("\n", " ");
const later: MemberNote = { via: "callsBackLater" };

/** Calls that run a callback once. */
const once: Record<string, MemberNote> = {
  ...each("fs", FILE_CALLS, later),
  ...each("zlib", "brotliCompress brotliDecompress deflate deflateRaw gunzip gzip inflate inflateRaw unzip", later),
  ...each("crypto", "generateKey generateKeyPair hkdf pbkdf2 randomBytes randomFill randomInt scrypt", later),
  ...each("dns", "lookup resolve resolve4 resolve6 reverse", later),
  ...each("child_process", "exec execFile", later),
  ...each("HTMLCanvasElement", "toBlob", later),
  ...each("AsyncLocalStorage", "run", { via: "runsWithStore" }),
};

const ERRORS = "Error TypeError RangeError SyntaxError EvalError ReferenceError URIError";
const error: MemberNote = {
  result: "fresh",
  args: ["borrowed", "keptByResult"],
  flow: "record: 1 >> result; 1 > result#",
};
const FULFILS = "unless callback 0: this[] > result[]";
const CHECKS_ERROR = "0() > 0(); thrown > 1(0)";
const LISTENS = "1 > this[]; event > 1(*); this > 1(this); this > result";

export const standard: Notes = {
  package: "standard",
  // Node's emitter is known by its shape, because the runtime imports nothing.
  classes: {
    EventEmitter: (value) =>
      typeof value.prependOnceListener === "function" && typeof value.rawListeners === "function",
    Buffer: (value) => value instanceof Uint8Array && "readUInt8" in value,
  },
  members: {
    ...collections,
    ...each("Promise", "constructor", {
      via: "promiseNew",
      args: [visits],
      flow: "promise: resolve > 0(0); reject > 0(1)",
    }),
    ...each("Promise PromiseLike", "then", {
      via: "promiseThen",
      flow: `promise: this! > 0(0); thrown > 1(0); 0() > result[]; 1() > result[]; ${FULFILS}`,
    }),
    ...each("Promise", "catch", {
      via: "promiseCatch",
      flow: "promise: thrown > 0(0); 0() > result[]; this[] > result[]",
    }),
    ...each("Promise", "finally", { via: "promiseFinally", flow: "promise: 0() > result#; this[] > result[]" }),
    ...each("PromiseConstructor", "resolve", { via: "promiseOf", flow: "promise: 0 > result[]" }),
    ...each("PromiseConstructor", "reject", { via: "promiseOf", flow: "promise: 0 > thrown" }),
    ...each("PromiseConstructor", "all", { via: "promiseCombine", flow: "promise: 0*! > pair[]; pair > result[]" }),
    ...each("PromiseConstructor", "allSettled", {
      via: "promiseCombine",
      flow: "promise: 0*! > entry.value; thrown > entry.reason; entry > pair[]; pair > result[]",
    }),
    ...each("PromiseConstructor", "any race", { via: "promiseCombine", flow: "promise: 0* > result[]" }),
    ...each("PromiseConstructor", "withResolvers", {
      via: "promiseWithResolvers",
      flow: "record: promise > result.promise; resolve > result.resolve; reject > result.reject",
    }),
    ...each("PromiseConstructor", "try", { via: "promiseTry", flow: "promise: 1+ > 0(*); 0() > result[]" }),

    ...each(FUNCTIONS, "bind", {
      via: "functionBind",
      flow: "function: 0 > this(this); 1+ > this(*); result(*) > this(*); this() > result(); this > result#; args > result#",
    }),
    ...each(FUNCTIONS, "call", {
      via: "functionCall",
      flow: "0 > this(this); 1 > this(0); 2 > this(1); 3 > this(2); 4+ > this(*); this() > result",
    }),
    ...each(FUNCTIONS, "apply", { via: "functionApply", flow: "0 > this(this); 1[] > this(*); this() > result" }),
    ...each(FUNCTIONS, "toString", {}),
    ...each("Reflect", "apply", { via: "reflectApply", flow: "1 > 0(this); 2[] > 0(*); 0() > result" }),
    ...each("Reflect", "construct", {
      via: "reflectConstruct",
      flow: "1[] > 0(*); 0.prototype > result; 2.prototype > result; 0() > result; result > 0(this)",
    }),
    ...each("util", "promisify", { via: "promisify", flow: "unknown > 0(*); 0(*) > result; opaque > result" }),

    ...each(
      " WindowOrWorkerGlobalScope AnimationFrameProvider Window timers",
      "setTimeout setInterval setImmediate queueMicrotask requestAnimationFrame requestIdleCallback",
      { via: "timer", flow: "1+ > 0(*)" },
    ),
    ...each("Process", "nextTick", { via: "timer", flow: "1+ > 0(*)" }),
    ...each("timers/promises", "setTimeout setInterval", { args: ["borrowed", "keptByResult"] }),
    ...each("timers/promises", "setImmediate", { args: ["keptByResult"] }),
    ...each(
      " WindowOrWorkerGlobalScope AnimationFrameProvider Window timers",
      "clearTimeout clearInterval clearImmediate cancelAnimationFrame cancelIdleCallback",
      { via: "cancelTimer", cancels: "timer", flow: "" },
    ),
    ...each("Timeout Immediate", "close [dispose]", { via: "cancelTimer", cancels: "timer", flow: "" }),

    ...each("EventTarget EventEmitter Event", "constructor", { result: "fresh", flow: "record: opaque > result" }),
    ...each(` ${TARGETS}`, "addEventListener", {
      via: "addTargetListener",
      flow: "1 > this[]; opaque > 1(0); events > 1(0); events > 1.handleEvent(0); 1 > 1.handleEvent(this); this > 1(this)",
    }),
    ...each(` ${TARGETS}`, "removeEventListener", {
      via: "removeTargetListener",
      cancels: "addTargetListener",
      flow: "",
    }),
    ...each("EventTarget", "dispatchEvent", { via: "dispatchEvent", flow: "0 > events" }),
    ...each("CustomEvent", "constructor", {
      args: ["borrowed", "keptByResult"],
      flow: "record: 1 >> result; 1 > result#; opaque > result",
    }),
    ...each(EMITTERS, "on once addListener prependListener prependOnceListener", {
      via: "addListener",
      flow: `${LISTENS}; opaque > 1(*)`,
    }),
    ...each(EMITTERS, "off removeListener removeAllListeners", {
      via: "removeListener",
      cancels: "addListener",
      flow: "this > result",
    }),
    ...each(EMITTERS, "emit", { via: "emit", flow: "1+ > event" }),
    ...each(EMITTERS, "listenerCount eventNames setMaxListeners getMaxListeners", {
      result: "borrowed",
      flow: "this > result",
    }),
    // The graph does not follow listeners into an emitter that the platform made.
    ...each(EMITTERS, "listeners", { result: "fresh", flow: "array: this[] > result[]; unknown > result[]" }),
    ...each(EMITTERS, "rawListeners", { via: "listWrappers" }),
    ...each("events EventEmitter", "getEventListeners", { via: "listWrappers" }),

    ...each(ERRORS, "constructor", error),
    ...each("", ERRORS, error),
    ...each("AggregateError", "constructor", {
      result: "fresh",
      args: ["keptByResult", "borrowed", "keptByResult"],
      flow: "record: 0* > pair[]; pair > result.errors; 0 > result#; 2 >> result; 2 > result#",
    }),
    ...each("ErrorConstructor", "captureStackTrace isError", {}),
    ...each("String", "replace replaceAll", { args: ["borrowed", visits], flow: "1() > 1()" }),
    ...each("URLSearchParams Headers FormData NodeList NodeListOf DOMTokenList", "forEach", {
      args: [visits],
      flow: "opaque > 0(*); 1 > 0(this)",
    }),
    ...each("JSON", "stringify", {
      args: ["borrowed", { callback: {} }],
      flow: "given 1: 0 > foreign; 0 > 1(1); 0 > 1(this); 0{} > 1(1)",
    }),
    ...each("JSON", "parse", {}),
    ...each("Console", "*", { replaceable: true }),
    ...each("assert Math NumberConstructor", "*", {}),
    ...each("assert", "fail ifError", { args: ["collected"] }),
    ...each("assert", "throws doesNotThrow", { args: [visits], flow: CHECKS_ERROR }),
    ...each("assert", "rejects doesNotReject", {
      args: [{ keep: "untilSettled", callback: {} }, "untilSettled"],
      flow: CHECKS_ERROR,
    }),
    ...each("", "String Number Boolean BigInt isNaN isFinite parseInt parseFloat assert ok strict", {}),
    ...each("util/types", "*", {}),
    ...each("util", "inspect format formatWithOptions isDeepStrictEqual", {}),
    ...bytes,
    ...once,
  },
};

const MANUAL =
  "Compiled code counts for you. Remove the call, or move it to a file that starts with `// @tsarc manual`.";

const tsarc: Notes = {
  package: "tsarc",
  members: {
    ...each("", "retain release autorelease retainCount setStrong", { refuse: MANUAL }),
    ...each("AutoreleasePool", "constructor", {
      refuse: "Use autoreleasepool(() => { … }), which cannot be left open.",
    }),
    ...each("", "assertCompiled", {}),
    ...each("", "autoreleasepool", { via: "compiledCall", args: [{ callback: {} }], flow: "0() > result" }),
    ...each("", "copy mutableCopy", {
      via: "copyOf",
      flow: "0.copy() > result; 0.mutableCopy() > result; 0 > 0.copy(this); 0 > 0.mutableCopy(this)",
    }),
    ...each("", "bridge bridgeRetained", { result: "borrowed", flow: "0 > result" }),
    ...each("", "bridgeTransfer", { via: "transfer", flow: "0 > result" }),
    ...each("", "weak", { flow: "record: 0 > result[]; opaque > result" }),
    ...each("", "out", { flow: "record: 0 > result.value; result.value > 0" }),
    ...each("WeakReference", "deref", { result: "borrowed", flow: "this[] > result" }),
    ...each("Managed", "constructor", { via: "construct" }),
    ...each("Copying MutableCopying", "copy mutableCopy", { via: "copyMethod" }),
  },
};

const assertions: Notes = {
  package: "vitest",
  also: ["@vitest/expect", "chai", "jest", "expect", "@jest/expect", "@jest/globals"],
  members: {
    ...each("", "assert", {}),
    // Vitest declares it under the second name.
    ...each("", "expect globalExpect", { lingers: true }),
    ...each("Assertion JestAssertion Matchers JestMatchers", "*", { lingers: true }),
    ...each("ExpectStatic", "soft", { lingers: true }),
    ...each("Assert AssertStatic", "*", {}),
  },
};

export const standardNotes: Notes[] = [standard, tsarc, assertions];
