// Calls on a library's objects that no compiled call site makes: the engine or the library makes them.
import type { CallbackNote } from "../../notes/define.ts";
import { createBare, Flag, headerOf, isObject, type Kind } from "../core/header.ts";
import { type Callable, Compiled, gives, isCompiled, mark, markOf } from "../core/marks.ts";
import { drop } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { type Hoisted, hoisted, siteOf } from "../core/sites.ts";
import { enter, expect } from "../protocols/calls.ts";
import { libraryCallback } from "./library-callbacks.ts";
import { kindOf } from "./library.ts";
import { markFor } from "./noted.ts";

const state = shared("unseen", {
  prepared: new WeakSet<object>(),
});

/** Applies a note's `called`, `overrides` and `consumedByConversion`, when a value of its type starts its count. */
export function prepareKind(value: object, kind: Kind, kinds: readonly Kind[]): void {
  if (kind.called !== undefined) {
    mark(value, markFor(siteOf(kind.called, [...kinds])));
  }
  if (kind.overrides === undefined && !kind.consumedByConversion) return;
  let level = Object.getPrototypeOf(value) as Record<PropertyKey, Callable> | null;
  for (; level !== null && !state.prepared.has(level); level = Object.getPrototypeOf(level) as typeof level) {
    state.prepared.add(level);
    if (kind.consumedByConversion && Object.hasOwn(level, Symbol.toPrimitive)) {
      level[Symbol.toPrimitive] = converting(level[Symbol.toPrimitive], kind);
    }
    for (const [name, note] of Object.entries(kind.overrides ?? {})) {
      const method = Object.hasOwn(level, name) ? level[name] : undefined;
      if (method !== undefined && isCompiled(method)) level[name] = overriding(method, note, [...kinds]);
    }
  }
}

/**
 * Wraps a conversion so that it consumes a duplicate of a counted value. Conversions hide in `join`, `sort` and others.
 */
function converting(convert: Callable, kind: Kind): Callable {
  return function (this: unknown, ...args: unknown[]): unknown {
    return headerOf(this) === undefined ? convert.apply(this, args) : convertCopy(this as object, convert, args, kind);
  };
}

function convertCopy(value: object, convert: Callable, args: unknown[], kind: Kind): unknown {
  const before = kind.references?.(value);
  const copy = kind.duplicate!(value);
  try {
    return convert.apply(copy, args);
  } catch (error) {
    freeUnused(copy, kind, before);
    throw error;
  }
}

/** What compiled code converts to a primitive in place of `value`, which it may only have been lent. */
export function convertible(kinds: Hoisted<Kind[]>, value: unknown): unknown {
  return isObject(value) ? convertibleObject(kinds, value) : value;
}

function convertibleObject(kinds: Hoisted<Kind[]>, value: object): unknown {
  if (Array.isArray(value)) return value.map((each) => convertible(kinds, each));
  if (headerOf(value) !== undefined) return value;
  const kind = kindOf(value, hoisted(kinds));
  const convert = (value as Record<symbol, Callable | undefined>)[Symbol.toPrimitive];
  if (kind === undefined || convert === undefined) return value;
  return { [Symbol.toPrimitive]: (hint: string): unknown => convertCopy(value, convert, [hint], kind) };
}

/** A call that throws may or may not have consumed a duplicate. `before` is the library's count without it. */
export function freeUnused(copy: object, kind: Kind, before: number | undefined): void {
  if (before !== undefined && kind.references!(copy)! > before) kind.free!(copy);
}

/** A compiled method that is a callback when the library calls it, and an ordinary method to compiled callers. */
function overriding(method: Callable, note: CallbackNote, kinds: Kind[]): Callable {
  const wrapper = function (this: unknown, ...args: unknown[]): unknown {
    const caller = enter();
    if (caller !== undefined)
      return method.apply(this, markOf(method) === Compiled.GIVES ? expect(caller, args)! : args);
    const keeper = createBare(Flag.BOX);
    try {
      return (libraryCallback(method, note, kinds, keeper) as Callable).apply(this, args);
    } finally {
      drop(keeper);
    }
  };
  return gives(Object.defineProperties(wrapper, { name: { value: method.name }, length: { value: method.length } }));
}
