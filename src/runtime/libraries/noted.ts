// Calls whose API notes say more than "arguments borrowed".
import { escape } from "../core/escape.ts";
import { argumentOf } from "../../notes/lookup.ts";
import { addEdge, ownerOf, setEdge } from "../core/edges.ts";
import { type Frame, put } from "../core/frame.ts";
import { headerOf, isObject } from "../core/header.ts";
import { isRecord } from "../core/holders.ts";
import { type Apply, type Callable, mark, markOf, type Noted } from "../core/marks.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { type Hoisted, hoisted, type NotedSite } from "../core/sites.ts";
import { call } from "../protocols/calls.ts";
import { construct } from "../protocols/construction.ts";
import { watch } from "../protocols/promises.ts";
import { freeing, freeingSubtree } from "./frees.ts";
import { mapHandles, ownResult, viewResult } from "./library.ts";
import { changed } from "./links.ts";
import { NotedCall } from "./noted-call.ts";

/** Calls `fn` as its note says, and leaves a reference to the result in `frame[slot]`. */
export function noted(
  frame: Frame,
  slot: number,
  site: Hoisted<NotedSite>,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  const known = hoisted(site);
  // A type that a library declares can still be met by a compiled function, by one with a note of its own, or by a stub.
  const found = markOf(fn);
  const isStub = known.receiver !== undefined && !(isObject(receiver) && known.receiver.is(receiver));
  const isOther = typeof found === "number" || (found?.returned === true && !known.constructs) || isStub;
  if (!isOther) return (known.apply ??= applierOf(known))(frame, slot, fn, receiver, args, known.awaited);
  if (known.constructs) return construct(frame, slot, fn, ...args);
  return call(frame, slot, fn, receiver, args, known.awaited, isStub && typeof found === "object" ? {} : found);
}

function run(
  frame: Frame,
  slot: number,
  site: NotedSite,
  receiver: unknown,
  fn: Callable,
  args: unknown[],
  awaited?: boolean,
): unknown {
  const { note } = site;
  const current = new NotedCall(frame, site, receiver, fn, args);
  if (note.result === "owned") current.lent = [];
  try {
    const lends = current.lent !== undefined && lendsItself(receiver);
    if (note.receiver !== undefined || lends || typeof receiver === "function")
      current.receiver = current.prepare(receiver, note.receiver ?? "borrowed");
    for (let index = 0; index < args.length; index++) {
      args[index] = current.prepare(args[index], argumentOf(note, index));
    }
    if (note.manual === "freesReceiver") (note.recursive ? freeingSubtree : freeing)(receiver);
    else if (note.manual === "freesArguments") mapHandles(args, site.kinds, freeing);
    const result = typeof note.via === "function" ? note.via(current) : current.invoke();
    if (note.holds !== undefined && isObject(receiver)) holdUnder(note.holds, receiver, args[0]);
    return finish(current, slot, result, awaited);
  } catch (error) {
    for (const undo of current.undo?.reverse() ?? []) undo();
    throw error;
  } finally {
    // A call that throws may have made some of its changes.
    if (current.changes !== undefined)
      for (const each of current.changes) changed(each, site.kinds, each === receiver ? args : []);
    if (current.kept === undefined && current.unsettled === undefined) drop(current.keeper);
    else dropAll([current.keeper, ...(current.kept ?? []), ...(current.unsettled ?? [])]);
  }
}

function holdUnder(name: string, receiver: object, value: unknown): void {
  // A wrapper that is not ours may be dropped while its native object goes on calling the function.
  if (headerOf(receiver) === undefined && (typeof value === "function" || headerOf(value) === undefined)) escape(value);
  else setEdge(ownerOf(receiver), Symbol.for(`tsarc.holds.${name}`), retainValue(value));
}

