// What a header owns, and stores into holders.
import { markIfCyclic } from "./cycle-marks.ts";
import { CONTENTS, escape, escapeUnlessManaged } from "./escape.ts";
import { type Frame, given, take } from "./frame.ts";
import { giveToCollector } from "./gc-owned.ts";
import { anyHeaderOf, createBare, extraOf, Flag, type Header, headerOf, isObject, recreate } from "./header.ts";
import { isCompiled } from "./marks.ts";
import { pressure, weigh } from "./pressure.ts";
import { drop, retainValue } from "./release.ts";
import { readArrayStamp } from "./stamp.ts";
import { Entry } from "./weak-table.ts";

/** Keyed edges are searched in a list up to this many, and then in a Map. */
const FEW = 8;

/** Records that a library object will outlive the running call: weighs it, and runs its note's `stored`. */
export function markStored(header: Header): void {
  const { kind } = header;
  if (kind === undefined) return;
  if (pressure.watching) weigh(header);
  if (kind.stored !== undefined && header.value !== undefined) kind.stored(header.value);
}

/** `value` is stored where foreign code can read it. */
export function published<T>(value: T): T {
  headerOf(value)?.kind?.stored?.(value as object);
  return escapeUnlessManaged(value);
}

/** The edge that `owner` should record for `value`. If foreign code can read `owner`, the value escapes instead. */
export function readable(owner: Header, value: unknown, edge: Header | undefined): Header | undefined {
  if (edge === undefined || (owner.flags & Flag.EXPOSED) === 0 || edge.flags & Flag.MANAGED) return edge;
  published(value);
  drop(edge);
  return undefined;
}

export function forgetEdges(header: Header): void {
  header.edges = header.keys = undefined;
  if (header.extra !== undefined) header.extra.vacant = undefined;
}

/** The values of an object's own data properties. Getters are not run. */
export function propertiesIn(object: object): unknown[] {
  return Reflect.ownKeys(object).map((key): unknown => Object.getOwnPropertyDescriptor(object, key)?.value);
}

/** Prepares a reference to become an edge of `owner`. */
export function linked(owner: Header, edge: Header | undefined): Header | undefined {
  if (edge === undefined) return undefined;
  edge.flags |= Flag.HELD;
  if (edge.kind?.plain !== true || edge.edges !== undefined) owner.flags |= Flag.OWNS_MORE;
  if (owner.flags & Flag.HELD) markIfCyclic(owner, edge);
  markStored(edge);
  return edge;
}

/** Gives `owner` one more edge, taking over the reference. */
export function addEdge(owner: Header, edge: Header | undefined): void {
  if (edge === undefined) return;
  linked(owner, edge);
  // The first push onto an empty array makes room for many.
  const length = owner.edges === undefined ? (owner.edges = [edge]).length : owner.edges.push(edge);
  if (Array.isArray(owner.keys)) owner.keys = length > FEW ? indexed(owner.keys) : [...owner.keys, undefined];
}

/** Makes `owner` keep a value that it gives out other than through a property. */
export function show(owner: Header, value: unknown): void {
  const edge = readable(owner, value, retainValue(value));
  if (edge === undefined) return;
  addShown(owner, value);
  addEdge(owner, edge);
}

export function addShown(owner: Header, value: unknown): void {
  const extra = extraOf(owner);
  if (extra.shows === undefined) extra.shows = [value];
  else extra.shows.push(value);
}

/** Gives a slot one more reference. If it has one already, a box takes both. */
export function accumulate(frame: Frame, slot: number, reference: Header | undefined): void {
  if (reference === undefined) return;
  const earlier = frame[slot];
  const both = (frame[slot] = earlier === undefined ? reference : createBare(Flag.BOX));
  if (earlier === undefined) return;
  addEdge(both, earlier);
  addEdge(both, reference);
}

/** For so few keys, a loop is quicker than calling the array's own method. */
function indexOf(keys: unknown[], key: unknown): number | undefined {
  for (let index = 0; index < keys.length; index++) if (keys[index] === key) return index;
  return undefined;
}

function indexed(keys: unknown[]): Map<unknown, number> {
  return new Map(keys.map((key, index) => [key, index]));
}

/** Replaces the edge at `index`, taking over the new reference and then releasing the old. */
export function setEdgeAt(owner: Header, index: number, edge: Header | undefined): void {
  const edges = (owner.edges ??= []);
  const old = edges[index];
  edges[index] = linked(owner, edge);
  drop(old);
}

/** Replaces the edge named `key`. */
export function setEdge(owner: Header, key: unknown, edge: Header | undefined): void {
  let keys = (owner.keys ??= owner.edges === undefined ? [] : new Map<unknown, number>());
  if (Array.isArray(keys)) {
    if (keys.length <= FEW) {
      const index = indexOf(keys, key);
      if (index !== undefined || edge !== undefined) setEdgeAt(owner, index ?? keys.push(key) - 1, edge);
      return;
    }
    keys = owner.keys = indexed(keys);
  }
  let index = keys.get(key);
  if (edge === undefined) {
    if (index === undefined) return;
    // An instance's fields keep their places, which give the order of release.
    if (owner.flags & (Flag.COLLECTION | Flag.BOX)) {
      keys.delete(key);
      (extraOf(owner).vacant ??= []).push(index);
    }
  } else if (index === undefined) {
    keys.set(key, (index = owner.extra?.vacant?.pop() ?? owner.edges?.length ?? 0));
  }
  setEdgeAt(owner, index, edge);
}

