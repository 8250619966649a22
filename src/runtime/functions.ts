// `bind`, `call` and `apply`.
import { call, type Callable, callee, calleeOf, compiled, handingOff, markCallee, read } from "./calls.ts";
import { dispatch, entryPointOf } from "./dispatch.ts";
import { type Frame, put, Slot } from "./frame.ts";
import { closure, construct } from "./holders.ts";
import { spread } from "./iteration.ts";
import { promiseNew } from "./promises.ts";
import { dropAll } from "./release.ts";

/** A compiled function that does what `body` does, and looks like `original`. */
export function standingFor(original: Callable, body: Parameters<typeof handingOff>[0]): Callable {
  return Object.defineProperties(handingOff(body), {
    name: { value: original.name },
    length: { value: original.length },
  });
}

export function functionBind(frame: Frame, slot: number, bind: Callable, given: Callable, ...args: unknown[]): unknown {
  const fn =
    entryPointOf(given, args[0]) === undefined
      ? given
      : standingFor(given, (inner, to, receiver, values) => dispatch(inner, to, given, receiver, ...values));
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
  return dispatch(frame, slot, fn, receiver, ...args);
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
    return dispatch(frame, slot, fn, receiver, ...spread(own, 0, Array.from(args ?? [])));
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

export function reflectConstruct(
  frame: Frame,
  slot: number,
  fn: Callable,
  _: unknown,
  Class: new (...args: unknown[]) => object,
  args: ArrayLike<unknown>,
  ...rest: unknown[]
): unknown {
  const own: Frame = [undefined];
  try {
    const values = spread(own, 0, Array.from(args));
    return rest.length === 0
      ? construct(frame, slot, Class, ...values)
      : call(frame, slot, fn, undefined, [Class, values, ...rest]);
  } finally {
    dropAll(own);
  }
}

/** Node's `promisify`. A function with a symbol key has a form of its own. */
export function promisify(frame: Frame, slot: number, fn: Callable, receiver: unknown, original: Callable): unknown {
  const native = fn.call(receiver, original) as Callable;
  if (Object.getOwnPropertySymbols(original).length > 0) return native;
  const promisified = standingFor(native, (inner, to, self, args) =>
    promiseNew(inner, to, Promise, undefined, (resolve: Callable, reject: Callable) => {
      const done = (error: unknown, value: unknown): unknown => (error ? reject(error) : resolve(value));
      call([undefined], Slot.RESULT, original, self, [...args, done]);
    }),
  );
  const own: Frame = [undefined];
  closure(own, 0, promisified, original);
  put(frame, slot, own[0]);
  return promisified;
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
