// Changes to arrays, Maps, Sets and records. The common ones cost O(1); the rest rescan.
import {
  contentsOf,
  elementsOf,
  forgetEdges,
  isEdgeOf,
  isOwnCollection,
  linked,
  propertiesIn,
  propertyKey,
  published,
  readable,
  recorderOf,
  setEdge,
  setEdgeAt,
  store,
  storeOrSet,
} from "../core/edges.ts";
import { type Frame, given, put, Reserved, take } from "../core/frame.ts";
import { createBare, emptySlots, Flag, type Header, headerOf, isObject, type Slots } from "../core/header.ts";
import { adopt, scanArray, setEntry } from "../core/holders.ts";
import { type Callable, isCompiled } from "../core/marks.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { wrapCallback } from "../protocols/callbacks.ts";
import { callDirectly, callOther } from "../protocols/calls.ts";
import { restoreWeak } from "../protocols/weak.ts";
import { setWeakEntry } from "./weak-maps.ts";

/** The edges of an array, brought back in step if uncompiled code has changed its length. */
function edgesOf(header: Header, array: unknown[]): Slots {
  if (header.edges === undefined) return (header.edges = emptySlots(array.length));
  if (header.edges.length !== array.length) scanArray(header, array);
  return (header.edges ??= emptySlots(array.length));
}

/** The edge for a new element of an array. */
function elementEdge(header: Header, value: unknown, frame?: Frame, from?: number): Header | undefined {
  return linked(header, readable(header, value, given(value, frame, from)));
}

/** The header that must record that `values` are put in `array`. */
function recorderOfAll(array: unknown[], values: unknown[]): Header | undefined {
  let header = elementsOf(array, undefined);
  for (const value of values) header ??= elementsOf(array, value);
  return header;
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
    const name = isObject(key) || !ArrayBuffer.isView(holder) ? propertyKey(key) : undefined;
    holder[name ?? key] = value;
    if (name === undefined) return (from && drop(take(frame!, from)), value);
    storeOrSet(holder, name, value, frame, from);
    restoreWeak(holder, name);
    return value;
  }
  const isElement = key === (key as number) >>> 0 || isIndex(key);
  const header = elementsOf(holder, isElement ? value : undefined);
  const edges = header && edgesOf(header, holder);
  const inStep = edges !== undefined && isElement && isEdgeOf(edges[key as number], holder[key]);
  holder[key] = value;
  if (inStep) setEdgeAt(header!, key as number, readable(header!, value, given(value, frame, from)));
  else {
    if (!isElement && key !== "length") store(holder, propertyKey(key), value);
    else if (edges !== undefined && !isElement && holder.length <= edges.length) dropAll(edges.splice(holder.length));
    else if (header !== undefined) scanArray(header, holder);
    if (from) drop(take(frame!, from));
  }
  return value;
}

/** Records a store of a value that is not counted, which has just been made to `holder[key]`. */
export function overwritten<T>(holder: object, key: PropertyKey, value: T): T {
  if (ArrayBuffer.isView(holder)) return value;
  const header = recorderOf(holder, undefined);
  if (header === undefined) return value;
  if (!Array.isArray(holder) || (key !== "length" && !isIndex(key))) return store(holder, propertyKey(key), value);
  const contents = contentsOf(header);
  const { edges } = contents;
  if (edges === undefined) return value;
  if (key === "length" && holder.length <= edges.length) dropAll(edges.splice(holder.length));
  else if (key !== "length" && edges.length === holder.length && header.flags & Flag.COLLECTION) {
    // Uncompiled code cannot have reordered an array that it never had.
    setEdgeAt(contents, key as number, undefined);
  } else if (key !== "length" && Number(key) === edges.length && holder.length === edges.length + 1)
    edges.push(undefined);
  else scanArray(contents, holder);
  return value;
}

/** Records that `delete holder[key]` has just run, and passes its result on. */
export function erased(holder: object, key: PropertyKey, result: boolean): boolean {
  if (result) overwritten(holder, key, undefined);
  return result;
}

