// A value that is not needed again passes its reference on, in place of a retain and a release.
import { type Graph, mayBePlain, type Slot, type Step } from "../ir/graph.ts";
import { livenessOf } from "../ir/liveness.ts";
import { Needs } from "../ir/needs.ts";
import { filledBy, type Load, type Move, type Own, type Store, takenBy } from "../ir/operations.ts";
import { dropReleases } from "./rewrites.ts";

/**
 * Gives a test of whether a step may give a slot's reference away: no other operand, and no later step, needs it.
 * With `isOptional`, the runtime does that only if the slot turns out to own plain memory.
 */
export function lastUses(graph: Graph, known?: Needs, isOptional = false): (step: Step, slot: Slot) => boolean {
  let liveness: ReturnType<typeof livenessOf> | undefined;
  return (step, slot) => {
    const needs = (known ??= new Needs(graph));
    const filled = filledBy(step.operation);
    if (needs.of(slot).writers.length === 0 || (slot.startsLent && !isOptional) || slot === filled) return false;
    // Something that must last to the end of its scope can only move to a place that outlasts the scope.
    const isPlain = isOptional ? mayBePlain(slot) : slot.plain;
    if (slot.kind === "variable" && !isPlain && filled?.kind !== "result" && filled?.kind !== "pending") return false;
    if (needs.at(step).indexOf(slot) !== needs.at(step).lastIndexOf(slot)) return false;
    return !(liveness ??= livenessOf(graph, needs))(slot).after(step);
  };
}

export function moving(operation: Load | Store, from: Slot): Move {
  const { into, uses, access, value } = operation;
  return {
    kind: "move",
    into,
    uses,
    access,
    value,
    from,
    initialises: operation.kind === "load" || operation.initialises,
  };
}

/** Moves references into variables, results and holders. */
export function moveLastUses(graph: Graph): void {
  const needs = new Needs(graph);
  const isLast = lastUses(graph, needs);
  const emptied = new Set<Slot>();
  for (const step of graph.steps) {
    const { operation } = step;
    if (operation.kind === "literal")
      operation.takes = operation.elements.flatMap((slot) => (slot !== undefined && isLast(step, slot) ? slot : []));
    else if (operation.kind === "keep")
      operation.takes = !operation.effect && operation.from !== undefined && isLast(step, operation.from);
    else if (operation.kind === "store" && operation.from !== undefined && isLast(step, operation.from)) {
      const { from, into, value } = operation;
      const { readers, writers } = needs.of(from);
      if (from.kind === "temporary" && operation.initialises && writers.length === 1 && readers.length === 1) {
        // The value can be put where it is going in the first place.
        (writers[0].operation as Own).into = into;
        step.operation = { kind: "evaluate", uses: [], access: "any", value };
        emptied.add(from);
      } else step.operation = moving(operation, from);
    }
    for (const slot of takenBy(step.operation)) emptied.add(slot);
  }
  dropReleases(graph, emptied);
}

/** Moves a reference out of a variable that is read for the last time, where the read could not borrow. */
export function moveLastReads(graph: Graph): void {
  const isLast = lastUses(graph);
  for (const step of graph.steps) {
    const { operation } = step;
    if (operation.kind === "load" && operation.from?.plain && isLast(step, operation.from))
      step.operation = moving(operation, operation.from);
  }
}
