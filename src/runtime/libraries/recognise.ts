// Finds the note for a member at run time, from the object that has it. This is how untyped code is counted.
import type { MemberNote } from "../../notes/define.ts";
import { findEntry, noteOfMember } from "../../notes/lookup.ts";
import { collectedHeaderOf, collectLibraryObject } from "../core/gc-owned.ts";
import { anyHeaderOf, Flag, type Header, headerOf, isObject, Kind, recreate } from "../core/header.ts";
import { isRecord } from "../core/holders.ts";
import { hooks } from "../core/hooks.ts";
import { isCompiled, type Mark, mark, markOf } from "../core/marks.ts";
import { drop } from "../core/release.ts";
import { hoisted, type Hoisted, siteOf } from "../core/sites.ts";
import { spared } from "./frees.ts";
import { borrowResult, dependResult, ownResult, viewResult } from "./library.ts";
import { applierOf } from "./noted.ts";
import { readResult } from "./own.ts";
import { applierFor, levelOf, markPlatform, platformClass, platformMethod } from "./platform.ts";
import { type Library, libraryOfHandle, type Part, passes, registry } from "./registry.ts";

/** An object whose members have notes. */
interface Owner {
  library: Library;
  /** The names under which notes may list the object's members, nearest first. */
  names: string[];
  /** The object is the library or a namespace or class in it, so its members may also be listed by their bare names. */
  isPart: boolean;
  kind: Kind | undefined;
}

/** A module makes this call before its own code runs, with every library that the project may meet. */
export function recognise(...libraries: Hoisted<Library>[]): void {
  for (const source of libraries) if (hoisted(source).notes.name === "standard") markPlatform(hoisted(source));
  Object.assign(hooks, { method: methodMark, base: classMark, read, welcome, made, elements });
}

/** Notes call `Symbol.iterator` `[iterator]`. */
function memberName(key: unknown): string {
  return typeof key === "symbol" ? `[${key.description?.replace(/^(Symbol|nodejs)\./, "")}]` : String(key);
}

/** The names of the classes from `prototype` up. */
function classNames(prototype: object | null): string[] {
  const names: string[] = [];
  for (let level = prototype; level !== null; level = Object.getPrototypeOf(level) as object | null) {
    const Class: unknown = Object.getOwnPropertyDescriptor(level, "constructor")?.value;
    if (typeof Class === "function" && typeof Class.name === "string") names.push(Class.name);
  }
  return names;
}

function passedClasses({ notes }: Library, value: object): string[] {
  return [...notes.classes].flatMap(([name, test]) => (passes(test, value) ? [name] : []));
}

function ownerIn(library: Library, value: object, part?: Part): Owner {
  const kinds = typeof value === "function" && part ? [] : library.kinds.filter(({ is }) => passes(is, value));
  const own = part?.names ?? classNames(Object.getPrototypeOf(value) as object | null);
  const names = [
    ...passedClasses(library, value),
    ...(part ? own : own.filter((name) => !library.notes.classes.has(name))),
    ...kinds.map(({ name }) => name),
  ];
  return { library, names, isPart: part !== undefined, kind: kinds.at(0) };
}

function notedOwnerOf(value: object): Owner | undefined {
  if (!registry.parts.has(value)) {
    const prototype = Object.getPrototypeOf(value) as object | null;
    const header = headerOf(value);
    const isNoted = header !== undefined && header.flags & (Flag.LIBRARY | Flag.PART);
    if (!isNoted && (Array.isArray(value) || (prototype !== null && registry.strangers.has(prototype))))
      return undefined;
    const root = isNoted ? undefined : registry.all.find(({ notes }) => passes(notes.root, value));
    if (root === undefined) {
      // Plain data is common, and is a library's only if it is the library itself or is counted already.
      if (!isNoted && isRecord(value)) return undefined;
      const library =
        libraryOfHandle(value) ??
        registry.all.find((each) => each.notes.name !== "standard" && passedClasses(each, value).length > 0);
      if (library === undefined && !isNoted && typeof value !== "function") registry.strangers.add(prototype!);
      return library && ownerIn(library, value);
    }
    addPart(root, value);
  }
  const part = registry.parts.get(value)!;
  return ownerIn(part.library, value, part);
}

