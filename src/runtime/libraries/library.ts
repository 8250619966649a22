// Library objects: counting the handles in what a noted call gives, and giving up those that it takes.
import { addEdge, setEdge } from "../core/edges.ts";
import { type Frame, put, take } from "../core/frame.ts";
import { pin, reclaim } from "../core/gc-owned.ts";
import { disown } from "../core/hand-over.ts";
import {
  anyHeaderOf,
  create,
  debug,
  emptySlots,
  Flag,
  Header,
  headerOf,
  isObject,
  Kind,
  recreate,
  type Slots,
} from "../core/header.ts";
import { adoptArray, isRecord } from "../core/holders.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { hoisted, type Hoisted } from "../core/sites.ts";
import { attemptStamp, readStamp } from "../core/stamp.ts";
import { spared, takeSpare } from "./frees.ts";
import { takeOverInstance } from "./subclass.ts";
import { namedOwnerOf, ownerHeaderOf, sharedHeaderOf } from "./wrappers.ts";

export function kindOf(value: object, kinds: readonly Kind[]): Kind | undefined {
  for (let index = 0; index < kinds.length; index++) {
    const { is } = kinds[index];
    // Neighbours often share one test.
    if ((index === 0 || is !== kinds[index - 1].is) && is(value)) return kinds[index];
  }
  return undefined;
}

function isContainer(value: object): boolean {
  return Array.isArray(value) || isRecord(value);
}

/** Deeper than any library nests its results; it also ends a cycle. */
const MAX_DEPTH = 16;

/** The records that `countResult` is inside. */
const searching: object[] = [];

const NOTHING: readonly unknown[] = [];

function isAmong(value: object, kind: Kind, lent: readonly unknown[], depth: number): boolean {
  for (let index = 0; index < lent.length; index++) {
    const each = lent[index];
    if (each === value) return true;
    if (depth === 0 || !isObject(each)) continue;
    // A long list of numbers is common.
    const inner = Array.isArray(each) ? isObject(each[0]) && each : isRecord(each) && Object.values(each);
    if (inner && !kind.is(each) && isAmong(value, kind, inner, depth - 1)) return true;
  }
  return false;
}

export function retained(header: Header | undefined): Header | undefined {
  if (header !== undefined) header.count++;
  return header;
}

function start(value: object, kind: Kind, kinds: readonly Kind[], flags: number, stale: boolean): Header {
  const isFreed = (flags & Flag.LIBRARY) !== 0;
  const header = create(value, isFreed ? flags : flags | Flag.PART, isFreed ? kind : undefined, stale);
  if (kind.owner !== undefined) addEdge(header, retained(namedOwnerOf(value, kind)));
  if (kind.parts !== undefined && isFreed) for (const part of kind.parts(value)) addEdge(header, retainValue(part));
  if (kind.keptByOwner) header.flags |= Flag.INTERIOR;
  kind.prepare?.(value, kind, kinds);
  if (isFreed) kind.link?.(value, header, kinds);
  return header;
}

/** Starts the count of a handle whose kind is `simple`, unless it has had one. */
export function startSimple(value: object, kind: Kind): Header | undefined {
  if (kind.repeats && readStamp(value) !== undefined) return undefined;
  const header = new Header(Flag.LIBRARY, value, kind);
  if (attemptStamp(value, header)) return header;
  kind.repeats = true;
  return undefined;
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
  return kind === undefined ? countContainer(value, kinds, lent, count, depth) : count(value, kind);
}

