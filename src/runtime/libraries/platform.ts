// Marks the platform's functions with their notes, so that they are counted however they are reached.
import type { ArgumentNote, MemberNote } from "../../notes/define.ts";
import { findEntry, makesHandles, visitorAt } from "../../notes/lookup.ts";
import { platformObjects } from "../../notes/standard/objects.ts";
import type { Frame } from "../core/frame.ts";
import { isObject } from "../core/header.ts";
import { isRecord } from "../core/holders.ts";
import { type Apply, type Callable, mark, type Noted } from "../core/marks.ts";
import { shared } from "../core/shared.ts";
import { type NotedSite, siteOf } from "../core/sites.ts";
import { callDirectly } from "../protocols/calls.ts";
import { applierOf } from "./noted.ts";
import { type Library, passes, registry } from "./registry.ts";
import * as entryPoints from "../platform/index.ts";

type EntryPoint = (frame: Frame, slot: number, fn: Callable, receiver: unknown, ...args: unknown[]) => unknown;

const state = shared("platform", { marked: false });

/** How to make a call as `note` says. */
export function applierFor({ notes, kinds }: Library, note: MemberNote, constructs?: boolean): Apply {
  const { via } = note;
  if (typeof via === "string") {
    const table = entryPoints as unknown as Record<string, EntryPoint | undefined>;
    const [usual, atOnce] = [table[via]!, table[`${via}Awaited`]];
    return (frame, slot, fn, receiver, args, awaited) =>
      ((awaited && atOnce) || usual)(frame, slot, fn, receiver, ...args);
  }
  if (notes.name === "standard" && !makesHandles(note)) kinds = [];
  const general = applierOf(siteOf(note, kinds, { constructs }));
  if (notes.name !== "standard" || constructs) return general;
  const changesNothing = (word: string): boolean =>
    word === "flow" || word === "replaceable" || (word === "result" && note.result === "borrowed");
  if (Object.keys(note).every(changesNothing)) return callDirectly;
  const at = visitorAt(note);
  if (at === undefined) return general;
  const site = siteOf(note, kinds, { at });
  const source = (): NotedSite => site;
  const most = (note.args![at] as ArgumentNote).callback!.result === "latest" ? 2 : at + 1;
  return (frame, slot, fn, receiver, args, awaited) =>
    args.length > most
      ? general(frame, slot, fn, receiver, args, awaited)
      : entryPoints.visit(frame, slot, source, fn, receiver, ...args);
}

function markOfFunction(library: Library, keys: string[], classKeys: string[], native: boolean): Noted | undefined {
  const [called, made] = [findEntry(library.notes, keys), findEntry(library.notes, classKeys)];
  if (called === undefined && made === undefined) return undefined;
  return {
    call: called && applierFor(library, called),
    construct: made && applierFor(library, made, true),
    native,
    inert: made !== undefined && made.via === undefined,
  };
}

/** The language's own functions are often detached from their objects, so they are marked ahead of any call. */
export function markPlatform(library: Library): void {
  if (state.marked) return;
  state.marked = true;
  for (const [owner, object, keys = Reflect.ownKeys(object)] of platformObjects()) {
    for (const key of keys) {
      const fn: unknown =
        object === globalThis ? Reflect.get(object, key) : Object.getOwnPropertyDescriptor(object, key)?.value;
      if (typeof fn !== "function" || key === "constructor") continue;
      const name = typeof key === "symbol" ? `[${key.description!.replace("Symbol.", "")}]` : key;
      const found = markOfFunction(
        library,
        [owner === "" ? name : `${owner}.${name}`],
        owner === "" ? [`${name}.constructor`] : [],
        true,
      );
      if (found !== undefined) mark(fn, found);
    }
  }
}

/** The object on the prototype chain of `holder` that has `key`. */
export function levelOf(holder: object, key: unknown): object | undefined {
  let level: object | null = holder;
  while (level !== null && !Object.hasOwn(level, key as PropertyKey))
    level = Object.getPrototypeOf(level) as object | null;
  return level ?? undefined;
}

/** The name of a class that the host provides as a global. */
export function globalName(Class: unknown): string | undefined {
  const name: unknown = typeof Class === "function" ? Object.getOwnPropertyDescriptor(Class, "name")?.value : undefined;
  // A class that a script declares is an enumerable global, and the host's own are not.
  const property = typeof name === "string" ? Object.getOwnPropertyDescriptor(globalThis, name) : undefined;
  return property?.enumerable === false && Reflect.get(globalThis, name as string) === Class
    ? (name as string)
    : undefined;
}

/** The mark for a method of one of the host's objects, which are too many to mark ahead. */
export function platformMethod(receiver: object, key: unknown, name: string): Noted | undefined {
  const library = registry.byName.get("standard");
  const level = levelOf(receiver, key);
  if (library === undefined || level === undefined || isRecord(receiver)) return undefined;
  const own = globalName(Object.getOwnPropertyDescriptor(level, "constructor")?.value);
  const owners = [...library.notes.classes].flatMap(([each, test]) => (passes(test, receiver) ? [each] : []));
  if (own !== undefined) owners.push(own);
  const statics = globalName(receiver);
  if (statics !== undefined) owners.push(`${statics}Constructor`);
  return markOfFunction(
    library,
    owners.map((owner) => `${owner}.${name}`),
    [],
    false,
  );
}

export function platformClass(Class: object): Noted | undefined {
  const library = registry.byName.get("standard");
  const { prototype } = Class as { prototype?: unknown };
  if (library === undefined || !isObject(prototype)) return undefined;
  const above = Object.getPrototypeOf(prototype) as object | null;
  const tested = [...library.notes.classes].find(
    ([, test]) => passes(test, prototype) && !(above && passes(test, above)),
  );
  const name = globalName(Class) ?? tested?.[0];
  return name === undefined ? undefined : markOfFunction(library, [], [`${name}.constructor`], false);
}
