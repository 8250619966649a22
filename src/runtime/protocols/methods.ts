// A method can be taken off its class, and outlive it. So the methods of a class that captures something share one
// header with its prototype, which owns the captures. The class and each instance own that header in turn.
import { addEdge, ownerOf } from "../core/edges.ts";
import { create, Flag, type Header, isObject } from "../core/header.ts";
import { capture } from "../core/holders.ts";
import { retainValue } from "../core/release.ts";
import { writeStamp } from "../core/stamp.ts";

/** The collector watches only the first of them to escape, so each must keep the others. */
const classes = new WeakMap<object, object>();

/** Runs before the class has any static fields. */
export function countMethods(Class: { prototype: object }, ...captures: unknown[]): void {
  const header = capture(create(Class.prototype, Flag.OPAQUE), captures);
  const members = [Class, Class.prototype].flatMap((home) =>
    Reflect.ownKeys(home).flatMap((key): unknown[] => Object.values(Object.getOwnPropertyDescriptor(home, key)!)),
  );
  for (const method of members.filter(isObject)) {
    if (typeof method !== "function" || method === Class) continue;
    writeStamp(method, header, true);
    classes.set(method, Class);
  }
  addEdge(ownerOf(Class), header);
}

export function ownMethods(instance: object, header: Header): void {
  for (let level = Reflect.getPrototypeOf(instance); level !== null; level = Reflect.getPrototypeOf(level))
    addEdge(header, retainValue(level));
}
