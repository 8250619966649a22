// What a function value is: compiled, noted or foreign. The mark is on the function, so it holds however that is called.
import type { Frame } from "./frame.ts";
import { shared } from "./shared.ts";
import { Target } from "./stamp.ts";

export type Callable = (this: unknown, ...args: unknown[]) => unknown;

/** The marks of compiled functions. A function with no mark is foreign, even if it is the project's. */
export const enum Compiled {
  /** It counts whatever it keeps of its arguments. */
  BORROWS = 1,
  /** It also takes part in the hand-off of its result. */
  GIVES = 2,
  /** A class with no constructor of its own, which gives its arguments to its base class. */
  FORWARDS = 3,
}

/** Makes a call, and leaves a reference to its result in `frame[slot]`. `awaited`: its promise is handled at once. */
export type Apply = (
  frame: Frame,
  slot: number,
  fn: Callable,
  receiver: unknown,
  args: unknown[],
  awaited?: boolean,
) => unknown;

/** The mark of a function that has notes. */
export interface Noted {
  call?: Apply;
  construct?: Apply;
  /** The function is the language's own, so the runtime may call it directly to do its work. */
  native?: boolean;
  /** The note belongs to this very function, and so outranks the note of the type through which it is called. */
  returned?: boolean;
  /** A class whose constructor keeps `this` nowhere. */
  inert?: boolean;
}

export type Mark = Compiled | Noted;

class Marked extends Target {
  #mark: Mark;

  constructor(fn: object, mark: Mark) {
    super(fn);
    this.#mark = mark;
  }

  static read(this: void, fn: unknown): Mark | undefined {
    return typeof fn === "function" && #mark in fn ? fn.#mark : undefined;
  }

  /** The first mark stays. Newer engines refuse one on a frozen function, which is then foreign. */
  static write(this: void, fn: unknown, mark: Mark): void {
    if (typeof fn !== "function" || #mark in fn) return;
    try {
      new Marked(fn, mark);
    } catch {
      // Asking first would cost more than the mark, for each closure that is made.
    }
  }
}

export const { read: markOf, write: mark } = shared("mark", Marked);

/** A second mark, on the methods of classes alone. They have few hidden classes, so it is quicker to read. */
class Method extends Target {
  #mark: Compiled;

  constructor(fn: object, mark: Compiled) {
    super(fn);
    this.#mark = mark;
  }

  static read(this: void, fn: unknown): Compiled | undefined {
    return typeof fn === "function" && #mark in fn ? fn.#mark : undefined;
  }

  static write(this: void, fn: unknown): void {
    const found = markOf(fn);
    if (typeof fn === "function" && typeof found === "number" && !(#mark in fn)) new Method(fn, found);
  }
}

export const { read: methodMarkOf, write: markMethod } = shared("method", Method);

export function isCompiled(fn: unknown): boolean {
  return typeof markOf(fn) === "number";
}

/** Marks a function that takes part in the hand-off. */
export function gives<T>(fn: T): T {
  mark(fn, Compiled.GIVES);
  return fn;
}

/** Marks a function or class that counts what it keeps of its arguments, and gives nothing counted. */
export function borrows<T>(fn: T): T {
  mark(fn, Compiled.BORROWS);
  return fn;
}

export function forwards(Class: unknown): void {
  mark(Class, Compiled.FORWARDS);
}

interface Member {
  get?: unknown;
  set?: unknown;
  value?: unknown;
}

/** Marks the methods and getters in `giving`, and the methods and setters in `borrowing`. */
export function markMembers<T extends object>(owner: T, giving: PropertyKey[], borrowing: PropertyKey[] = []): T {
  const memberAt = (key: PropertyKey): Member => Object.getOwnPropertyDescriptor(owner, key) ?? {};
  for (const { get, value } of giving.map(memberAt)) gives(get ?? value);
  for (const { set, value } of borrowing.map(memberAt)) borrows(set ?? value);
  return owner;
}

/** As `markMembers`, for a class or its prototype. The instances own what these methods capture. */
export function markMethods(owner: object, giving: PropertyKey[], borrowing: PropertyKey[] = []): void {
  markMembers(owner, giving, borrowing);
  for (const key of [...giving, ...borrowing]) markMethod(Object.getOwnPropertyDescriptor(owner, key)?.value);
}

/** The innermost decorator of a decorated method or getter, in either of the two forms that decorators have. */
export function markDecorated(
  as: (fn: unknown) => void,
): (value: unknown, context: unknown, property?: Member) => void {
  return (value, _, property) => {
    as(property === undefined ? value : (property.get ?? property.value));
  };
}
