// Managed objects, manual counting and the bridge casts.
import { endManaged, runDealloc } from "../core/dealloc.ts";
import { storePrivate } from "../core/edges.ts";
import { type Frame, put } from "../core/frame.ts";
import { anyHeaderOf, createFresh, deallocation, Flag, type Header, headerOf, likelyHeaderOf } from "../core/header.ts";
import { borrows, type Callable } from "../core/marks.ts";
import { addToPool } from "../core/pool.ts";
import { drop, misuse, OVER_RELEASED, retainValue } from "../core/release.ts";
import { claimRetained, dropQuietly, expectOf } from "./calls.ts";
import { claimInstance } from "./construction.ts";

/**
 * The root of counted classes, as `NSObject` is. When the last owner lets go, weak references to the object clear,
 * each class's `dealloc` runs, subclass first, and its fields are released, last declared first.
 */
export class Managed {
  static {
    deallocation.end = endManaged;
    deallocation.run = runDealloc;
    borrows(this);
  }

  constructor() {
    claimInstance(this, createFresh(this, Flag.MANAGED));
  }
}

/** An object that can make an owned, immutable duplicate of itself. */
export interface Copying<T = unknown> {
  copy(): T;
}

/** An object that can make an owned, mutable duplicate of itself. */
export interface MutableCopying<T = unknown> {
  mutableCopy(): T;
}

/** The header on which to count by hand: none for a value that is not counted. */
function counted(value: unknown, verb: string, least: number): Header | undefined {
  const header = likelyHeaderOf(value);
  if (header === undefined || header.count > least) return header;
  if (header.flags & Flag.DEAD) throw misuse(verb, header);
  return header.count > 0 ? header : undefined;
}

/** Adds a reference. For manual code only. */
export function retain<T>(value: T): T {
  const header = counted(value, "cannot be resurrected: it was retained after its last release.", 0);
  if (header !== undefined) header.count++;
  return value;
}

/** Gives up a reference now. For manual code only. */
export function release(value: unknown): void {
  drop(counted(value, OVER_RELEASED, 1));
}

/** Gives up a reference when the innermost pool drains. For manual code only. */
export function autorelease<T>(value: T): T {
  const header = counted(value, OVER_RELEASED, 1);
  if (header !== undefined) addToPool(header);
  return value;
}

/** The number of references, or 0 for a value that is not counted. For manual code only. */
export function retainCount(value: unknown): number {
  return headerOf(value)?.count ?? 0;
}

/** A manual setter: retains the new value, stores it, then releases the old. */
export function setStrong<T extends object, K extends keyof T>(object: T, key: K, value: T[K]): void {
  const old = object[key];
  object[key] = retain(value);
  release(old);
}

/** An owned duplicate, by the `Copying` protocol. */
export function copy<T>(value: Copying<T>): T;
export function copy<T>(value: Copying<T> | undefined): T | undefined;
export function copy<T>(value: Copying<T> | undefined): T | undefined {
  return value?.copy();
}

/** An owned duplicate, by the `MutableCopying` protocol. */
export function mutableCopy<T>(value: MutableCopying<T>): T;
export function mutableCopy<T>(value: MutableCopying<T> | undefined): T | undefined;
export function mutableCopy<T>(value: MutableCopying<T> | undefined): T | undefined {
  return value?.mutableCopy();
}

/** Lets a value cross to or from code that does not count, with no change of owner. */
export function bridge<T>(value: T): T {
  return value;
}

/** Adds a reference, for the code on the other side to give back or give up. */
export function bridgeRetained<T>(value: T): T {
  return retain(value);
}

/** Takes over the other side's reference. */
export function bridgeTransfer<T>(value: T): T {
  return value;
}

/** A store to an `Autoreleasing` variable or an out-parameter. */
export function autoreleasing<T>(value: T): T {
  const header = retainValue(value);
  if (header !== undefined) addToPool(header);
  return value;
}

/** What an out-parameter holds when its call returns. */
export function writtenBack<T>({ value }: { value: T }): T {
  const header = anyHeaderOf(value);
  if (header?.value === undefined || (header.flags & Flag.DEAD) === 0) return value;
  throw misuse(
    "was deallocated before its out-parameter was written back. Set the parameter outside the inner pool.",
    header,
  );
}

/** Takes over a reference that comes with the value: a `@consumes` parameter. */
export function consumed<T>(frame: Frame, slot: number, value: T): T {
  put(frame, slot, headerOf(value));
  return value;
}

/** Gives `value` the reference that a `@consumes` parameter takes. */
export function forConsumer<T>(value: T): T {
  retainValue(value);
  return value;
}

/** The store of a `Copy` field in a manual class. */
export function storeCopy(
  holder: object,
  key: PropertyKey,
  value: Copying | undefined,
  assign: (copy: unknown) => void,
): void {
  const duplicate = value?.copy();
  try {
    assign(duplicate);
    storePrivate(holder, key, duplicate);
  } finally {
    dropQuietly(headerOf(duplicate));
  }
}

/** A call of `copy` or `mutableCopy` through its protocol, whose result comes with a reference. */
export function copyMethod(frame: Frame, slot: number, method: Callable, value: unknown): unknown {
  return claimRetained(frame, slot, method.call(expectOf(frame, method, value)));
}

/** `copy(value)` or `mutableCopy(value)` in compiled code. */
export function copyOf(frame: Frame, slot: number, fn: unknown, _: unknown, value?: Record<string, Callable>): unknown {
  return value == null ? undefined : copyMethod(frame, slot, value[fn === mutableCopy ? "mutableCopy" : "copy"], value);
}

/** What a `Copy` field stores in place of `value`. */
export function copied(frame: Frame, slot: number, value?: Record<string, Callable>): unknown {
  return value == null ? value : copyMethod(frame, slot, value.copy, value);
}
