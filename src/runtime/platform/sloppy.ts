// Stores outside strict mode, where one that the object refuses does nothing, and throws nothing.
import { type Frame, take } from "../core/frame.ts";
import { type Header, isObject } from "../core/header.ts";
import { drop } from "../core/release.ts";

type Store = (
  holder: object,
  key: PropertyKey,
  value: unknown,
  frame?: Frame,
  from?: number,
  known?: Header,
) => unknown;

function refuses(holder: object, key: PropertyKey): boolean {
  if (!isObject(holder)) return holder !== undefined && holder !== null;
  // Converting a key runs its code, which must run only once.
  if (ArrayBuffer.isView(holder) || isObject(key)) return false;
  const isExtensible = Object.isExtensible(holder);
  if (isExtensible && Array.isArray(holder)) return false;
  for (let level: object | null = holder; level !== null; level = Reflect.getPrototypeOf(level)) {
    const property = Reflect.getOwnPropertyDescriptor(level, key);
    if (property === undefined) continue;
    return property.writable ? level !== holder && !isExtensible : property.set === undefined;
  }
  return !isExtensible;
}

/** Runs `store`, which makes or records a store, unless the holder keeps its old value. */
export function sloppy(store: Store, ...[holder, key, value, frame, from, known]: Parameters<Store>): unknown {
  if (!refuses(holder, key)) return store(holder, key, value, frame, from, known);
  if (from) drop(take(frame!, from));
  return value;
}
