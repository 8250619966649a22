// Changes to arrays, Maps, Sets and records. The common ones cost O(1); the rest rescan.
import { wrapCallback } from "./callbacks.ts";
import { call, type Callable, calleeOf } from "./calls.ts";
import {
  contentsOf,
  elementsOf,
  isEdgeOf,
  linked,
  ownerOf,
  propertiesOf,
  propertyKey,
  setEdge,
  setEdgeAt,
  store,
} from "./edges.ts";
import { type Frame, given, put, Slot, take } from "./frame.ts";
import { createBare, Flag, type Header, headerOf, isObject, type Slots } from "./header.ts";
import { adopt, scanArray, scanProperties, setEntry } from "./holders.ts";
import { drop, dropAll, retainValue } from "./release.ts";
import { readArrayStamp } from "./stamp.ts";
import { Entry, restoreWeak } from "./weak.ts";

/** The edges of an array, brought back in step if uncompiled code has changed its length. */
function edgesOf(header: Header, array: unknown[]): Slots {
  if (header.edges?.length !== array.length) scanArray(header, array);
  return header.edges!;
}

function isIndex(key: unknown): boolean {
  return typeof key !== "symbol" && String((key as number) >>> 0) === String(key);
}

/** `holder[key] = value`. */
export function setElement<T>(
  holder: Record<PropertyKey, unknown>,
  key: PropertyKey,
  value: T,
  frame?: Frame,
  from?: number,
): T {
  if (!Array.isArray(holder)) {
    holder[key] = value;
    const name = propertyKey(key);
    store(holder, name, value, frame, from);
    restoreWeak(holder, name);
    return value;
  }
  const header = elementsOf(holder);
  const edges = edgesOf(header, holder);
  const inStep = (key === (key as number) >>> 0 || isIndex(key)) && edges[key as number] === headerOf(holder[key]);
  holder[key] = value;
  const edge = given(value, frame, from);
  if (inStep) {
    setEdgeAt(header, key as number, edge);
    return value;
  }
  if (key === "length" && holder.length <= edges.length) dropAll(edges.splice(holder.length));
  else if (key !== "length" && !isIndex(key)) store(holder, propertyKey(key), value);
  else scanArray(header, holder);
  drop(edge);
  return value;
}

/** `delete holder[key]`. */
export function erase(holder: Record<PropertyKey, unknown>, key: PropertyKey): boolean {
  delete holder[key];
  const header = headerOf(holder);
  if (header === undefined) return true;
  if (Array.isArray(holder)) scanArray(contentsOf(holder), holder);
  else setEdge(propertiesOf(holder, header), propertyKey(key), undefined);
  return true;
}

/** `array.push(value)`. */
export function append(fn: Callable, array: unknown[], value: unknown, frame?: Frame, from?: number): unknown {
  if (fn !== Array.prototype.push) {
    const length = mutate([undefined], Slot.RESULT, fn, array, value);
    if (from) drop(take(frame!, from));
    return length;
  }
  const header = elementsOf(array);
  const edges = edgesOf(header, array);
  const length = array.push(value);
  edges[edges.length] = linked(header, given(value, frame, from));
  return length;
}

// The entry points below stand in for calls of the standard library, and take the called function and then its receiver.

export function push(_frame: Frame, _slot: number, fn: Callable, array: unknown[], ...values: unknown[]): unknown {
  if (fn !== Array.prototype.push) return mutate(_frame, _slot, fn, array, ...values);
  const header = elementsOf(array);
  const edges = edgesOf(header, array);
  const length = array.push(...values);
  for (const value of values) edges.push(linked(header, retainValue(value)));
  return length;
}

/** `pop` and `shift`: the array's reference moves to the caller. */
export function remove(frame: Frame, slot: number, fn: Callable, array: unknown[]): unknown {
  const isPop = fn === Array.prototype.pop;
  const own = readArrayStamp(array);
  if (!own?.count || !(isPop || fn === Array.prototype.shift)) return call(frame, slot, fn, array, []);
  const header = contentsOf(array, own);
  const index = isPop ? array.length - 1 : 0;
  if (index >= 0 && !isEdgeOf(edgesOf(header, array)[index], array[index])) scanArray(header, array);
  const value = isPop ? array.pop() : array.shift();
  put(frame, slot, isPop ? header.edges?.pop() : header.edges?.shift());
  return value;
}

export function unshift(frame: Frame, slot: number, fn: Callable, array: unknown[], ...values: unknown[]): unknown {
  if (fn !== Array.prototype.unshift) return mutate(frame, slot, fn, array, ...values);
  const header = elementsOf(array);
  const edges = edgesOf(header, array);
  const length = array.unshift(...values);
  edges.unshift(...values.map((value) => linked(header, retainValue(value))));
  return length;
}

export function splice(frame: Frame, slot: number, fn: Callable, array: unknown[], ...args: unknown[]): unknown {
  if (fn !== Array.prototype.splice) return mutate(frame, slot, fn, array, ...args);
  const header = elementsOf(array);
  const edges = edgesOf(header, array);
  const removed = fn.apply(array, args) as unknown[];
  const added = args.slice(2).map((value) => linked(header, retainValue(value)));
  const dropped = fn.apply(edges, [...args.slice(0, 2), ...added]) as Slots;
  const reference = adopt(removed);
  if (removed.some((value, index) => headerOf(value) !== dropped[index])) scanArray(header, array);
  put(frame, slot, reference);
  dropAll(dropped);
  return removed;
}

