// The platform's own methods, when they are reached through `call`, `bind`, a callback or the program's own interface.
import { wrapCallback } from "./callbacks.ts";
import { call, type Callable } from "./calls.ts";
import { clear, discard, insert, mutate, push, remove, splice, unshift, weakInsert } from "./collections.ts";
import { type Frame, put } from "./frame.ts";
import { createBare, Flag, isObject } from "./header.ts";
import { adopt } from "./holders.ts";
import { iteratorOf } from "./iteration.ts";
import { addListener, addTargetListener, removeListener, removeTargetListener } from "./listeners.ts";
import { promiseCatch, promiseFinally, promiseThen } from "./promises.ts";
import { drop } from "./release.ts";

type EntryPoint = (frame: Frame, slot: number, fn: Callable, receiver: unknown, ...args: unknown[]) => unknown;

/** A method that gives a new array. */
function copyArray(frame: Frame, slot: number, fn: Callable, array: unknown, ...args: unknown[]): unknown {
  const keeper = createBare(Flag.BOX);
  try {
    if (fn !== Array.prototype.concat) args[0] = wrapCallback(args[0], { args: "held" }, keeper);
    const result = fn.apply(array, args);
    put(frame, slot, adopt(result));
    return result;
  } finally {
    drop(keeper);
  }
}

function nativeMethods(): Map<unknown, unknown> {
  const iterators = { keys: iteratorOf, values: iteratorOf, entries: iteratorOf };
  const copies = { slice: copyArray, concat: copyArray, map: copyArray, flatMap: copyArray, filter: copyArray };
  const changes = { sort: mutate, reverse: mutate, fill: mutate, copyWithin: mutate };
  const owners: [{ prototype: object } | undefined, object][] = [
    [Array, { push, unshift, splice, pop: remove, shift: remove, ...changes, ...copies, ...iterators }],
    [Map, { set: insert, delete: discard, clear, ...iterators }],
    [Set, { add: insert, delete: discard, clear, ...iterators }],
    [WeakMap, { set: weakInsert, delete: weakInsert }],
    // oxlint-disable-next-line unicorn/no-thenable -- a table of names, never awaited
    [Promise, { then: promiseThen, catch: promiseCatch, finally: promiseFinally }],
    [globalThis.EventTarget, { addEventListener: addTargetListener, removeEventListener: removeTargetListener }],
  ];
  return new Map(
    owners.flatMap(([Class, methods]) =>
      Object.entries(methods).map(([name, entry]) => [Reflect.get(Class?.prototype ?? {}, name), entry] as const),
    ),
  );
}

let methods: Map<unknown, unknown> | undefined;

/** The entry point that counts for this method, if it is the platform's. */
export function entryPointOf(fn: unknown, receiver: unknown): EntryPoint | undefined {
  if (!isObject(receiver) || typeof fn !== "function") return undefined;
  // Node's emitter is known by its shape, because the runtime imports nothing.
  if ("prependOnceListener" in receiver && "listenerCount" in receiver) {
    const isAmong = (names: string[]): boolean => names.some((name) => Reflect.get(receiver, name) === fn);
    if (isAmong(["on", "once", "addListener", "prependListener", "prependOnceListener"]))
      return addListener as EntryPoint;
    if (isAmong(["off", "removeListener", "removeAllListeners"])) return removeListener as EntryPoint;
  }
  return (methods ??= nativeMethods()).get(fn) as EntryPoint | undefined;
}

/** Calls any function, which may be one of the platform's methods. */
export function dispatch(frame: Frame, slot: number, fn: unknown, receiver: unknown, ...args: unknown[]): unknown {
  const entry = entryPointOf(fn, receiver);
  return entry === undefined
    ? call(frame, slot, fn, receiver, args)
    : entry(frame, slot, fn as Callable, receiver, ...args);
}
