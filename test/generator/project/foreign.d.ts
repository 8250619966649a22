// Code that tsarc does not compile, and has no notes for.

/** Reads every handle that `value` leads to: now, later, and again once it has dropped `value` itself. */
export function keep(value: unknown): void;
/** Reads all that is kept, now. */
export function review(): void;
export function pass<T>(value: T): T;
export function hold<T>(value: T): () => T;
/** The result reads the property when it is first called, and gives that value from then on. */
export function reader<T, K extends keyof T>(holder: T, key: K): () => T[K];
export function assign<T, K extends keyof T>(holder: T, key: K, value: T[K]): void;
/** Takes the first element out, keeps it, and reverses the rest. */
export function rearrange(list: unknown[]): void;
export function destroy(handle: { free(): void }): void;
export function destroyLater(handle: { free(): void }): void;
/** A handle that foreign code made. */
export function fresh(): any;
export function raise(value: unknown): void;
export function callNow<A extends unknown[], R>(fn: (...args: A) => R, ...args: A): R;
/** It keeps the result, or what is thrown. */
export function callLater<A extends unknown[]>(fn: (...args: A) => unknown, ...args: A): void;
export function defer<R>(fn: () => R): Promise<Awaited<R>>;
/** The result calls `fn`, but gives what the call before gave. */
export function lagging<A extends unknown[], R>(fn: (...args: A) => R): (...args: A) => R;
/** Calls `fn` with a handle of its own, which it frees later, and uses the result in whatever way fits. */
export function client(fn: (handle: never) => unknown): void;
export function construct<A extends unknown[], T>(Class: new (...args: A) => T, ...args: A): T;
export function gather<T>(items: Iterable<T>): T[];
export function relay<T>(items: Iterable<T>): Iterable<T>;
/** Never settles. */
export function stall(): Promise<void>;
/** Sets the second byte to 255. */
export function scribble(bytes: Uint8Array): void;
/** Keeps another view of the same bytes, and drops this one. */
export function keepBytes(bytes: Uint8Array): void;

export class Shelf<T> {
  constructor(value: T);
  value: T;
  swap(value: T): T;
  /** Calls `changed` later. */
  notify(): void;
  changed(value: T): void;
}

export const board: { slot: unknown };
