// Calls whose API notes say more than "arguments borrowed": this file applies the words of a note.
import type { Argument, ArgumentNote, Call, CallbackNote, Keep, MemberNote } from "../notes/define.ts";
import { call, type Callable, calleeOf, handingOff, markCallee } from "./calls.ts";
import { addEdge, ownerOf, setEdge } from "./edges.ts";
import { catchValue } from "./exceptions.ts";
import { type Frame, put } from "./frame.ts";
import { gcOwn, releaseWith } from "./gc-owned.ts";
import { disown } from "./hand-over.ts";
import { createBare, Flag, type Header, headerOf, isObject, type Kind, recreate } from "./header.ts";
import { adopt, isRecord } from "./holders.ts";
import type { dispatch } from "./dispatch.ts";
import type { iterateInto } from "./iteration.ts";
import {
  borrowResult,
  cede,
  consume,
  dependResult,
  hoisted,
  type Hoisted,
  kindOf,
  mapHandles,
  ownResult,
  viewResult,
} from "./library.ts";
import { libraryCallback } from "./library-callbacks.ts";
import { ownersAllowed } from "./moves.ts";
import { watch } from "./promises.ts";
import { drop, dropAll, retainValue } from "./release.ts";
import { receive, send } from "./transit.ts";
import { freeUnused, prepareKind } from "./unseen.ts";

/** A note, with what the compiler knows about one call. */
export interface Site {
  note: MemberNote;
  /** The package's counted types, those of the result first. */
  kinds: Kind[];
  /** The call is a `new`. */
  constructs?: boolean;
  /** Its promise is awaited at once, so watching it hides no rejection. */
  awaited?: boolean;
  /** A consumed argument is a parameter, which its callers still hold. */
  forwards?: boolean;
  /** Nothing needs the receiver, an array, after the call. */
  drains?: boolean;
  /** The callback is written in place, and can release nothing. */
  quiet?: boolean;
  /** The callback is written in place, and takes part in the hand-off, though it has no mark. */
  gives?: boolean;
  /** The callback's place among the arguments, if that is not the first. */
  at?: number;
  /** The callback may be one of the platform's own methods, as in `a.forEach(b.add, b)`. */
  dispatch?: typeof dispatch;
}

/** One call in progress. */
class NotedCall implements Call {
  receiver: unknown;
  args: unknown[];
  readonly site: Site;
  readonly fn: Callable;
  readonly frame: Frame;
  /** What lives until the call returns. Most calls need none. */
  keeper: Header | undefined;
  /** The operands that the call only borrows, if its result is owned. */
  readonly lent: unknown[] | undefined;
  /** References for the result or its promise to keep, and steps that need the result. */
  kept: Frame | undefined;
  unsettled: Frame | undefined;
  afterwards: ((result: unknown) => void)[] | undefined;
  consuming: boolean;
  /** For each duplicate given to the call: frees it, if a throw left it unused. */
  undo: (() => void)[] | undefined;

