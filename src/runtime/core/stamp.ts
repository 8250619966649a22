// Where a header lives: in a private field on the counted object itself, which no other code can see.
import type { Header } from "./header.ts";
import { shared } from "./shared.ts";

/** A subclass puts its private fields on the object that this is given. With no base, no object is made first. */
export class Target extends null {
  constructor(value: object) {
    return value;
  }
}

const guess = { missed: false };

class Stamp extends Target {
  #header: Header;

  constructor(value: object, header: Header) {
    super(value);
    this.#header = header;
  }

  /** For objects that refuse private fields, as non-extensible ones do in newer engines. */
  static side: WeakMap<object, Header> | undefined;

  static read(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** The same. The engine specialises each copy to the shapes that it sees, and arrays have few. */
  static readArray(this: void, value: unknown[]): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** Another copy, for functions, which have few shapes too. */
  static readFunction(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** Another copy, for the plain data that packages are called with. */
  static readPlain(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** Another, for their instances that have private fields, which are of few classes. */
  static readInstance(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** The same, with no asking first. That is quicker, but a miss throws, so one miss ends it. */
  static readLikely(this: void, value: object): Header | undefined {
    try {
      if (!guess.missed) return (value as Stamp).#header;
    } catch {
      guess.missed = true;
    }
    return Stamp.read(value);
  }

  /** For an object that no other code has seen. Outside a `try`, the engine inlines all of this. */
  static writeFresh(this: void, value: object, header: Header): void {
    new Stamp(value, header);
  }

  /** Fails, slowly, if `value` has a stamp or refuses one. Success saves asking first. */
  static attempt(this: void, value: object, header: Header): boolean {
    try {
      new Stamp(value, header);
      return true;
    } catch {
      return false;
    }
  }

  /** `stale` says that `value` may have a stamp. */
  static write(this: void, value: object, header: Header, stale?: boolean): void {
    if (!(stale && #header in value) && Stamp.attempt(value, header)) return;
    if (#header in value) value.#header = header;
    else (Stamp.side ??= new WeakMap()).set(value, header);
  }
}

export const {
  read: readStamp,
  readArray: readArrayStamp,
  readFunction: readFunctionStamp,
  readPlain: readPlainStamp,
  readInstance: readInstanceStamp,
  readLikely: readLikelyStamp,
  writeFresh: writeFreshStamp,
  attempt: attemptStamp,
  write: writeStamp,
} = shared("stamp", Stamp);
