// Handles, and the contexts, runtimes, results and scopes that free them.
import { shared } from "../../../runtime/core/shared.ts";
import type { Handle, TypeNote } from "../../define.ts";
import { either, has, orItsClass, type Test } from "../recognise.ts";
import { after, copyOf, once, tie } from "../stand-ins.ts";

// Every result meets these tests. Written out, they are several times quicker than `has`, whose names vary.
const isLifetime: Test = (value) => "_alive" in value && "_value" in value && "dupable" in value;
const isResult: Test = (value) => "unwrapOr" in value && "alive" in value;
const isScope: Test = (value) => "_disposables" in value && "manage" in value && "alive" in value;
const isContext: Test = (value) => "unwrapResult" in value && "memory" in value && "runtime" in value;
const isRuntime: Test = (value) => "hasPendingJob" in value && "contextMap" in value;

/** The handles that a handle, result, deferred promise, iterator or host reference frees. */
function handlesOf(value: Handle): Handle[] {
  if (typeof value !== "object" || value === null) return [];
  if (isLifetime(value)) return [value];
  if (Array.isArray(value)) return value.flatMap(handlesOf);
  if (isResult(value)) return handlesOf(value.error ?? value.value);
  return [value.handle, value.resolveHandle, value.rejectHandle, value._next].flatMap(handlesOf);
}

function firstHandleOf(value: Handle): Handle {
  if (isLifetime(value)) return value;
  const inner = isResult(value) ? (value.error ?? value.value) : undefined;
  return inner?.dupable === undefined ? handlesOf(value)[0] : inner;
}

/** A handle names only its runtime, but shares its copier with its context. */
function contextOf(handle: Handle): Handle {
  if (handle?.copier === undefined) return undefined;
  for (const context of handle.owner?.contextMap?.values() ?? [])
    if (context.memory.copyJSValue === handle.copier) return context;
  return undefined;
}

/** Whether a handle still has its value, whatever `alive` tells the program. */
export function isUsable(handle: Handle): boolean {
  return handle._alive ?? handle.alive;
}

function isEnded(handle: Handle): boolean {
  return handle._alive === true && !handle.alive;
}

const ENDED: PropertyDescriptorMap = {
  alive: { value: false, configurable: true },
  assertAlive: {
    value(this: Handle): void {
      if (!this._alive) Object.getPrototypeOf(this).assertAlive.call(this);
    },
    configurable: true,
  },
};

/** The library would have freed `handle` by now. It stays usable, but says that it is dead: caches go by that. */
export function end(handle: Handle): void {
  // A constant of the context has no disposer, and the library never frees it.
  if (handle?._alive === true && handle.dupable && handle.disposer !== undefined)
    Object.defineProperties(handle, ENDED);
}

/** A deferred promise's own `dispose` would pass over its handle, once a host function has returned that. */
export function freeingEnded(deferred: Handle): Handle {
  const { dispose, handle } = deferred ?? {};
  if (typeof dispose !== "function" || handle === undefined) return deferred;
  deferred.dispose = (): void => {
    dispose.call(deferred);
    if (isEnded(handle)) handle.dispose();
  };
  return deferred;
}

/** A list of handles passes over those that say they are dead. */
function freeHandles(value: Handle): void {
  value.dispose();
  if (!isLifetime(value)) for (const handle of handlesOf(value)) if (isEnded(handle)) handle.dispose();
}

/** Once its context or runtime has gone, freeing a handle would throw. */
function isFreed(value: Handle): boolean {
  if (!value.alive && !handlesOf(value).some(isEnded)) return true;
  const handle = firstHandleOf(value);
  const isValue = handle?.copier !== undefined && handle.owner?.contextMap !== undefined;
  return isValue && (!handle.owner.alive || contextOf(handle) === undefined);
}

/** Handles that the library would have freed by now, had it not been given duplicates. They go with their context. */
class Spared {
  alive = true;
  #handles: Handle[] = [];
  #limit = 16;

