import { defineNotes, type Call, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";

/** Handles, results, deferred promises, iterators, contexts and runtimes are all freed in the same way. */
const disposable: TypeNote = {
  is: (value) => typeof value.dispose === "function" && typeof value.alive === "boolean" && !Array.isArray(value),
  free: (value) => value.dispose(),
  freed: (value) => !value.alive,
  frees: ["dispose"],
  // Freeing a context before one of its handles aborts. A handle names only its runtime, but shares its copier with
  // its context.
  owner: (value) => {
    if ("contextMap" in value) return undefined;
    if ("evalCode" in value) return value.runtime;
    let handle = typeof value.unwrap === "function" ? (value.error ?? value.value) : value;
    if (Array.isArray(handle)) handle = handle[0];
    handle = handle?.handle ?? handle;
    for (const context of handle?.owner?.contextMap?.values() ?? []) {
      if (context.memory.copyJSValue === handle.copier) return context;
    }
    return undefined;
  },
};

const immortal: MemberNote = { result: "immortal" };

const hostFunctions = (call: Call): unknown => {
  const context = call.receiver;
  const references = context.runtime.hostRefs;
  references.put = (fn: Handle): unknown =>
    Object.getPrototypeOf(references).put.call(references, call.callback(fn, { result: "consumed" }, context));
  try {
    return call.invoke();
  } finally {
    delete references.put;
  }
};

const callsHost: MemberNote = { rest: "keptByReceiver", via: hostFunctions };
const runsCallback: MemberNote = { result: "borrowed", args: [{ keep: "borrowed", callback: {} }] };

export const quickJs: Notes = defineNotes({
  package: "quickjs-emscripten",
  also: ["quickjs-emscripten-core"],
  versions: "~0.32.0",
  types: {
    UsingDisposable: disposable,
    Lifetime: { ...disposable, duplicate: (value) => value.dup() },
  },
  uncounted: ["QuickJSWASMModule", "QuickJSAsyncWASMModule", "TestQuickJSWASMModule", "QuickJSUnwrapError"],
  members: {
    "QuickJSContext.undefined": immortal,
    "QuickJSContext.null": immortal,
    "QuickJSContext.true": immortal,
    "QuickJSContext.false": immortal,

    // A result frees its value or its error.
    "DisposableSuccess.unwrap*": { result: "dependent" },
    "DisposableFail.unwrapOr": { result: "borrowed" },
    "QuickJSContext.unwrapResult": { via: (call) => call.depend(call.invoke(), call.args[0]) },

    // It frees its argument if that is a promise.
    "QuickJSContext.dump": {
      via: (call) => {
        const copy = (call.args[0] = call.args[0].dup());
        try {
          return call.invoke();
        } finally {
          if (copy.alive) copy.dispose();
        }
      },
    },
    "Lifetime.consume": { ...runsCallback, via: (call) => call.receiver.map(call.args[0]) },
    "Lifetime.map": runsCallback,
    "Lifetime.tap": runsCallback,
    "Lifetime.value": { result: "view" },

    "QuickJSContext.newFunction*": callsHost,
    "QuickJSContext.newConstructorFunction": callsHost,
    "QuickJSContext.resolvePromise": { receiver: "untilSettled" },
    "QuickJSRuntime.computeMemoryUsage": { receiver: "keptByResult" },

    "Scope.withScope*": { manual: "runsCallback" },
    "Scope.manage": { manual: "returnsArgument" },
  },
});
