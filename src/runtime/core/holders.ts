// New holders: literals, closures, and the boxes of shared variables.
import { isMap, isSet } from "./brands.ts";
import { addEdge, contentsOf, linked, propertiesIn, readable, setEdge, setEdgeAt } from "./edges.ts";
import { type Frame, given, take } from "./frame.ts";
import {
  anyHeaderOf,
  create,
  createBare,
  createFresh,
  emptySlots,
  Flag,
  Header,
  headerOf,
  isObject,
  recreate,
  type Slots,
} from "./header.ts";
import { drop, dropAll, retainValue } from "./release.ts";
import { shared } from "./shared.ts";

/** Makes the edges of an array follow its elements again. An array with nothing counted in it has none. */
export function scanArray(header: Header, array: readonly unknown[]): void {
  const old = header.edges;
  let edges: Slots | undefined;
  for (let index = 0; index < array.length; index++) {
    const edge = readable(header, array[index], retainValue(array[index]));
    if (edge !== undefined) (edges ??= emptySlots(array.length))[index] = linked(header, edge);
  }
  header.edges = edges;
  dropAll(old);
}

/** Gives an array's new header the references to its elements. */
export function adoptArray(header: Header, edges: Slots): Header {
  for (let index = 0; index < edges.length; index++) linked(header, edges[index]);
  header.edges = edges;
  return header;
}

/** Gives `header` an edge for each of the object's own data properties. Getters are not run. */
export function scanProperties(header: Header, object: object, keys: PropertyKey[] = Reflect.ownKeys(object)): void {
  for (const key of keys) {
    const value: unknown = Object.getOwnPropertyDescriptor(object, key)?.value;
    setEdge(header, key, readable(header, value, retainValue(value)));
  }
}

/** Records `collection.set(key, value)`, or with no value `collection.add(key)`. */
export function setEntry(header: Header, key: unknown, value?: unknown): void {
  const keyHeader = readable(header, key, retainValue(key));
  const valueHeader = readable(header, value, retainValue(value));
  if ((header.edges ?? keyHeader ?? valueHeader) === undefined) return;
  header.keys ??= new Map();
  if (keyHeader !== undefined) setEdge(header, keyHeader, keyHeader);
  setEdge(header, key, valueHeader);
}

/** Instances of the program's subclasses of Array that other code constructed, with the collector's reference. */
export const unclaimedArrays = shared("arrays", new WeakMap<object, Slots>());

/** Counts the elements of such an instance. `slice`, `map` and the like construct one, and then fill it unseen. */
function reclaimArray(header: Header, value: object): void {
  const reference = unclaimedArrays.get(value);
  if (reference === undefined) return;
  unclaimedArrays.delete(value);
  header.flags &= ~(Flag.GC_OWNED | Flag.EXPOSED);
  const contents = contentsOf(header);
  contents.flags &= ~Flag.EXPOSED;
  scanArray(contents, value as unknown[]);
  dropAll(reference);
}

/** Starts counting a holder that was just made, and `depth - 1` levels of new holders inside it. */
export function adopt(value: unknown, depth = 1): Header | undefined {
  if (!isObject(value)) return undefined;
  const known = anyHeaderOf(value);
  if (known !== undefined && known.count > 0) {
    known.count++;
    if (known.flags & Flag.GC_OWNED) reclaimArray(known, value);
    return known;
  }
  if (known !== undefined && known.flags & Flag.EXPOSED) return undefined;
  const inner = depth > 1 ? contentsIn(value).map((each) => adopt(each, depth - 1)) : undefined;
  const header = create(value, Flag.COLLECTION, undefined, known !== undefined);
  if (Array.isArray(value)) scanArray(header, value);
  else if (isMap(value)) {
    header.flags |= Flag.KEYED;
    value.forEach((each, key) => setEntry(header, key, each));
  } else if (isSet(value)) {
    header.flags |= Flag.KEYED;
    value.forEach((each) => setEntry(header, each));
  } else if (isRecord(value)) scanProperties(header, value);
  else {
    header.flags = Flag.OPAQUE;
    scanProperties(header, value);
  }
  dropAll(inner);
  return header;
}

