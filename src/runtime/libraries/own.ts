// The owned results of a library's calls and constructors. Nearly all are one new handle, which has a fast path.
import { type Frame, put, retain, Reserved, take } from "../core/frame.ts";
import { attach, debug, Flag, Header, headerOf, isObject, type Kind } from "../core/header.ts";
import type { Callable } from "../core/marks.ts";
import { drop, retainValue } from "../core/release.ts";
import { type Hoisted, hoisted } from "../core/sites.ts";
import { readStamp } from "../core/stamp.ts";
import { dropQuietly } from "../protocols/calls.ts";
import { dependResult, kindOf, ownContainer, ownHandle, ownResult, startSimple } from "./library.ts";
import { namedOwnerOf } from "./wrappers.ts";

/** The owned result of a call that borrowed `lent`. */
export function own<T>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T, ...lent: unknown[]): T {
  put(frame, slot, ownResult(value, hoisted(kinds), lent));
  return value;
}

/** As `own`, for a dependent or an array of them that nothing will look up. If they have one owner, the slot keeps that. */
export function ownOwner<T>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T): T {
  const [kind] = hoisted(kinds);
  const all: readonly unknown[] = Array.isArray(value) ? value : [value];
  let first: object | undefined;
  for (const each of all) {
    if (!isObject(each)) continue;
    if (!kind.is(each) || kind.owner!(each) !== kind.owner!((first ??= each))) return own(frame, slot, kinds, value);
  }
  const owner = (frame[slot] = first && namedOwnerOf(first, kind));
  if (owner !== undefined) owner.count++;
  return value;
}

/** As `own`, for a property. A data property did not make its value, which is then a dependent of `holder`. */
export function ownRead<T>(
  frame: Frame,
  slot: number,
  kinds: Hoisted<Kind[]>,
  value: T,
  holder: unknown,
  key: PropertyKey,
): T {
  put(frame, slot, readResult(value, hoisted(kinds), holder, key));
  return value;
}

export function readResult(value: unknown, kinds: Kind[], holder: unknown, key: PropertyKey): Header | undefined {
  const held =
    isObject(holder) && Object.hasOwn(holder, key) && "value" in Object.getOwnPropertyDescriptor(holder, key)!;
  return held ? dependResult(value, kinds, holder) : ownResult(value, kinds, [holder]);
}

/** The kind of `value`, if that is the expected kind and can take the fast path. */
function simpleKind(kinds: Hoisted<Kind[]>, value: unknown): Kind | undefined {
  const kind = hoisted(kinds)[0] as Kind | undefined;
  return kind?.simple && debug.observer === undefined && isObject(value) && kind.is(value) ? kind : undefined;
}

/** Starts the count of a handle, unless it has had one. */
function startNew(frame: Frame, slot: number, value: object, kind: Kind | undefined): boolean {
  const header = kind && startSimple(value, kind);
  if (header !== undefined) frame[slot] = header;
  return header !== undefined;
}

/** As `startNew`, but leaves the handle unstamped. */
function startUnstamped(frame: Frame, slot: number, value: object, kind: Kind | undefined): boolean {
  if (kind === undefined || readStamp(value) !== undefined) return false;
  frame[slot] = new Header(Flag.LIBRARY | Flag.UNATTACHED, value, kind);
  return true;
}

/** Stamps an unstamped operand after all, because the call's result may be it or hold it. */
function share(frame: Frame, operand: unknown): void {
  if (!isObject(operand) || headerOf(operand) !== undefined) return;
  const header = frame.find((each) => each?.value === operand);
  if (header !== undefined) attach(operand, header);
}

function ownOther<T>(
  frame: Frame,
  slot: number,
  source: Hoisted<Kind[]>,
  value: T,
  first: unknown,
  second: unknown,
): T {
  if (!isObject(value)) return value;
  const kinds = hoisted(source);
  // A method that gives back its receiver is common.
  if (value === first || value === second) {
    if ((frame[slot] = retainValue(value)) !== undefined) return value;
    share(frame, value);
    return retain(frame, slot, value);
  }
  const kind = kindOf(value, kinds);
  if (kind !== undefined) frame[slot] = ownHandle(value, kind, kinds);
  else {
    share(frame, first);
    share(frame, second);
    frame[slot] = ownContainer(value, kinds, [first, second]);
  }
  return value;
}

/** As `own`, for a call whose counted operands are at most two handles. */
export function result<T>(
  frame: Frame,
  slot: number,
  kinds: Hoisted<Kind[]>,
  value: T,
  first?: unknown,
  second?: unknown,
): T {
  if (value !== first && value !== second && startNew(frame, slot, value as object, simpleKind(kinds, value)))
    return value;
  return ownOther(frame, slot, kinds, value, first, second);
}

/**
 * As `result`, for a handle that nothing will look up. It gets a header, so that its slot can free it, but no stamp.
 */
export function resultUnshared<T>(
  frame: Frame,
  slot: number,
  kinds: Hoisted<Kind[]>,
  value: T,
  first?: unknown,
  second?: unknown,
): T {
  if (value !== first && value !== second && startUnstamped(frame, slot, value as object, simpleKind(kinds, value)))
    return value;
  return ownOther(frame, slot, kinds, value, first, second);
}

/** The result of a library's constructor. */
export function made<T extends object>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T): T {
  if (startNew(frame, slot, value, simpleKind(kinds, value))) return value;
  const kind = kindOf(value, hoisted(kinds));
  if (kind !== undefined) frame[slot] = ownHandle(value, kind, hoisted(kinds));
  return value;
}

/** As `made`, for a handle that nothing will look up. */
export function madeUnshared<T extends object>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T): T {
  return startUnstamped(frame, slot, value, simpleKind(kinds, value)) ? value : made(frame, slot, kinds, value);
}

/** Whether any value that compiled code frees by itself has turned out to have a header. */
const direct = { counted: false };

/**
 * As `made`, for a handle that compiled code keeps in a variable and frees directly. It is counted only if it must be.
 */
export function madeDirect<T extends object>(kinds: Hoisted<Kind[]>, value: T): T {
  if (debug.observer === undefined && readStamp(value) === undefined) return value;
  direct.counted = true;
  return made([undefined, undefined], 1, kinds, value);
}

/** As `madeDirect`, for a type whose note says `unique`. */
export function madeUnique<T extends object>(kinds: Hoisted<Kind[]>, value: T): T {
  return debug.observer === undefined ? value : madeDirect(kinds, value);
}

/** Whether compiled code must now free a value from `madeDirect`. If the value is counted, this releases it instead. */
export function freesDirectly(value: unknown): boolean {
  return value !== undefined && !(direct.counted && releaseCounted(value));
}

/**
 * Calls each function in `pairs` with the value after it. If one throws, the rest still run, and the result in `frame`
 * is released.
 */
export function freeEach<T>(result: T, pairs: unknown[], frame?: Frame): T {
  let errors: unknown[] | undefined;
  for (let index = 0; index < pairs.length; index += 2) {
    try {
      (pairs[index] as Callable)(undefined, pairs[index + 1]);
    } catch (error) {
      (errors ??= []).push(error);
    }
  }
  if (errors === undefined) return result;
  if (frame !== undefined) dropQuietly(take(frame, Reserved.RESULT));
  throw errors[0];
}

function releaseCounted(value: unknown): boolean {
  const header = headerOf(value);
  drop(header);
  return header !== undefined;
}
