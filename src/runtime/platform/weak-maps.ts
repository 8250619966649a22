// A WeakMap owns a value until the map or the key dies.
import { readable, recorderOf, setEdge } from "../core/edges.ts";
import { type Frame, put } from "../core/frame.ts";
import { Flag, Header, headerOf, isObject } from "../core/header.ts";
import { adopt } from "../core/holders.ts";
import type { Callable } from "../core/marks.ts";
import { retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { Entry } from "../core/weak-table.ts";
import { callDirectly, callOther } from "../protocols/calls.ts";

const weakEntries = shared("weak-entries", new WeakMap<Header, WeakMap<object, Entry>>());
const deadKeys = new FinalizationRegistry<Entry>((entry) => entry.clear());

export function setWeakEntry(map: object, key: object, value: unknown): void {
  const owner = recorderOf(map, value);
  if (owner === undefined) return;
  let entries = weakEntries.get(owner);
  if (entries === undefined) weakEntries.set(owner, (entries = new WeakMap()));
  let entry = entries.get(key);
  if (entry === undefined) {
    if (headerOf(value) === undefined) return;
    entries.set(key, (entry = entryOf(owner)));
    const target = headerOf(key);
    // An exposed key outlives its count.
    if (target !== undefined && !(target.flags & Flag.EXPOSED)) entry.link(target);
    else deadKeys.register(key, entry);
  }
  owner.keys ??= new Map();
  setEdge(owner, entry, readable(owner, value, retainValue(value)));
}

function entryOf(owner: Header): Entry {
  const entry: Entry = new Entry(() => {
    if (owner.count > 0) setEdge(owner, entry, undefined);
  });
  return entry;
}

/** `WeakMap.set`, and with no value `WeakMap.delete`. */
export function weakInsert(frame: Frame, slot: number, fn: Callable, map: object, ...args: unknown[]): unknown {
  if (fn !== WeakMap.prototype.set && fn !== WeakMap.prototype.delete) return callOther(frame, slot, fn, map, args);
  const result = callDirectly(frame, slot, fn, map, args);
  if (isObject(args[0])) setWeakEntry(map, args[0], args[1]);
  return result;
}

export function weakMapNew(
  frame: Frame,
  slot: number,
  Class: WeakMapConstructor,
  _: unknown,
  source?: Iterable<[object, unknown]> | null,
): unknown {
  const entries = source == null ? [] : [...source];
  const map = new Class(entries);
  const header = adopt(map);
  for (const [key, value] of entries) setWeakEntry(map, key, value);
  put(frame, slot, header);
  return map;
}
