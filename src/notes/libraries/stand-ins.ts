// What stand-ins are made with. A stand-in frees a library's object after the JavaScript collector has dropped it.
import type { Handle } from "../define.ts";

/** Calls `then` after each call of one of these methods of `value`. Neither printing nor deep equality shows it. */
export function after(value: Handle, names: readonly PropertyKey[], then: (result: Handle) => void): void {
  for (const name of names) {
    if (typeof value[name] !== "function") continue;
    const own = Object.getOwnPropertyDescriptor(value, name);
    const watched = function (this: unknown, ...args: unknown[]): unknown {
      // An inherited method is looked up each time, since a test may put a spy on the prototype.
      const result = (own?.value ?? Object.getPrototypeOf(value)[name]).apply(this, args);
      then(result);
      return result;
    };
    Reflect.defineProperty(value, name, { value: watched, writable: true, configurable: true });
  }
}

/** Its constructor gives back its argument, so a subclass adds its private fields to that object. */
// oxlint-disable-next-line typescript/no-extraneous-class
class Existing {
  constructor(value: object) {
    return value;
  }
}

/** A private field is invisible, and much cheaper than an entry in a WeakMap. */
class Tied extends Existing {
  #owner: unknown;

  static tie(part: object, owner: object): void {
    const tied = #owner in part ? part : new Tied(part);
    if (tied.#owner === undefined) tied.#owner = owner;
    else if (tied.#owner !== owner) tied.#owner = new Set([tied.#owner, owner].flatMap(members));
  }
}

function members(owners: unknown): unknown[] {
  return owners instanceof Set ? [...owners] : [owners];
}

/** Keeps `owner` from the collector while `part`, which its free would break, can be reached. */
export function tie<Part>(part: Part, owner: object): Part {
  if (typeof part === "object" && part !== null && Object.isExtensible(part)) Tied.tie(part, owner);
  return part;
}

/** A new object of the class of `value`, with those of these fields that it has. */
export function copyOf(value: Handle, fields: readonly string[]): Handle {
  const copy = Object.create(Object.getPrototypeOf(value));
  for (const field of fields) {
    const descriptor = Object.getOwnPropertyDescriptor(value, field);
    if (descriptor !== undefined) Object.defineProperty(copy, field, descriptor);
  }
  return copy;
}

/** Gives the same stand-in each time, so that a free through it shows to all who hold one. */
export function once(make: (value: Handle) => Handle): (value: Handle) => Handle {
  const made = new WeakMap<object, Handle>();
  return (value) => made.get(value) ?? made.set(value, make(value)).get(value);
}

/**
 * For an object that its library's own finalizer frees. The stand-in frees nothing: it lets the runtime feel the bytes,
 * and release what the object kept. `address` is the field that is 0 once the method `free` has been called.
 */
export function leftToFinalizer(value: Handle, address: PropertyKey, free: string, bytes?: number): Handle {
  const standIn = inert(address, value[address], free, bytes);
  after(value, [free], standIn[free]);
  return standIn;
}

/**
 * A function of its own, because closures share their scope's variables, and the stand-in must not reach the original.
 */
function inert(address: PropertyKey, pointer: unknown, free: string, bytes: number | undefined): Handle {
  const standIn: Handle = { [address]: pointer, heldBytes: bytes, [free]: () => void (standIn[address] = 0) };
  return standIn;
}
