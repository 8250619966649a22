// One call of a library in progress: what its note's words do to each operand, and what a `via` can ask for.
import { escape } from "../core/escape.ts";
import type { Argument, ArgumentNote, Call, CallbackNote, Keep } from "../../notes/define.ts";
import { addEdge, isOwnCollection, ownerOf, setEdge } from "../core/edges.ts";
import { type Frame } from "../core/frame.ts";
import { releaseWith } from "../core/gc-owned.ts";
import { disown } from "../core/hand-over.ts";
import { createBare, extraOf, Flag, type Header, headerOf, isObject, recreate } from "../core/header.ts";
import { adopt } from "../core/holders.ts";
import { borrows, type Callable, mark, markOf } from "../core/marks.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { type NotedSite, siteOf } from "../core/sites.ts";
import { call } from "../protocols/calls.ts";
import { catchValue } from "../protocols/exceptions.ts";
import { iterateInto } from "../protocols/iteration.ts";
import { spared } from "./frees.ts";
import { libraryCallback } from "./library-callbacks.ts";
import {
  borrowResult,
  cede,
  consume,
  dependResult,
  kindOf,
  mapHandles,
  ownResult,
  retained,
  sharesMemory,
  viewResult,
} from "./library.ts";
import { markFor } from "./noted.ts";
import { receive, send } from "./transit.ts";
import { freeUnused, prepareKind } from "./unseen.ts";

// With `declare`, the constructor is the only function that runs, and can be inlined.
export class NotedCall implements Call {
  declare receiver: unknown;
  declare args: unknown[];
  declare readonly site: NotedSite;
  declare readonly fn: Callable;
  declare readonly frame: Frame;
  /** What lives until the call returns. Most calls need none. */
  declare keeper: Header | undefined;
  /** The operands that the call only borrows, if its result is owned. */
  declare lent: unknown[] | undefined;
  /** References for the result or its promise to keep, and steps that need the result. */
  declare kept: Frame | undefined;
  declare unsettled: Frame | undefined;
  declare afterwards: ((result: unknown) => void)[] | undefined;
  /** The operands whose links the call may change. */
  declare changes: object[] | undefined;
  declare consuming: boolean;
  /** For each duplicate given to the call: frees it, if a throw left it unused. */
  declare undo: (() => void)[] | undefined;

  constructor(frame: Frame, site: NotedSite, receiver: unknown, fn: Callable, args: unknown[]) {
    this.frame = frame;
    this.site = site;
    this.receiver = receiver;
    this.fn = fn;
    this.args = args;
    this.consuming = site.note.rest === "consumed";
    this.keeper = this.lent = this.kept = this.unsettled = this.afterwards = this.changes = this.undo = undefined;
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
      const lends = this.site.quiet === true && value === this.args[0];
      if (keep === "borrowed" && !lends && kinds.length > 0) this.holdContents();
      if (keep === "borrowed") return libraryCallback(value, note.callback, kinds, this.scope, lends);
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

  /** The library may read an argument's contents first, and use them after its callback has replaced them. */
  holdContents(): void {
    const holders = new Set(this.args.map(headerOf).filter(isOwnCollection));
    for (const { edges = [] } of holders) {
      for (const edge of edges) {
        if (isOwnCollection(edge)) holders.add(edge);
        else if (edge !== undefined) addEdge(this.scope, retained(edge));
      }
    }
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
    else if (note.result === "borrowed") header = borrowResult(result, kinds, this.keeper?.edges);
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
