// `bind`, `call` and `apply`.
import { escape } from "../core/escape.ts";
import { show } from "../core/edges.ts";
import { type Frame, put, Reserved } from "../core/frame.ts";
import { create, Flag, isObject } from "../core/header.ts";
import { capture, closure } from "../core/holders.ts";
import { hooks } from "../core/hooks.ts";
import { type Apply, borrows, type Callable, isCompiled, mark, markOf } from "../core/marks.ts";
import { dropAll } from "../core/release.ts";
import { call, callDirectly, callForeign, callOther, handingOff, invoke } from "../protocols/calls.ts";
import { got, read } from "../protocols/reads.ts";
import { construct, hasForeignRoot } from "../protocols/construction.ts";
import { spread } from "../protocols/iteration.ts";
import { promiseNew } from "../protocols/promises.ts";

/** A compiled function that does what `body` does, and looks like `original`. */
export function standingFor(original: Callable, body: Parameters<typeof handingOff>[0]): Callable {
  return Object.defineProperties(handingOff(body), {
    name: { value: original.name },
    length: { value: original.length },
  });
}

export function functionBind(frame: Frame, slot: number, bind: Callable, fn: Callable, ...args: unknown[]): unknown {
  // A library's method has no mark until it has been looked up on one of its objects.
  const found = markOf(fn) ?? hooks.method(fn, args[0], nameOf(fn));
  if (bind !== Function.prototype.bind || found === undefined) return callOther(frame, slot, bind, fn, args);
  const bound = bind.apply(fn, args) as Callable;
  const [receiver, ...first] = args;
  const header = create(bound, Flag.OPAQUE);
  if (typeof found === "number") {
    // Nothing runs between a bound function and its target, so an announcement passes through it.
    mark(bound, found);
    capture(header, [fn, ...args]);
  } else {
    const apply: Apply = (inner, to, _, __, rest, awaited) =>
      call(inner, to, fn, receiver, [...first, ...rest], awaited);
    mark(bound, { call: apply });
    // Foreign code that calls the bound function reaches the receiver and the arguments unseen.
    for (const each of [fn, ...args]) show(header, each);
  }
  put(frame, slot, header);
  return bound;
}

export function functionCall(frame: Frame, slot: number, method: unknown, fn: Callable, ...args: unknown[]): unknown {
  if (method !== Function.prototype.call) return callOther(frame, slot, method, fn, args);
  return invoke(frame, slot, fn, args[0], nameOf(fn), ...args.slice(1));
}

export function functionApply(
  frame: Frame,
  slot: number,
  method: unknown,
  fn: Callable,
  receiver?: unknown,
  args?: ArrayLike<unknown>,
): unknown {
  if (method !== Function.prototype.apply && method !== Reflect.apply)
    return callOther(frame, slot, method, fn, [receiver, args]);
  const own: Frame = [undefined];
  try {
    return invoke(frame, slot, fn, receiver, nameOf(fn), ...spread(own, 0, Array.prototype.slice.call(args ?? [])));
  } finally {
    dropAll(own);
  }
}

/** The key under which `receiver` is likely to have `fn`. Only a real method has its notes looked up by it. */
function nameOf(fn: unknown): unknown {
  return typeof fn === "function" ? Object.getOwnPropertyDescriptor(fn, "name")?.value : fn;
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
      : isCompiled(Class) && !hasForeignRoot(Class)
        ? callDirectly(frame, slot, fn, undefined, [Class, values, ...rest])
        : callForeign(frame, slot, fn, undefined, [Class, values, ...rest]);
  } finally {
    dropAll(own);
  }
}

/** Node's `promisify`. A function with a symbol key may have a custom promisified form, so it escapes. */
export function promisify(frame: Frame, slot: number, fn: Callable, receiver: unknown, original: Callable): unknown {
  const native = fn.call(receiver, original) as Callable;
  if (Object.getOwnPropertySymbols(original).length > 0 || !isCompiled(original)) return (escape(original), native);
  const promisified = standingFor(native, (inner, to, self, args) =>
    promiseNew(
      inner,
      to,
      Promise,
      undefined,
      borrows((resolve: Callable, reject: Callable) => {
        const done = (error: unknown, value: unknown): unknown => (error ? reject(error) : resolve(value));
        call([undefined], Reserved.RESULT, original, self, [...args, borrows(done)]);
      }),
    ),
  );
  const own: Frame = [undefined];
  closure(own, 0, promisified, original);
  put(frame, slot, own[0]);
  return promisified;
}

export function reflectGet(
  frame: Frame,
  slot: number,
  get: Callable,
  _: unknown,
  holder: object,
  key: PropertyKey,
  ...receiver: unknown[]
): unknown {
  if (!isObject(holder) || receiver.length > 0) return got(frame, slot, get(holder, key, ...receiver), holder, key);
  return read(frame, slot, holder, key);
}

/** A function of the runtime's own that takes part in the hand-off. */
export function compiledCall(frame: Frame, slot: number, fn: Callable, receiver: unknown, ...args: unknown[]): unknown {
  return call(frame, slot, fn, receiver, args);
}
