// The two ways to open an autorelease pool.
/// <reference lib="esnext.disposable" preserve="true" />
import { type Frame, move, Reserved } from "../core/frame.ts";
import { type Callable, gives } from "../core/marks.ts";
import { closePools, isOpen, openPool } from "../core/pool.ts";
import { call, dropQuietly, enter, exit } from "./calls.ts";
import { thrown } from "./exceptions.ts";

/** A pool for manual code. It collects what is autoreleased until it is drained, which must be before any `await`. */
export class AutoreleasePool implements Disposable {
  readonly #mark = openPool();

  /** Releases its entries, newest first, and closes it and every pool opened after it. */
  drain(): void {
    if (!isOpen(this.#mark)) {
      throw new Error(
        "tsarc: this autorelease pool is stale: it was drained already, by itself, by an outer pool or by the end " +
          "of its task. Drain each pool once, and before any await.",
      );
    }
    closePools(this.#mark);
  }

  /** Drains it, unless that has been done. */
  [Symbol.dispose](): void {
    if (isOpen(this.#mark)) closePools(this.#mark);
  }
}

function spansAwait(): Error {
  return new Error("tsarc: an autorelease pool cannot span an await. Give autoreleasepool a synchronous callback.");
}

/** Runs `body` in a new pool, and drains the pool however `body` ends. Its result or thrown value survives. */
export function autoreleasepool<T>(body: () => T): T {
  const caller = enter();
  const frame: Frame = [undefined, undefined];
  const mark = openPool();
  let result: unknown;
  try {
    result = call(frame, 1, body as Callable, undefined, []);
    if (result instanceof Promise) throw spansAwait();
  } catch (error) {
    thrown(error, true);
    dropQuietly(frame[1]);
    if (isOpen(mark)) closePools(mark);
    throw error;
  }
  try {
    if (isOpen(mark)) closePools(mark);
    return move(frame, Reserved.RESULT, 1, result as T);
  } finally {
    exit(frame, caller, result);
  }
}

gives(autoreleasepool);
