// `map`, `reduce`, `forEach` and the other calls of the standard library that only run a callback.
import type { ArgumentNote, CallbackNote } from "../../notes/define.ts";
import { isEdgeOf, markStored } from "../core/edges.ts";
import { type Frame, isPlainMemory, offer, put, replace, take } from "../core/frame.ts";
import { createFresh, Flag, type Header, headerOf, type Slots } from "../core/header.ts";
import { adopt, adoptArray } from "../core/holders.ts";
import { type Callable, Compiled, isCompiled, type Mark, mark, markOf } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { type Hoisted, hoisted, type NotedSite } from "../core/sites.ts";
import { call, callOther, claim, expect } from "../protocols/calls.ts";

/** The edges of an array that has only one owner, so that each element can go once the callback has had it. */
function drainable(array: unknown, unsure: boolean | undefined): Slots | undefined {
  const header = headerOf(array);
  return header?.count === 1 && header.flags & Flag.COLLECTION && (!unsure || isPlainMemory(header))
    ? header.edges
    : undefined;
}

/** The slots of a visitor's frame that own the callback's arguments. */
const [FIRST, SECOND] = [2, 3];

/**
 * Wraps the callback. Only its first two arguments can be counted: the others are indices and the receiver. `held`
 * gets what lasts until the call returns: for `reduce` the latest result, and for `map` each result in turn.
 */
function visitor(
  { quiet, offers }: NotedSite,
  known: Mark | undefined,
  note: CallbackNote,
  callback: Callable,
  held: Slots,
  drained?: Slots,
): Callable {
  const { args: lasts, result: kept, indexAt = 0 } = note;
  return function (...args) {
    const frame: Frame = [undefined, undefined, undefined, undefined];
    // The element is the argument before the index.
    if (drained !== undefined) frame[FIRST + indexAt - 1] = drain(drained, args[indexAt] as number, args[indexAt - 1]);
    if (offers && frame[FIRST + indexAt - 1] !== undefined) offer(frame, FIRST + indexAt - 1, undefined);
    // The callback may remove its arguments from whatever holds them.
    if (!quiet) {
      frame[FIRST] ??= retainValue(args[0]);
      frame[SECOND] ??= retainValue(args[1]);
    }
    if (lasts === "held" && (frame[FIRST] ?? frame[SECOND]) !== undefined)
      held.push(take(frame, FIRST), take(frame, SECOND));
    try {
      if (known === Compiled.GIVES) expect(frame);
      const result =
        typeof known === "number"
          ? claim(frame, 1, callback.apply(this, args))
          : call(frame, 1, callback, this, args, false, known);
      if (kept === "ignored") return result;
      if (frame[1] !== undefined) markStored(frame[1]);
      if (kept === "latest") replace(held, 0, take(frame, 1));
      else held.push(take(frame, 1));
      return result;
    } finally {
      expect(undefined);
      if ((frame[1] ?? frame[FIRST] ?? frame[SECOND]) !== undefined) dropAll(frame);
    }
  };
}

function drain(edges: Slots, index: number, element: unknown): Header | undefined {
  return isEdgeOf(edges[index], element) ? take(edges, index) : undefined;
}

/** A call whose note has no words but a borrowed callback and a fresh or borrowed result. */
export function visit(
  frame: Frame,
  slot: number,
  source: Hoisted<NotedSite>,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  const site = hoisted(source);
  const at = site.at ?? 0;
  const given = args[at];
  if (typeof markOf(fn) !== "object" && (!site.hosted || isCompiled(fn))) {
    if (site.marks !== undefined) mark(given, site.marks);
    return callOther(frame, slot, fn, receiver, args);
  }
  const note = (site.note.args![at] as ArgumentNote).callback!;
  const drained = site.drains ? drainable(receiver, site.unsure) : undefined;
  let held: Slots | undefined;
  const known = site.marks ?? markOf(given);
  // A callback that counts nothing may be given the elements of an array that owns nothing as they are.
  const isPlain =
    known === undefined && headerOf(receiver) === undefined && (args.length < 2 || !headerOf(args[1 - at]));
  if (typeof given === "function" && !isPlain && (!site.quiet || known !== Compiled.BORROWS || drained !== undefined))
    args[at] = visitor(
      site,
      known,
      note,
      given as Callable,
      (held = note.result === "latest" ? [undefined] : []),
      drained,
    );
  const maps = fn === Array.prototype.map && Array.isArray(receiver) && receiver.constructor === Array;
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
