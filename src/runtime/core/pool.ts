// Autorelease pools: one stack of pending releases per thread, and a mark in it for each open pool.
import { type Header } from "./header.ts";
import { drop } from "./release.ts";
import { atTaskEnd } from "./run-loop.ts";
import { shared } from "./shared.ts";

export interface PoolMark {
  /** The index in the stack at which the pool's entries start. */
  base: number;
  /** The pool's index among the open pools. */
  depth: number;
}

const state = shared("pool", { entries: [] as Header[], open: [] as PoolMark[], drainDue: false });

/** Once the stack has been this tall, emptying it gives its memory back. */
const TALL = 4096;

function drainAtTaskEnd(): void {
  state.drainDue = true;
  atTaskEnd("pool", () => {
    try {
      closePools({ base: 0, depth: 0 });
    } finally {
      state.drainDue = false;
    }
  });
}

/** The innermost pool takes over one reference. */
export function addToPool(header: Header): void {
  state.entries.push(header);
  if (!state.drainDue) drainAtTaskEnd();
}

export function poolHeight(): number {
  return state.entries.length;
}

/** Takes back the innermost pool's newest entry, if it is `header` and was added at or above `floor`. */
export function takeFromPool(header: Header, floor: number): boolean {
  const { entries, open } = state;
  const top = entries.length - 1;
  if (top < floor || entries[top] !== header || (open.length > 0 && top < open[open.length - 1].base)) return false;
  entries.pop();
  return true;
}

export function openPool(): PoolMark {
  const mark = { base: state.entries.length, depth: state.open.length };
  state.open.push(mark);
  if (!state.drainDue) drainAtTaskEnd();
  return mark;
}

export function isOpen(mark: PoolMark): boolean {
  return state.open[mark.depth] === mark;
}

/** Drains a pool and all that were opened after it, newest entry first. What a `dealloc` adds joins the drain. */
export function closePools({ base, depth }: PoolMark): void {
  const { entries, open } = state;
  const tall = entries.length > TALL;
  let errors: unknown[] | undefined;
  while (open.length > depth) open.pop();
  while (entries.length > base) {
    try {
      drop(entries.pop());
    } catch (error) {
      (errors ??= []).push(error);
    }
  }
  // Setting the length trims the backing store, which popping does not.
  if (tall) entries.length = Math.min(base, entries.length);
  if (errors !== undefined) throw errors[0];
}
