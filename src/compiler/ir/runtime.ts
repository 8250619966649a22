// Calls of the runtime. The type checker holds their names and their numbers of operands to the runtime's own.
import type { Frame } from "../../runtime/core/frame.ts";
import type * as Runtime from "../../runtime/index.ts";
import type { Code } from "./code.ts";

type Entries = typeof Runtime;
type Signature = (...operands: never) => unknown;

export type Entry = { [Name in keyof Entries]: Entries[Name] extends Signature ? Name : never }[keyof Entries];

type ParametersOf<Name extends Entry> = Parameters<Extract<Entries[Name], Signature>>;
type CodeFor<List> = { [Index in keyof List]: Code | undefined };

/** An operand that is `undefined` is left out. */
export type Operands<Name extends Entry> = CodeFor<ParametersOf<Name>>;

/** The entry points whose first two parameters say where to leave a reference. */
export type OwningEntry = {
  [Name in Entry]: ParametersOf<Name> extends [Frame, number, ...infer _] ? Name : never;
}[Entry];

/** The parameters of such an entry point, after those two. */
export type OwningOperands<Name extends OwningEntry> =
  ParametersOf<Name> extends [Frame, number, ...infer Rest] ? CodeFor<Rest> : never;

export interface Invocation {
  type: "runtime";
  entry: Entry;
  operands: readonly (Code | undefined)[];
  /** Another entry point, which is given this one and its operands. */
  through?: "sloppy" | "tagged";
}

export function runtime<Name extends Entry>(entry: Name, ...operands: Operands<Name>): Invocation {
  return { type: "runtime", entry, operands: operands as Invocation["operands"] };
}

/** A call for an operation that fills a slot. The emit pass adds the operands that name the slot. */
export function owning<Name extends OwningEntry>(entry: Name, ...operands: OwningOperands<Name>): Invocation {
  return { type: "runtime", entry, operands: operands as Invocation["operands"] };
}
