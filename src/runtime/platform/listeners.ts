// Event listeners: the emitter or target owns each one until it is removed.
import { ownerOf, setEdge } from "../core/edges.ts";
import { escape, escapeUnlessManaged } from "../core/escape.ts";
import { type Frame, put, Reserved } from "../core/frame.ts";
import { Flag, type Header, headerOf, isObject } from "../core/header.ts";
import { borrows, type Callable, isCompiled } from "../core/marks.ts";
import { addToPool } from "../core/pool.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { call, callDirectly, callOther } from "../protocols/calls.ts";
import { withEscapes } from "../protocols/foreign.ts";

interface Registration {
  /** Names the owner's edge to the listener. */
  key: object;
  event: unknown;
  capture: boolean;
  wrapper: Callable & { listener?: unknown };
  /**
   * Removes the listener when its signal aborts. The signal holds this function weakly, so this field keeps it alive.
   */
  abort?: () => void;
}

/** By emitter or target, then by listener. Neither is reachable from a header. */
const registrations = shared("listeners", new WeakMap<object, Map<unknown, Registration[]>>());

function listOf(source: object, listener: unknown): Registration[] {
  let lists = registrations.get(source);
  if (lists === undefined) registrations.set(source, (lists = new Map<unknown, Registration[]>()));
  if (!lists.has(listener)) lists.set(listener, []);
  return lists.get(listener)!;
}

function register(
  source: object,
  event: unknown,
  listener: object,
  capture: boolean,
  before?: (entry: Registration) => void,
): Registration {
  const entry: Registration = {
    key: {},
    event,
    capture,
    wrapper(...args) {
      // A listener may remove itself.
      const frame: Frame = [undefined, retainValue(listener), undefined];
      try {
        before?.(entry);
        const result =
          typeof listener === "function"
            ? call(frame, 2, listener, this, args)
            : call(frame, 2, (listener as { handleEvent: unknown }).handleEvent, listener, args);
        // Node's targets wait for a listener's promise, and throw what it rejects with.
        return result instanceof Promise && source instanceof EventTarget ? escapeUnlessManaged(result) : result;
      } finally {
        dropAll(frame);
      }
    },
  };
  borrows(entry.wrapper);
  listOf(source, listener).push(entry);
  const edge = retainValue(listener);
  if (edge !== undefined) setEdge(ownerOf(source), entry.key, edge);
  return entry;
}

function unregister(source: object, listener: unknown, entry: Registration): void {
  const list = listOf(source, listener);
  if (list.includes(entry)) list.splice(list.indexOf(entry), 1);
  if (list.length === 0) registrations.get(source)!.delete(listener);
  const owner: Header | undefined = headerOf(source);
  if (owner !== undefined) setEdge(owner, entry.key, undefined);
}

function captures(options: unknown): boolean {
  return Boolean(isObject(options) ? (options as EventListenerOptions).capture : options);
}

/** A signal does not keep alive the targets that listen with it, so `action` is held weakly. */
function whenAborted(signal: AbortSignal, action: WeakRef<() => void>): void {
  signal.addEventListener("abort", () => action.deref()?.(), { once: true });
}

export function addTargetListener(
  frame: Frame,
  _slot: number,
  add: Callable,
  receiver: unknown,
  event: unknown,
  listener: unknown,
  options?: AddEventListenerOptions,
): void {
  const source = (receiver ?? globalThis) as object;
  const capture = captures(options);
  if (isCompiled(add)) return void call(frame, Reserved.RESULT, add, receiver, [event, listener, options]);
  if (!isObject(listener) || options?.signal?.aborted) return void add.call(receiver, event, listener, options);
  // Other code may remove a listener of its own, which it could not do if that were wrapped.
  const isForeign = headerOf(listener) === undefined && !isCompiled(listener);
  if (isForeign) return void add.call(escapeUnlessManaged(receiver), event, listener, options);
  if (listOf(source, listener).some((each) => each.event === event && each.capture === capture)) return;
  const remove = (entry: Registration): void => unregister(source, listener, entry);
  // A signal is aborted only once.
  const removeIfAborted = (entry: Registration): void => {
    if (!(source as AbortSignal).aborted) return;
    (source as AbortSignal).removeEventListener("abort", entry.wrapper, capture);
    remove(entry);
  };
  const isAbort = event === "abort" && "throwIfAborted" in source;
  const entry = register(
    source,
    event,
    listener,
    capture,
    options?.once ? remove : isAbort ? removeIfAborted : undefined,
  );
  if (options?.signal) whenAborted(options.signal, new WeakRef((entry.abort = () => remove(entry))));
  add.call(receiver, event, entry.wrapper, options);
}

