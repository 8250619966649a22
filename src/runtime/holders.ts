// New holders: literals, closures, instances, and the boxes of shared variables.
import { addEdge, contentsOf, linked, ownerOf, setEdge, setEdgeAt } from "./edges.ts";
import { type Frame, given, put, take } from "./frame.ts";
import { gcOwn, giveToCollector } from "./gc-owned.ts";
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
  type Slots,
} from "./header.ts";
import { drop, dropAll, retainValue } from "./release.ts";
import { shared } from "./shared.ts";

/** Makes the edges of an array follow its elements again. */
export function scanArray(header: Header, array: readonly unknown[]): void {
  const old = header.edges;
  const edges = emptySlots(array.length);
  for (let index = 0; index < array.length; index++) edges[index] = linked(header, retainValue(array[index]));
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
  for (const key of keys) setEdge(header, key, retainValue(Object.getOwnPropertyDescriptor(object, key)?.value));
}

/** Records `collection.set(key, value)`, or with no value `collection.add(key)`. */
export function setEntry(header: Header, key: unknown, value?: unknown): void {
  header.keys ??= new Map();
  const keyHeader = retainValue(key);
  const valueHeader = retainValue(value);
  if (keyHeader !== undefined) setEdge(header, keyHeader, keyHeader);
  setEdge(header, key, valueHeader);
}

/** Instances of the program's subclasses of Array that other code constructed, with the collector's reference. */
const unclaimedArrays = shared("arrays", new WeakMap<object, Slots>());

/** `slice`, `map` and the like construct their result as the receiver's class, and then fill it unseen. */
function reclaimArray(header: Header, value: object): void {
  const reference = unclaimedArrays.get(value);
  if (reference === undefined) return;
  unclaimedArrays.delete(value);
  scanArray(contentsOf(value), value as unknown[]);
  header.flags &= ~Flag.GC_OWNED;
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
  const inner = depth > 1 ? contentsIn(value).map((each) => adopt(each, depth - 1)) : undefined;
  const header = create(value, Flag.COLLECTION, undefined, known !== undefined);
  if (value instanceof Map || value instanceof Set) header.flags |= Flag.KEYED;
  if (Array.isArray(value)) scanArray(header, value);
  else if (value instanceof Map) value.forEach((each, key) => setEntry(header, key, each));
  else if (value instanceof Set) value.forEach((each) => setEntry(header, each));
  else if (isRecord(value)) scanProperties(header, value);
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
  if (value instanceof Map || value instanceof Set) return [...value.values()];
  return Reflect.ownKeys(value).map((key): unknown => Object.getOwnPropertyDescriptor(value, key)!.value);
}

/** An array literal. `sources` gives, for each element, the slot from which to take its reference, or 0. */
export function list<T extends unknown[]>(frame: Frame, slot: number, array: T, ...sources: number[]): T {
  const header = createFresh(array, Flag.COLLECTION);
  const edges = (header.edges = emptySlots(array.length));
  for (let index = 0; index < array.length; index++)
    edges[index] = linked(header, given(array[index], frame, index < sources.length ? sources[index] : 0));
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
function capture(header: Header, captures: unknown[]): Header {
  for (const each of captures) {
    if (each instanceof Header) each.count++;
    addEdge(header, each instanceof Header ? each : retainValue(each));
  }
  return header;
}

export function closure<T extends object>(frame: Frame, slot: number, fn: T, ...captures: unknown[]): T {
  frame[slot] = capture(create(fn, Flag.OPAQUE), captures);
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

interface Construction {
  prototype: unknown;
  header: Header | undefined;
}

const state = shared("construction", { current: undefined as Construction | undefined });

/** Libraries' classes that are used as values, each with what starts the count of a new instance. */
export const lentClasses = shared("classes", new WeakMap<object, (instance: object) => Header | undefined>());

/** `new Class(...args)`. The instance is counted from its first field on, and released if its constructor throws. */
export function construct<T extends object>(
  frame: Frame,
  slot: number,
  Class: new (...args: unknown[]) => T,
  ...args: unknown[]
): T {
  const outer = state.current;
  const construction: Construction = (state.current = { prototype: Class?.prototype, header: undefined });
  try {
    const instance = new Class(...args);
    // A constructor may return some other object.
    if (construction.header !== undefined && construction.header === headerOf(instance)) {
      put(frame, slot, construction.header);
      construction.header = undefined;
    } else put(frame, slot, retainValue(instance) ?? lentClasses.get(Class)?.(instance));
    return instance;
  } finally {
    state.current = outer;
    drop(construction.header);
  }
}

/** A constructor returns `value`. Whoever is making `instance` gets that instead, and `frame[slot]` gets `instance`. */
export function substitute<T>(
  frame: Frame,
  slot: number,
  value: T,
  Class: { prototype: unknown },
  instance?: object,
): T {
  if (value === instance || !isObject(value)) return value;
  const { current } = state;
  const header = headerOf(instance);
  if (current !== undefined && current.prototype === Class.prototype && current.header === header) {
    frame[slot] = header;
    current.header = retainValue(value);
    return value;
  }
  // Manual code owns what `new` gives it, if that is Managed.
  if (header !== undefined && header.flags & Flag.MANAGED) frame[slot] = header;
  if ((headerOf(value)?.flags ?? 0) & Flag.MANAGED) retainValue(value);
  else gcOwn(value);
  return value;
}

/** Gives a new instance's first reference to the compiled code that is making it, if there is any. */
export function claimInstance(instance: object, header: Header): boolean {
  const { current } = state;
  if (current === undefined || current.header !== undefined) return false;
  if (current.prototype !== Object.getPrototypeOf(instance)) return false;
  current.header = header;
  return true;
}

/** The first field initialiser of each counted class. `fields` are its counted fields, as declared. */
export function born(instance: object, fields: PropertyKey[], ...captures: unknown[]): void {
  let header = headerOf(instance);
  if (header === undefined) {
    header = create(instance, Flag.OPAQUE);
    if (!claimInstance(instance, header)) {
      const reference = giveToCollector(instance, header);
      if (Array.isArray(instance)) unclaimedArrays.set(instance, reference);
    }
  }
  if (header.edges === undefined) {
    header.keys = fields;
    header.edges = emptySlots(fields.length);
  } else if (Array.isArray(header.keys)) {
    for (const key of fields) {
      if (header.keys.includes(key)) continue;
      header.edges[header.keys.push(key) - 1] = undefined;
    }
  }
  capture(header, captures);
}

/** The field initialiser that follows `born` in a subclass of a built-in class: owns what that one's constructor stored. */
export function inherited(instance: object): void {
  if (instance instanceof Error) {
    scanProperties(ownerOf(instance), instance, ["cause"]);
    if (instance instanceof AggregateError) setEdge(ownerOf(instance), "errors", adopt(instance.errors));
  } else if (instance instanceof Map)
    for (const [key, value] of Map.prototype.entries.call(instance)) setEntry(contentsOf(instance), key, value);
  else if (instance instanceof Set)
    for (const key of Set.prototype.values.call(instance)) setEntry(contentsOf(instance), key);
  else if (Array.isArray(instance)) scanArray(contentsOf(instance), instance);
  else setEdge(ownerOf(instance), "detail", retainValue((instance as CustomEvent).detail));
}
