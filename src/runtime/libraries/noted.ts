// Calls whose API notes say more than "arguments borrowed": this file applies the words of a note.
import { escape } from "../core/escape.ts";
import type { Argument, ArgumentNote, Call, CallbackNote, Keep } from "../../notes/define.ts";
import { argumentOf } from "../../notes/lookup.ts";
import { addEdge, ownerOf, setEdge } from "../core/edges.ts";
import { type Frame, put } from "../core/frame.ts";
import { releaseWith } from "../core/gc-owned.ts";
import { disown } from "../core/hand-over.ts";
import { createBare, extraOf, Flag, type Header, headerOf, isObject, recreate } from "../core/header.ts";
import { adopt, isRecord } from "../core/holders.ts";
import { borrows, type Apply, type Callable, mark, markOf, type Noted } from "../core/marks.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { type Hoisted, hoisted, type NotedSite, siteOf } from "../core/sites.ts";
import { call } from "../protocols/calls.ts";
import { construct } from "../protocols/construction.ts";
import { catchValue } from "../protocols/exceptions.ts";
import { iterateInto } from "../protocols/iteration.ts";
import { watch } from "../protocols/promises.ts";
import { freeing, freeingSubtree, spared } from "./frees.ts";
import { libraryCallback } from "./library-callbacks.ts";
import {
  borrowResult,
  cede,
  consume,
  dependResult,
  kindOf,
  mapHandles,
  ownResult,
  sharesMemory,
  viewResult,
} from "./library.ts";
import { changed } from "./links.ts";
import { receive, send } from "./transit.ts";
import { freeUnused, prepareKind } from "./unseen.ts";

/** One call in progress. */
class NotedCall implements Call {
  receiver: unknown;
  args: unknown[];
  readonly site: NotedSite;
  readonly fn: Callable;
  readonly frame: Frame;
  /** What lives until the call returns. Most calls need none. */
  keeper: Header | undefined;
  /** The operands that the call only borrows, if its result is owned. */
  lent: unknown[] | undefined;
  /** References for the result or its promise to keep, and steps that need the result. */
  kept: Frame | undefined;
  unsettled: Frame | undefined;
  afterwards: ((result: unknown) => void)[] | undefined;
  /** The operands whose links the call may change. */
  changes: object[] | undefined;
  consuming: boolean;
  /** For each duplicate given to the call: frees it, if a throw left it unused. */
  undo: (() => void)[] | undefined;

  constructor(frame: Frame, site: NotedSite, receiver: unknown, fn: Callable, args: unknown[]) {
    this.frame = frame;
    this.site = site;
    this.receiver = receiver;
    this.fn = fn;
    this.args = args;
    this.consuming = site.note.rest === "consumed";
  }

  get scope(): Header {
    return (this.keeper ??= createBare(Flag.BOX));
  }

  prepare(value: unknown, argument: Argument | undefined): unknown {
    if (!isObject(value)) return value;
    if (typeof value === "function" || (argument !== undefined && argument !== "borrowed"))
      return this.applyWords(value, argument);
    this.lent?.push(value);
    return value;
  }

  applyWords(value: object, argument: Argument | undefined): unknown {
    const { kinds } = this.site;
    const note: ArgumentNote = typeof argument === "string" ? { keep: argument } : (argument ?? {});
    const kind = typeof value === "function" ? kindOf(value, kinds) : undefined;
    if (kind !== undefined) prepareKind(value, kind, kinds);
    const isFunction = typeof value === "function" && (note.callback !== undefined || kind === undefined);
    const keep = note.keep ?? (isFunction && argument === undefined && kinds.length > 0 ? "collected" : "borrowed");
    if (keep === "consumed") {
      this.consuming = true;
      return mapHandles(value, kinds, (handle, kind) => {
        const given = consume(handle, [kind]);
        const after = kind.references?.(handle);
        if (after !== undefined) (this.undo ??= []).push(() => freeUnused(handle, kind, after - 1));
        return given;
      });
    }
    this.lent?.push(value);
    if (note.callback !== undefined && isFunction) {
      if (keep === "borrowed") return libraryCallback(value, note.callback, kinds, this.scope);
      const keeper = createBare(Flag.BOX);
      addEdge(keeper, retainValue(value));
      const wrapper = libraryCallback(value, note.callback, kinds, keeper) as object;
      if (keep === "collected") releaseWith(wrapper, [keeper]);
      else this.keepReference(keep, keeper);
      return wrapper;
    }
    if (keep === "collected") escape(value);
    else if (keep === "freedByReceiver") (this.afterwards ??= []).push(() => cede(value, kinds, this.receiver));
    else if (keep === "freedByResult") (this.afterwards ??= []).push((result) => cede(value, kinds, result));
    else if (keep === "changed") (this.changes ??= []).push(value);
    else if (keep !== "borrowed") this.keepReference(keep, retainValue(value));
    if (note.iterated) return iterateInto(this.scope, value);
    if (note.fields === undefined) return value;
    let options = value as Record<string, unknown>;
    for (const [key, field] of Object.entries(note.fields)) {
      const prepared = this.prepare(options[key], field);
      if (!Object.is(prepared, options[key])) options = { ...options, [key]: prepared };
    }
    return options;
  }

