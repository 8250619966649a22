// Notes for the standard library, for tsarc's own functions, and for assertion libraries.
import type { ArgumentNote, Notes } from "../define.ts";
import { collections, each } from "./collections.ts";

const FUNCTIONS = "Function CallableFunction NewableFunction";
const TARGETS = "EventTarget Window Document HTMLElement Element AbortSignal MessagePort Worker";
const EMITTERS = "EventEmitter Process";
const visits: ArgumentNote = { callback: { result: "ignored" } };

const standard: Notes = {
  package: "standard",
  members: {
    ...collections,
    ...each("Promise", "constructor", { via: "promiseNew", args: [visits] }),
    ...each("Promise PromiseLike", "then", { via: "promiseThen" }),
    ...each("Promise", "catch", { via: "promiseCatch" }),
    ...each("Promise", "finally", { via: "promiseFinally" }),
    ...each("PromiseConstructor", "resolve reject", { via: "promiseOf" }),
    ...each("PromiseConstructor", "all allSettled any race", { via: "promiseCombine" }),
    ...each("PromiseConstructor", "withResolvers", { via: "promiseWithResolvers" }),
    ...each("PromiseConstructor", "try", { via: "promiseTry" }),

    ...each(FUNCTIONS, "bind", { via: "functionBind", receiver: "keptByResult", rest: "keptByResult" }),
    ...each(FUNCTIONS, "call", { via: "functionCall" }),
    ...each(FUNCTIONS, "apply", { via: "functionApply" }),
    ...each(FUNCTIONS, "toString", {}),
    ...each("Reflect", "apply", { via: "reflectApply" }),
    ...each("Reflect", "construct", { via: "reflectConstruct" }),
    ...each("util", "promisify", { via: "promisify" }),

    ...each(
      " WindowOrWorkerGlobalScope AnimationFrameProvider Window timers",
      "setTimeout setInterval setImmediate queueMicrotask requestAnimationFrame requestIdleCallback",
      { via: "timer" },
    ),
    ...each("Process", "nextTick", { via: "timer" }),
    ...each("timers/promises", "setTimeout setInterval", { args: ["borrowed", "keptByResult"] }),
    ...each("timers/promises", "setImmediate", { args: ["keptByResult"] }),
    ...each(
      " WindowOrWorkerGlobalScope AnimationFrameProvider Window timers",
      "clearTimeout clearInterval clearImmediate cancelAnimationFrame cancelIdleCallback",
      { via: "cancelTimer", cancels: "timer" },
    ),
    ...each("Timeout Immediate", "close [dispose]", { via: "cancelTimer", cancels: "timer" }),

    ...each("EventTarget EventEmitter", "constructor", { result: "fresh" }),
    ...each(` ${TARGETS}`, "addEventListener", { via: "addTargetListener", args: ["borrowed", "keptByReceiver"] }),
    ...each(` ${TARGETS}`, "removeEventListener", { via: "removeTargetListener", cancels: "addTargetListener" }),
    ...each("EventTarget", "dispatchEvent", {}),
    ...each("CustomEvent", "constructor", { args: ["borrowed", "keptByResult"] }),
    ...each(EMITTERS, "on once addListener prependListener prependOnceListener", {
      via: "addListener",
      args: ["borrowed", "keptByReceiver"],
    }),
    ...each(EMITTERS, "off removeListener removeAllListeners", { via: "removeListener", cancels: "addListener" }),
    ...each(EMITTERS, "emit listenerCount eventNames setMaxListeners getMaxListeners", { result: "borrowed" }),
    ...each(EMITTERS, "listeners", { result: "fresh" }),

    ...each("Error TypeError RangeError SyntaxError EvalError ReferenceError URIError", "constructor", {
      result: "fresh",
      args: ["borrowed", "keptByResult"],
    }),
    ...each("AggregateError", "constructor", { result: "fresh", args: ["keptByResult", "borrowed", "keptByResult"] }),
    ...each("ErrorConstructor", "captureStackTrace isError", {}),
    ...each("String", "replace replaceAll", { args: ["borrowed", visits] }),
    ...each("URLSearchParams Headers FormData NodeList NodeListOf DOMTokenList", "forEach", { args: [visits] }),
    ...each("JSON", "stringify parse", { args: ["borrowed", visits] }),
    ...each("Console assert", "*", {}),
    ...each("assert", "throws doesNotThrow rejects doesNotReject", { args: [visits] }),
    ...each("", "String Number Boolean BigInt isNaN assert ok strict", {}),
    ...each("util", "inspect format formatWithOptions isDeepStrictEqual", {}),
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
    ...each("", "autoreleasepool", { via: "compiledCall", args: [{ callback: {} }] }),
    ...each("", "copy mutableCopy", { via: "copyOf" }),
    ...each("", "bridge bridgeRetained weak", { result: "borrowed" }),
    ...each("", "bridgeTransfer", { via: "transfer" }),
    ...each("", "out", {}),
    ...each("WeakReference", "deref", { result: "borrowed" }),
    ...each("Managed", "constructor", { via: "construct" }),
    ...each("Copying MutableCopying", "copy mutableCopy", { via: "copyMethod" }),
  },
};

const assertions: Notes = {
  package: "vitest",
  also: ["@vitest/expect", "chai", "@types/chai", "@types/jest", "expect", "@jest/expect"],
  members: {
    ...each("", "assert", {}),
    ...each("", "expect", { lingers: true }),
    ...each("ExpectStatic", "soft", { lingers: true }),
    ...each("Assertion JestAssertion Matchers JestMatchers Assert AssertStatic ExpectStatic", "*", {}),
  },
};

export const standardNotes: Notes[] = [standard, tsarc, assertions];
