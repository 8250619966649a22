// `bind`, `call` and `apply`.
import { call, type Callable, callee, calleeOf, compiled, markCallee } from "./calls.ts";
import { type Frame, put } from "./frame.ts";
import { closure } from "./holders.ts";
import { spread } from "./iteration.ts";
import { dropAll } from "./release.ts";

export function functionBind(frame: Frame, slot: number, fn: Callable, bind: Callable, ...args: unknown[]): unknown {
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
  fn: Callable,
  _: unknown,
  receiver?: unknown,
  ...args: unknown[]
): unknown {
  return call(frame, slot, fn, receiver, args);
}

export function functionApply(
  frame: Frame,
  slot: number,
  fn: Callable,
  _: unknown,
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
  _: unknown,
  apply: unknown,
  fn: Callable,
  receiver: unknown,
  args: ArrayLike<unknown>,
): unknown {
  return functionApply(frame, slot, fn, apply, receiver, args);
}
