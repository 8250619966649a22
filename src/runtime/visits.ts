// `map`, `reduce`, `forEach` and the other calls of the standard library that only run a callback.
import type { ArgumentNote, CallbackNote } from "../notes/define.ts";
import { call, type Callable, calleeOf, claim, compiled, expect, expectOf } from "./calls.ts";
import { isEdgeOf, markStored } from "./edges.ts";
import { type Frame, put, replace, take } from "./frame.ts";
import { createFresh, Flag, type Header, headerOf, type Slots } from "./header.ts";
import { adopt, adoptArray } from "./holders.ts";
import { hoisted, type Hoisted } from "./library.ts";
import type { Site } from "./noted.ts";
import { drop, dropAll, retainValue } from "./release.ts";

/** The edges of an array whose elements can each go once the callback has had it: nothing else owns the array. */
function drainable(array: unknown): Slots | undefined {
  const header = headerOf(array);
  return header?.count === 1 && header.flags & Flag.COLLECTION ? header.edges : undefined;
}

/**
 * Wraps the callback. Only its first two arguments can be counted: the others are indices and the receiver. `held`
 * gets what lasts until the call returns: for `reduce` the latest result, and for `map` each result in turn.
 */
function visitor(
  { quiet, gives }: Site,
  note: CallbackNote,
  callback: Callable,
  held: Slots,
  drained?: Slots,
): Callable {
  const { args: lasts, result: kept, indexAt } = note;
  return function (...args) {
    const frame: Frame = [undefined, undefined];
    let first: Header | undefined;
    let second: Header | undefined;
    if (drained !== undefined) {
      if (indexAt === 1) first = drain(drained, args[1] as number, args[0]);
      else second = drain(drained, args[2] as number, args[1]);
    }
    // The callback may remove its arguments from whatever holds them.
    if (!quiet) {
      first ??= retainValue(args[0]);
      second ??= retainValue(args[1]);
    }
    if (lasts === "held" && (first ?? second) !== undefined) {
      held.push(first, second);
      first = second = undefined;
    }
    try {
      if (gives) expect(frame);
      else expectOf(frame, callback);
      const result = claim(frame, 1, callback.apply(this, args));
      if (kept === "ignored") return result;
      if (frame[1] !== undefined) markStored(frame[1]);
      if (kept === "latest") replace(held, 0, take(frame, 1));
      else held.push(take(frame, 1));
      return result;
    } finally {
      expect(undefined);
      if (frame[1] === undefined && (first === undefined || second === undefined)) drop(first ?? second);
      else dropAll([frame[1], first, second]);
    }
  };
}

function drain(edges: Slots, index: number, element: unknown): Header | undefined {
  return isEdgeOf(edges[index], element) ? take(edges, index) : undefined;
}

/** As `noted`, for a note whose only words are a borrowed callback and a fresh or borrowed result. */
export function visit(
  frame: Frame,
  slot: number,
  source: Hoisted<Site>,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  const site = hoisted(source);
  const at = site.at ?? 0;
  const given = args[at];
  if (calleeOf(fn) === fn) {
    if (site.gives) compiled(given);
    return call(frame, slot, fn, receiver, args);
  }
  const note = (site.note.args![at] as ArgumentNote).callback!;
  const drained = site.drains ? drainable(receiver) : undefined;
  let held: Slots | undefined;
  if (typeof given === "function" && (!site.quiet || site.gives || drained !== undefined)) {
    const callback = site.gives ? (given as Callable) : (calleeOf(given) ?? (given as Callable));
    args[at] = visitor(site, note, callback, (held = note.result === "latest" ? [undefined] : []), drained);
  }
  const maps = fn === Array.prototype.map && (receiver as unknown[]).constructor === Array;
  try {
    const result = Reflect.apply(fn, receiver, args);
    if (site.note.result === "fresh" && maps && held?.length === (result as unknown[]).length) {
      // The new array takes over the references to the results.
      const results = held;
      held = undefined;
      put(frame, slot, adoptArray(createFresh(result as object, Flag.COLLECTION), results));
    } else if (site.note.result !== undefined)
      put(frame, slot, site.note.result === "fresh" ? adopt(result) : retainValue(result));
    return result;
  } finally {
    dropAll(held);
  }
}
