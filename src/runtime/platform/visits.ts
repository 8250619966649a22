// `map`, `reduce`, `forEach` and the other calls of the standard library that only run a callback.
import type { ArgumentNote, CallbackNote } from "../../notes/define.ts";
import { isEdgeOf, markStored } from "../core/edges.ts";
import { type Frame, isPlainMemory, offer, put, replace, take } from "../core/frame.ts";
import { createFresh, Flag, type Header, headerOf, type Slots } from "../core/header.ts";
import { adopt, adoptArray } from "../core/holders.ts";
import { type Callable, Compiled, isCompiled, type Mark, mark, markOf } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { type Hoisted, hoisted, type NotedSite } from "../core/sites.ts";
import { call, callOther, claimed, expect } from "../protocols/calls.ts";

/** The edges of an array that has only one owner, so that each element can go once the callback has had it. */
function drainable(array: unknown, unsure: boolean | undefined): Slots | undefined {
  const header = headerOf(array);
  return header?.count === 1 && header.flags & Flag.COLLECTION && (!unsure || isPlainMemory(header))
    ? header.edges
    : undefined;
}

/** The slots of a visitor's frame that own the callback's arguments. */
const enum Argument {
  FIRST = 2,
  SECOND = 3,
}

/**
 * Wraps the callback. Only its first two arguments can be counted: the others are indices and the receiver. `held`
 * gets what lasts until the call returns: for `reduce` the latest result, and for `map` each result in turn. Each call
 * of the wrapper leaves `frame` empty, unless it throws.
 */
function visitor(
  { quiet, offers }: NotedSite,
  known: Mark | undefined,
  { args: lasts, result: kept, indexAt }: CallbackNote,
  callback: Callable,
  frame: Frame,
  held: Slots,
  drained?: Slots,
): Callable {
  const run: Callable =
    typeof known === "number"
      ? callback
      : function (...args) {
          return call(frame, 1, callback, this, args, false, known);
        };
  return function (first, second, third) {
    if (drained !== undefined) {
      // The element is the argument before the index.
      const slot = indexAt === 1 ? Argument.FIRST : Argument.SECOND;
      frame[slot] = indexAt === 1 ? drain(drained, second as number, first) : drain(drained, third as number, second);
      if (offers && frame[slot] !== undefined) offer(frame, slot, undefined);
    }
    // The callback may remove its arguments from whatever holds them.
    if (!quiet) {
      frame[Argument.FIRST] ??= retainValue(first);
      frame[Argument.SECOND] ??= retainValue(second);
    }
    const owns = (frame[Argument.FIRST] ?? frame[Argument.SECOND]) !== undefined;
    if (owns && lasts === "held") held.push(take(frame, Argument.FIRST), take(frame, Argument.SECOND));
    if (known === Compiled.GIVES) expect(frame);
    // oxlint-disable-next-line prefer-rest-params -- The engine passes `arguments` on without making an array.
    const result: unknown = Reflect.apply(run, this, arguments);
    if (run === callback) frame[1] = claimed(frame, result);
    if (kept !== "ignored") {
      if (frame[1] !== undefined) markStored(frame[1]);
      if (kept === "latest") replace(held, 0, take(frame, 1));
      else held.push(take(frame, 1));
    }
    if (owns || frame[1] !== undefined) dropAll(frame);
    return result;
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
  const own: Frame = [undefined, undefined, undefined, undefined];
  if (typeof given === "function" && !isPlain && (!site.quiet || known !== Compiled.BORROWS || drained !== undefined)) {
    held = note.result === "latest" ? [undefined] : [];
    args[at] = visitor(site, known, note, given as Callable, own, held, drained);
  }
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
  } catch (error) {
    expect(undefined);
    held?.push(...own);
    throw error;
  } finally {
    dropAll(held);
  }
}
