// What several optimisations ask of an operation, or do to a graph.
import type { Graph, Slot } from "../ir/graph.ts";
import type { Borrow, Literal, Load, Operation, Store, Wrap } from "../ir/operations.ts";
import type { Summaries } from "../summarise/index.ts";

/** A longer range nearly always has an effect in it, and looking costs time. */
export const MAX_RANGE = 400;

/** Whether other code may run here: a call's, or the `dealloc` of what a store replaces. */
export function runsOtherCode(operation: Operation, summaries: Summaries): boolean {
  if (operation.kind === "store" || operation.kind === "move") return !operation.initialises && !operation.into.plain;
  return summaries.hasEffect(operation);
}

/** Whether a fragile value can be freed here. `borrowed` are slots that are still listed, but have nothing to release. */
export function mayRelease(operation: Operation, summaries: Summaries, borrowed?: ReadonlySet<Slot>): boolean {
  if (operation.kind !== "release") return runsOtherCode(operation, summaries);
  return operation.slots.some((slot) => !slot.plain && !borrowed?.has(slot));
}

export function consumes(operation: Operation): boolean {
  return operation.kind === "call" && operation.consumes.length > 0;
}

/** The operation that gives the same value, and no reference. */
export function borrowing(operation: Load | Store | Wrap | Literal, isBare = false): Borrow {
  const { into, uses, access, value } = operation;
  const [fragile, lent] = ["fragile" in operation && operation.fragile, "lent" in operation && operation.lent];
  return { kind: "borrow", into, uses, access, value, fragile, lent, isBare };
}

/** Drops the releases of slots that no longer need them. */
export function dropReleases({ steps }: Graph, slots: ReadonlySet<Slot>): void {
  if (slots.size === 0) return;
  for (const { operation } of steps)
    if (operation.kind === "release" && operation.slots.length > 0)
      operation.slots = operation.slots.filter((slot) => !slots.has(slot));
}
