// Calls whose callee is expected to be one of the project's functions. Each entry point gives what to call: that very
// function, so that the engine sees an ordinary call, or else a stand-in that makes the call as the mark says.
import { escape } from "../core/escape.ts";
import { type Callable, Compiled, isCompiled, markOf, methodMarkOf } from "../core/marks.ts";
import { handingOff, invokePlain, invokeWith } from "./calls.ts";

/** For a caller that will not count the result. `key` is the name by which `fn` was read. */
export function borrowing(fn: unknown, key: unknown): unknown {
  return isCompiled(fn) ? fn : plainCaller(fn, key);
}

/** For a caller that announces itself, and claims the result. */
export function giving(fn: unknown, key: unknown, awaited?: boolean): unknown {
  return markOf(fn) === Compiled.GIVES ? fn : handingCaller(fn, key, awaited);
}

// These two expect a class's method, which the caller does not keep alive. A closure in its place becomes GC-owned.

export function borrowingMethod(fn: unknown, key: unknown): unknown {
  return methodMarkOf(fn) === undefined ? borrowing(escape(fn), key) : fn;
}

export function givingMethod(fn: unknown, key: unknown, awaited?: boolean): unknown {
  return methodMarkOf(fn) === Compiled.GIVES ? fn : giving(escape(fn), key, awaited);
}

function plainCaller(fn: unknown, key: unknown): Callable {
  return function (...args) {
    return invokePlain(fn, this, key, ...args);
  };
}

function handingCaller(fn: unknown, key: unknown, awaited = false): Callable {
  return handingOff((frame, slot, receiver, args) => invokeWith(frame, slot, key, fn, receiver, args, awaited));
}
