// `map`, `reduce`, `forEach` and the other calls of the standard library that only run a callback.
import type { ArgumentNote } from "../notes/define.ts";
import { type Invoke, wrapCallback } from "./callbacks.ts";
import { call, type Callable, calleeOf } from "./calls.ts";
import { isEdgeOf, setEdgeAt } from "./edges.ts";
import { type Frame, put } from "./frame.ts";
import { BOX, COLLECTION, createBare, headerOf } from "./header.ts";
import { adopt } from "./holders.ts";
import { hoisted, type Hoisted } from "./library.ts";
import type { Site } from "./noted.ts";
import { drop, retainValue } from "./release.ts";

/** Calls `fn` so that each element of `array` goes once it has had it, if nothing else owns the array. */
function draining(array: unknown[], fn: unknown, indexAt: number): Invoke | undefined {
  const header = headerOf(array);
  if (header?.count !== 1 || (header.flags & COLLECTION) === 0) return undefined;
  if (!header.edges?.every((edge, index) => isEdgeOf(edge, array[index]))) return undefined;
  return (frame, receiver, args) => {
    setEdgeAt(header, args[indexAt] as number, undefined);
    return call(frame, 1, fn, receiver, args);
  };
}

/** As `noted`, for a note whose only words are a borrowed callback as first argument and a fresh or borrowed result. */
export function visit(
  frame: Frame,
  slot: number,
  site: Hoisted<Site>,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  if (calleeOf(fn) === fn) return call(frame, slot, fn, receiver, args);
  const { note, drains } = hoisted(site);
  const callback = (note.args![0] as ArgumentNote).callback!;
  const scope = createBare(BOX);
  try {
    const invoke = drains ? draining(receiver as unknown[], args[0], callback.indexAt!) : undefined;
    args[0] = wrapCallback(args[0], callback, scope, invoke);
    const result = fn.apply(receiver, args);
    if (note.result !== undefined) put(frame, slot, note.result === "fresh" ? adopt(result) : retainValue(result));
    return result;
  } finally {
    drop(scope);
  }
}
