// The return hand-off. A compiled caller announces itself just before it calls a function known to be compiled, and
// the callee takes the announcement as its first act. So the callee knows who gets its result, even through wrappers.
import { type Frame, move, put, Slot, take } from "./frame.ts";
import { handOver } from "./hand-over.ts";
import { attach, Flag, type Header, headerOf } from "./header.ts";
import { poolHeight, takeFromPool } from "./pool.ts";
import { drop, dropAll, dropRange, retainValue } from "./release.ts";
import { atTaskEnd } from "./run-loop.ts";
import { shared } from "./shared.ts";
import { Target } from "./stamp.ts";

export type Callable = (this: unknown, ...args: unknown[]) => unknown;

const state = shared("calls", { caller: undefined as Frame | undefined, poolFloor: 0, parked: [] as Frame });

/** Says how to call a function value: as it is, because it is compiled, or through a compiled adapter. */
class Mark extends Target {
  #callee: Callable;

  constructor(fn: object, callee: Callable) {
    super(fn);
    this.#callee = callee;
  }

  static read(this: void, fn: unknown): Callable | undefined {
    return typeof fn === "function" && #callee in fn ? fn.#callee : undefined;
  }

  static write(this: void, fn: object, callee: Callable): void {
    if (!(#callee in fn)) new Mark(fn, callee);
  }
}

export const { read: calleeOf, write: markCallee } = shared("mark", Mark);

/** Marks a function that takes part in the hand-off. */
export function compiled<T>(fn: T): T {
  if (typeof fn === "function") markCallee(fn, fn as Callable);
  return fn;
}

/** Marks the methods and getters that `keys` name. */
export function compiledMembers<T extends object>(owner: T, ...keys: PropertyKey[]): T {
  for (const key of keys) {
    const property: { get?: unknown; value?: unknown } | undefined = Object.getOwnPropertyDescriptor(owner, key);
    compiled(property?.get ?? property?.value);
  }
  return owner;
}

/** The innermost decorator of a decorated method or getter, in either of the two forms that decorators have. */
export function markDecorated(): (
  value: unknown,
  context: unknown,
  property?: { get?: unknown; value?: unknown },
) => void {
  return (value, _, property) => void compiled(property === undefined ? value : (property.get ?? property.value));
}

/** Announces a call to a function known to be compiled. It wraps the last operand, so that nothing runs in between. */
export function expect<T>(frame: Frame | undefined, operand?: T): T | undefined {
  state.caller = frame;
  return operand;
}

/** The function to call in place of a function value. */
export function callee<T>(fn: T): T {
  return (calleeOf(fn) as T | undefined) ?? fn;
}

/** Announces a call to `fn`, if it turns out to be compiled. */
export function expectOf<T>(frame: Frame, fn: unknown, operand?: T): T | undefined {
  if (fn !== undefined && calleeOf(fn) === fn) state.caller = frame;
  else state.poolFloor = poolHeight();
  return operand;
}

/** Announces a read of `holder[key]`, if that runs a compiled getter. */
export function expectGetter<T>(frame: Frame, holder: T, key: PropertyKey): T {
  expectOf(frame, (Object.prototype as Getters).__lookupGetter__.call(holder ?? {}, key));
  return holder;
}

interface Getters {
  __lookupGetter__(key: PropertyKey): unknown;
}

/** Reads `holder[key]`, claiming what a compiled getter gives, and leaves a reference in `frame[slot]`. */
export function read(frame: Frame, slot: number, holder: unknown, key: PropertyKey): unknown {
  return claim(frame, slot, (expectGetter(frame, holder, key) as Record<PropertyKey, unknown>)[key]);
}

/** Takes the result of an announced call. */
export function claim<T>(frame: Frame, slot: number, value: T): T {
  put(frame, slot, claimed(frame, value));
  return value;
}

function claimed(frame: Frame, value: unknown): Header | undefined {
  const given = take(frame, Slot.RESULT);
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
  const manual = frame[Slot.RESULT] === undefined && header !== undefined && header.flags & Flag.MANAGED;
  put(frame, slot, manual ? header : claimed(frame, value));
  return value;
}

/** Calls any function value from the runtime, and leaves a reference to its result in `frame[slot]`. */
export function call(frame: Frame, slot: number, fn: unknown, receiver: unknown, args: unknown[]): unknown {
  const marked = calleeOf(fn);
  const target = marked ?? (fn as Callable);
  if (marked !== undefined) state.caller = frame;
  else state.poolFloor = poolHeight();
  try {
    return claim(frame, slot, Reflect.apply(target, receiver, args));
  } finally {
    state.caller = undefined;
  }
}

/** The first act of a function that returns a counted value: its caller's frame, if the caller is compiled. */
export function enter(): Frame | undefined {
  const { caller } = state;
  state.caller = undefined;
  return caller;
}

/** The last act of such a function: releases its slots, then passes on the result. */
export function exit(frame: Frame, caller: Frame | undefined, value: unknown, retained?: boolean): void {
  state.caller = undefined;
  const result = frame[Slot.RESULT];
  for (let slot = frame.length - 1; slot > Slot.RESULT; slot--)
    if (frame[slot] !== undefined) releaseBefore(frame, result);
  if (result === undefined) return;
  if (caller !== undefined) caller[Slot.RESULT] = result;
  else if (!(retained && result.flags & Flag.MANAGED)) handOver(value, result);
}

/** A compiled function that does what `body` does. That leaves a reference to its result in `frame[slot]`. */
export function handingOff(
  body: (frame: Frame, slot: number, receiver: unknown, args: unknown[]) => unknown,
): Callable {
  return compiled(function (this: unknown, ...args: unknown[]): unknown {
    const caller = enter();
    const frame: Frame = [undefined, undefined];
    let result: unknown;
    try {
      return move(frame, Slot.RESULT, 1, (result = body(frame, 1, this, args)));
    } finally {
      exit(frame, caller, result);
    }
  });
}

function releaseBefore(frame: Frame, result: Header | undefined): void {
  try {
    dropRange(frame, Slot.RESULT + 1, frame.length);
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

/**
 * Evaluates a parameter's default, which runs before its function has a frame. The value waits here for `unpark`,
 * or for the end of the task if a later default throws.
 */
export function park<T>(evaluate: () => T): T {
  const caller = enter();
  const value = evaluate();
  state.caller = caller;
  return value;
}

export function parked<T>(value: T): T {
  const header = retainValue(value);
  if (header !== undefined && state.parked.push(header) === 1) {
    atTaskEnd("parked", () => dropAll(state.parked.splice(0)));
  }
  return value;
}

/** Retains a parameter, taking over the reference of its default if that was used. */
export function unpark(frame: Frame, slot: number, value: unknown): void {
  const header = (frame[slot] = headerOf(value));
  if (header === undefined) return;
  if (state.parked.at(-1) === header) state.parked.pop();
  else header.count++;
}
