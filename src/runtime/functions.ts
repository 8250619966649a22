// `bind`, `call` and `apply`.
import { call, type Callable, callee, calleeOf, compiled, markCallee, read } from "./calls.ts";
import { type Frame, put } from "./frame.ts";
import { closure } from "./holders.ts";
import { spread } from "./iteration.ts";
import { dropAll } from "./release.ts";

export function functionBind(frame: Frame, slot: number, bind: Callable, fn: Callable, ...args: unknown[]): unknown {
  const bound = bind.apply(fn, args) as Callable;
  // Nothing runs between a bound function and its target, so an announcement passes through it.
  if (calleeOf(fn) === fn) compiled(bound);
  else if (calleeOf(fn) !== undefined) markCallee(bound, compiled(bind.apply(callee(fn), args) as Callable));
  const own: Frame = [undefined];
  closure(own, 0, bound, fn, ...args);
  put(frame, slot, own[0]);
  return bound;
}

export function functionCall(
  frame: Frame,
  slot: number,
  _: unknown,
  fn: Callable,
  receiver?: unknown,
  ...args: unknown[]
): unknown {
  return call(frame, slot, fn, receiver, args);
}

export function functionApply(
  frame: Frame,
  slot: number,
  _: unknown,
  fn: Callable,
  receiver?: unknown,
  args?: ArrayLike<unknown>,
): unknown {
  const own: Frame = [undefined];
  try {
    return call(frame, slot, fn, receiver, spread(own, 0, Array.from(args ?? [])));
  } finally {
    dropAll(own);
  }
}

export function reflectApply(
  frame: Frame,
  slot: number,
  apply: unknown,
  _: unknown,
  fn: Callable,
  receiver: unknown,
  args: ArrayLike<unknown>,
): unknown {
  return functionApply(frame, slot, apply, fn, receiver, args);
}

export function reflectGet(
  frame: Frame,
  slot: number,
  _: unknown,
  __: unknown,
  holder: object,
  key: PropertyKey,
): unknown {
  return read(frame, slot, holder, key);
}

/** A function of the runtime's own that takes part in the hand-off. */
export function compiledCall(frame: Frame, slot: number, fn: Callable, receiver: unknown, ...args: unknown[]): unknown {
  return call(frame, slot, fn, receiver, args);
}