/** `array.push(value)`. The call may be a subclass's `super.push`, so the method is never read from the array again. */
export function append(fn: Callable, array: unknown[], value: unknown, frame?: Frame, from?: number): unknown {
  const isNative = fn === Array.prototype.push && Array.isArray(array);
  const header = isNative ? elementsOf(array, value) : undefined;
  if (header === undefined) {
    const length = isNative
      ? Array.prototype.push.call(array, value)
      : callOther([undefined], Reserved.RESULT, fn, array, [value]);
    if (from) drop(take(frame!, from));
    return length;
  }
  const edges = edgesOf(header, array);
  const length = Array.prototype.push.call(array, value);
  edges[edges.length] = elementEdge(header, value, frame, from);
  return length;
}

// The entry points below stand in for calls of the standard library, and take the called function and then its receiver.

export function push(frame: Frame, slot: number, fn: Callable, array: unknown[], ...values: unknown[]): unknown {
  if (fn !== Array.prototype.push || !Array.isArray(array)) return mutate(frame, slot, fn, array, ...values);
  const header = recorderOfAll(array, values);
  const edges = header && edgesOf(header, array);
  const length = fn.apply(array, values);
  if (edges !== undefined) for (const value of values) edges.push(elementEdge(header!, value));
  return length;
}

/** `pop` and `shift`: the array's reference moves to the caller. */
export function remove(frame: Frame, slot: number, fn: Callable, array: unknown[]): unknown {
  const isPop = fn === Array.prototype.pop;
  if (!Array.isArray(array) || !(isPop || fn === Array.prototype.shift)) return callOther(frame, slot, fn, array, []);
  const header = elementsOf(array, undefined);
  if (header?.edges === undefined) return callDirectly(frame, slot, fn, array, []);
  const index = isPop ? array.length - 1 : 0;
  if (index >= 0 && !isEdgeOf(edgesOf(header, array)[index], array[index])) scanArray(header, array);
  const value: unknown = isPop ? Array.prototype.pop.call(array) : Array.prototype.shift.call(array);
  put(frame, slot, (isPop ? header.edges?.pop() : header.edges?.shift()) ?? retainValue(value));
  return value;
}

export function unshift(frame: Frame, slot: number, fn: Callable, array: unknown[], ...values: unknown[]): unknown {
  if (fn !== Array.prototype.unshift || !Array.isArray(array)) return mutate(frame, slot, fn, array, ...values);
  const header = recorderOfAll(array, values);
  const edges = header && edgesOf(header, array);
  const length = fn.apply(array, values);
  edges?.unshift(...values.map((value) => elementEdge(header!, value)));
  return length;
}

export function splice(frame: Frame, slot: number, fn: Callable, array: unknown[], ...args: unknown[]): unknown {
  if (fn !== Array.prototype.splice || !Array.isArray(array)) return mutate(frame, slot, fn, array, ...args);
  const header = recorderOfAll(array, args.slice(2));
  const edges = header && edgesOf(header, array);
  const removed = fn.apply(array, args) as unknown[];
  const added = edges === undefined ? [] : args.slice(2).map((value) => elementEdge(header!, value));
  const dropped = edges && (fn.apply(edges, [...args.slice(0, 2), ...added]) as Slots);
  const reference = slot === Reserved.RESULT ? undefined : adopt(removed);
  if (dropped && removed.some((value, index) => !isEdgeOf(dropped[index], value))) scanArray(header!, array);
  put(frame, slot, reference);
  dropAll(dropped);
  return removed;
}

/** Any other change to an array: `sort`, `reverse`, `fill`, `copyWithin`. */
export function mutate(frame: Frame, slot: number, fn: Callable, array: unknown[], ...args: unknown[]): unknown {
  if (!Array.isArray(array) || Reflect.get(Array.prototype, fn.name) !== fn)
    return callOther(frame, slot, fn, array, args);
  const header = elementsOf(array, fn === Array.prototype.fill ? args[0] : undefined);
  // A comparator may change the array, while the sort still holds the elements that it started with.
  const before = createBare(Flag.BOX);
  try {
    if (fn === Array.prototype.sort) {
      scanArray(before, array);
      if (before.edges !== undefined || isCompiled(args[0]))
        args[0] = wrapCallback(args[0], { result: "ignored" }, before, true);
    }
    const result = callDirectly(frame, slot, fn, array, args);
    if (header !== undefined) scanArray(header, array);
    return result;
  } finally {
    drop(before);
  }
}

