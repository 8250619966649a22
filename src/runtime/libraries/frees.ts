// Frees in the source. They do what they always did, and the runtime only makes sure that it does not free again.
import { extraOf, Flag, headerOf, isObject } from "../core/header.ts";
import { addToPool } from "../core/pool.ts";
import { shared } from "../core/shared.ts";

/** The same as a header's `spares`, for objects that uncompiled code has lent. */
const lentSpares = shared("spares", new WeakMap<object, number>());

function changeSpares(value: object, change: number): boolean {
  const header = headerOf(value);
  const spares = (header === undefined ? (lentSpares.get(value) ?? 0) : (header.extra?.spares ?? 0)) + change;
  if (spares < 0) return false;
  if (header === undefined) lentSpares.set(value, spares);
  else extraOf(header).spares = spares;
  return true;
}

/** The program has added a reference to the library's own count of `value`. */
export function spared<T>(value: T): T {
  if (isObject(value)) changeSpares(value, 1);
  return value;
}

/** Uses up such a reference, if there is one. */
export function takeSpare(value: object): boolean {
  return changeSpares(value, -1);
}

/** The program is about to free `value`, or has arranged to. */
export function freeing<T>(value: T): T {
  const header = headerOf(value);
  if (header?.kind?.references !== undefined || header === undefined) {
    if (isObject(value)) takeSpare(value);
  } else if (header.flags & Flag.LIBRARY) {
    header.flags |= Flag.FREED;
    if (header.flags & Flag.PINNED) {
      header.flags &= ~Flag.PINNED;
      // What it needed must outlast the free itself.
      addToPool(header);
    }
  }
  return value;
}
