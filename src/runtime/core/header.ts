// One header per counted value. Headers and their edges are the ownership graph.
import type { CallbackNote, MemberNote, TypeNote } from "../../notes/define.ts";
import { shared } from "./shared.ts";
import { readFunctionStamp, readStamp, readLikelyStamp, writeFreshStamp, writeStamp } from "./stamp.ts";

/** How to treat one type of library object: the run-time part of its API note. */
export class Kind {
  name!: string;
  is!: (value: object) => boolean;
  /** It is given the header, if there is one. */
  free?: (value: object, header?: Header) => void;
  freed?: (value: object) => boolean;
  plain?: boolean;
  bytes?: (value: object) => number;
  alive?: () => number;
  standIn?: (value: object) => object;
  collectable?: boolean;
  finalized?: boolean;
  frees?: string[];
  stored?: (value: object) => void;
  handedOver?: (value: object) => void;
  duplicate?: (value: object) => object;
  owner?: (value: object) => unknown;
  /** Set by the runtime, where the note is about calls that no compiled code makes. */
  prepare?: (value: object, kind: Kind, kinds: readonly Kind[]) => void;
  parts?: (value: object) => unknown[];
  interior?: (value: object) => unknown[];
  keptByOwner?: boolean;
  isView?: (result: object) => boolean;
  owns?: (value: object) => readonly string[];
  records?: string[];
  tree?: TypeNote["tree"];
  identity?: (value: object) => unknown;
  /** Set by the runtime: records what a new one refers to, and how else it can be named. */
  link?: (value: object, header: Header, kinds: readonly Kind[]) => void;
  /** Set by the runtime: the parent and the children of a node in a tree. */
  relatives?: (node: Header) => Header[];
  references?: (value: object) => number | undefined;
  elements?: (value: object) => object[];
  consumedByConversion?: boolean;
  called?: MemberNote;
  overrides?: Record<string, CallbackNote>;
  /** Set by the runtime: a new one needs nothing but a header. */
  simple?: boolean;
  /** Set by the runtime: one that was said to be new had been counted before. */
  repeats?: boolean;
}

/** A `const enum` is compiled to numbers. An exported constant would be loaded, and checked, at each use. */
export const enum Flag {
  // What a header stands for: exactly one of these is set.
  MANAGED = 1,
  LIBRARY = 2,
  /** An array, record, Map or Set. */
  COLLECTION = 4,
  /** An instance, closure, iterator or generator: a holder whose contents cannot be passed on. */
  OPAQUE = 8,
  PROMISE = 16,
  /** Has no value of its own: a shared variable, or the runtime's own bookkeeping. */
  BOX = 32,

  /** Its count reached zero. It may still be running `dealloc`. */
  DEAD = 64,
  /** One of its references belongs to the JavaScript collector. */
  GC_OWNED = 128,
  /** A call took this library object over, so it is no longer ours to free. */
  HANDED_OVER = 256,
  /** It owns something that can own others, so it may be in a cycle. */
  MAY_CYCLE = 512,
  /** It is waiting for the cycle collector. */
  SUSPECT = 1024,
  /** It is part of a large graph that was found alive. */
  OLD = 2048,
  /** Uncompiled code has it, so whatever can be read out of it is GC-owned. */
  EXPOSED = 4096,
  /** Its value has no stamp: a promise or generator that does not exist yet, or a handle that is not shared. */
  UNATTACHED = 8192,
  /** An iterator whose values are new `[key, value]` arrays. */
  PAIRS = 16384,
  /** It is a module-level variable. */
  ROOT = 32768,
  /** Its edges are a generator's frame. */
  GENERATOR = 65536,

  /** An iterator that only reads its collection, which owns the values. */
  READER = 131072,
  /** A generator that a `for…of` is running, which needs each value only until it asks for the next. */
  LOOPED = 262144,
  /** A Map or Set, whose edges are named by its keys. */
  KEYED = 524288,
  /** The program has freed this library object itself. */
  FREED = 1048576,
  /** One of its references is never released: uncompiled code has it, and the collector could not free it. */
  PINNED = 2097152,
  /** A library made it, or its base class, though it is not ours to free. Its members have notes. */
  PART = 4194304,
  /** Foreign code made this library object, and the collector has had the only claim to it since. */
  WELCOMED = 8388608,
  /** A library keeps it, and may give it out again after this header has gone. */
  INTERIOR = 16777216,
}

/** Each is empty or holds one reference. */
export type Slots = (Header | undefined)[];

const EMPTY: Slots = [...Array<undefined>(64)];

/** An array with holes has another hidden class, which would slow every function that takes slots. */
export function emptySlots(length: number): Slots {
  if (length === 0) return [];
  if (length === 1) return [undefined];
  if (length === 2) return [undefined, undefined];
  const slots = EMPTY.slice(0, length);
  while (slots.length < length) slots.push(undefined);
  return slots;
}

/** An entry of a weak table. */
export interface WeakEntry {
  previous: WeakEntry | undefined;
  next: WeakEntry | undefined;
  target: Header | undefined;
  /** The field that it clears, if it is for one. */
  key: PropertyKey | undefined;
  /** Its target has died: unlinks, then zeroes the reference. */
  clear(): void;
  unlink(): void;
}