function countContainer(
  value: object,
  kinds: readonly Kind[],
  lent: readonly unknown[],
  count: (handle: object, kind: Kind) => Header | undefined,
  depth = 0,
): Header | undefined {
  const known = anyHeaderOf(value);
  const isSettled = known !== undefined && (known.count > 0 || known.flags & Flag.EXPOSED);
  if (depth > MAX_DEPTH || isSettled || !isContainer(value) || lent.includes(value)) return retainValue(value);
  if (Array.isArray(value)) {
    // A long list of numbers is common.
    if (value.length > 0 && !isObject(value[0]) && !value.some(isObject)) return undefined;
    if (value.length === 0)
      return depth === 0 ? create(value, Flag.COLLECTION, undefined, known !== undefined) : undefined;
    let edges: Slots | undefined;
    for (let index = 0; index < value.length; index++) {
      const edge = countResult(value[index], kinds, lent, count, depth + 1);
      if (edge !== undefined) (edges ??= emptySlots(value.length))[index] = edge;
    }
    return edges && adoptArray(create(value, Flag.COLLECTION, undefined, known !== undefined), edges);
  }
  // A record may lead back to itself, and to all of a library's state.
  if (searching.includes(value)) return undefined;
  searching.push(value);
  const keys = Object.keys(value);
  const edges = emptySlots(keys.length);
  try {
    for (let index = 0; index < keys.length; index++) {
      // A getter is not run.
      const each: unknown = Object.getOwnPropertyDescriptor(value, keys[index])!.value;
      edges[index] = countResult(each, kinds, lent, count, depth + 1);
    }
  } finally {
    searching.pop();
  }
  if (!edges.some(Boolean)) return undefined;
  const header = adoptArray(create(value, Flag.COLLECTION, undefined, known !== undefined), edges);
  header.keys = keys;
  return header;
}

/** Counts a handle in an owned result. Declarations lie, so it is new only if it has no count and was not lent. */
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
  if (header.flags & Flag.GC_OWNED && !isAmong(handle, kind, lent, 2) && takeOverInstance(header, handle, kind, kinds))
    return header;
  header.count++;
  if (header.flags & Flag.HANDED_OVER && !isAmong(handle, kind, lent, 2)) {
    header.flags &= ~Flag.HANDED_OVER;
    header.kind = kind;
    debug.observer?.created(header, handle);
  } else if (consuming && kind.duplicate !== undefined && !isAmong(handle, kind, lent, 2)) {
    // The library gave back the reference that it consumed. The program may count on it, if it frees by hand.
    if (kind.references === undefined) kind.free?.(handle);
    else if (header.flags & Flag.FREED) header.flags &= ~Flag.FREED;
    else spared(handle);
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
  if (kind === undefined) return ownContainer(value, kinds, lent, consuming);
  const isNew = kind.simple && debug.observer === undefined && !isAmong(value, kind, lent, 2);
  return (isNew ? startSimple(value, kind) : undefined) ?? ownHandle(value, kind, kinds, lent, consuming);
}

export function ownContainer(
  value: object,
  kinds: readonly Kind[],
  lent: readonly unknown[],
  consuming = false,
): Header | undefined {
  if (!isContainer(value)) return retainValue(value);
  return countContainer(value, kinds, lent, (handle, each) => ownHandle(handle, each, kinds, lent, consuming));
}

/** `bridgeTransfer`: takes over the reference that comes with `value`. */
export function transfer<T>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T): T {
  const reclaimed: Slots = [];
  mapHandles(value, hoisted(kinds), (handle) => (reclaimed.push(reclaim(handle)), handle));
  const header = headerOf(value);
  const comes = header !== undefined && !(header.flags & Flag.HANDED_OVER) && !reclaimed.some(Boolean);
  put(frame, slot, comes ? header : ownResult(value, hoisted(kinds), []));
  dropAll(reclaimed);
  return value;
}

export function dependResult(value: unknown, kinds: readonly Kind[], owner: unknown): Header | undefined {
  return countResult(value, kinds, [owner], (handle, kind) => {
    const known = retainValue(handle);
    if (known !== undefined || handle === owner) return known;
    const header = start(handle, kind, kinds, Flag.OPAQUE, true);
    addEdge(header, retained(ownerHeaderOf(owner)));
    return header;
  });
}

/** A result that is valid only while `owner` lives. */
export function depend<T>(frame: Frame, slot: number, kinds: Hoisted<Kind[]>, value: T, owner: unknown): T {
  put(frame, slot, dependResult(value, hoisted(kinds), owner));
  return value;
}

/**
 * A result that others own, in arrays or records that may be new. `spare` are references that are about to be released.
 * The result takes those that it meets in order, as when a library has mapped a tree with a callback.
 */
