import { defineNotes, type Call, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { either, has, orItsClass } from "./recognise.ts";
import { after, copyOf, once, tie } from "./stand-ins.ts";

const isScope = has("_disposables", "manage", "alive");
const isLifetime = has("_alive", "_value", "dupable");

const lifetimeStandIn = once((value) => {
  const standIn = copyOf(value, ["_alive", "_value", "copier", "disposer", "_owner"]);
  after(value, ["dispose"], () => void (standIn._alive = value._alive));
  return standIn;
});

/** The handles that a result, deferred promise, iterator or host reference frees. */
function handlesOf(value: Handle): Handle[] {
  if (typeof value !== "object" || value === null) return [];
  if (isLifetime(value)) return [value];
  if (Array.isArray(value)) return value.flatMap(handlesOf);
  if ("unwrap" in value) return handlesOf(value.error ?? value.value);
  return [value.handle, value.resolveHandle, value.rejectHandle, value._next].flatMap(handlesOf);
}

/** Stands in for something made of handles, each of which keeps the whole from the collector. */
class Parts {
  readonly #parts: Handle[];

  constructor(whole: Handle) {
    this.#parts = handlesOf(whole).map((handle) => lifetimeStandIn(tie(handle, whole)));
  }

  get alive(): boolean {
    return this.#living().length > 0;
  }

  dispose(): void {
    for (const part of this.#living()) part.dispose();
  }

  #living(): Handle[] {
    return this.#parts.filter((part) => !disposable.freed!(part));
  }
}

/** Handles, results, deferred promises, iterators, contexts and runtimes are all freed in the same way. */
const disposable: TypeNote = {
  is: (value) =>
    typeof value.dispose === "function" &&
    "alive" in value &&
    ("_alive" in value
      ? "dupable" in value
      : "unwrapOr" in value
        ? Object.hasOwn(value, "value") || Object.hasOwn(value, "error")
        : "handle" in value
          ? value.handle?.dupable !== undefined
          : "contextMap" in value || "cToHostCallbacks" in value),
  free: (value) => {
    if (!("contextMap" in value || "evalCode" in value)) return value.dispose();
    for (const each of [value, ...(value["tsarc.owned"] ?? [])]) {
      if (!each.alive) continue;
      if (!("contextMap" in each)) {
        each.dispose();
        continue;
      }
      // An asynchronous runtime unregisters before it frees its host functions, which then throws. Do it afterwards.
      const { callbacks, rt } = each;
      const address = rt.value;
      callbacks.deleteRuntime = (): void => {};
      try {
        each.dispose();
      } finally {
        delete callbacks.deleteRuntime;
        callbacks.deleteRuntime(address);
      }
    }
  },
  // Once its context has gone, freeing a handle would throw.
  freed: (value) => {
    if (!value.alive) return true;
    if ("evalCode" in value) return !value.runtime.alive;
    let handle = typeof value.unwrap === "function" ? (value.error ?? value.value) : value;
    if (Array.isArray(handle)) handle = handle[0];
    handle = handle?.handle ?? handle;
    const contexts = handle?.copier && handle.owner?.contextMap;
    if (!contexts) return false;
    for (const context of contexts.values())
      if (context.memory.copyJSValue === handle.copier) return !handle.owner.alive;
    return true;
  },
  frees: ["dispose"],
  // Freeing a context before one of its handles aborts. A handle names only its runtime, but shares its copier with
  // its context.
  owner: (value) => {
    if ("contextMap" in value) return undefined;
    if ("evalCode" in value) return value.runtime;
    let handle = typeof value.unwrap === "function" ? (value.error ?? value.value) : value;
    if (Array.isArray(handle)) handle = handle[0];
    handle = handle?.handle ?? handle;
    const first = handle?.owner?.context;
    if (first !== undefined && first.memory.copyJSValue === handle.copier) return first;
    for (const context of handle?.owner?.contextMap?.values() ?? []) {
      if (context.memory.copyJSValue === handle.copier) return context;
    }
    return undefined;
  },
};

const immortal: MemberNote = { result: "immortal" };

/**
 * Gives the guest a function of ours. The library ends its arguments when it returns, and frees the handle that it
 * returns or throws, whatever else refers to them. So each handle is duplicated as it crosses.
 */
const exposing = (call: Call): unknown => {
  const runtime = call.receiver.runtime ?? call.receiver;
  const keeper = call.receiver === runtime && call.isCounted(runtime.context) ? runtime.context : call.receiver;
  const isHandle = (value: Handle): boolean => typeof value?.dup === "function";
  const copy = (handle: Handle): unknown => {
    return handle.alive ? handle.dup() : handle;
  };
  const outgoing = (value: Handle): unknown => {
    if (isHandle(value)) return copy(value);
    if (isHandle(value?.error)) return { error: copy(value.error) };
    return isHandle(value?.value) ? copy(value.value) : value;
  };
  const wrap = (fn: Handle): unknown =>
    function (this: unknown, ...args: unknown[]): unknown {
      return call.nested((run) => {
        const incoming = (value: Handle): unknown => (isHandle(value) ? run.own(value.dup()) : value);
        try {
          const result = run.callback(fn, { result: "held" }).apply(incoming(this), args.map(incoming));
          if (!(result instanceof Promise)) return outgoing(result);
          const rejected = (error: unknown): never => {
            throw outgoing(error);
          };
          return result.then(outgoing, rejected).finally(run.hold(result));
        } catch (error) {
          throw outgoing(run.caught(error));
        }
      });
    };
  if (call.receiver === runtime) {
    call.args.forEach((fn, index) => {
      call.keep(keeper, fn, `module hook ${index}`);
      call.args[index] = fn && wrap(fn);
    });
    return call.invoke();
  }
  // Every way to make a function ends in this table. It reuses the numbers of dead ones, which lets their closures go.
  const table = runtime.hostRefs;
  if (table === undefined) return call.invoke();
  const { put } = table;
  table.put = (fn: unknown): number => {
    const id = put.call(table, wrap(fn));
    call.keep(keeper, fn, `host ${id}`);
    return id;
  };
  try {
    return call.invoke();
  } finally {
    delete table.put;
  }
};

/** A result frees its value, which is therefore a dependent. Unwrapping a failure frees the error: it gets a copy. */
const unwrapping = (call: Call): unknown => {
  const result = call.args[0] ?? call.receiver;
  const error = result?.error;
  if (typeof error?.dup === "function" && error.alive) {
    const failure = { error: Object.assign(error.dup(), "context" in error ? { context: error.context } : {}) };
    if (result === call.receiver) result.onUnwrap(failure);
    else call.args[0] = failure;
  }
  return typeof result?.dispose === "function" ? call.depend(call.invoke(), result) : call.invoke();
};

/** The library settles the deferred promise later, with a handle that must last until then. */
const deferring = (call: Call): unknown => {
  const source = call.args[0];
  if (source === undefined) return call.invoke();
  const holds = [call.hold(source)];
  if (typeof source === "function") {
    const holding = (settle: Handle) => (value: unknown) => {
      if (holds.length > 0) holds.push(call.hold(value));
      settle(value);
    };
    call.args[0] = (resolve: unknown, reject: unknown): void => {
      try {
        call.callback(source, { result: "ignored" })(holding(resolve), holding(reject));
      } catch (error) {
        holding(reject)(call.caught(error));
      }
    };
  }
  const deferred = call.own(call.invoke());
  holds.push(call.hold(deferred));
  deferred?.settled?.then(() => holds.splice(0).forEach((letGo) => letGo()));
  return deferred;
};

/** The engine steps an iterator itself, and each step is a new result. The last one is kept until the next. */
const iterating = (call: Call): unknown => {
  const result = call.own(call.invoke());
  for (const name of typeof result?.value?.next !== "function" ? [] : ["next", "return", "throw"]) {
    const method = result.value[name];
    const value = (...args: unknown[]): unknown =>
      call.nested((run) => {
        const step = method.apply(result.value, args);
        if (run.isCounted(result)) run.keep(result, run.own(step.value), "step");
        return step;
      });
    Object.defineProperty(result.value, name, { value });
  }
  return result;
};

const exposes: MemberNote = { rest: "borrowed", via: exposing };
const unwraps: MemberNote = { result: "borrowed", via: unwrapping };
const runsCallback: MemberNote = { result: "borrowed", args: [{ keep: "borrowed", callback: {} }] };
/** The scope is counted until the library has disposed of it, so that what it manages goes no sooner and no later. */
const scoped: MemberNote = {
  ...runsCallback,
  manual: "runsCallback",
  via: (call) => {
    const [block] = call.args;
    if (typeof block === "function") call.args[0] = (scope: unknown): unknown => block(call.own(scope));
    return call.invoke();
  },
};

const takesOptions: MemberNote = {
  args: [
    { fields: { ownedLifetimes: "freedByResult", interruptHandler: "keptByResult", moduleLoader: "keptByResult" } },
  ],
};

/** Unlike a synchronous context, this one forgets to free the runtime that it made, and its `ownedLifetimes`. */
const makesAsyncContext: MemberNote = {
  ...takesOptions,
  via: (call) => {
    const owned = [...(call.args[0]?.ownedLifetimes ?? [])];
    const repair = (context: Handle): unknown =>
      context?.runtime === undefined
        ? context
        : Object.defineProperty(context, "tsarc.owned", { value: [context.runtime, ...owned], configurable: true });
    const made = call.invoke();
    return made instanceof Promise ? made.then(repair) : repair(made);
  },
};

export const quickJs: Notes = defineNotes({
  package: "quickjs-emscripten",
  also: ["quickjs-emscripten-core"],
  versions: "~0.32.0",
  globals: ["QJS"],
  root: either(has("newQuickJSWASMModuleFromVariant", "Lifetime"), has("newQuickJSWASMModule", "getQuickJS")),
  classes: {
    TestQuickJSWASMModule: has("newRuntime", "assertNoMemoryAllocated"),
    QuickJSAsyncWASMModule: has("newRuntime", "getFFI", "evalCodeAsync"),
    QuickJSWASMModule: has("newRuntime", "newContext", "getFFI"),
    QuickJSAsyncContext: has("newAsyncifiedFunction"),
    QuickJSIterator: has("callIteratorMethod", "_isDone"),
    ContextMemory: has("copyJSValue", "freeJSValue"),
    HostRef: has("runtime", "handle", "id", "alive"),
    DisposableFail: has("unwrapOr", "onUnwrap", "alive"),
    DisposableSuccess: (value) => has("unwrapOr", "alive")(value) && !("onUnwrap" in value),
    AbstractDisposableResult: (value) => typeof value === "function" && has("success", "fail", "is")(value),
    Lifetime: orItsClass(has("dupable", "consume", "alive")),
    Scope: either(isScope, has("withScope", "withScopeMaybeAsync")),
  },
  types: {
    // The module's table of callbacks refers to every context and runtime, so the collector never drops one.
    QuickJSContext: { ...disposable, is: (value) => "unwrapResult" in value && Object.hasOwn(value, "memory") },
    QuickJSRuntime: { ...disposable, is: (value) => "hasPendingJob" in value && Object.hasOwn(value, "contextMap") },
    // One that the program never disposes only lets go of what it manages, which may be in use elsewhere.
    Scope: {
      is: (value) => "_disposables" in value && "manage" in value && "alive" in value,
      free: () => {},
      freed: (value) => !value.alive,
      frees: ["dispose"],
    },
    UsingDisposable: {
      ...disposable,
      standIn: (value) => (isLifetime(value) ? lifetimeStandIn(value) : new Parts(value)),
    },
  },
  uncounted: ["QuickJSWASMModule", "QuickJSAsyncWASMModule", "TestQuickJSWASMModule", "QuickJSUnwrapError"],
  members: {
    "QuickJSWASMModule.newContext": takesOptions,
    "QuickJSWASMModule.newRuntime": takesOptions,
    "TestQuickJSWASMModule.new*": takesOptions,
    newAsyncRuntime: takesOptions,
    newAsyncContext: makesAsyncContext,
    "QuickJSAsyncWASMModule.newContext": makesAsyncContext,

    // These make a runtime of their own, and free it before they finish.
    "QuickJSWASMModule.evalCode": { args: ["borrowed", "borrowed"] },
    "TestQuickJSWASMModule.evalCode": { args: ["borrowed", "borrowed"] },
    "QuickJSAsyncWASMModule.evalCodeAsync": { args: ["borrowed", "untilSettled"] },
    shouldInterruptAfterDeadline: { result: "borrowed" },

    "QuickJSContext.undefined": immortal,
    "QuickJSContext.null": immortal,
    "QuickJSContext.true": immortal,
    "QuickJSContext.false": immortal,

    "DisposableSuccess.unwrap": unwraps,
    "DisposableFail.unwrap": unwraps,
    "QuickJSContext.unwrapResult": unwraps,
    "DisposableSuccess.unwrapOr": { result: "dependent" },
    "DisposableFail.unwrapOr": { result: "dependent" },
    "AbstractDisposableResult.success": { args: ["freedByResult"] },
    "AbstractDisposableResult.fail": { args: ["freedByResult", "keptByResult"] },

    // It frees its argument if that is a promise.
    "QuickJSContext.dump": {
      via: (call) => {
        if (call.args[0]?.dupable !== true || !call.args[0].alive) return call.invoke();
        const copy = (call.args[0] = call.args[0].dup());
        try {
          return call.invoke();
        } finally {
          if (copy.alive) copy.dispose();
        }
      },
    },
    "Lifetime.consume": runsCallback,
    "Lifetime.map": runsCallback,
    "Lifetime.tap": runsCallback,
    "Lifetime.value": { result: "view" },

    "QuickJSContext.newFunction*": exposes,
    "QuickJSContext.newConstructorFunction": exposes,
    "QuickJSContext.defineProp": exposes,
    "QuickJSAsyncContext.newAsyncifiedFunction": exposes,
    "QuickJSRuntime.setModuleLoader": exposes,
    "QuickJSRuntime.setInterruptHandler": {
      args: ["borrowed"],
      via: (call) => {
        // A context that made its own runtime is the one that is counted.
        const { context } = call.receiver;
        call.keep(call.isCounted(context) ? context : call.receiver, call.args[0], "interrupt handler");
        return call.invoke();
      },
    },
    "QuickJSContext.newHostRef": {
      args: ["borrowed"],
      via: (call) => {
        const reference = call.invoke();
        call.keep(call.receiver, call.args[0], `host ${reference?.id}`);
        return reference;
      },
    },
    "QuickJSContext.unwrapHostRef": { result: "borrowed" },
    "HostRef.value": { result: "borrowed" },

    "QuickJSContext.newPromise": { args: ["borrowed"], via: deferring },
    "QuickJSContext.resolvePromise": { receiver: "untilSettled" },
    "QuickJSAsyncContext.evalCodeAsync": { receiver: "untilSettled" },
    "QuickJSContext.getIterator": { via: iterating },
    "QuickJSIterator.next": { result: "owned" },
    "QuickJSIterator.return": { result: "owned" },
    "QuickJSIterator.throw": { result: "owned" },
    "QuickJSRuntime.computeMemoryUsage": { receiver: "keptByResult" },

    "Lifetime.constructor": { rest: "keptByResult" },
    "WeakLifetime.constructor": { rest: "keptByResult" },
    "DisposableFail.constructor": { args: ["freedByResult", "keptByResult"] },
    "DisposableSuccess.constructor": { args: ["freedByResult"] },
    "QuickJSUnwrapError.constructor": { rest: "borrowed" },
    "AsyncRuntimeOptions.moduleLoader": { result: "borrowed" },
    "QuickJSRuntime.moduleNormalizer": { result: "borrowed" },
    "QuickJSContext.getFunction": { result: "borrowed" },
    "ContextMemory.*": { rest: "collected", result: "borrowed" },

    "Disposable$1.dispose": { manual: "freesReceiver" },
    "Scope.withScope*": { manual: "runsCallback", result: "borrowed", rest: "collected" },
    "Scope.withScope": scoped,
    "Scope.withScopeAsync": { ...scoped, args: [{ keep: "untilSettled", callback: {} }] },
    "Scope.manage": { manual: "returnsArgument", args: ["keptByReceiver"], result: "borrowed" },
  },
});
