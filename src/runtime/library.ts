// Library objects: counting the handles in what a noted call gives, and giving up those that it takes.
import type { MemberNote } from "../notes/define.ts";
import { addEdge, setEdge } from "./edges.ts";
import { type Frame, put } from "./frame.ts";
import { disown } from "./hand-over.ts";
import {
  anyHeaderOf,
  create,
  debug,
  emptySlots,
  Flag,
  type Header,
  headerOf,
  isObject,
  Kind,
  recreate,
} from "./header.ts";
import { adopt, adoptArray, contentsIn, isRecord, lentClasses } from "./holders.ts";
import { sole } from "./moves.ts";
import type { Site } from "./noted.ts";
import { dropAll, retainValue } from "./release.ts";
import { takeOverInstance } from "./subclass.ts";
import { shared } from "./shared.ts";

/** Data that the compiler wrote into a module. It is a function so that it is hoisted, and works in import cycles. */
export interface Hoisted<T> {
  (): T;
  value?: T;
}

const NO_WORDS: MemberNote = {
  result: undefined,
  receiver: undefined,
  args: undefined,
  rest: undefined,
  returns: undefined,
  via: undefined,
};

export function hoisted<T extends Kind[] | Site>(source: Hoisted<T>): T {
  return source.value ?? evaluate(source);
}

/** Gives all kinds one hidden class, and all notes another, so that reading them stays fast however many there are. */
function evaluate<T extends Kind[] | Site>(source: Hoisted<T>): T {
  const value = (source.value = source());
  const kinds = Array.isArray(value) ? value : value.kinds;
  if (!Array.isArray(value)) value.note = { ...NO_WORDS, ...value.note };
  kinds.forEach((kind, index) => {
    const simple = kind.free !== undefined && !kind.owner && !kind.parts && !kind.prepare;
    kinds[index] = Object.assign(new Kind(), kind, { simple });
  });
  return value;
}

export function kindOf(value: object, kinds: readonly Kind[]): Kind | undefined {
  for (let index = 0; index < kinds.length; index++) if (kinds[index].is(value)) return kinds[index];
  return undefined;
}

/** The kinds that have `elements`, by name. */
const iterated = shared("iterated", new Map<string, Kind>());

/** A module says at its start which kinds have `elements`: it may iterate one that it was only lent, as any `Iterable`. */
export function iterates(kinds: Hoisted<Kind[]>): void {
  for (const kind of hoisted(kinds)) iterated.set(kind.name, kind);
}

export function iteratedKindOf(value: object): Kind | undefined {
  return iterated.size === 0 ? undefined : kindOf(value, [...iterated.values()]);
}

function isContainer(value: object): boolean {
  return Array.isArray(value) || isRecord(value);
}

/** Deeper than any library nests its results; it also ends a cycle. */
const MAX_DEPTH = 16;

const NOTHING: readonly unknown[] = [];

function isAmong(value: object, kind: Kind, lent: readonly unknown[], depth: number): boolean {
  for (let index = 0; index < lent.length; index++) {
    const each = lent[index];
    if (each === value) return true;
    if (depth > 0 && isObject(each) && !kind.is(each) && isContainer(each)) {
      const inner = Array.isArray(each) ? (each as unknown[]) : Object.values(each);
      if (isObject(inner[0]) || !Array.isArray(each)) if (isAmong(value, kind, inner, depth - 1)) return true;
    }
  }
  return false;
}

function start(value: object, kind: Kind, kinds: readonly Kind[], flags: number, stale: boolean): Header {
  const header = (stale ? recreate : create)(value, flags, flags & Flag.LIBRARY ? kind : undefined);
  if (kind.owner !== undefined) addEdge(header, retainValue(kind.owner(value)));
  if (kind.parts !== undefined && flags & Flag.LIBRARY)
    for (const part of kind.parts(value)) addEdge(header, retainValue(part));
  kind.prepare?.(value, kind, kinds);
  return header;
}

/** Counts each handle in a result, and each array or record that leads to one. Returns a reference to the whole. */
function countResult(
  value: unknown,
  kinds: readonly Kind[],
  lent: readonly unknown[],
  count: (handle: object, kind: Kind) => Header | undefined,
  depth = 0,
): Header | undefined {
  if (!isObject(value)) return undefined;
  const kind = kindOf(value, kinds);
  if (kind !== undefined) return count(value, kind);
  if (depth > MAX_DEPTH || !isContainer(value) || headerOf(value) || lent.includes(value)) return retainValue(value);
  if (Array.isArray(value)) {
    const edges = emptySlots(value.length);
    for (let index = 0; index < edges.length; index++)
      edges[index] = countResult(value[index], kinds, lent, count, depth + 1);
    return depth === 0 || edges.some(Boolean) ? adoptArray(recreate(value, Flag.COLLECTION), edges) : undefined;
  }
  const inner = contentsIn(value).map((each) => countResult(each, kinds, lent, count, depth + 1));
  const header = depth === 0 || inner.some(Boolean) ? adopt(value) : undefined;
  dropAll(inner);
  return header;
}