export function borrowResult(value: unknown, kinds: readonly Kind[], spare?: Slots): Header | undefined {
  if (kinds.length === 0) return retainValue(value);
  let next = 0;
  return countResult(value, kinds, [], (handle, kind) => {
    const header = sharedHeaderOf(handle, kind);
    return header !== undefined && header === spare?.[next] ? take(spare, next++) : retained(header);
  });
}

/** A reference to a view or a bound method, which keeps `owner`. */
export function viewResult(value: unknown, owner: unknown): Header | undefined {
  if (!isObject(value)) return undefined;
  const known = retainValue(value);
  // The buffer of a WebAssembly module is shared by all of its objects' views.
  const isView = ArrayBuffer.isView(value);
  const isShared = !isView && isBuffer(value);
  if (value === owner || (known !== undefined && !isShared)) return known;
  const edge = ownerHeaderOf(owner);
  if (edge === undefined || edge.kind?.isView?.(value) === false) return known;
  if (isView && ArrayBuffer.isView(owner) && !sharesMemory(value, owner)) return known;
  edge.count++;
  const header = known ?? recreate(value, Flag.OPAQUE | Flag.PART | (Array.isArray(value) ? Flag.INTERIOR : 0));
  if (isShared) {
    if (ArrayBuffer.isView(owner)) extents.set(edge, extentOf(owner));
    setEdge(header, edge, edge);
    return header;
  }
  const sources = isView && !(edge.flags & Flag.LIBRARY) && isBuffer(owner as object) ? viewsUnder(value, edge) : [];
  for (const source of sources) addEdge(header, (source.count++, source));
  if (sources.length > 0) drop(edge);
  else addEdge(header, edge);
  return header;
}

type Extent = [start: number, end: number];

/** Where each view whose buffer has been read lies in that buffer. */
const extents = shared("extents", new WeakMap<Header, Extent>());

function extentOf({ byteOffset, byteLength }: ArrayBufferView): Extent {
  return [byteOffset, byteOffset + byteLength];
}

/** The views of `buffer` that `view` overlaps. If it kept the buffer itself, that would gather every later view too. */
function viewsUnder(view: ArrayBufferView, buffer: Header): Header[] {
  const [start, end] = extentOf(view);
  return (buffer.edges ?? []).filter((edge): edge is Header => {
    const [from, to] = (edge && extents.get(edge)) ?? [0, Infinity];
    return edge !== undefined && from < end && start < to;
  });
}

function isBuffer(value: object): boolean {
  return (
    value instanceof ArrayBuffer || (typeof SharedArrayBuffer === "function" && value instanceof SharedArrayBuffer)
  );
}

/** Whether a call's result may show the memory of its argument, and is no copy of it. */
export function sharesMemory(result: unknown, source: unknown): boolean {
  if (!ArrayBuffer.isView(result) || !isObject(source)) return true;
  const bufferOf = (view: object): unknown => Reflect.get(Object.getPrototypeOf(view) as object, "buffer", view);
  if (ArrayBuffer.isView(source)) return bufferOf(result) === bufferOf(source);
  return isBuffer(source) ? bufferOf(result) === source : !Array.isArray(source);
}

/** A typed array on the memory of `owner`. */
export function view<T>(frame: Frame, slot: number, value: T, owner: unknown): T {
  put(frame, slot, viewResult(value, owner));
  return value;
}

/** The program is about to keep the address of `value`. That is a number, so nothing shows when it is done with it. */
export function addressed<T>(value: T): T {
  const header = headerOf(value);
  if (header !== undefined && (ArrayBuffer.isView(value) || header.flags & Flag.LIBRARY)) pin(header);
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

/** What to give a call that consumes `value`: a duplicate, or else the value itself, which tsarc then never frees. */
export function consume(value: unknown, kinds: readonly Kind[]): unknown {
  return mapHandles(value, kinds, (handle, kind) => {
    if (kind.duplicate !== undefined) return takeSpare(handle) ? handle : kind.duplicate(handle);
    const header = headerOf(handle);
    if (header === undefined) return handle;
    // The handle keeps its edges until its last reference goes, because the call still needs what it depends on.
    const { edges } = header;
    disown(handle, header);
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
    header.flags |= Flag.PART;
    const edge = retainValue(owner);
    if (edge !== undefined) setEdge(header, edge, edge);
    return handle;
  });
}