function noteOn(
  { library: { notes }, names, isPart, kind }: Owner,
  use: "call" | "read",
  name: string,
): MemberNote | undefined {
  const keys = [...names.map((owner) => `${owner}.${name}`), ...(isPart ? [name] : [])];
  let entry = findEntry(notes, keys);
  if (entry === undefined && kind !== undefined && notes.classes.size === 0) {
    // Notes that have no tests may name a class that a minifier has renamed.
    const owners = [...notes.members.keys()].filter(
      (key) => key.endsWith(`.${name}`) && !notes.types.has(key.split(".")[0]),
    );
    entry = findEntry(notes, owners);
  }
  return noteOfMember(notes, use, name, entry, kind);
}

/** Records that `value` is a library, or a namespace, class or function of one that was reached by `name`. */
export function addPart(library: Library, value: object, name?: string, holder?: Owner): void {
  const { notes, kinds } = library;
  if (name !== undefined && typeof value !== "function" && !isRecord(value)) return;
  const names = name === undefined ? [] : [name];
  if (typeof value === "function" && isObject(value.prototype)) {
    const { prototype } = value as { prototype: object };
    names.push(...passedClasses(library, prototype), ...classNames(prototype));
  }
  registry.parts.set(value, { library, names });
  if (typeof value !== "function" || markOf(value) !== undefined) return;
  const called = noteOn(holder ?? { library, names: [], isPart: true, kind: undefined }, "call", name ?? value.name);
  const made = noteOfMember(
    notes,
    "call",
    "constructor",
    findEntry(
      notes,
      names.map((each) => `${each}.constructor`),
    ),
    undefined,
  );
  const construct = made && applierOf(siteOf(made, kinds, { constructs: true }));
  if (called !== undefined || made !== undefined)
    mark(value, { call: called && applierFor(library, called), construct, inert: made !== undefined });
}

function methodMark(fn: unknown, receiver: unknown, key: unknown): Mark | undefined {
  if (!isObject(receiver) || typeof fn !== "function" || !hasMember(receiver, key, fn)) return undefined;
  const name = memberName(key);
  const owner = notedOwnerOf(receiver);
  if (owner?.isPart) addPart(owner.library, fn, name, owner);
  else {
    const note = owner && noteOn(owner, "call", name);
    const found = note === undefined ? platformMethod(receiver, key, name) : { call: applierFor(owner!.library, note) };
    // A frozen function takes no mark, and is looked up again each time.
    if (found !== undefined) mark(fn, found);
    return found;
  }
  return markOf(fn);
}

/** A function that is only called on an object, as by `call`, is none of its members. */
function hasMember(holder: object, key: unknown, fn: unknown): boolean {
  const level = levelOf(holder, key);
  const property = level && Object.getOwnPropertyDescriptor(level, key as PropertyKey);
  return property !== undefined && (property.get !== undefined || property.value === fn);
}

/** For each class that no library has claimed, the list of libraries that it was tested against. */
const otherClasses = new WeakMap<object, Library[]>();

function classMark(Class: unknown): Mark | undefined {
  if (typeof Class !== "function") return undefined;
  const found = platformClass(Class);
  if (found !== undefined) return (mark(Class, found), found);
  // A library's class may come without its library. A subclass passes the same tests, and may be anyone's.
  const isOwn = (library: Library): boolean =>
    passedClasses(library, Class).length > 0 &&
    passedClasses(library, Object.getPrototypeOf(Class) as object).length === 0;
  const library = otherClasses.get(Class) === registry.all ? undefined : registry.all.find(isOwn);
  if (library === undefined) otherClasses.set(Class, registry.all);
  else addPart(library, Class, Class.name);
  return markOf(Class);
}

/** Recognises a class that was never read from its library, by its instance. A foreign subclass has another name. */
function made(instance: object, Class: unknown): Header | undefined {
  const { name, prototype } = Class as { name: unknown; prototype: unknown };
  const library = Object.getPrototypeOf(instance) === prototype ? libraryOfHandle(instance) : undefined;
  if (!library?.kinds.some((kind) => kind.name === name && passes(kind.is, instance))) return undefined;
  addPart(library, Class as object, name as string);
  return ownResult(instance, library.kinds, []);
}

/** The note for reading a member of the objects of one prototype. */
interface Reading {
  note: MemberNote | undefined;
  kinds: Kind[];
}

const readings = new WeakMap<object, Map<unknown, Reading>>();
/** The readings that were used last. Code that walks a library's objects reads one kind over and over. */
const latest = { prototype: {}, readings: undefined as Map<unknown, Reading> | undefined };

function readingsOf(prototype: object): Map<unknown, Reading> {
  if (latest.prototype !== prototype) {
    if (!readings.has(prototype)) readings.set(prototype, new Map());
    latest.prototype = prototype;
    latest.readings = readings.get(prototype);
  }
  return latest.readings!;
}

