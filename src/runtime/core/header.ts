// One header per counted value. Headers and their edges are the ownership graph.
import type { CallbackNote, MemberNote, TypeNote } from "../../notes/define.ts";
import { shared } from "./shared.ts";
import { readFunctionStamp, readStamp, readLikelyStamp, writeFreshStamp, writeStamp } from "./stamp.ts";

/** How to treat one type of library object: the run-time part of its API note. */
export class Kind {
  name!: string;
  is!: (value: object) => boolean;
  /** `header` is absent if the object is not counted. */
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
  /** Set by the runtime: prepares a new object for the calls on it that no compiled code makes. */
  prepare?: (value: object, kind: Kind, kinds: readonly Kind[]) => void;
  parts?: (value: object) => unknown[];
  interior?: (value: object) => unknown[];
  keptByOwner?: boolean;
  isView?: (result: object) => boolean;
  owns?: (value: object) => readonly string[];
  records?: string[];
  tree?: TypeNote["tree"];
  identity?: (value: object) => unknown;
  /** Set by the runtime: records a new object's aliases, and its edges to what it refers to. */
  link?: (value: object, header: Header, kinds: readonly Kind[]) => void;
  /** Set by the runtime: the parent and the children of a node in a tree. */
  relatives?: (node: Header) => Header[];
  references?: (value: object) => number | undefined;
  elements?: (value: object) => object[];
  consumedByConversion?: boolean;
  called?: MemberNote;
  overrides?: Record<string, CallbackNote>;
  /** Set by the runtime: a new object of this kind needs nothing but a header. */
  simple?: boolean;
  /** Set by the runtime: a call has returned, as new, an object of this kind that already had a stamp. */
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

  /** The count has reached zero. A Managed object may still be running `dealloc`. */
  DEAD = 64,
  /** One reference belongs to the JavaScript collector. */
  GC_OWNED = 128,
  /** A call took this library object over, so tsarc must not free it. */
  HANDED_OVER = 256,
  /** The value may be in a cycle, or be owned by one. */
  MAY_CYCLE = 512,
  /** The value is in the cycle collector's list of suspects. */
  SUSPECT = 1024,
  /** The value is part of a large graph that the cycle collector found alive. */
  OLD = 2048,
  /** Uncompiled code has the value, so whatever can be read out of it is GC-owned. */
  EXPOSED = 4096,
  /** The value has no stamp: it is a promise or generator that does not exist yet, or an unshared handle. */
  UNATTACHED = 8192,
  /** An iterator whose values are new `[key, value]` arrays. */
  PAIRS = 16384,
  /** The header stands for a module's or a namespace's variables. */
  ROOT = 32768,
  /** The header's edges are a generator's frame. */
  GENERATOR = 65536,

  /** An iterator that only reads its collection, which owns the values. */
  READER = 131072,
  /** A generator that a `for…of` is running, which needs each value only until it asks for the next. */
  LOOPED = 262144,
  /** A Map or Set, whose edges are named by its keys. */
  KEYED = 524288,
  /** The program has freed this library object itself. */
  FREED = 1048576,
  /** One reference is never released: uncompiled code has the value, and the collector could not free it. */
  PINNED = 2097152,
  /** A library made the value, or its base class, so its members have notes, though tsarc may not be what frees it. */
  PART = 4194304,
  /** Foreign code made this library object, and it has been GC-owned since compiled code first met it. */
  WELCOMED = 8388608,
  /** A library keeps the value, and may give it out again after this header has gone. */
  INTERIOR = 16777216,
  /** This library object has been stored, so it adds to the memory pressure once it is measured. */
  WEIGHED = 33554432,
  /** Another header has had an edge to this one. */
  HELD = 67108864,
  /** Compiled code did not make this holder, so it may be a Proxy. */
  FOUND = 134217728,
  /** Compiled code has awaited this promise, or attached to it. */
  CONSUMED = 268435456,
  /** The value has owned something other than a handle of plain memory. */
  OWNS_MORE = 536870912,

  // A small integer has no more bits, so promises share two with iterators.
  /** A promise that only the `await` of its caller has, so that nothing can look it up or read its result out of it. */
  AWAITED = PAIRS,
  /** This promise is known not to reject. */
  FULFILLED = LOOPED,
}

/** A list in which each element is empty or holds one reference. */
export type Slots = (Header | undefined)[];

const EMPTY: Slots = [...Array<undefined>(64)];

/** An array with holes has another hidden class, which would slow every function that takes slots. */
export function emptySlots(length: number): Slots {
  if (length === 0) return [];
  if (length === 1) return [undefined];
  if (length === 2) return [undefined, undefined];
  if (length === 3) return [undefined, undefined, undefined];
  if (length === 4) return [undefined, undefined, undefined, undefined];
  const slots = EMPTY.slice(0, length);
  while (slots.length < length) slots.push(undefined);
  return slots;
}

/** An entry of a weak table. */
export interface WeakEntry {
  previous: WeakEntry | undefined;
  next: WeakEntry | undefined;
  target: Header | undefined;
  /** The weak field that this entry clears, if there is one. */
  key: PropertyKey | undefined;
  /** Runs when the target dies: unlinks the entry, then zeroes the reference. */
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
  /** Absent from a dependent, which tsarc does not free. */
  declare kind: Kind | undefined;
  /** The headers of what the value owns. The last is released first. */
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
  /** The first entry in the list of weak references to this value. */
  weak: WeakEntry | undefined;
  /** The entries for this value's own weak fields. */
  weakFields: WeakEntry[] | undefined;
  /** Places in `edges` that deleted keys left. */
  vacant: number[] | undefined;
  /** What owns the named properties of an array, Map, Set or generator. */
  named: Header | undefined;
  /** What the value gives out other than through properties: a promise's outcome, or an iterator's collection. */
  shows: unknown[] | undefined;
  /** How many bridge casts are now keeping the value from escaping. */
  bridges = 0;
  /** How many references the program has added to the library's own count, and has not used up. */
  spares = 0;
  /** How many steps a generator has in progress. */
  pending = 0;
  /** What a library object added to the memory pressure when it was last measured. */
  weight = 0;
}

/** Debug mode's view of the graph. Release builds never set one. */
export interface Observer {
  /** `value` is absent for a box, and for a promise or generator, which `attached` reports later. */
  created(header: Header, value: object | undefined): void;
  attached(header: Header, value: object): void;
  /** Runs when uncompiled code gets the value, which then has no edges to what can be read out of it. */
  exposed?(header: Header, value: object): void;
  /** Runs before the free method, whoever calls that. */
  freeing?(header: Header): void;
  /** Runs after `dealloc` or the free method, before the edges are released. */
  destroyed(header: Header): void;
  /** Runs when uncompiled code becomes responsible for freeing the value. */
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
  return readStamp(value);
}

/** The last Managed object that was looked up. Counting by hand and weak references mostly ask twice in a row. */
const recent = { header: new Header(0, {}) };

/** As `anyHeaderOf`, for manual counting and weak references, whose objects nearly always have headers. */
export function likelyHeaderOf(value: unknown): Header | undefined {
  if (!isObject(value)) return undefined;
  if (recent.header.value === value) return recent.header;
  const header = readLikelyStamp(value);
  if (header !== undefined && header.flags & Flag.MANAGED) recent.header = header;
  return header;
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

/** As `create`, for an object that no other code has seen. */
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

/** A header's edges, and the box of its named properties if it has one. */
export function ownedBy({ edges = [], extra }: Header): Slots {
  return extra?.named === undefined ? edges : [...edges, extra.named];
}