  keepReference(keep: Keep, header: Header | undefined): void {
    if (header === undefined) return;
    if (keep === "untilSettled") (this.unsettled ??= []).push(header);
    else if (keep === "keptByReceiver" && isObject(this.receiver)) addEdge(ownerOf(this.receiver), header);
    else (this.kept ??= []).push(header);
  }

  /** Counts the result as its word says, and returns a reference to it. */
  count(result: unknown): Header | undefined {
    const { note, kinds } = this.site;
    let header: Header | undefined;
    if (note.result === "owned") header = ownResult(result, kinds, this.lent!, this.consuming);
    else if (note.result === "dependent") header = dependResult(result, kinds, this.receiver);
    else if (note.result === "view") header = viewResult(result, this.receiver);
    else if (note.result === "fresh") header = adopt(result);
    else if (note.result === "freshNested") header = adopt(result, 2);
    else if (note.result === "borrowed") header = borrowResult(result, kinds);
    const viewed = note.viewOf === undefined ? undefined : this.args[note.viewOf];
    if (headerOf(viewed) !== undefined && sharesMemory(result, viewed)) header ??= viewResult(result, viewed);
    if (note.returns !== undefined) mark(result, markFor(siteOf({ result: "owned", ...note.returns }, kinds)));
    if (note.manual === "returnsArgument")
      mapHandles(result, kinds, (handle, kind) => kind.references && spared(handle));
    if (this.kept !== undefined && isObject(result)) {
      header ??= retainValue(result) ?? recreate(result, Flag.OPAQUE);
      for (const each of this.kept.splice(0)) addEdge(header, each);
      // The platform's objects give out what they keep, as an event does its detail.
      if (kinds.length === 0) extraOf(header).shows = this.args.filter(headerOf);
    }
    this.afterwards?.forEach((step) => step(result));
    return header;
  }

  invoke(): unknown {
    if (this.site.constructs) return Reflect.construct(this.fn, this.args);
    return Reflect.apply(this.fn, this.receiver, this.args);
  }

  own<T>(value: T): T {
    addEdge(this.scope, ownResult(value, this.site.kinds, []));
    return value;
  }

  depend<T>(value: T, owner: unknown): T {
    const { kinds } = this.site;
    mapHandles(value, kinds, (handle) => {
      const header = headerOf(handle);
      const edge =
        header !== undefined && header.flags & Flag.LIBRARY && handle !== owner ? retainValue(owner) : undefined;
      if (edge !== undefined) setEdge(header!, edge, edge);
      return handle;
    });
    addEdge(this.scope, dependResult(value, kinds, owner));
    return value;
  }

  keep(owner: unknown, value: unknown, key?: string): void {
    const edge = retainValue(value);
    if (key !== undefined) setEdge(ownerOf(owner as object), key, edge);
    else if (edge !== undefined) addEdge(ownerOf(owner as object), edge);
  }

  hold(value: unknown): () => void {
    const slots = [retainValue(value)];
    return () => dropAll(slots);
  }

  disown<T>(value: T): T {
    mapHandles(value, this.site.kinds, (handle) => {
      const header = headerOf(handle);
      if (header !== undefined) disown(handle, header);
      return handle;
    });
    return value;
  }

  isCounted(value: unknown): boolean {
    return headerOf(value) !== undefined;
  }

  callback(fn: unknown, note: CallbackNote, owner?: unknown): unknown {
    return libraryCallback(fn, note, this.site.kinds, isObject(owner) ? ownerOf(owner) : this.scope);
  }

  borrowing<T>(fn: T): T {
    return typeof fn === "function" && markOf(fn) === undefined ? borrows(fn) : fn;
  }

  run<T>(fn: unknown, args: unknown[], use: (result: unknown) => T): T {
    const frame: Frame = [undefined, undefined, retainValue(fn), ...args.map(retainValue)];
    try {
      return use(call(frame, 1, fn, undefined, args));
    } finally {
      dropAll(frame);
    }
  }

  nested<T>(body: (call: Call) => T): T {
    const inner = new NotedCall(this.frame, this.site, this.receiver, this.fn, this.args);
    try {
      return body(inner);
    } finally {
      drop(inner.keeper);
    }
  }

  send(value: unknown): void {
    send(value);
  }

  receive<T>(value: T): T {
    addEdge(this.scope, receive(value) ?? ownResult(value, this.site.kinds, []));
    return value;
  }

  caught<T>(value: T): T {
    addEdge(this.scope, catchValue(value));
    return value;
  }
}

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
