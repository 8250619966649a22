// A running function's hidden slots. Each is empty or holds one reference, so cleaning up needs no special cases.
import { isOwnCollection, markStored } from "./edges.ts";
import { Flag, type Header, headerOf, isObject, type Slots } from "./header.ts";
import { drop, dropRange, retainValue } from "./release.ts";
import { shared } from "./shared.ts";

export type Frame = Slots;

/** The slots that the runtime keeps for itself. */
export const enum Reserved {
  /** A result on its way in from a callee, or out to the caller. Named as a destination, it means "discard". */
  RESULT = 0,
  /** In a function that can suspend: the awaited promise. No inner scope releases this slot, so a `catch` finds it. */
  AWAITED = 1,
  /** In a generator: what it has yielded and its consumer has not yet retained. */
  YIELDED = 2,
}

/** Gives a reference to an empty slot. */
export function put(frame: Frame, slot: number, header: Header | undefined): void {
  if (slot === Reserved.RESULT) drop(header);
  else frame[slot] = header;
}

/** Gives a reference to a slot, then releases what it held. */
export function replace(frame: Frame, slot: number, header: Header | undefined): void {
  const old = frame[slot];
  frame[slot] = header;
  drop(old);
}

export function take(frame: Frame, slot: number): Header | undefined {
  const header = frame[slot];
  frame[slot] = undefined;
  return header;
}

/** The reference for a holder to keep: the one in `frame[slot]` if the compiler says so, or else a new one. */
export function given(value: unknown, frame: Frame | undefined, slot: number | undefined): Header | undefined {
  return slot ? take(frame!, slot) : retainValue(value);
}

// Each operation passes a value through, so that it can wrap an expression where it stands.

export function retain<T>(frame: Frame, slot: number, value: T): T {
  frame[slot] = retainValue(value);
  return value;
}

export function assign<T>(frame: Frame, slot: number, value: T): T {
  replace(frame, slot, retainValue(value));
  return value;
}

export function move<T>(frame: Frame, to: number, from: number, value: T): T {
  replace(frame, to, take(frame, from));
  return value;
}

/** How many of a holder's edges are worth searching, in place of a lookup and a retain. */
const MAX_SEARCHED = 8;

/** As `retain`, for a value that is read from the holder in `frame[from]`, which is not needed again. */
export function extract<T>(frame: Frame, slot: number, from: number, value: T): T {
  const holder = frame[from];
  const edges = isOwnCollection(holder) && holder.count === 1 && isObject(value) ? holder.edges : undefined;
  for (let index = 0; edges !== undefined && index < edges.length && index < MAX_SEARCHED; index++) {
    const edge = edges[index];
    // The order in which anything else dies can be seen.
    if (edge?.value !== value || edge!.kind?.plain !== true) continue;
    frame[slot] = take(edges, index);
    return value;
  }
  return retain(frame, slot, value);
}

export function release<T>(frame: Frame, slot: number, value?: T): T | undefined {
  drop(take(frame, slot));
  return value;
}

/** The last use of a value whose type does not say whether it is plain memory: releases it now if it is. */
export function ease<T>(frame: Frame, slot: number, value?: T): T | undefined {
  return isPlainMemory(frame[slot]) ? release(frame, slot, value) : value;
}

/** Whether nothing but memory can tell when the value, and what it owns, is released. */
export function isPlainMemory(header: Header | undefined): header is Header {
  if (header === undefined || header.flags & (Flag.MANAGED | Flag.OWNS_MORE)) return false;
  return header.kind === undefined || header.kind.plain === true;
}

const offered = shared<{ frame?: Frame; slot: number; header?: Header }>("offered", {
  frame: undefined,
  slot: 0,
  header: undefined,
});

/** Wraps a call's last operand: the callee may take the reference in `frame[slot]`, which is one of its arguments. */
export function offer<T>(frame: Frame, slot: number, operand: T): T {
  offered.frame = frame;
  offered.slot = slot;
  offered.header = frame[slot];
  return operand;
}

/** As `offer`, for a value whose type does not say whether it is plain memory. */
export function offerIfPlain<T>(frame: Frame, slot: number, operand: T): T {
  return isPlainMemory(frame[slot]) ? offer(frame, slot, operand) : operand;
}

/** Takes the caller's reference to an argument, if that is on offer. Otherwise the argument stays borrowed. */
export function accept(frame: Frame, slot: number, value: unknown): void {
  const { header } = offered;
  if (header === undefined || header !== headerOf(value)) return;
  if (offered.frame![offered.slot] === header) frame[slot] = take(offered.frame!, offered.slot);
  offered.frame = offered.header = undefined;
}

/** Ends a scope or a full expression: releases slots `from` to `to`, newest first. */
export function leave<T>(frame: Frame, from: number, to: number, value?: T): T | undefined {
  dropRange(frame, from, to + 1);
  return value;
}

/** Marks everything in the frame as stored, because it is about to outlive the running call. */
export function persist(frame: Frame): void {
  for (let slot = 0; slot < frame.length; slot++) {
    const header = frame[slot];
    if (header !== undefined) markStored(header);
  }
}