  constructor(frame: Frame, site: Site, receiver: unknown, fn: Callable, args: unknown[]) {
    this.frame = frame;
    this.site = site;
    this.receiver = receiver;
    this.fn = fn;
    this.args = args;
    this.lent = site.note.result === "owned" ? [] : undefined;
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
        const before = kind.references?.(handle);
        if (before !== undefined) (this.undo ??= []).push(() => freeUnused(handle, kind, before));
        return consume(handle, [kind], this.site.forwards ? ownersAllowed(this.frame, headerOf(handle)) : 1);
      });
    }
    this.lent?.push(value);
    if (note.callback !== undefined && isFunction) {
      if (keep === "borrowed") return libraryCallback(value, note.callback, kinds, this.scope, this.site.dispatch);
      const keeper = createBare(Flag.BOX);
      addEdge(keeper, retainValue(value));
      const wrapper = libraryCallback(value, note.callback, kinds, keeper) as object;
      if (keep === "collected") releaseWith(wrapper, [keeper]);
      else this.keepReference(keep, keeper);
      return wrapper;
    }
    if (keep === "collected") gcOwn(value);
    else if (keep === "freedByReceiver") (this.afterwards ??= []).push(() => cede(value, kinds, this.receiver));
    else if (keep === "freedByResult") (this.afterwards ??= []).push((result) => cede(value, kinds, result));
    else if (keep !== "borrowed") this.keepReference(keep, retainValue(value));
    // The compiler writes this word as its entry point, so that other bundles leave that out.
    if (note.iterated) return (note.iterated as unknown as typeof iterateInto)(this.scope, value);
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
    if (note.returns !== undefined && typeof result === "function") {
      const site = { note: { result: "owned" as const, ...note.returns }, kinds };
      lend(result, () => site);
    }
    if (this.kept !== undefined && isObject(result)) {
      header ??= retainValue(result) ?? recreate(result, Flag.OPAQUE);
      for (const each of this.kept.splice(0)) addEdge(header, each);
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
      if (header !== undefined) disown(header);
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
  site: Hoisted<Site>,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  // A type that a library declares can still be met by a compiled function, or by one with a note of its own.
  if (calleeOf(fn) === fn) return call(frame, slot, fn, receiver, args);
  return run(frame, slot, returned.get(fn) ?? hoisted(site), receiver, fn, args);
}

function run(frame: Frame, slot: number, site: Site, receiver: unknown, fn: Callable, args: unknown[]): unknown {
  const { note } = site;
  const current = new NotedCall(frame, site, receiver, fn, args);
  try {
    // A module's namespace lends nothing, and has hundreds of members to search.
    const lends = current.lent !== undefined && (!isObject(receiver) || headerOf(receiver) || !isRecord(receiver));
    if (note.receiver !== undefined || lends || typeof receiver === "function")
      current.receiver = current.prepare(receiver, note.receiver ?? "borrowed");
    for (let index = 0; index < args.length; index++) {
      args[index] = current.prepare(args[index], note.args?.[index] ?? note.rest);
    }
    const result = typeof note.via === "function" ? note.via(current) : current.invoke();
    const awaitsResult = site.kinds.length > 0 && note.result !== undefined && note.result !== "immortal";
    if ((awaitsResult || current.unsettled !== undefined) && result instanceof Promise) {
      const held = [current.scope, ...(current.unsettled?.splice(0) ?? []), ...(current.kept?.splice(0) ?? [])];
      const kept = held.length > 1 && current.kept !== undefined ? held.slice(1) : [];
      current.scope.count++;
      if (note.result === "dependent") held.push(retainValue(receiver));
      return watch(frame, slot, result, held, site.awaited === true, (value) => {
        for (const each of kept) current.keepReference("keptByResult", (each!.count++, each));
        const header = current.count(value);
        dropAll(current.kept);
        return header;
      });
    }
    put(frame, slot, current.count(result));
    return result;
  } catch (error) {
    for (const undo of current.undo?.reverse() ?? []) undo();
    throw error;
  } finally {
    if (current.kept === undefined && current.unsettled === undefined) drop(current.keeper);
    else dropAll([current.keeper, ...(current.kept ?? []), ...(current.unsettled ?? [])]);
  }
}

const returned = new WeakMap<object, Site>();

/** A library's function is used as a value: calls through any type will follow its note. */
export function lend<T>(fn: T, site: Hoisted<Site>): T {
  if (typeof fn !== "function" || calleeOf(fn) !== undefined) return fn;
  returned.set(fn, hoisted(site));
  markCallee(
    fn,
    handingOff((frame, slot, receiver, args) => run(frame, slot, hoisted(site), receiver, fn as Callable, args)),
  );
  return fn;
}

/** The source of a `for await`, whose way of starting an iteration has a note. */
export function notedIterable(source: AsyncIterable<unknown>, site: Hoisted<Site>): AsyncIterable<unknown> {
  return { [Symbol.asyncIterator]: lend(() => source[Symbol.asyncIterator](), site) };
}