/** Any other change to an array: `sort`, `reverse`, `fill`, `copyWithin`. */
export function mutate(frame: Frame, slot: number, fn: Callable, array: unknown[], ...args: unknown[]): unknown {
  if (calleeOf(fn) !== undefined) return call(frame, slot, fn, array, args);
  // A comparator may change the array, while the sort still holds the elements that it started with.
  const before = createBare(Flag.BOX);
  try {
    if (fn === Array.prototype.sort) {
      scanArray(before, array);
      args[0] = wrapCallback(args[0], { result: "ignored" }, before);
    }
    const result = fn.apply(array, args);
    scanArray(contentsOf(array), array);
    put(frame, slot, retainValue(result));
    return result;
  } finally {
    drop(before);
  }
}

/** `Map.set` and `Set.add`. */
export function insert(frame: Frame, slot: number, fn: Callable, collection: object, ...args: unknown[]): unknown {
  if (fn !== Map.prototype.set && fn !== Set.prototype.add) return call(frame, slot, fn, collection, args);
  const key = args[0];
  const value = args[1];
  fn.call(collection, key, value);
  if (slot !== Slot.RESULT) frame[slot] = retainValue(collection);
  setEntry(contentsOf(collection), key, value);
  return collection;
}

/** A subclass's own method does its counting when it calls `super`. */
function isNative(fn: unknown): boolean {
  const map = Map.prototype;
  const set = Set.prototype;
  return fn === map.delete || fn === set.delete || fn === map.clear || fn === set.clear;
}

/** `Map.delete` and `Set.delete`. */
export function discard(_frame: Frame, _slot: number, fn: Callable, collection: object, key: unknown): unknown {
  const result = fn.call(collection, key);
  const own = result === true && isNative(fn) ? headerOf(collection) : undefined;
  if (own !== undefined) {
    const header = contentsOf(collection, own);
    const keyHeader = headerOf(key);
    setEdge(header, key, undefined);
    if (keyHeader !== undefined) setEdge(header, keyHeader, undefined);
  }
  return result;
}

export function clear(_frame: Frame, _slot: number, fn: Callable, collection: object): void {
  fn.call(collection);
  if (headerOf(collection) === undefined || !isNative(fn)) return;
  const header = contentsOf(collection);
  const { edges } = header;
  header.edges = header.keys = undefined;
  if (header.extra !== undefined) header.extra.vacant = undefined;
  dropAll(edges);
}

/** `getOrInsert` and `getOrInsertComputed`. */
export function upsert(frame: Frame, slot: number, fn: Callable, map: object, key: unknown, value: unknown): unknown {
  const keeper = createBare(Flag.BOX);
  try {
    const result = fn.call(map, key, fn.name === "getOrInsert" ? value : wrapCallback(value, {}, keeper));
    if (map instanceof WeakMap) setWeakEntry(map, key as object, result);
    else setEntry(contentsOf(map), key, result);
    put(frame, slot, retainValue(result));
    return result;
  } finally {
    drop(keeper);
  }
}

const weakEntries = new WeakMap<Header, WeakMap<object, Entry>>();
const deadKeys = new FinalizationRegistry<Entry>((entry) => entry.clear());

/** A WeakMap owns a value until the map or the key dies. */
function setWeakEntry(map: object, key: object, value: unknown): void {
  const owner = ownerOf(map);
  let entries = weakEntries.get(owner);
  if (entries === undefined) weakEntries.set(owner, (entries = new WeakMap()));
  let entry = entries.get(key);
  if (entry === undefined) {
    if (headerOf(value) === undefined) return;
    entries.set(key, (entry = entryOf(owner)));
    const target = headerOf(key);
    if (target !== undefined) entry.link(target);
    else deadKeys.register(key, entry);
  }
  owner.keys ??= new Map();
  setEdge(owner, entry, retainValue(value));
}

function entryOf(owner: Header): Entry {
  const entry: Entry = new Entry(() => {
    if (owner.count > 0) setEdge(owner, entry, undefined);
  });
  return entry;
}

/** `WeakMap.set`, and with no value `WeakMap.delete`. */
export function weakInsert(frame: Frame, slot: number, fn: Callable, map: object, ...args: unknown[]): unknown {
  const result = call(frame, slot, fn, map, args);
  if (isObject(args[0])) setWeakEntry(map, args[0], args[1]);
  return result;
}

export function weakMapNew(
  frame: Frame,
  slot: number,
  Class: WeakMapConstructor,
  _: unknown,
  entries?: [object, unknown][],
): unknown {
  const map = new Class(entries ?? []);
  const header = adopt(map);
  for (const [key, value] of entries ?? []) setWeakEntry(map, key, value);
  put(frame, slot, header);
  return map;
}

/** `Object.assign`, `Object.defineProperty`, `Reflect.set` and the like: changes to the first argument's properties. */
export function changeProperties(
  frame: Frame,
  slot: number,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  const [holder, second] = args;
  try {
    const result = fn.apply(receiver, args);
    put(frame, slot, retainValue(result));
    return result;
  } finally {
    if (Array.isArray(holder)) scanArray(contentsOf(holder), holder);
    else if (isObject(holder)) {
      const keys = isObject(second) || fn === Object.assign ? Reflect.ownKeys(holder) : [propertyKey(second)];
      const owner = propertiesOf(holder, ownerOf(holder));
      scanProperties(owner, holder, keys);
      for (const key of keys) restoreWeak(holder, key);
      // A getter or setter that is defined this way lives as long as its object.
      if (fn.name.startsWith("define")) setEdge(owner, args.at(-1), accessorsIn(args.at(-1)));
    }
  }
}

function accessorsIn(description: unknown): Header | undefined {
  const properties = [description, ...Object.values(description as object)] as (PropertyDescriptor | undefined)[];
  return properties.some((each) => isObject(each) && ("get" in each || "set" in each))
    ? retainValue(description)
    : undefined;
}
