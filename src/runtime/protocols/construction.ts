// `new`. An instance is counted from its first field on, and is released if its constructor throws.
import { isMap, isSet } from "../core/brands.ts";
import { contentsOf, readable, setEdge, show } from "../core/edges.ts";
import { escapeUnlessManaged } from "../core/escape.ts";
import { type Frame, put, Reserved, take } from "../core/frame.ts";
import { giveToCollector } from "../core/gc-owned.ts";
import { create, emptySlots, Flag, Header, headerOf, isObject } from "../core/header.ts";
import { adopt, capture, scanArray, scanProperties, setEntry, unclaimedArrays } from "../core/holders.ts";
import { hooks } from "../core/hooks.ts";
import { type Callable, Compiled, type Mark, markOf, type Noted } from "../core/marks.ts";
import { drop, retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { expect } from "./calls.ts";
import { withEscapes } from "./foreign.ts";
import { ownMethods } from "./methods.ts";

interface Construction {
  prototype: unknown;
  header: Header | undefined;
}

type Class = new (...args: unknown[]) => object;

const state = shared("construction", { current: undefined as Construction | undefined });

/** The mark of the first class, from `Class` up, that `passes` does not accept. It is `null` past the last one. */
function markAbove(Class: unknown, passes: (mark: Compiled) => boolean): Mark | undefined | null {
  for (let level = Class; level !== Function.prototype; level = Object.getPrototypeOf(level)) {
    const found = markOf(level) ?? hooks.base(level);
    if (typeof found !== "number" || !passes(found)) return found;
  }
  return null;
}

/** Whether the class descends from a foreign class, which may keep `this` and its arguments. */
export function hasForeignRoot(Class: unknown): boolean {
  const root = markAbove(Class, () => true);
  return root !== null && (root as Noted | undefined)?.inert !== true;
}

/** An argument of `super(…)`, in a class whose base may be foreign. */
export function forBase<T>(Class: unknown, value: T): T {
  return headerOf(value) !== undefined && hasForeignRoot(Class) ? escapeUnlessManaged(value) : value;
}

/** `new Class(...args)`, for any class. */
export function construct(frame: Frame, slot: number, Class: unknown, ...args: unknown[]): unknown {
  const own = markOf(Class) ?? hooks.base(Class);
  if (typeof own === "object" && own.construct !== undefined)
    return own.construct(frame, slot, Class as Callable, undefined, args);
  const taker = own === Compiled.FORWARDS ? markAbove(Class, (mark) => mark === Compiled.FORWARDS) : own;
  if (typeof taker === "number" || taker === null || taker?.inert)
    return constructAsIs(frame, slot, Class as Class, args, own);
  return withEscapes(args, false, () => constructAsIs(frame, slot, Class as Class, args, own));
}

function constructAsIs(frame: Frame, slot: number, Class: Class, args: unknown[], mark: Mark | undefined): object {
  const outer = state.current;
  const construction: Construction = (state.current = { prototype: Class?.prototype, header: undefined });
  try {
    // A constructor function may return some other object, which it hands off as any function does.
    if (mark === Compiled.GIVES) expect(frame);
    const instance = new Class(...args);
    if (construction.header !== undefined && construction.header === headerOf(instance)) {
      put(frame, slot, construction.header);
      construction.header = undefined;
      drop(take(frame, Reserved.RESULT));
    } else
      put(
        frame,
        slot,
        take(frame, Reserved.RESULT) ?? retainValue(instance) ?? hooks.made(instance, Class) ?? hooks.welcome(instance),
      );
    return instance;
  } finally {
    expect(undefined);
    state.current = outer;
    drop(construction.header);
  }
}

/** For a constructor that returns another object: its caller gets `value`, and `frame[slot]` takes `instance`. */
export function substitute<T>(
  frame: Frame,
  slot: number,
  value: T,
  Class: { prototype: unknown },
  instance?: object,
): T {
  if (value === instance || !isObject(value)) return value;
  const { current } = state;
  const header = headerOf(instance);
  if (current !== undefined && current.prototype === Class.prototype && current.header === header) {
    frame[slot] = header;
    current.header = retainValue(value);
    return value;
  }
  // Manual code owns what `new` gives it, if that is Managed.
  if (header !== undefined && header.flags & Flag.MANAGED) frame[slot] = header;
  if ((headerOf(value)?.flags ?? 0) & Flag.MANAGED) retainValue(value);
  else escapeUnlessManaged(value);
  return value;
}

/** Gives a new instance's first reference to the compiled code that is making it, if there is any. */
export function claimInstance(instance: object, header: Header): boolean {
  if (!isAwaited(instance)) return false;
  state.current!.header = header;
  return true;
}

function isAwaited(instance: object): boolean {
  const { current } = state;
  return current !== undefined && current.header === undefined && current.prototype === Object.getPrototypeOf(instance);
}

/** An instance of a package's class has no count unless compiled code is making it, or a base class has given it one. */
export function isBornCounted(instance: object): boolean {
  return isAwaited(instance) || headerOf(instance) !== undefined;
}

/** The first field initialiser of each counted class. `fields` are its counted fields, as declared. */
export function born(instance: object, fields: PropertyKey[], ...captures: unknown[]): void {
  // With nothing to own, an instance that no compiled code waits for is cheaper as plain data than as GC-owned.
  if (fields.length + captures.length > 0 || isAwaited(instance) || Array.isArray(instance))
    count(instance, fields, captures);
}

function count(instance: object, fields: PropertyKey[], captures: unknown[]): void {
  let header = headerOf(instance);
  if (header === undefined) {
    header = create(instance, Flag.OPAQUE);
    if (!claimInstance(instance, header)) {
      header.flags |= Flag.EXPOSED;
      const reference = giveToCollector(instance, header);
      if (Array.isArray(instance)) unclaimedArrays.set(instance, reference);
    }
  }
  if (header.edges === undefined) {
    header.keys = fields;
    header.edges = emptySlots(fields.length);
  } else if (Array.isArray(header.keys)) {
    for (const key of fields) {
      if (header.keys.includes(key)) continue;
      header.edges[header.keys.push(key) - 1] = undefined;
    }
  }
  capture(header, captures);
  if (captures.length > 0) ownMethods(instance, header);
}

/** Runs before `born` in a class whose base is not the project's, unless that base is a library's counted type. */
export function bornOverBase(instance: object): void {
  const isNew = headerOf(instance) === undefined;
  count(instance, [], []);
  if (hasForeignRoot((Object.getPrototypeOf(instance) as object).constructor))
    return void escapeUnlessManaged(instance);
  if (!isNew) return;
  // The instance owns what a built-in constructor has stored in it.
  const header = headerOf(instance)!;
  if (instance instanceof Error) {
    scanProperties(header, instance, ["cause"]);
    if (instance instanceof AggregateError)
      setEdge(header, "errors", readable(header, instance.errors, adopt(instance.errors)));
  } else if (isMap(instance))
    for (const [key, value] of Map.prototype.entries.call(instance)) setEntry(contentsOf(header), key, value);
  else if (isSet(instance)) for (const key of Set.prototype.values.call(instance)) setEntry(contentsOf(header), key);
  else if (Array.isArray(instance)) scanArray(contentsOf(header), instance);
  else if (typeof CustomEvent === "function" && instance instanceof CustomEvent) show(header, instance.detail);
}
