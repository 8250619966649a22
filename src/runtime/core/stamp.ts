// Where a header lives: in a private field on the counted object itself, which no other code can see.
import type { Header } from "./header.ts";
import { shared } from "./shared.ts";

/**
 * The constructor returns `value`, so a subclass adds its private fields to that. With no base, nothing is allocated.
 */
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

  /**
   * A copy of `read` for arrays. The engine specialises each copy to the hidden classes that it sees, which are few.
   */
  static readArray(this: void, value: unknown[]): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** A copy of `read` for functions. */
  static readFunction(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** A copy of `read` for the plain data that packages are called with. */
  static readPlain(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** A copy of `read` for packages' instances that have private fields. */
  static readInstance(this: void, value: object): Header | undefined {
    return #header in value ? value.#header : Stamp.side?.get(value);
  }

  /** As `read`, without testing for the field. That is quicker, but a miss throws, so the first miss turns it off. */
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

  /** Stamps `value` without testing first. Returns false, slowly, if it has a stamp or refuses one. */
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