/** `Map.set` and `Set.add`. */
export function insert(frame: Frame, slot: number, fn: Callable, collection: object, ...args: unknown[]): unknown {
  if (fn !== Map.prototype.set && fn !== Set.prototype.add) return callOther(frame, slot, fn, collection, args);
  const key = args[0];
  const value = fn === Map.prototype.set ? args[1] : undefined;
  fn.call(collection, key, value);
  if (slot !== Reserved.RESULT) frame[slot] = retainValue(collection);
  recordEntry(collection, key, value);
  return collection;
}

function recordEntry(collection: object, key: unknown, value: unknown): void {
  const own = headerOf(collection);
  const header = isOwnCollection(own) ? own : (recorderOf(collection, value) ?? recorderOf(collection, key));
  if (header !== undefined) setEntry(contentsOf(header), key, value);
}

/** `Map.delete` and `Set.delete`. A subclass's own method does its counting when it calls `super`. */
export function discard(frame: Frame, slot: number, fn: Callable, collection: object, key: unknown): unknown {
  if (fn !== Map.prototype.delete && fn !== Set.prototype.delete) return callOther(frame, slot, fn, collection, [key]);
  const result = fn.call(collection, key);
  const own = result === true ? recorderOf(collection, undefined) : undefined;
  if (own !== undefined) {
    const header = contentsOf(own);
    const keyHeader = headerOf(key);
    setEdge(header, key, undefined);
    if (keyHeader !== undefined) setEdge(header, keyHeader, undefined);
  }
  return result;
}

export function clear(frame: Frame, slot: number, fn: Callable, collection: object): unknown {
  if (fn !== Map.prototype.clear && fn !== Set.prototype.clear) return callOther(frame, slot, fn, collection, []);
  fn.call(collection);
  const own = recorderOf(collection, undefined);
  if (own === undefined) return undefined;
  const header = contentsOf(own);
  const { edges } = header;
  forgetEdges(header);
  return dropAll(edges);
}

/** `getOrInsert` and `getOrInsertComputed`. */
export function upsert(frame: Frame, slot: number, fn: Callable, map: object, key: unknown, value: unknown): unknown {
  const keeper = createBare(Flag.BOX);
  try {
    const result = fn.call(map, key, fn.name === "getOrInsert" ? value : wrapCallback(value, {}, keeper));
    if (map instanceof WeakMap) setWeakEntry(map, key as object, result);
    else recordEntry(map, key, result);
    put(frame, slot, retainValue(result));
    return result;
  } finally {
    drop(keeper);
  }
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
  // A holder that compiled code does not own may have setters that keep what they are given.
  const isOurs = ((headerOf(holder)?.flags ?? Flag.EXPOSED) & Flag.EXPOSED) === 0;
  if (!isOurs && fn === Object.assign)
    for (const source of args.slice(1)) if (headerOf(source)) propertiesIn(source as object).forEach(published);
  if (!isOurs && fn === Reflect.set) published(args[2]);
  try {
    const result = fn.apply(receiver, args);
    put(frame, slot, retainValue(result));
    return result;
  } finally {
    if (isObject(holder) && !ArrayBuffer.isView(holder)) {
      const keys = isObject(second) || fn === Object.assign ? Reflect.ownKeys(holder) : [propertyKey(second)];
      recordProperties(holder, keys, fn.name.startsWith("define") ? args.at(-1) : undefined);
    }
  }
}

function recordProperties(holder: object, keys: PropertyKey[], description: unknown): void {
  const owner = headerOf(holder);
  const hasElements = owner !== undefined && (owner.flags & Flag.EXPOSED) === 0 && Array.isArray(holder);
  for (const key of hasElements ? keys.filter((each) => each !== "length" && !isIndex(each)) : keys) {
    store(holder, key, Object.getOwnPropertyDescriptor(holder, key)?.value);
    restoreWeak(holder, key);
  }
  if (hasElements) scanArray(contentsOf(owner), holder as unknown[]);
  // A getter or setter that is defined this way lives as long as its object.
  const descriptors = isObject(description) ? [description, ...propertiesIn(description)] : [];
  if (descriptors.some((each) => isObject(each) && ("get" in each || "set" in each)))
    store(holder, description, description);
}