// With `declare`, the constructor is the only function that runs, and is small enough to be inlined.
export class Header {
  declare count: number;
  declare flags: number;
  /**
   * Only for Managed and library objects: a finalizer whose held value reaches its target never runs. For the same
   * reason, a GC-owned library object has its stand-in here.
   */
  declare value: object | undefined;
  /** Absent from a dependent, which is not ours to free. */
  declare kind: Kind | undefined;
  /** What it owns. The last is released first. */
  declare edges: Slots | undefined;
  /** Where each keyed edge is: a list beside `edges` while there are few. An array's edges follow its indices. */
  declare keys: unknown[] | Map<unknown, number> | undefined;
  /** Parts that few headers need. */
  declare extra: Extra | undefined;

  constructor(flags: number, value?: object, kind?: Kind) {
    this.count = 1;
    this.flags = flags;
    this.value = value;
    this.kind = kind;
    this.edges = this.keys = this.extra = undefined;
  }
}

class Extra {
  /** The first entry of its weak table. */
  weak: WeakEntry | undefined;
  /** Its own weak fields. */
  weakFields: WeakEntry[] | undefined;
  /** Places in `edges` that deleted keys left. */
  vacant: number[] | undefined;
  /** What owns the named properties of an array, Map, Set or generator. */
  named: Header | undefined;
  /** What it gives out other than through its properties: a promise's outcome, or an iterator's collection. */
  shows: unknown[] | undefined;
  /** How many bridge casts vouch for it now. */
  bridges = 0;
  /** How many references the program has added to the library's own count, and has not used up. */
  spares = 0;
  /** How many steps a generator has in progress. */
  pending = 0;
  /** What a stored library object adds to the memory pressure, and its place among those that were stored last. */
  weight: number | undefined;
  place = 0;
}

/** Debug mode's view of the graph. Release builds never set one. */
export interface Observer {
  /** `value` is absent for a box, and for a promise or generator, which `attached` reports later. */
  created(header: Header, value: object | undefined): void;
  attached(header: Header, value: object): void;
  /** Before the free method, whoever calls it. */
  freeing?(header: Header): void;
  /** After `dealloc` or the free method, before its edges are released. */
  destroyed(header: Header): void;
  /** Uncompiled code is now responsible for it. */
  disowned(header: Header): void;
  /** Garbage that the cycle collector is about to free, with its edges intact. */
  collecting(garbage: readonly Header[]): void;
  /** More text for an error about a dead object. */
  describe(header: Header): string;
}

export const debug = shared<{ observer: Observer | undefined }>("debug", { observer: undefined });

/** The `dealloc`s that are running inside one another, and those that wait their turn. */
export const deallocation = shared("deallocation", {
  nesting: 0,
  waiting: undefined as Slots | undefined,
  // `Managed` sets these, so that the bundle of a program without it leaves them out.
  end: undefined as ((header: Header) => void) | undefined,
  run: undefined as ((value: object) => void) | undefined,
});

export function isObject(value: unknown): value is object {
  return typeof value === "object" ? value !== null : typeof value === "function";
}

/** The header of `value`, dead or alive. */
export function anyHeaderOf(value: unknown): Header | undefined {
  if (typeof value !== "object" || value === null)
    return typeof value === "function" ? readFunctionStamp(value) : undefined;
  return recent.header.value === value ? recent.header : remembered(readStamp(value));
}

/** The last Managed object that was looked up. Counting by hand and weak references mostly ask twice in a row. */
const recent = { header: new Header(0, {}) };

function remembered(header: Header | undefined): Header | undefined {
  if (header !== undefined && header.flags & Flag.MANAGED) recent.header = header;
  return header;
}

/** As `anyHeaderOf`, for manual counting and weak references, whose objects nearly always have headers. */
export function likelyHeaderOf(value: unknown): Header | undefined {
  if (!isObject(value)) return undefined;
  return recent.header.value === value ? recent.header : remembered(readLikelyStamp(value));
}

/** The header of `value`, if it is counted now. */
export function headerOf(value: unknown): Header | undefined {
  const header = anyHeaderOf(value);
  return header !== undefined && header.count > 0 ? header : undefined;
}

/** Starts the count of an object that has never had one. */
export function create(value: object, flags: number, kind?: Kind, stale?: boolean): Header {
  const header = new Header(flags, flags & (Flag.MANAGED | Flag.LIBRARY) ? value : undefined, kind);
  writeStamp(value, header, stale);

  debug.observer?.created(header, value);
  return header;
}

/** The same, for one that no other code has seen. */
export function createFresh(value: object, flags: number): Header {
  const header = new Header(flags, flags & Flag.MANAGED ? value : undefined);
  writeFreshStamp(value, header);
  debug.observer?.created(header, value);
  return header;
}

/** Starts the count of an object that may carry a dead header. */
export function recreate(value: object, flags: number, kind?: Kind): Header {
  return create(value, flags, kind, true);
}

/** Starts a count that has no object, or none yet. */
export function createBare(flags: number): Header {
  const header = new Header(flags);
  debug.observer?.created(header, undefined);
  return header;
}

export function attach(value: object, header: Header): void {
  header.flags &= ~Flag.UNATTACHED;
  writeStamp(value, header);
  debug.observer?.attached(header, value);
}

export function extraOf(header: Header): Extra {
  return (header.extra ??= new Extra());
}
