// A model of a program's objects at one point of a function. It says what may be so, on any path to that point.
import type { Node } from "typescript/ast";
import type { ShapeKind } from "../../compiler/classify/flow/shape.ts";
import type { HandleType } from "../../compiler/classify/notebook.ts";
import type { Binding } from "../../compiler/classify/scopes.ts";
import type { TypeInfo } from "../../compiler/types/table.ts";
import type { Reason } from "../reasons.ts";

export type Category =
  /** A library object that the traced code made, and so tsarc counts. */
  | "handle"
  /** What a library gives, and tsarc does not free. */
  | "dependent"
  /** An array, a Set or an iterator. */
  | "array"
  /** A Map, whose keys and values are not told apart. */
  | "map"
  | "record"
  | "instance"
  | "function"
  | "class"
  | "variable"
  | "frame"
  | "primitive"
  /** An object that was made outside the trace, so anything may refer to it. */
  | "unknown";

/** Stands for one object, or with `isMany` for any number of them. */
export interface Thing {
  readonly kind: Category;
  /** The function or class that the thing is, or is an instance of. */
  readonly definition?: Node;
  readonly handle?: HandleType;
  /** The type that the library declared for it, which says what its members are where the source does not. */
  readonly type?: TypeInfo;
  /** Which of the platform's collections a list is, if that is known. */
  readonly shape?: ShapeKind;
  /** The thing is plain data that a library has just made, such as the numbers of a tensor. */
  readonly isData?: boolean;
  readonly isMany?: boolean;
  /** The thing is an entry of the Map that it `NEEDS`. */
  readonly isEntry?: boolean;
  /** The thing that this one was singled out of, and the place that did it. */
  readonly origin?: Thing;
  readonly chooser?: Thing;
  /** Why the trace cannot judge a dependent or an unknown value. */
  readonly reason?: Reason;
}

/** The things that an expression may give. */
export type Value = readonly Thing[];

/** The most elements that are told apart by position, and the most objects that a removed free may add to the peak. */
export const FEW = 8;

export const PRIMITIVE: Value = [{ kind: "primitive" }];

/** Elements and properties whose key is not known. */
export const ANY_KEY: unique symbol = Symbol("any key");
/** The elements of a library's array that come after those with keys. */
export const REST: unique symbol = Symbol("rest");
/** What a library object or an iterator keeps alive, but does not free. */
export const NEEDS: unique symbol = Symbol("needs");
/** What a library object keeps alive, and may free with itself. */
export const PARTS: unique symbol = Symbol("parts");
/** A variable's value, or a frame's result. */
export const CONTENT: unique symbol = Symbol("content");

export type Key = string | symbol | Binding;

export interface Entry {
  readonly fields: ReadonlyMap<Key, Value>;
  /** The frees that may have freed the thing. */
  readonly freedBy: readonly Node[];
  /** Those of `freedBy` since which something has run that could tell. */
  readonly overdue: readonly Node[];
  /** The library objects that were there when the thing was freed. */
  readonly older?: ReadonlySet<Thing>;
  /** More than a few library objects that came after the free have been alive at once. */
  readonly isCrowded?: true;
  /** Why code outside the trace may refer to the thing. */
  readonly escape?: Reason;
  /** The calls since the thing's last use that may count what is alive. */
  readonly watchers: readonly Node[];
  /** On every path, the thing is marked as exempt from scopes of frees. */
  readonly isExempt?: boolean;
  /** On every path, the thing is an array of this many elements, with no holes. */
  readonly length?: number;
  /** On every path, a list has no object twice. Of many records: each has objects of its own, one in each field. */
  readonly isDistinct?: boolean;
  /** On every path, the list has not changed since this walk over it started. */
  readonly walk?: object;
  /** On every path, a Map had the thing under one constant's key. This stands for the two of them. */
  readonly key?: Thing;
  /** On every path, the variable's value is not `null` or `undefined`. */
  readonly isSet?: boolean;
  /** On every path, the variable's thing stands for an object only if the variable holds it. */
  readonly isChosen?: boolean;
}

const EMPTY: Entry = { fields: new Map(), freedBy: [], overdue: [], watchers: [] };

/** The union of two lists. Returns `a` itself if `b` adds nothing. */
export function unite<T>(a: readonly T[], b: readonly T[]): readonly T[] {
  if (a === b || b.length === 0) return a;
  let all: T[] | undefined;
  for (const each of b) if (!(all ?? a).includes(each)) (all ??= [...a]).push(each);
  return all ?? a;
}

/** As `unite`, for values. One thing that stands for any unknown objects is as good as several. */
export function union(a: Value, b: Value): Value {
  if (a === b) return a;
  const vague = a.find(isVague) ?? b.find(isVague);
  return unite(a, vague ? b.filter((thing) => thing === vague || !isVague(thing)) : b);
}

const isVague = ({ kind, isMany }: Thing): boolean => kind === "unknown" && isMany === true;

export const isModelled = ({ kind }: Thing): boolean => kind !== "primitive" && kind !== "unknown";
/** Whether the thing may be any object at all: an unknown one, or what a recursive function is given. */
export const isForeign = ({ kind, reason }: Thing): boolean => kind === "unknown" || reason?.kind === "argument";
export const originOf = (thing: Thing): Thing => thing.origin ?? thing;
export const isList = ({ kind }: Thing): boolean => kind === "array" || kind === "map";

