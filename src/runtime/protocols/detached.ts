// A class and its instances own what its methods capture, which is too little for a method that outlives them all.
import { escape } from "../core/escape.ts";
import { create, Flag, isObject } from "../core/header.ts";
import { capture } from "../core/holders.ts";
import { drop } from "../core/release.ts";

/** For each method, the GC-owned object that owns its captures. */
const owners = new WeakMap<object, object>();

/** Keeps `captures` until the JavaScript collector has dropped all the methods of `Class`. */
export function detachable(Class: { prototype: object }, ...captures: unknown[]): void {
  const owner = {};
  const header = capture(create(owner, Flag.OPAQUE), captures);
  for (const home of [Class, Class.prototype])
    for (const key of Reflect.ownKeys(home))
      for (const part of Object.values(Object.getOwnPropertyDescriptor(home, key)!))
        if (isObject(part)) owners.set(part, owner);
  escape(owner);
  drop(header);
}