function read(value: object, holder: unknown, key: unknown): Header | undefined {
  if (!isObject(holder)) return undefined;
  const header = anyHeaderOf(holder);
  const isNoted = header !== undefined && (header.flags & (Flag.LIBRARY | Flag.PART)) !== 0;
  // Compiled code made this holder. If its count has ended, foreign code may have filled it since.
  if (header !== undefined && !isNoted && (header.count > 0 || typeof value !== "function"))
    return header.count > 0 ? undefined : welcome(value);
  if (ArrayBuffer.isView(holder)) return key === "buffer" ? viewResult(value, holder) : undefined;
  if (typeof value === "function") return readFunction(value, holder, key);
  const prototype = Object.getPrototypeOf(holder) as object | null;
  const isData = prototype === Object.prototype || prototype === null;
  const isCounted = isNoted && header.count > 0;
  if (!isCounted) {
    if (prototype === Array.prototype || (isData && ArrayBuffer.isView(value))) return welcome(value);
    // A library's constants, such as the values of its enums, are read often and have no notes.
    if (registry.parts.has(holder) && !isRecord(value)) return undefined;
  }
  const cache = isCounted && !isData ? readingsOf(prototype) : undefined;
  let known = cache?.get(key);
  if (known === undefined) {
    if (registry.parts.has(value)) return undefined;
    const owner = notedOwnerOf(holder);
    if (owner === undefined) return welcome(value);
    if (owner.isPart) {
      addPart(owner.library, value, memberName(key), owner);
      return undefined;
    }
    known = { note: noteOn(owner, "read", memberName(key)), kinds: owner.library.kinds };
    cache?.set(key, known);
  }
  const { note, kinds } = known;
  if (value === holder && note?.manual === "returnsReceiver") spared(value);
  if (value === holder) return undefined;
  if (note?.result === "view") return viewResult(value, holder);
  if (note?.result === "owned") return readResult(value, kinds, holder, key as PropertyKey);
  if (note?.result === "dependent") return dependResult(value, kinds, holder);
  return note?.result === "borrowed" ? borrowResult(value, kinds) : undefined;
}

/** A method that is read as a value takes its note with it. One that is bound to its object keeps that object. */
function readFunction(fn: object, holder: object, key: unknown): Header | undefined {
  if (markOf(fn) === undefined && key !== "constructor") methodMark(fn, holder, key);
  return Object.hasOwn(holder, key as PropertyKey) && !isCompiled(fn) ? viewResult(fn, holder) : undefined;
}

/** Tests only the first element, because a long list of plain data is common. */
function isListOfHandles(list: object): boolean {
  const first = (list as unknown[])[0];
  return isObject(first) && !isStranger(first) && collectableKindOf(first) !== undefined;
}

/** Whether the value is a record, or no library has claimed the other instances of its class. A Proxy may throw. */
function isStranger(value: object): boolean {
  try {
    const prototype = Object.getPrototypeOf(value) as object | null;
    return prototype === Object.prototype || prototype === null || registry.strangers.has(prototype);
  } catch {
    return true;
  }
}

function welcome(value: object): Header | undefined {
  if (ArrayBuffer.isView(value) || isStranger(value)) return undefined;
  if (Array.isArray(value)) {
    for (const each of passes(isListOfHandles, value) ? (value as unknown[]) : [])
      if (isObject(each) && !passes(Array.isArray, each) && !headerOf(each)) drop(welcome(each));
    return undefined;
  }
  const kind = collectableKindOf(value);
  if (kind === undefined || collectedHeaderOf(value) !== undefined || passes(kind.freed, value)) return undefined;
  const header = recreate(value, Flag.LIBRARY | Flag.EXPOSED | Flag.WELCOMED, kind);
  collectLibraryObject(value, header);
  return header;
}

function collectableKindOf(value: object): Kind | undefined {
  for (const { kinds } of registry.all) {
    // An earlier kind is more specific, and may not be collectable.
    if (!kinds.some((kind) => kind.collectable && passes(kind.is, value))) continue;
    const kind = kinds.find(({ is }) => passes(is, value))!;
    return kind.collectable ? kind : undefined;
  }
  return undefined;
}

function elements(source: object): [object[], Header | undefined] | undefined {
  for (const { kinds } of registry.all) {
    const kind = kinds.find((each) => each.elements !== undefined && passes(each.is, source));
    const all = kind?.elements!(source);
    if (all !== undefined) return [all, ownResult(all, [kind!], [], true)];
  }
  return undefined;
}
