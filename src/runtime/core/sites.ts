// What the compiler writes into a module about the notes that the module uses.
import type { MemberNote } from "../../notes/define.ts";
import type { Kind } from "./header.ts";
import type { Apply, Compiled } from "./marks.ts";

/** A constant of a compiled module. It is written as a function so that it is hoisted, and works in import cycles. */
export interface Hoisted<T> {
  (): T;
  value?: T;
}

export function hoisted<T>(source: Hoisted<T>): T {
  return source.value ?? (source.value = source());
}

/** A note, with what the compiler knows about one call. */
export interface NotedSite {
  note: MemberNote;
  /** The package's counted types, those of the result first. */
  kinds: Kind[];
  /** The receiver's kind, according to its type. A stub that fails this kind's test gets no note. */
  receiver?: Kind;
  /** Set by the runtime: how to make the call. */
  apply?: Apply;
  /** The call is a `new`. */
  constructs?: boolean;
  /** The call's promise is awaited at once, so watching it hides no rejection. */
  awaited?: boolean;
  /** Nothing needs the receiver, an array, after the call. */
  drains?: boolean;
  /** Only the array's header can say whether it is plain memory, and so may be drained. */
  unsure?: boolean;
  /** The callback may take over the reference to each element that is drained. */
  offers?: boolean;
  /** Nothing can release the callback's arguments while it runs. */
  quiet?: boolean;
  /** The mark to give the callback, which is written in place and has none yet. */
  marks?: Compiled;
  /** The function is the host's, and those are not marked ahead of their calls. */
  hosted?: boolean;
  /** The callback's place among the arguments, if that is not the first. */
  at?: number;
}

/** Gives all notes one hidden class, so that reading them stays fast however many there are. */
export function siteOf(note: MemberNote, kinds: Kind[], facts?: Partial<NotedSite>): NotedSite {
  const none = undefined;
  const words = {
    result: none,
    receiver: none,
    args: none,
    rest: none,
    returns: none,
    via: none,
    manual: none,
    viewOf: none,
    holds: none,
  };
  return { note: { ...words, ...note }, kinds, receiver: none, constructs: none, awaited: none, apply: none, ...facts };
}
