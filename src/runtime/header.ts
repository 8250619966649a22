// One header per counted value. Headers and their edges are the ownership graph.
import type { CallbackNote, MemberNote } from "../notes/define.ts";

/** How to treat one type of library object: the run-time part of its API note. */
export interface Kind {
  name: string;
  is(value: object): boolean;
  free?(value: object): void;
  freed?(value: object): boolean;
  plain?: boolean;
  stored?(value: object): void;
  handedOver?(value: object): void;
  duplicate?(value: object): object;
  owner?(value: object): unknown;
  /** `prepareKind`, where the note needs it. Output names it, so that bundles of other programs leave it out. */
  prepare?(value: object, kind: Kind, kinds: readonly Kind[]): void;
  parts?(value: object): unknown[];
  references?(value: object): number | undefined;
  elements?(value: object): object[];
  consumedByConversion?: boolean;
  called?: MemberNote;
  overrides?: Record<string, CallbackNote>;
}

// What a header stands for: exactly one of these is set.
export const MANAGED = 1;
export const LIBRARY = 2;
/** An array, record, Map or Set. */
export const COLLECTION = 4;
/** An instance, closure, iterator or generator: a holder whose contents cannot be passed on. */
export const OPAQUE = 8;
export const PROMISE = 16;
/** Has no value of its own: a shared variable, or the runtime's own bookkeeping. */
export const BOX = 32;

/** Its count reached zero. It may still be running `dealloc`. */
export const DEAD = 64;
/** One of its references belongs to the JavaScript collector. */
export const GC_OWNED = 128;
/** Uncompiled code took it over, or receives what it produces. */
export const HANDED_OVER = 256;
/** It owns something that can own others, so it may be in a cycle. */
export const MAY_CYCLE = 512;
/** It is waiting for the cycle collector. */
export const SUSPECT = 1024;
/** It is part of a large graph that was found alive. */
export const OLD = 2048;
/** Its kind's `stored` has run. */
export const STORED = 4096;
/** The promise or generator that it stands for does not exist yet. */
export const UNATTACHED = 8192;
/** An iterator whose values are new `[key, value]` arrays. */
export const PAIRS = 16384;
/** It is a module-level variable. */
export const ROOT = 32768;
/** Its edges are a generator's frame. */
export const GENERATOR = 65536;

/** Each is empty or holds one reference. */
export type Slots = (Header | undefined)[];

/** An entry of a weak table. */
export interface WeakEntry {
  previous: WeakEntry | undefined;
  next: WeakEntry | undefined;
  target: Header | undefined;
  /** Its target has died: unlinks, then zeroes the reference. */
  clear(): void;
  unlink(): void;
}

export class Header {
  count = 1;
  flags: number;
  /** Only for Managed and library objects: a finalizer whose held value reaches its target never runs. */
  value: object | undefined;
  /** Absent from a dependent, which is not ours to free. */
  kind: Kind | undefined;
  /** What it owns. The last is released first. */
  edges: Slots | undefined = undefined;
  /** Where each keyed edge is: a list beside `edges` while there are few. An array's edges follow its indices. */
  keys: unknown[] | Map<unknown, number> | undefined = undefined;
  /** Parts that few headers need. */
  extra: Extra | undefined = undefined;

  constructor(flags: number, value?: object, kind?: Kind) {
    this.flags = flags;
    this.value = value;
    this.kind = kind;
  }
}

export interface Extra {
  /** The first entry of its weak table. */
  weak?: WeakEntry;
  /** Its own weak fields, by key. */
  weakFields?: Map<unknown, WeakEntry>;
  /** Places in `edges` that deleted keys left. */
  vacant?: number[];
  /** What owns an array's named properties. */
  named?: Header;
  /** Set once uncompiled code has borrowed this collection. */
  lent?: WeakRef<object>;
  /** A promise's counted result or rejection. */
  outcome?: unknown;
  /** How many of a promise's references are pending reactions, or how many steps a generator has in progress. */
  pending?: number;
}

/** Debug mode's view of the graph. Release builds never set one. */
export interface Observer {
  /** `value` is absent for a box, and for a promise or generator, which `attached` reports later. */
  created(header: Header, value: object | undefined): void;
  attached(header: Header, value: object): void;
  /** After `dealloc` or the free method, before its edges are released. */
  destroyed(header: Header): void;
  /** Uncompiled code is now responsible for it. */
  disowned(header: Header): void;
  /** Garbage that the cycle collector is about to free, with its edges intact. */
  collecting(garbage: readonly Header[]): void;
  /** More text for an error about a dead object. */
  describe(header: Header): string;
}

/** Returning an object from a base constructor makes the subclass put its private fields on that object. */
function Target(value: object): object {
  return value;
}

class Stamp extends (Target as unknown as new (value: object) => object) {
  #header: Header;

  constructor(value: object, header: Header) {
    super(value);
    this.#header = header;
  }

  /** For objects that refuse private fields, as non-extensible ones do in newer engines. */
  static side: WeakMap<object, Header> | undefined;

  static read(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  static write(this: void, value: object, header: Header): void {
    try {
      new Stamp(value, header);
    } catch {
      if (#header in value) value.#header = header;
      else (Stamp.side ??= new WeakMap()).set(value, header);
    }
  }

  static rewrite(this: void, value: object, header: Header): void {
    if (#header in value) value.#header = header;
    else Stamp.write(value, header);
  }
}

/** Keeps a module's state in one place per thread, so that two installed copies of tsarc act as one. */
export function shared<T>(name: string, initial: T): T {
  const key = Symbol.for(`tsarc.1.${name}`);
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: initial });
  return (globalThis as unknown as Record<symbol, T>)[key];
}

const { read, write, rewrite } = shared("stamp", Stamp);
/** The last header found that knows its value. Most lookups follow another of the same object. */
const recent = shared("recent", { header: new Header(0, {}) });
export const debug = shared<{ observer: Observer | undefined }>("debug", { observer: undefined });

export function isObject(value: unknown): value is object {
  return typeof value === "object" ? value !== null : typeof value === "function";
}

/** The header of `value`, dead or alive. */
export function anyHeaderOf(value: unknown): Header | undefined {
  if (recent.header.value === value) return recent.header;
  const header = isObject(value) ? read(value) : undefined;
  if (header?.value !== undefined) recent.header = header;
  return header;
}

/** The header of `value`, if it is counted now. */
export function headerOf(value: unknown): Header | undefined {
  const header = anyHeaderOf(value);
  return header !== undefined && header.count > 0 ? header : undefined;
}

/** Starts the count of an object that has never had one. */
export function create(value: object, flags: number, kind?: Kind, stamp = write): Header {
  const header = new Header(flags, flags & (MANAGED | LIBRARY) ? value : undefined, kind);
  stamp(value, header);
  if (recent.header.value === value) recent.header = new Header(0, {});
  debug.observer?.created(header, value);
  return header;
}

/** Starts the count of an object that may carry a dead header. */
export function recreate(value: object, flags: number, kind?: Kind): Header {
  return create(value, flags, kind, rewrite);
}

/** Starts a count that has no object, or none yet. */
export function createBare(flags: number): Header {
  const header = new Header(flags);
  debug.observer?.created(header, undefined);
  return header;
}

export function attach(value: object, header: Header): void {
  header.flags &= ~UNATTACHED;
  write(value, header);
  debug.observer?.attached(header, value);
}

export function extraOf(header: Header): Extra {
  return (header.extra ??= {});
}
