// Frees in the source. They do what they always did, and the runtime only makes sure that it does not free again.
import { debug, extraOf, Flag, type Header, headerOf, isObject, type Slots } from "../core/header.ts";
import { addToPool } from "../core/pool.ts";
import { unweigh } from "../core/pressure.ts";
import { dropAll } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { leaveTree, retainSubtree } from "./links.ts";

/** A header's `spares`, for objects that have no header because uncompiled code has lent them. */
const lentSpares = shared("spares", new WeakMap<object, number>());

function changeSpares(value: object, change: number): boolean {
  const header = headerOf(value);
  const spares = (header === undefined ? (lentSpares.get(value) ?? 0) : (header.extra?.spares ?? 0)) + change;
  if (spares < 0) return false;
  if (header === undefined) lentSpares.set(value, spares);
  else extraOf(header).spares = spares;
  return true;
}

/** The program has added a reference to the library's own count of `value`. */
export function spared<T>(value: T): T {
  if (isObject(value)) changeSpares(value, 1);
  return value;
}

/** Uses up a reference that `spared` recorded, if there is one. */
export function takeSpare(value: object): boolean {
  return changeSpares(value, -1);
}

/** The program is about to free `value`, or has arranged to. */
export function freeing<T>(value: T): T {
  const header = headerOf(value);
  const isSpare =
    (header === undefined || header.kind?.references !== undefined) && isObject(value) && takeSpare(value);
  if (!isSpare && header !== undefined && header.flags & Flag.LIBRARY) {
    debug.observer?.freeing?.(header);
    header.flags |= Flag.FREED;
    if (header.kind?.tree?.leftWhenFreed) leaveTree(header);
    unweigh(header);
    if (header.flags & Flag.PINNED) {
      header.flags &= ~Flag.PINNED;
      // What the object owns must outlast the free, so the pinned reference goes to the pool.
      addToPool(header);
    }
  }
  return value;
}

/** As `freeing`, where the free also frees all that is under `value` in its tree. */
export function freeingSubtree(value: unknown): void {
  const root = headerOf(value);
  const nodes = root === undefined ? [] : retainSubtree(root);
  for (const node of nodes) freeing(node.value);
  dropAll(nodes);
}

/** Keeps what an object owns until its asynchronous free settles. The program must not see a rejection of that free. */
export function freeLater(freed: Promise<unknown>, header: Header | undefined): void {
  const needed: Slots = header?.edges?.filter((edge) => edge !== undefined && (edge.flags & Flag.DEAD) === 0) ?? [];
  for (const edge of needed) edge!.count++;
  const settled = (): void => dropAll(needed);
  Promise.resolve(freed).then(settled, settled);
}
