// Callbacks that a library calls, which may give it handles or be given them.
import type { CallbackNote } from "../../notes/define.ts";
import { addEdge } from "../core/edges.ts";
import { type Frame, take } from "../core/frame.ts";
import { type Job, watchJob } from "../core/gc-owned.ts";
import { disown, forget } from "../core/hand-over.ts";
import { type Header, headerOf, type Kind } from "../core/header.ts";
import type { Callable } from "../core/marks.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { wrapCallback } from "../protocols/callbacks.ts";
import { call } from "../protocols/calls.ts";
import { handled } from "../protocols/exceptions.ts";
import { step } from "../protocols/iteration.ts";
import { consume, mapHandles, ownResult } from "./library.ts";

/** Wraps `fn` for a library to call. The results that it holds are edges of `keeper`. */
export function libraryCallback(
  fn: unknown,
  note: CallbackNote,
  kinds: Kind[],
  keeper: Header,
  lends = false,
): unknown {
  if (typeof fn !== "function") return fn;
  const wrapper = wrapCallback(fn, note, keeper, lends, (frame, receiver, args) => {
    // The callback may remove itself from whatever holds it.
    frame.push(retainValue(fn));
    for (const [index, arg] of args.entries()) {
      if (note.args === "duplicated") args[index] = duplicated(arg, kinds, frame);
      else if (note.args === "owned") frame.push(ownResult(arg, kinds, [], true));
    }
    const result = call(frame, 1, fn, receiver, args);
    if (note.result === "consumed") {
      dropAll(frame.splice(2));
      return giveUp(result, take(frame, 1), kinds);
    }
    if (note.result !== "iterated") return result;
    addEdge(keeper, take(frame, 1));
    return result instanceof Promise ? result.then((each) => yielding(each, kinds)) : yielding(result, kinds);
  });
  // Some libraries look at a callback's name, or at how many parameters it declares.
  return Object.defineProperties(wrapper, { name: { value: fn.name }, length: { value: fn.length } });
}

/** `value`, with a duplicate that `frame` owns in place of each handle that is not counted. */
function duplicated(value: unknown, kinds: Kind[], frame: Frame): unknown {
  const copy = mapHandles(value, kinds, (handle, kind) =>
    headerOf(handle) === undefined && kind.duplicate !== undefined ? kind.duplicate(handle) : handle,
  );
  if (copy === value) return value;
  const others: unknown[] = [];
  mapHandles(value, kinds, (handle) => (others.push(handle), handle));
  frame.push(ownResult(copy, kinds, others));
  return copy;
}

/** An iterator for a library that takes over each value of `iterator`. */
function yielding(iterator: unknown, kinds: Kind[]): object {
  const next = (): unknown => {
    const frame: Frame = [undefined, undefined];
    const result = step(frame, 1, (iterator as { next: Callable }).next, iterator as object);
    return giveUp(result, take(frame, 1), kinds);
  };
  return { next };
}

/** A callback's result that the library takes over: a handle that nothing else owns is moved, any other duplicated. */
function giveUp(result: unknown, reference: Header | undefined, kinds: Kind[]): unknown {
  if (result instanceof Promise) {
    if (reference === undefined) return result;
    // A shared handle can be duplicated only once the promise has settled.
    const job = watchJob<Job>({ slots: [reference], done: false });
    const settled = (value: unknown): unknown => {
      const inner = retainValue(value);
      job.done = true;
      dropAll(job.slots);
      return giveUp(value, inner, kinds);
    };
    return result.then(settled, (error: unknown) => (handled(error), Promise.reject(settled(error))));
  }
  const held: Header[] = [];
  const handles = new Map<object, number>();
  mapHandles(result, kinds, (handle) => {
    const header = retainValue(handle);
    if (header !== undefined) held.push(header);
    handles.set(handle, (handles.get(handle) ?? 0) + 1);
    return handle;
  });
  drop(reference);
  try {
    return mapHandles(result, kinds, (handle, kind) => {
      const header = headerOf(handle);
      if (header?.kind === undefined || header.count > handles.get(handle)!) return consume(handle, [kind]);
      disown(handle, header);
      return handle;
    });
  } finally {
    for (const header of held) (header.kind === undefined && header.edges === undefined ? forget : drop)(header);
  }
}
