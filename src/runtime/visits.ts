// `map`, `reduce`, `forEach` and the other calls of the standard library that only run a callback.
import type { ArgumentNote, CallbackNote } from "../notes/define.ts";
import { call, type Callable, calleeOf, claim, compiled, expect, expectOf } from "./calls.ts";
import { isEdgeOf, linked, markStored } from "./edges.ts";
import { type Frame, put, replace, take } from "./frame.ts";
import { create, Flag, type Header, headerOf, type Slots } from "./header.ts";
import { adopt } from "./holders.ts";
import { hoisted, type Hoisted } from "./library.ts";
import type { Site } from "./noted.ts";
import { dropAll, retainValue } from "./release.ts";

/** The edges of an array whose elements can each go once the callback has had it: nothing else owns the array. */
function drainable(array: unknown): Slots | undefined {
  const header = headerOf(array);
  return header?.count === 1 && header.flags & Flag.COLLECTION ? header.edges : undefined;
}

/** One call in progress. */
interface Visit {
  site: Site;
  note: CallbackNote;
  callback: Callable;
  /** What lasts until the call returns. For `reduce`, the latest result. For `map`, each result in turn. */
  held: Slots;
  drained: Slots | undefined;
}

/** Wraps the callback. Only its first two arguments can be counted: the others are indices and the receiver. */
function visitor({ site: { quiet, gives }, note, callback, held, drained }: Visit): Callable {
  return function (...args) {
    // The callback may remove its arguments from whatever holds them.
    const frame: Frame = [undefined, undefined, undefined, undefined];
    const element = drained === undefined ? -1 : note.indexAt! - 1;
    if (element >= 0 && isEdgeOf(drained![args[element + 1] as number], args[element]))
      frame[2 + element] = take(drained!, args[element + 1] as number);
    if (!quiet) {
      frame[2] ??= retainValue(args[0]);
      frame[3] ??= retainValue(args[1]);
    }
    try {
      if (note.args === "held") for (const slot of [2, 3]) if (frame[slot] !== undefined) held.push(take(frame, slot));
      if (gives) expect(frame);
      else expectOf(frame, callback);
      const result = claim(frame, 1, Reflect.apply(callback, this, args));
      if (note.result === "ignored") return result;
      if (frame[1] !== undefined) markStored(frame[1]);
      if (note.result === "latest") replace(held, 0, take(frame, 1));
      else held.push(take(frame, 1));
      return result;
    } finally {
      expect(undefined);
      dropAll(frame);
    }
  };
}

/** The array that `map` has made takes over the references to the callback's results. */
function mapped(array: unknown[], results: Slots): Header {
  const header = create(array, Flag.COLLECTION);
  for (const edge of (header.edges = results)) linked(header, edge);
  return header;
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
    args[at] = visitor({ site, note, callback, held: (held = note.result === "latest" ? [undefined] : []), drained });
  }
  const maps = fn === Array.prototype.map && (receiver as unknown[]).constructor === Array;
  try {
    const result = Reflect.apply(fn, receiver, args);
    if (site.note.result === "fresh" && maps && held?.length === (result as unknown[]).length) {
      const results = held;
      held = undefined;
      put(frame, slot, mapped(result as unknown[], results));
    } else if (site.note.result !== undefined)
      put(frame, slot, site.note.result === "fresh" ? adopt(result) : retainValue(result));
    return result;
  } finally {
    dropAll(held);
  }
}
