// A dead object gets a prototype that reports each use of it.
import { anyHeaderOf, Flag, type Header } from "../runtime/core/header.ts";
import { misuse } from "../runtime/core/release.ts";
import { isInLibrary, runningSite } from "./sites.ts";

/** What the language, `console.log` and test runners read from any object. */
const HARMLESS = new Set(["constructor", "then", "href", "toJSON"]);

/** The zombie prototype for each real one, and the other way round. */
const zombiePrototypes = new WeakMap<object, object>();
const realPrototypes = new WeakMap<object, object>();

/** Collects the properties that a note's `freed` reads: asking a dead object whether it is dead is no misuse. */
let questions: Set<PropertyKey> | undefined;

function isMisuse(header: Header, key: string, trap: Function): boolean {
  if (header.flags & Flag.MANAGED) return true;
  const { kind, value } = header;
  if (questions !== undefined) {
    questions.add(key);
    return false;
  }
  const asked = (questions = new Set());
  try {
    // A library may keep the object and put it to use again.
    if (kind?.freed?.(value!) === false || asked.has(key)) return false;
  } finally {
    questions = undefined;
  }
  // A library may also look at its own dead objects.
  return !isInLibrary(runningSite(trap));
}

function touch(receiver: unknown, key: string | symbol, action: string, trap: Function): void {
  if (typeof key === "symbol" || HARMLESS.has(key)) return;
  const header = anyHeaderOf(receiver);
  if (header === undefined || (header.flags & Flag.DEAD) === 0 || !isMisuse(header, key, trap)) return;
  const error = misuse(`was used after it was deallocated: .${key} was ${action}.`, header);
  Error.captureStackTrace(error, trap);
  throw error;
}

function get(target: object, key: string | symbol, receiver: unknown): unknown {
  touch(receiver, key, "read", get);
  return Reflect.get(target, key, receiver);
}

function set(target: object, key: string | symbol, value: unknown, receiver: unknown): boolean {
  touch(receiver, key, "written", set);
  return Reflect.set(target, key, value, receiver);
}

/** A library object keeps its own properties, which its library may still need. */
export function makeZombie({ flags, value }: Header): void {
  const real = Reflect.getPrototypeOf(value!);
  if (real === null || realPrototypes.has(real)) return;
  let zombie = zombiePrototypes.get(real);
  if (zombie === undefined) {
    zombiePrototypes.set(real, (zombie = new Proxy(Object.create(real) as object, { get, set })));
    realPrototypes.set(zombie, real);
  }
  if (!Reflect.setPrototypeOf(value!, zombie) || (flags & Flag.MANAGED) === 0) return;
  for (const key of Object.keys(value!).reverse()) Reflect.deleteProperty(value!, key);
}

/** For a library object that its library has given out again. */
export function revive(value: object): void {
  const real = realPrototypes.get(Reflect.getPrototypeOf(value)!);
  if (real !== undefined) Reflect.setPrototypeOf(value, real);
}
