// Property descriptors. An object owns what its getters and setters capture, so one that is taken off it owns the object.
import { addEdge } from "../core/edges.ts";
import { type Frame, put } from "../core/frame.ts";
import { Flag, headerOf, isObject, recreate, type Slots } from "../core/header.ts";
import { adopt } from "../core/holders.ts";
import type { Callable } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";

/** `getOwnPropertyDescriptor` and `getOwnPropertyDescriptors`. */
export function describe(frame: Frame, slot: number, fn: Callable, receiver: unknown, ...args: unknown[]): unknown {
  const result = fn.apply(receiver, args);
  if (!isObject(result)) return result;
  const isMany = fn === Object.getOwnPropertyDescriptors;
  const descriptors = isMany ? Reflect.ownKeys(result).map((key): unknown => Reflect.get(result, key)) : [result];
  const accessors: Slots = [];
  for (const { get, set } of headerOf(args[0]) ? (descriptors as Record<string, unknown>[]) : []) {
    for (const accessor of [get, set]) {
      if (!isObject(accessor) || headerOf(accessor) !== undefined) continue;
      const header = recreate(accessor, Flag.OPAQUE);
      addEdge(header, retainValue(args[0]));
      accessors.push(header);
    }
  }
  put(frame, slot, adopt(result, isMany ? 2 : 1));
  dropAll(accessors);
  return result;
}