export function removeTargetListener(
  _frame: Frame,
  _slot: number,
  remove: Callable,
  receiver: unknown,
  event: unknown,
  listener: unknown,
  options?: unknown,
): void {
  const source = (receiver ?? globalThis) as object;
  const entry = registrations
    .get(source)
    ?.get(listener)
    ?.find((each) => each.event === event && each.capture === captures(options));
  remove.call(receiver, event, entry?.wrapper ?? listener, options);
  if (entry !== undefined) unregister(source, listener, entry);
}

interface Emitter {
  on: Callable;
  prependListener: Callable;
  removeListener: Callable;
  listenerCount(event: unknown): number;
  listeners(event: unknown): unknown[];
}

/** `on`, `once` and their kin. An emitter finds a wrapper by its `listener`, as it does for its own `once`. */
export function addListener(
  frame: Frame,
  slot: number,
  add: Callable,
  emitter: Emitter,
  event: unknown,
  listener: unknown,
): unknown {
  if (isCompiled(add)) return call(frame, slot, add, emitter, [event, listener]);
  if (!isCompiled(listener) && headerOf(listener) === undefined)
    return callDirectly(frame, slot, add, emitter, [event, listener]);
  const once = /once/i.test(add.name);
  let fired = false;
  const entry = register(emitter, event, listener as Callable, false, (self) => {
    if (!once) return;
    emitter.removeListener(event, self.wrapper);
    unregister(emitter, listener, self);
  });
  const { wrapper } = entry;
  if (once) {
    entry.wrapper = function (...args) {
      if (fired) return undefined;
      fired = true;
      return wrapper.apply(this, args);
    };
  }
  entry.wrapper.listener = listener;
  const method = !once ? add : add.name === "once" ? emitter.on : emitter.prependListener;
  return callDirectly(frame, slot, method, emitter, [event, entry.wrapper]);
}

/** `emit`. A listener that is not compiled may keep what it is given. */
export function emit(frame: Frame, slot: number, fn: Callable, emitter: Emitter, ...args: unknown[]): unknown {
  if (isCompiled(fn)) return call(frame, slot, fn, emitter, args);
  const listeners = emitter.listeners(args[0]);
  // An error that nothing listens for is thrown.
  if (listeners.length > 0 ? listeners.every(isCompiled) : args[0] !== "error") return fn.apply(emitter, args);
  return withEscapes(args, false, () => fn.apply(emitter, args));
}

/** `dispatchEvent`. A target does not list its listeners, so one that foreign code has may have foreign ones. */
export function dispatchEvent(_frame: Frame, _slot: number, fn: Callable, target: unknown, event: unknown): unknown {
  const flags = headerOf(target)?.flags ?? Flag.EXPOSED;
  return fn.call(target, flags & Flag.EXPOSED ? escape(event) : event);
}

/** `rawListeners` and `getEventListeners`. What they give has no count, and may be called after it is removed. */
export function listWrappers(frame: Frame, slot: number, fn: Callable, receiver: unknown, ...args: unknown[]): unknown {
  const source = isObject(args[0]) ? args[0] : (receiver as object);
  for (const listener of registrations.get(source)?.keys() ?? []) escape(listener);
  return callOther(frame, slot, fn, receiver, args);
}

/** `off`, `removeListener` and `removeAllListeners`. */
export function removeListener(
  frame: Frame,
  slot: number,
  remove: Callable,
  emitter: Emitter,
  ...args: unknown[]
): unknown {
  if (isCompiled(remove)) return call(frame, slot, remove, emitter, args);
  const others = args.length > 0 ? emitter.listenerCount(args[0]) : Infinity;
  const result = remove.apply(emitter, args);
  const lists = registrations.get(emitter);
  for (const listener of args.length > 1 ? [args[1]] : [...(lists?.keys() ?? [])]) {
    const matching = lists?.get(listener)?.filter((each) => args.length === 0 || each.event === args[0]) ?? [];
    for (const entry of args.length > 1 ? matching.slice(-1) : matching) {
      // An `emit` in progress has copied its list, and still calls a listener that an earlier one removes.
      const header = others > 1 ? retainValue(listener) : undefined;
      if (header !== undefined) addToPool(header);
      unregister(emitter, listener, entry);
    }
  }
  put(frame, slot, retainValue(result));
  return result;
}
