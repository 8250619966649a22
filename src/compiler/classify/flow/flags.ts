// What the flow graph knows of the values in a place, besides their shapes.
import type { Node } from "typescript/ast";

/** The value may have a header. */
export const COUNTED = 1;
/** The value may be or hold something other than plain memory, so it lasts to the end of its scope. */
export const NOT_PLAIN = 2;
/** Only the value's header can say whether it is plain memory. */
export const UNSURE = 4;
/** The value may come from opaque code, which the graph does not show: the platform, a library or foreign code. */
export const OPAQUE = 8;
/** The value may come from a library that has notes. */
export const LIBRARY = 16;
/** The value may come from foreign code, so its type may be false, and it may lead to a library. */
export const FOREIGN = 32;
/** The value may be a function that reads `this`. Shapes say so too, but less exactly once they have been merged. */
export const READS_THIS = 64;
/** The value may have come straight from `any` or a cast, so the type of the next place may be false. */
export const UNCHECKED = 128;

/** The flags of a value that the compiler makes for its own use, and keeps to the end of its scope or expression. */
export const LASTING = COUNTED | NOT_PLAIN;
/** The flags that a holder takes from its contents. */
export const HELD = COUNTED | NOT_PLAIN | UNSURE;
export const SOURCES = OPAQUE | LIBRARY | FOREIGN;
/** The flags of a value that could be anything. */
export const UNKNOWN = OPAQUE | COUNTED | UNSURE;

/** What a place's type adds to, or takes from, the flags that reach it. */
export type Sieve = (flags: number, node?: Node) => number;

/** The sieve of a typed array's place. Nothing counted is in it, unless its type may be false. */
export const onlyBytes: Sieve = (flags) => (flags & UNCHECKED ? flags : flags & ~HELD);
