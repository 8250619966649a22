// Zeroing weak references. A variable is checked when it is read; a field is in its target's weak table.
import { edgeOf, ownerOf, setEdge, storePrivate } from "../core/edges.ts";
import { extraOf, Flag, type Header, headerOf, isObject, likelyHeaderOf } from "../core/header.ts";
import { Entry } from "../core/weak-table.ts";
import { born } from "./construction.ts";
import { type Copying, storeCopy } from "./managed.ts";

/** `value`, or `undefined` once it has started to die. */
export function loadWeak<T>(value: T): T | undefined {
  const header = likelyHeaderOf(value);
  return header !== undefined && header.flags & Flag.DEAD ? undefined : value;
}

/** A zeroing weak reference, for code that is not compiled. */
export interface WeakReference<T> {
  deref(): T | undefined;
}

/** Refers to `value` without owning it. */
export function weak<T>(value: T): WeakReference<T> {
  return { deref: () => loadWeak(value) };
}

type Zero = (holder: object, key: PropertyKey) => void;

function newEntry(holder: object, owner: Header, key: PropertyKey, zero: Zero): Entry {
  // Only a Managed object's header may reach its value.
  if (owner.flags & Flag.MANAGED) return new Entry(() => zero(owner.value!, key), key);
  const reference = new WeakRef(holder);
  return new Entry(() => {
    const alive = reference.deref();
    if (alive !== undefined) zero(alive, key);
  }, key);
}

function fieldEntry(holder: object, owner: Header, key: PropertyKey, zero: Zero): Entry {
  const fields = (extraOf(owner).weakFields ??= []) as Entry[];
  for (let index = 0; index < fields.length; index++) if (fields[index].key === key) return fields[index];
  return fields[fields.push(newEntry(holder, owner, key, zero)) - 1];
}

const zeroProperty: Zero = (holder, key) => void Reflect.set(holder, key, undefined);

/**
 * Records a store that has just been made to a weak field. `zero` clears a field that has no public name, and `known`
 * is the holder's header, if a slot has it.
 */
export function storeWeak<T>(holder: object, key: PropertyKey, value: T, zero: Zero = zeroProperty, known?: Header): T {
  const target = headerOf(value);
  const owner = known ?? (target === undefined ? headerOf(holder) : ownerOf(holder));
  if (owner === undefined) return value;
  const entry = fieldEntry(holder, owner, key, zero);
  entry.unlink();
  if (target !== undefined) entry.link(target);
  // A literal, or a store that could not see the qualifier, has made the field strong.
  if (edgeOf(owner, key) !== undefined) setEdge(owner, key, undefined);
  return value;
}

/** Tells the runtime which fields are weak, ahead of a store whose key the compiler cannot see. */
export function withWeakFields<T>(holder: T, ...keys: string[]): T {
  if (!isObject(holder)) return holder;
  const owner = ownerOf(holder);
  for (const key of keys) fieldEntry(holder, owner, key, zeroProperty);
  return holder;
}

/** Runs after a store with a computed key, which was recorded as strong. If the field is weak, this corrects that. */
export function restoreWeak(holder: object, key: PropertyKey): void {
  if (!headerOf(holder)?.extra?.weakFields?.some((entry) => entry.key === key)) return;
  const value: unknown = Reflect.get(holder, key);
  if (loadWeak(value) === undefined && isObject(value)) zeroProperty(holder, key);
  storeWeak(holder, key, loadWeak(value));
}

/** An object literal's fields that turn out not to be strong. */
export function weaken<T extends object>(holder: T, weakKeys: (keyof T)[], unretainedKeys: (keyof T)[]): T {
  for (const key of weakKeys) storeWeak(holder, key, holder[key]);
  for (const key of unretainedKeys) setEdge(ownerOf(holder), key, undefined);
  return holder;
}

type Qualifier = "Strong" | "Copy" | "Weak";

/** The getter and setter that a qualifier asks for, for a field of a manual class. */
export function accessors(
  holder: object,
  key: PropertyKey,
  qualifier: Qualifier,
  initial: unknown,
): PropertyDescriptor {
  let current: unknown;
  const assign = (value: unknown): void => void (current = value);
  const set = (value: unknown): void => {
    if (qualifier === "Weak") current = value;
    else if (qualifier === "Copy") storeCopy(holder, key, value as Copying | undefined, assign);
    else storePrivate(holder, key, (current = value));
  };
  // Its place among the fields gives the order of release.
  if (headerOf(holder) !== undefined) born(holder, [key]);
  set(initial);
  return { get: qualifier === "Weak" ? () => loadWeak(current) : () => current, set };
}

/** Replaces a public field with its accessors. */
export function property(holder: object, key: PropertyKey, qualifier: Qualifier): void {
  const descriptor = accessors(holder, key, qualifier, Reflect.get(holder, key));
  Object.defineProperty(holder, key, { ...descriptor, enumerable: true, configurable: true });
}