/** Counts the result of a call, now or when its promise settles. */
function finish(current: NotedCall, slot: number, result: unknown, awaited: boolean | undefined): unknown {
  const { frame, site, receiver } = current;
  const { note } = site;
  const awaitsResult = site.kinds.length > 0 && note.result !== undefined && note.result !== "immortal";
  // A callback's own promise, which the call only passes on, is counted already.
  if ((!awaitsResult && current.unsettled === undefined) || !(result instanceof Promise) || headerOf(result)) {
    const header = current.count(result);
    if (header !== undefined && result instanceof Promise)
      for (const each of current.unsettled?.splice(0) ?? []) addEdge(header, each);
    put(frame, slot, header);
    return result;
  }
  const held = [current.scope, ...(current.unsettled?.splice(0) ?? []), ...(current.kept?.splice(0) ?? [])];
  const kept = held.length > 1 && current.kept !== undefined ? held.slice(1) : [];
  current.scope.count++;
  if (note.result === "dependent") held.push(retainValue(receiver));
  return watch(frame, slot, result, held, awaited === true, (value) => {
    for (const each of kept) current.keepReference("keptByResult", (each!.count++, each));
    const header = current.count(value);
    dropAll(current.kept);
    return header;
  });
}

/** Whether the note says nothing about the operands of a call, and so they are all borrowed. */
function onlyBorrows({ note }: NotedSite): boolean {
  const { receiver, args, rest, manual, holds, viewOf, returns } = note;
  return (receiver ?? args ?? rest ?? manual ?? holds ?? viewOf ?? returns) === undefined;
}

function hasFunction(args: readonly unknown[]): boolean {
  for (let index = 0; index < args.length; index++) if (typeof args[index] === "function") return true;
  return false;
}

/** How to make a call as `site` says. A call that borrows everything has a fast path, unless it is given a function. */
export function applierOf(site: NotedSite): Apply {
  const general: Apply = (frame, slot, fn, receiver, args, awaited) =>
    run(frame, slot, site, receiver, fn, args, awaited);
  if (!onlyBorrows(site)) return general;
  const { result: word, via } = site.note;
  if (site.constructs) {
    if (word !== "owned" || via !== undefined) return general;
    return (frame, slot, fn, receiver, args) => {
      if (hasFunction(args)) return general(frame, slot, fn, receiver, args);
      const result = new (fn as unknown as new (...args: unknown[]) => object)(...args);
      put(frame, slot, ownResult(result, site.kinds, args));
      return result;
    };
  }
  return (frame, slot, fn, receiver, args, awaited) => {
    // The receiver may be a handle that is itself a function.
    if (typeof receiver === "function" && (via !== undefined || word !== "owned"))
      return general(frame, slot, fn, receiver, args, awaited);
    if (hasFunction(args)) return general(frame, slot, fn, receiver, args, awaited);
    // A `via` may change its arguments, and those that were lent must be known when its result is counted.
    let current =
      typeof via === "function"
        ? new NotedCall(frame, site, receiver, fn, word === "owned" ? args.slice() : args)
        : undefined;
    try {
      const result: unknown = typeof via === "function" ? via(current!) : Reflect.apply(fn, receiver, args);
      if (!isObject(result)) return result;
      if (word === "view" && ArrayBuffer.isView(result))
        return (put(frame, slot, viewResult(result, receiver)), result);
      if (current === undefined && word === "owned" && !(result instanceof Promise)) {
        put(frame, slot, result === receiver ? retainValue(result) : ownResult(result, site.kinds, args));
        return result;
      }
      current ??= new NotedCall(frame, site, receiver, fn, args);
      current.lent = lendsItself(receiver) ? [receiver, ...args] : args;
      return finish(current, slot, result, awaited);
    } finally {
      drop(current?.keeper);
    }
  };
}

/**
 * Whether the result may be, or be inside, the receiver. A module's namespace is skipped: it has hundreds of members.
 */
function lendsItself(receiver: unknown): boolean {
  return !isObject(receiver) || headerOf(receiver) !== undefined || !isRecord(receiver);
}

/** The mark for a function that a library returned. Its note outranks that of any type through which it is called. */
export function markFor(site: NotedSite): Noted {
  return { call: applierOf(site), returned: true };
}

/** A library's function or class is used as a value: calls through any type will follow its note. */
export function lend<T>(fn: T, source: Hoisted<NotedSite>): T {
  if (typeof fn !== "function" || markOf(fn) !== undefined) return fn;
  const site = hoisted(source);
  mark(fn, site.constructs ? { construct: applierOf(site), inert: true } : markFor(site));
  return fn;
}

/** The source of a `for await`, whose way of starting an iteration has a note. */
export function notedIterable(source: AsyncIterable<unknown>, site: Hoisted<NotedSite>): AsyncIterable<unknown> {
  return { [Symbol.asyncIterator]: lend(() => source[Symbol.asyncIterator](), site) };
}