/** Declarations lie, so an owned result is a creation only if it is not counted yet and was not lent to the call. */
export function ownHandle(
  handle: object,
  kind: Kind,
  kinds: readonly Kind[],
  lent = NOTHING,
  consuming = false,
): Header | undefined {
  const header = anyHeaderOf(handle);
  if (header === undefined || header.count === 0) {
    if (isAmong(handle, kind, lent, 2)) return undefined;
    return start(handle, kind, kinds, kind.free === undefined ? Flag.OPAQUE : Flag.LIBRARY, header !== undefined);
  }
  if (header.flags & Flag.GC_OWNED && !isAmong(handle, kind, lent, 2) && takeOverInstance(header, handle, kind))
    return header;
  header.count++;
  if (header.flags & Flag.HANDED_OVER && !isAmong(handle, kind, lent, 2)) {
    header.flags &= ~Flag.HANDED_OVER;
    header.kind = kind;
    debug.observer?.created(header, handle);
  } else if (consuming && kind.duplicate !== undefined && !isAmong(handle, kind, lent, 2)) {
    // The library gave back the reference that it consumed, and the header already has its own.
    kind.free?.(handle);
  }
  return header;
}

export function ownResult(
  value: unknown,
  kinds: readonly Kind[],
  lent: readonly unknown[],
  consuming = false,
): Header | undefined {
  if (!isObject(value)) return undefined;
  const kind = kindOf(value, kinds);
  if (kind !== undefined) return ownHandle(value, kind, kinds, lent, consuming);
  return countResult(value, kinds, lent, (handle, each) => ownHandle(handle, each, kinds, lent, consuming));
}

/** A library's class is used as a value: what it makes is counted, through whatever type it is constructed. */
export function lendClass<T>(Class: T, kinds: Hoisted<Kind[]>): T {
  if (isObject(Class)) lentClasses.set(Class, (instance) => ownResult(instance, hoisted(kinds), []));
  return Class;
}

/** A new instance of the program's subclass of a library's class, which is freed as the library's own are. */
export function subclassed<T extends object>(kinds: Hoisted<Kind[]>, value: T): T {
  const header = headerOf(value);
  if (header === undefined || header.flags & Flag.LIBRARY) return value;
  const [kind] = hoisted(kinds);
  header.flags = (header.flags & ~Flag.OPAQUE) | Flag.LIBRARY;
  header.value = value;
  header.kind = kind;
  kind.prepare?.(value, kind, hoisted(kinds));
  return value;
}

/** `bridgeTransfer`: takes over the reference that comes with `value`. */
export function transfer<T>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T): T {
  const header = headerOf(value);
  put(
    frame,
    slot,
    header !== undefined && !(header.flags & Flag.HANDED_OVER) ? header : ownResult(value, hoisted(kinds), []),
  );
  return value;
}

export function dependResult(value: unknown, kinds: readonly Kind[], owner: unknown): Header | undefined {
  return countResult(value, kinds, [owner], (handle, kind) => {
    const known = retainValue(handle);
    if (known !== undefined || handle === owner) return known;
    const header = start(handle, kind, kinds, Flag.OPAQUE, true);
    addEdge(header, retainValue(owner));
    return header;
  });
}

/** A result that is valid only while `owner` lives. */
export function depend<T>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T, owner: unknown): T {
  put(frame, slot, dependResult(value, hoisted(kinds), owner));
  return value;
}

/** A result that others own, in arrays or records that may be new. */
export function borrowResult(value: unknown, kinds: readonly Kind[]): Header | undefined {
  return kinds.length === 0 ? retainValue(value) : countResult(value, kinds, [], retainValue);
}

export function viewResult(value: unknown, owner: unknown): Header | undefined {
  const known = retainValue(value);
  if (known !== undefined || !isObject(value) || headerOf(owner) === undefined) return known;
  const header = recreate(value, Flag.OPAQUE);
  addEdge(header, retainValue(owner));
  return header;
}

/** A typed array on the memory of `owner`. */
export function view<T>(frame: Frame, slot: number, value: T, owner: unknown): T {
  put(frame, slot, viewResult(value, owner));
  return value;
}

/** Replaces each handle in `value`. An array or record is copied only if something in it changes. */
export function mapHandles(
  value: unknown,
  kinds: readonly Kind[],
  each: (handle: object, kind: Kind) => unknown,
  depth = 0,
): unknown {
  if (!isObject(value) || depth > MAX_DEPTH) return value;
  const kind = kindOf(value, kinds);
  if (kind !== undefined) return each(value, kind);
  // A long list of numbers is common, and must not be turned into entries.
  if (Array.isArray(value) ? !value.some(isObject) : !isRecord(value)) return value;
  let result = value as Record<string, unknown>;
  for (const [key, inner] of Object.entries(value)) {
    const replacement = mapHandles(inner, kinds, each, depth + 1);
    if (Object.is(replacement, inner)) continue;
    if (result === value) result = Object.assign(Array.isArray(value) ? [] : {}, value) as Record<string, unknown>;
    result[key] = replacement;
  }
  return result;
}

/**
 * What to give a call that consumes `value`: a duplicate, or else the value itself, which is then no longer ours.
 * `owners` is how many references a moved value may have.
 */
export function consume(value: unknown, kinds: readonly Kind[], owners: number): unknown {
  return mapHandles(value, kinds, (handle, kind) => {
    if (kind.duplicate !== undefined) return kind.duplicate(handle);
    const header = headerOf(handle);
    if (header === undefined) return handle;
    sole(handle, owners);
    // What it depends on stays until its last reference goes, so the call still has it.
    const { edges } = header;
    disown(header);
    header.edges = edges;
    return handle;
  });
}

/** The handles in `value` are freed by `owner` from now on, so they become its dependents. */
export function cede(value: unknown, kinds: readonly Kind[], owner: unknown): void {
  mapHandles(value, kinds, (handle) => {
    const header = headerOf(handle);
    if (header === undefined || handle === owner) return handle;
    header.kind = undefined;
    const edge = retainValue(owner);
    if (edge !== undefined) setEdge(header, edge, edge);
    return handle;
  });
}
