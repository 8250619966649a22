// The return hand-off. A compiled caller announces itself just before it calls a function known to be compiled, and
// the callee takes the announcement as its first act. So the callee knows who gets its result, even through wrappers.
import { escape, escapeUnlessManaged } from "../core/escape.ts";
import { type Frame, move, put, Reserved, take } from "../core/frame.ts";
import { handOver } from "../core/hand-over.ts";
import { attach, debug, Flag, type Header, headerOf, isObject } from "../core/header.ts";
import { hooks } from "../core/hooks.ts";
import { type Callable, Compiled, gives, isCompiled, markOf } from "../core/marks.ts";
import { poolHeight, takeFromPool } from "../core/pool.ts";
import { drop, dropRange, retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { withEscapes } from "./foreign.ts";

const state = shared("calls", {
  caller: undefined as Frame | undefined,
  poolFloor: 0,
  /** The frame that is reading `holder[key]`, which is the caller if that property has a compiled getter. */
  reader: undefined as Frame | undefined,
  holder: undefined as unknown,
  key: "" as PropertyKey,
});

/** Announces a call to a function known to be compiled. It wraps the last operand, so that nothing runs in between. */
export function expect<T>(frame: Frame | undefined, operand?: T): T | undefined {
  state.caller = frame;
  return operand;
}

/** Announces a call to `fn`, if it turns out to take part in the hand-off. */
export function expectOf<T>(frame: Frame, fn: unknown, operand?: T): T | undefined {
  if (markOf(fn) === Compiled.GIVES) state.caller = frame;
  else state.poolFloor = poolHeight();
  return operand;
}

/** Reads `holder[key]` as an announced call. Looking for a getter is slow, so that waits until a compiled function runs. */
export function readAnnounced(frame: Frame, holder: object, key: PropertyKey): unknown {
  state.poolFloor = poolHeight();
  state.reader = frame;
  state.holder = holder;
  state.key = key;
  try {
    return (holder as Record<PropertyKey, unknown>)[key];
  } finally {
    state.reader = state.holder = undefined;
  }
}

interface Getters {
  __lookupGetter__(key: PropertyKey): unknown;
}

/** A foreign getter may call compiled code too, and keep what that gives. */
function takeReader(): Frame | undefined {
  const { reader, holder, key } = state;
  state.reader = undefined;
  return markOf((Object.prototype as Getters).__lookupGetter__.call(holder, key)) === Compiled.GIVES
    ? reader
    : undefined;
}

/** Takes the result of an announced call. */
export function claim<T>(frame: Frame, slot: number, value: T): T {
  put(frame, slot, claimed(frame, value));
  return value;
}

/** As `claim`, for a result that is awaited at once. An async function's own promise then needs no stamp. */
export function claimAwaited<T>(frame: Frame, slot: number, value: T): T {
  const given = frame[Reserved.RESULT];
  const isOwn = given !== undefined && given.flags & Flag.PROMISE && given.flags & Flag.UNATTACHED;
  if (!isOwn || debug.observer !== undefined) return claim(frame, slot, value);
  given.flags |= Flag.AWAITED;
  frame[slot] = take(frame, Reserved.RESULT);
  return value;
}

export function claimed(frame: Frame, value: unknown): Header | undefined {
  const given = take(frame, Reserved.RESULT);
  if (given === undefined) return claimedFromOther(value);
  if (given.flags & Flag.UNATTACHED) attach(value as object, given);
  return given;
}

function claimedFromOther(value: unknown): Header | undefined {
  const header = headerOf(value);
  if (header !== undefined && !(header.flags & Flag.MANAGED && takeFromPool(header, state.poolFloor))) header.count++;
  return header;
}

/** Takes a result that comes with a reference even from manual code: one of an owning family. */
export function claimRetained<T>(frame: Frame, slot: number, value: T): T {
  const header = headerOf(value);
  const manual = frame[Reserved.RESULT] === undefined && header !== undefined && header.flags & Flag.MANAGED;
  put(frame, slot, manual ? header : claimed(frame, value));
  return value;
}

/** Calls any function value as its mark says, and leaves a reference to its result in `frame[slot]`. */
export function call(
  frame: Frame,
  slot: number,
  fn: unknown,
  receiver: unknown,
  args: unknown[],
  awaited?: boolean,
  mark = markOf(fn),
): unknown {
  if (mark === Compiled.GIVES) {
    state.caller = frame;
    try {
      return claim(frame, slot, Reflect.apply(fn as Callable, receiver, args));
    } finally {
      state.caller = undefined;
    }
  }
  if (typeof mark === "number") return callDirectly(frame, slot, fn, receiver, args);
  if (mark?.call !== undefined) return mark.call(frame, slot, fn as Callable, receiver, args, awaited);
  return callForeign(frame, slot, fn, receiver, args, awaited);
}

/** Calls a function that only borrows its operands, and whose result others own. */
export function callDirectly(frame: Frame, slot: number, fn: unknown, receiver: unknown, args: unknown[]): unknown {
  const result: unknown = Reflect.apply(fn as Callable, receiver, args);
  if (slot !== Reserved.RESULT) frame[slot] = retainValue(result);
  return result;
}

/** Calls a function that may keep its operands. */
export function callForeign(
  frame: Frame,
  slot: number,
  fn: unknown,
  receiver: unknown,
  args: unknown[],
  awaited?: boolean,
): unknown {
  escapeUnlessManaged(receiver);
  const floor = poolHeight();
  const result = withEscapes(args, awaited, () => Reflect.apply(fn as Callable, receiver, args));
  state.poolFloor = floor;
  if (isObject(result)) put(frame, slot, claimedFromOther(result) ?? hooks.welcome(result));
  return result;
}

/** For an entry point of the platform that meets a function, or a receiver, that it cannot count for. */
export function callOther(frame: Frame, slot: number, fn: unknown, receiver: unknown, args: unknown[]): unknown {
  return isCompiled(fn) ? call(frame, slot, fn, receiver, args) : callForeign(frame, slot, fn, receiver, args);
}

/**
 * Calls a method for the engine or for a platform entry point. If the method is native, the caller does the counting.
 */
export function callStep(frame: Frame, slot: number, fn: unknown, receiver: unknown, args: unknown[]): unknown {
  const mark = markOf(fn);
  const isLibrary = mark === undefined && (headerOf(receiver)?.flags ?? 0) & (Flag.LIBRARY | Flag.PART);
  if (isLibrary || (typeof mark === "object" && mark.native)) return callDirectly(frame, slot, fn, receiver, args);
  return call(frame, slot, fn, receiver, args, true, mark);
}

export function invokeWith(
  frame: Frame,
  slot: number,
  key: unknown,
  fn: unknown,
  receiver: unknown,
  args: unknown[],
  awaited: boolean,
): unknown {
  if (typeof fn !== "function") throw new TypeError(`${String(key)} is not a function`);
  return call(frame, slot, fn, receiver, args, awaited, markOf(fn) ?? hooks.method(fn, receiver, key));
}

/** A call whose callee is not known until run time. `key` is the name by which `fn` was read from `receiver`. */
export function invoke(
  frame: Frame,
  slot: number,
  fn: unknown,
  receiver: unknown,
  key: unknown,
  ...args: unknown[]
): unknown {
  return invokeWith(frame, slot, key, fn, receiver, args, false);
}

/** As `invoke`, where a promise that the call gives is handled at once. */
export function invokeAwaited(
  frame: Frame,
  slot: number,
  fn: unknown,
  receiver: unknown,
  key: unknown,
  ...args: unknown[]
): unknown {
  return invokeWith(frame, slot, key, fn, receiver, args, true);
}

/** As `invoke`, for a caller that will not count the result. If the result has a header after all, it escapes. */
export function invokePlain(fn: unknown, receiver: unknown, key: unknown, ...args: unknown[]): unknown {
  if (typeof markOf(fn) === "number") return Reflect.apply(fn as Callable, receiver, args);
  const frame: Frame = [undefined, undefined];
  const result = escape(invokeWith(frame, 1, key, fn, receiver, args, false));
  drop(frame[1]);
  return result;
}

/**
 * The tag for a template whose tag is known only at run time. `entry` is a form of `invoke`, and `first` its operands.
 */
export function tagged(entry: Callable, ...first: unknown[]): Callable {
  return (...args) => entry(...first, ...args);
}

/** As `invoke`, where the function's name or tag says that even manual code gives a Managed object with a reference. */
export function invokeRetained(
  frame: Frame,
  slot: number,
  fn: unknown,
  receiver: unknown,
  key: unknown,
  ...args: unknown[]
): unknown {
  if (markOf(fn) !== undefined || hooks.method(fn, receiver, key) !== undefined)
    return invokeWith(frame, slot, key, fn, receiver, args, false);
  escapeUnlessManaged(receiver);
  return claimRetained(
    frame,
    slot,
    withEscapes(args, false, () => Reflect.apply(fn as Callable, receiver, args)),
  );
}

/** The first act of a function that returns a counted value: its caller's frame, if the caller is compiled. */
export function enter(): Frame | undefined {
  const { caller } = state;
  state.caller = undefined;
  return caller === undefined && state.reader !== undefined ? takeReader() : caller;
}

/** Whether no compiled caller is waiting for the result of the function that has just been called. */
export function isUnannounced(): boolean {
  return state.caller === undefined && state.reader === undefined;
}

/** The last act of a function that called `enter`: releases its slots, then passes on the result. */
export function exit(frame: Frame, caller: Frame | undefined, value: unknown, retained?: boolean): void {
  state.caller = undefined;
  const result = frame[Reserved.RESULT];
  for (let slot = frame.length - 1; slot > Reserved.RESULT; slot--)
    if (frame[slot] !== undefined) releaseBefore(frame, result);
  if (result === undefined) return;
  if (caller !== undefined) caller[Reserved.RESULT] = result;
  else if (!(retained && result.flags & Flag.MANAGED)) handOver(value, result);
}

/** Makes a function that takes part in the hand-off. `body` must leave a reference to its result in `frame[slot]`. */
export function handingOff(
  body: (frame: Frame, slot: number, receiver: unknown, args: unknown[]) => unknown,
): Callable {
  return gives(function (this: unknown, ...args: unknown[]): unknown {
    const caller = enter();
    const frame: Frame = [undefined, undefined];
    let result: unknown;
    try {
      return move(frame, Reserved.RESULT, 1, (result = body(frame, 1, this, args)));
    } finally {
      exit(frame, caller, result);
    }
  });
}

function releaseBefore(frame: Frame, result: Header | undefined): void {
  try {
    dropRange(frame, Reserved.RESULT + 1, frame.length);
  } catch (error) {
    dropQuietly(result);
    throw error;
  }
}

/** For a release made while an earlier error is on its way out: the first error wins. */
export function dropQuietly(header: Header | undefined): void {
  try {
    drop(header);
  } catch {
    // The earlier error is rethrown by the caller.
  }
}
