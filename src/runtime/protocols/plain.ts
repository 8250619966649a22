// The tests by which a package's function finds that it may run as written, as foreign code would.
import { escape } from "../core/escape.ts";
import { Flag, headerOf, isObject } from "../core/header.ts";
import { readInstanceStamp, readPlainStamp } from "../core/stamp.ts";

/** Whether the value is not counted, or is foreign code's to use already. */
export function isPlain(value: unknown): boolean {
  const header = isObject(value) ? readPlainStamp(value) : undefined;
  return header === undefined || header.count === 0 || (header.flags & Flag.EXPOSED) !== 0;
}

export function arePlain(values: ArrayLike<unknown>): boolean {
  for (let index = 0; index < values.length; index++) if (!isPlain(values[index])) return false;
  return true;
}

/** As `isPlain`, for an object whose private fields are used. Those stay counted even when the object is exposed. */
export function isUncounted(value: unknown): boolean {
  return !isObject(value) || readInstanceStamp(value) === undefined;
}

/** As `isPlain`, for a captured value. A function that owns nothing is made GC-owned here, which costs nothing. */
export function isPlainCapture(value: unknown): boolean {
  if (isPlain(value)) return true;
  const { flags, edges, extra } = headerOf(value)!;
  if (typeof value !== "function" || flags & Flag.LIBRARY || extra !== undefined || edges?.some(Boolean)) return false;
  escape(value);
  return true;
}