/** Whether `edge` is the reference to `value`. Uncompiled code can reorder an array under its edges. */
export function isEdgeOf(edge: Header | undefined, value: unknown): boolean {
  if (edge !== undefined && edge.value === value) return true;
  const header = headerOf(value);
  return edge === header || (edge === undefined && (header!.flags & Flag.EXPOSED) !== 0);
}

export function edgeOf({ keys, edges }: Header, key: unknown): Header | undefined {
  const index = Array.isArray(keys) ? indexOf(keys, key) : keys?.get(key);
  return index === undefined ? undefined : edges?.[index];
}

/** The header through which `holder` owns things. One that compiled code did not create becomes GC-owned. */
export function ownerOf(holder: object): Header {
  let header = headerOf(holder);
  if (header === undefined) {
    const found = (anyHeaderOf(holder)?.flags ?? Flag.FOUND) & Flag.FOUND;
    giveToCollector(holder, (header = recreate(holder, Flag.OPAQUE | Flag.EXPOSED | found)));
  } else if ((header.flags & (Flag.EXPOSED | Flag.GC_OWNED | Flag.PINNED)) === Flag.EXPOSED) {
    header.count++;
    giveToCollector(holder, header);
  }
  return header;
}

/**
 * The header that must record a store of `value` in `holder`. Returns nothing if the holder owns nothing yet and the
 * value is not counted, or if foreign code can read the holder, in which case the value escapes.
 */
export function recorderOf(holder: object, value: unknown, owner = headerOf(holder)): Header | undefined {
  if (owner !== undefined && owner.flags & Flag.INTERIOR) return void escape(published(value));
  if (owner !== undefined && (owner.edges !== undefined || owner.extra !== undefined)) {
    if ((owner.flags & Flag.EXPOSED) === 0 || owner.flags & Flag.GC_OWNED) return owner;
  }
  const header = headerOf(value);
  if (header === undefined) return undefined;
  if (owner !== undefined && (owner.flags & Flag.EXPOSED) === 0) return owner;
  return header.flags & Flag.MANAGED ? ownerOf(holder) : void published(value);
}

/** Whether the header is that of an array, Map or Set that only compiled code has, and so records every store. */
export function isOwnCollection(header: Header | undefined): header is Header {
  const flags = header !== undefined && header.count > 0 ? header.flags : 0;
  return (flags & (Flag.COLLECTION | Flag.EXPOSED | Flag.INTERIOR)) === Flag.COLLECTION;
}

/** The header that owns the elements of an array, Map or Set: a subclass keeps them apart from its fields. */
export function contentsOf(header: Header): Header {
  if (header.flags & Flag.COLLECTION) return header;
  let contents = edgeOf(header, CONTENTS);
  if (contents === undefined)
    setEdge(header, CONTENTS, (contents = createBare(Flag.BOX | (header.flags & Flag.EXPOSED))));
  return contents;
}

/** As `recorderOf`, for an element of an array. */
export function elementsOf(array: unknown[], value: unknown): Header | undefined {
  const header = readArrayStamp(array);
  if (isOwnCollection(header) && header.edges !== undefined) return header;
  const owner = recorderOf(array, value, header !== undefined && header.count > 0 ? header : undefined);
  return owner && contentsOf(owner);
}

/** Records a store that has just been made to `holder[key]`. `known` is the holder's header, if a slot has it. */
export function store<T>(holder: object, key: unknown, value: T, frame?: Frame, from?: number, known?: Header): T {
  const owner = recorderOf(holder, value, known);
  if (owner !== undefined) setEdge(propertiesOf(holder, owner), key, readable(owner, value, given(value, frame, from)));
  else if (from) drop(take(frame!, from));
  return value;
}

interface Setters {
  __lookupSetter__(key: unknown): unknown;
}

/** As `store`, where the store may have run a compiled setter, which does its own counting. */
export function storeOrSet<T>(holder: object, key: unknown, value: T, frame?: Frame, from?: number, known?: Header): T {
  const setter = isObject(value) && (Object.prototype as Setters).__lookupSetter__.call(holder, key);
  if (!setter || !isCompiled(setter)) return store(holder, key, value, frame, from, known);
  if (from) drop(take(frame!, from));
  return value;
}

/** As `store`, for a field that no other code can read. */
export function storePrivate<T>(
  holder: object,
  key: unknown,
  value: T,
  frame?: Frame,
  from?: number,
  known?: Header,
): T {
  const edge = given(value, frame, from);
  const owner = known ?? (edge === undefined ? headerOf(holder) : ownerOf(holder));
  if (owner !== undefined) setEdge(propertiesOf(holder, owner), key, edge);
  return value;
}

/** The header that owns the named properties of `holder`. */
export function propertiesOf(holder: object, header: Header): Header {
  const apart =
    header.flags & (Flag.KEYED | Flag.GENERATOR) || (header.flags & Flag.COLLECTION && Array.isArray(holder));
  return apart ? namedOf(header) : header;
}

/** The edges of an array, Map, Set or generator are its contents, so its properties have a box that dies with it. */
function namedOf(header: Header): Header {
  const extra = extraOf(header);
  if (extra.named === undefined) {
    const named = (extra.named = createBare(Flag.BOX | (header.flags & Flag.EXPOSED)));
    new Entry(() => drop(named)).link(header);
    linked(header, named);
  }
  return extra.named;
}

export function propertyKey(key: unknown): string | symbol {
  return typeof key === "symbol" ? key : String(key);
}