  add(handle: Handle): void {
    if (this.#handles.push(handle) < this.#limit) return;
    this.#handles = [...new Set(this.#handles)].filter(isUsable);
    this.#limit = 2 * this.#handles.length + 16;
  }

  dispose(): void {
    for (const handle of this.#handles.splice(0)) if (isUsable(handle)) handle.dispose();
  }
}

const sparedIn = once((context) => context.memory.manage(new Spared()));

/** A program that frees by hand counts on the library's own frees, and its context would abort if it outlived one. */
function goWithContext(handle: Handle): Handle {
  const context = contextOf(handle);
  if (context !== undefined) sparedIn(context).add(handle);
  return handle;
}

/** Gives a duplicate for the library to free in place of `handle`. */
export function spare(handle: Handle): Handle {
  return handle?.dupable === true && isUsable(handle) ? goWithContext(handle).dup() : handle;
}

/** Gives a duplicate for the program to use in place of `handle`, which the library is about to end. */
export function outlast(handle: Handle): Handle {
  return goWithContext(handle.dup());
}

const lifetimeStandIn = once((value) => {
  const standIn = copyOf(value, ["_alive", "_value", "copier", "disposer", "_owner"]);
  after(value, ["dispose"], () => void (standIn._alive = value._alive));
  return standIn;
});

/** Stands in for something made of handles, each of which keeps the whole from the collector. */
class Parts {
  readonly #parts: Handle[];

  constructor(whole: Handle) {
    this.#parts = handlesOf(whole).map((handle) => lifetimeStandIn(tie(handle, whole)));
  }

  get alive(): boolean {
    return !this.#parts.every(isFreed);
  }

  dispose(): void {
    for (const part of this.#parts) if (!isFreed(part)) part.dispose();
  }
}

/**
 * An asynchronous runtime unregisters itself before it frees its host functions, which then throws. This unregisters
 * last.
 */
function freeRuntime(runtime: Handle): void {
  const { callbacks, rt } = runtime;
  const address = rt.value;
  callbacks.deleteRuntime = (): void => {};
  try {
    runtime.dispose();
  } finally {
    delete callbacks.deleteRuntime;
    callbacks.deleteRuntime(address);
  }
}

/** What an asynchronous context owns, and forgets to free. */
export const forgotten = shared("quickjs.forgotten", new WeakMap<object, Handle[]>());

function freeContext(context: Handle): void {
  context.dispose();
  for (const each of forgotten.get(context) ?? []) {
    if (!each.alive) continue;
    if (isRuntime(each)) freeRuntime(each);
    else each.dispose();
  }
}

const frees = ["dispose"];

export const types: Record<string, TypeNote> = {
  // The module's table of callbacks refers to every context and runtime, so the collector never drops one.
  QuickJSContext: {
    is: isContext,
    free: freeContext,
    freed: (value) => !value.alive || !value.runtime.alive,
    frees,
    owner: (value) => value.runtime,
  },
  QuickJSRuntime: { is: isRuntime, free: freeRuntime, freed: (value) => !value.alive, frees },
  // A scope that the program never disposes of only lets go of what it manages, which may be in use elsewhere.
  Scope: { is: isScope, free: () => {}, freed: (value) => !value.alive, frees },
  // Handles, results, deferred promises, iterators and host references.
  UsingDisposable: {
    is: (value) =>
      isLifetime(value) ||
      (isResult(value)
        ? "value" in value || "error" in value
        : "alive" in value && value.handle?.dupable !== undefined),
    free: freeHandles,
    freed: isFreed,
    frees,
    standIn: (value) => (isLifetime(value) ? lifetimeStandIn(value) : new Parts(value)),
    // Freeing a context before one of its handles aborts.
    owner: (value) => contextOf(firstHandleOf(value)),
  },
};

export const classes: Record<string, Test> = {
  TestQuickJSWASMModule: has("newRuntime", "assertNoMemoryAllocated"),
  QuickJSAsyncWASMModule: has("newRuntime", "getFFI", "evalCodeAsync"),
  QuickJSWASMModule: has("newRuntime", "newContext", "getFFI"),
  QuickJSAsyncContext: has("newAsyncifiedFunction"),
  QuickJSIterator: has("callIteratorMethod", "_isDone"),
  ContextMemory: has("copyJSValue", "freeJSValue"),
  HostRef: has("runtime", "handle", "id", "alive"),
  DisposableFail: (value) => isResult(value) && "onUnwrap" in value,
  DisposableSuccess: (value) => isResult(value) && !("onUnwrap" in value),
  AbstractDisposableResult: (value) => typeof value === "function" && has("success", "fail", "is")(value),
  Lifetime: orItsClass(has("dupable", "consume", "alive")),
  Scope: either(isScope, has("withScope", "withScopeMaybeAsync")),
};
