// Reading a property of an object that may be anything: one with a compiled getter, a library's, or foreign code's.
import { propertyKey } from "../core/edges.ts";
import { escape } from "../core/escape.ts";
import { type Frame, put } from "../core/frame.ts";
import { handOver } from "../core/hand-over.ts";
import { anyHeaderOf, Flag, type Header, isObject } from "../core/header.ts";
import { hooks } from "../core/hooks.ts";
import { markOf } from "../core/marks.ts";
import { retainValue } from "../core/release.ts";
import { claimed, readAnnounced } from "./calls.ts";

/** Leaves in `frame[slot]` a reference to `value`, which has just been read from `holder[key]`, whatever that is. */
export function got<T>(frame: Frame, slot: number, value: T, holder: unknown, key: unknown): T {
  if (isObject(value) && !isNotedClass(value)) put(frame, slot, referenceTo(value, holder, key));
  return value;
}

/** As `got`, for a value that is expected to be a number, and so is not counted. Anything else escapes. */
export function gotNumber<T>(value: T, holder: unknown, key: unknown): T {
  if (isObject(value)) escapeRead(value, holder, key);
  return value;
}

function escapeRead(value: object, holder: unknown, key: unknown): void {
  const reference = isNotedClass(value) ? undefined : referenceTo(value, holder, key);
  if (reference !== undefined) handOver(escape(value), reference);
}

function referenceTo(value: object, holder: unknown, key: unknown): Header | undefined {
  // A property that gives its own object may raise the library's count of it.
  if (value === holder) hooks.read(value, holder, key);
  return bufferRead(value, holder, key) ?? retainValue(value) ?? hooks.read(value, holder, key);
}

/** A library's class needs no owner, and untyped code reads one for each `new`. */
function isNotedClass(value: object): boolean {
  const mark = markOf(value);
  return typeof mark === "object" && mark.construct !== undefined;
}

/** Many views share a buffer, so one that is counted already must still be told of this view. */
function bufferRead(value: object, holder: unknown, key: unknown): Header | undefined {
  return key === "buffer" && ArrayBuffer.isView(holder) ? hooks.read(value, holder, key) : undefined;
}

/** As `got`, for a value that foreign code has given. */
export function welcomed<T>(frame: Frame, slot: number, value: T): T {
  if (isObject(value)) put(frame, slot, retainValue(value) ?? hooks.welcome(value));
  return value;
}

/** Reads `holder[key]`, claiming what a compiled getter gives, and leaves a reference in `frame[slot]`. */
export function read(frame: Frame, slot: number, holder: unknown, key: PropertyKey): unknown {
  // An element has no getter.
  if (typeof key === "number" && Array.isArray(holder)) return got(frame, slot, holder[key] as unknown, holder, key);
  // The engine converts an object to a key once, and so must this.
  const name = isObject(key) ? propertyKey(key) : key;
  const value = readAnnounced(frame, holder as object, name);
  if (isObject(value))
    put(frame, slot, bufferRead(value, holder, name) ?? claimed(frame, value) ?? hooks.read(value, holder, name));
  return value;
}

/** A Proxy's trap may keep what a compiled getter gives it. Only a holder that compiled code made is sure to be none. */
export function mayBeProxy(holder: unknown): boolean {
  return ((anyHeaderOf(holder)?.flags ?? Flag.FOUND) & Flag.FOUND) !== 0;
}

/** As `read`, but the getter of what may be a Proxy gives its result as it would to foreign code. */
export function readOpaque(frame: Frame, slot: number, holder: unknown, key: PropertyKey): unknown {
  if (!mayBeProxy(holder)) return read(frame, slot, holder, key);
  const name = isObject(key) ? propertyKey(key) : key;
  return got(frame, slot, (holder as Record<PropertyKey, unknown>)[name], holder, name);
}