export function isRecord(value: object): value is Record<PropertyKey, unknown> {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The values in an array, Map, Set or record. */
export function contentsIn(value: object): unknown[] {
  if (Array.isArray(value)) return value as unknown[];
  if (isMap(value) || isSet(value)) return [...value.values()];
  return propertiesIn(value);
}

/** An array literal. `sources` gives, for each element, the slot from which to take its reference, or 0. */
export function list<T extends unknown[]>(frame: Frame, slot: number, array: T, ...sources: number[]): T {
  const header = createFresh(array, Flag.COLLECTION);
  for (let index = 0; index < array.length; index++) {
    const edge = given(array[index], frame, index < sources.length ? sources[index] : 0);
    if (edge !== undefined) (header.edges ??= emptySlots(array.length))[index] = linked(header, edge);
  }
  frame[slot] = header;
  return array;
}

/** An object literal whose counted properties are `keys`. `sources` are as for `list`. */
export function record<T extends Record<string, unknown>>(
  frame: Frame,
  slot: number,
  object: T,
  keys: string[],
  ...sources: number[]
): T {
  const header = createFresh(object, Flag.COLLECTION);
  header.keys = keys;
  const edges = (header.edges = emptySlots(keys.length));
  for (let index = 0; index < keys.length; index++) {
    edges[index] = linked(
      header,
      index < sources.length && sources[index] > 0 ? take(frame, sources[index]) : retainValue(object[keys[index]]),
    );
  }
  frame[slot] = header;
  return object;
}

/** Any other object literal. Each of `methods` is a key followed by what that method or accessor captures. */
export function object<T extends object>(frame: Frame, slot: number, value: T, ...methods: unknown[][]): T {
  const header = (frame[slot] = create(value, methods.length > 0 ? Flag.OPAQUE : Flag.COLLECTION));
  scanProperties(header, value);
  for (const [name, ...captures] of methods) {
    const key = typeof name === "symbol" ? name : String(name);
    const method: unknown = Object.getOwnPropertyDescriptor(value, key)?.value;
    if (typeof method !== "function") capture(header, captures);
    else if (headerOf(method) === undefined) setEdge(header, key, capture(create(method, Flag.OPAQUE), captures));
  }
  return value;
}

/** Each capture is a box, or the value of a variable that is never reassigned. */
export function capture(header: Header, captures: unknown[]): Header {
  for (let index = 0; index < captures.length; index++) {
    const each = captures[index];
    if (each instanceof Header) each.count++;
    addEdge(header, each instanceof Header ? each : retainValue(each));
  }
  return header;
}

export function closure<T extends object>(frame: Frame, slot: number, fn: T, ...captures: unknown[]): T {
  // In an import cycle, a function declaration can be given properties before its own module has run.
  frame[slot] = capture(retainValue(fn) ?? create(fn, Flag.OPAQUE), captures);
  return fn;
}

/** Makes a box, which takes over what `frame[slot]` holds and then takes its place. */
export function box(frame: Frame, slot: number): Header {
  const header = createBare(Flag.BOX);
  header.edges = [linked(header, frame[slot])];
  return (frame[slot] = header);
}

/** The next pass of a `for` loop has its own copy of the variable. */
export function rebox(frame: Frame, slot: number): Header {
  const old = frame[slot]!;
  const content = (frame[slot] = old.edges![0]);
  if (content !== undefined) content.count++;
  const next = box(frame, slot);
  drop(old);
  return next;
}

/** The box of a module-level variable, which is never released. */
export function moduleBox(): Header {
  return createBare(Flag.BOX | Flag.ROOT);
}

/** A function that can suspend keeps the boxes that it captures. */
export function retainBox(frame: Frame, slot: number, box: Header): void {
  box.count++;
  frame[slot] = box;
}

export function assignBox<T>(box: Header, value: T, frame?: Frame, from?: number): T {
  setEdgeAt(box, 0, given(value, frame, from));
  return value;
}

/** An object that holds a module's or a namespace's variables, and so owns them for good. */
export function rooted<T>(holder: T): T {
  if (isObject(holder) && headerOf(holder) === undefined) recreate(holder, Flag.OPAQUE | Flag.ROOT);
  return holder;
}