/** The one kind of collection that all the objects of `value` are. */
export function shapeOf(value: Value): ShapeKind | undefined {
  const [first, ...others] = value.filter(({ kind }) => kind !== "primitive");
  return first && isList(first) && others.every(({ shape }) => shape === first.shape) ? first.shape : undefined;
}

export class Heap {
  /** Entries are never changed, so copies share them. */
  readonly entries: Map<Thing, Entry>;

  constructor(entries?: Iterable<[Thing, Entry]>) {
    this.entries = new Map(entries);
  }

  /** A point that is reached has a frame, at least. */
  get isUnreached(): boolean {
    return this.entries.size === 0;
  }

  copy(): Heap {
    return new Heap(this.entries);
  }

  entry(thing: Thing): Entry {
    return this.entries.get(thing) ?? EMPTY;
  }

  add(thing: Thing, fields: Iterable<[Key, Value]> = []): void {
    if (!this.isUnreached || thing.kind === "frame") this.entries.set(thing, { ...EMPTY, fields: new Map(fields) });
  }

  update(thing: Thing, change: Partial<Entry>): void {
    const entry = this.entries.get(thing);
    if (entry) this.entries.set(thing, { ...entry, ...change });
  }

  field(thing: Thing, key: Key): Value | undefined {
    return this.entry(thing).fields.get(key);
  }

  setField(thing: Thing, key: Key, value: Value): void {
    this.update(thing, { fields: new Map(this.entry(thing).fields).set(key, value) });
  }

  forgetLength(thing: Thing): void {
    if (this.entry(thing).length !== undefined) this.update(thing, { length: undefined });
  }

  /** All that `thing` refers to directly. */
  targets(thing: Thing): Value {
    const all: Thing[] = [];
    for (const value of this.entry(thing).fields.values()) for (const target of value) all.push(target);
    return all;
  }

  /** `roots` and all that they lead to, through the things that pass `isFollowed`. */
  reach(roots: Iterable<Thing>, isFollowed: (thing: Thing) => boolean = isModelled): Set<Thing> {
    const found = new Set(roots);
    for (const thing of found) {
      if (!isFollowed(thing)) continue;
      for (const value of this.entry(thing).fields.values()) for (const target of value) found.add(target);
    }
    return found;
  }

  /** Takes in another path to the same point. Returns whether that added anything. */
  join(other: Heap): boolean {
    let hasGrown = false;
    for (const [thing, entry] of other.entries) hasGrown = this.merge(thing, entry) || hasGrown;
    return hasGrown;
  }

  /** A copy in which each key of `names` has become its value. */
  renamed(names: ReadonlyMap<Thing, Thing>): Heap {
    const heap = new Heap();
    const rename = (thing: Thing): Thing => names.get(thing) ?? thing;
    for (const [thing, entry] of this.entries) {
      const isAffected = this.targets(thing).some((target) => names.has(target));
      const fields = isAffected
        ? new Map([...entry.fields].map(([key, value]) => [key, union([], value.map(rename))]))
        : undefined;
      heap.merge(rename(thing), fields ? { ...entry, fields } : entry);
    }
    return heap;
  }

  merge(thing: Thing, entry: Entry): boolean {
    const old = this.entries.get(thing);
    if (old === entry) return false;
    const merged = old ? joinEntries(old, entry) : entry;
    this.entries.set(thing, merged);
    return merged !== old;
  }
}

/** What both sets have, if there are two. Returns `a` itself if `b` takes nothing away. */
function common<T>(a?: ReadonlySet<T>, b?: ReadonlySet<T>): ReadonlySet<T> | undefined {
  if (!a || !b || a === b) return a ?? b;
  const both = [...a].filter((each) => b.has(each));
  return both.length === a.size ? a : new Set(both);
}

/** Joins what two paths know of one thing. Returns `a` itself if `b` adds nothing. */
function joinEntries(a: Entry, b: Entry): Entry {
  let changed: Map<Key, Value> | undefined;
  for (const key of a.fields === b.fields ? [] : new Set([...a.fields.keys(), ...b.fields.keys()])) {
    // A property that one path lacks is `undefined` there.
    const missing = typeof key === "string" ? union(PRIMITIVE, a.fields.get(REST) ?? []) : [];
    const value = union(a.fields.get(key) ?? missing, b.fields.get(key) ?? missing);
    if (value !== a.fields.get(key)) (changed ??= new Map(a.fields)).set(key, value);
  }
  const joined: Entry = {
    fields: changed ?? a.fields,
    freedBy: unite(a.freedBy, b.freedBy),
    overdue: unite(a.overdue, b.overdue),
    older: common(a.older, b.older),
    isCrowded: a.isCrowded ?? b.isCrowded,
    escape: a.escape ?? b.escape,
    watchers: unite(a.watchers, b.watchers),
    isExempt: a.isExempt && b.isExempt,
    length: a.length === b.length ? a.length : undefined,
    isDistinct: a.isDistinct && b.isDistinct,
    walk: a.walk === b.walk ? a.walk : undefined,
    key: a.key === b.key ? a.key : undefined,
    isSet: a.isSet && b.isSet,
    isChosen: a.isChosen && b.isChosen,
  };
  return (Object.keys(joined) as (keyof Entry)[]).every((key) => joined[key] === a[key]) ? a : joined;
}
