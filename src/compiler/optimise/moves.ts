// A value that is not needed again passes its reference on, in place of a retain and a release.
import { accessesOf, type Graph, type Slot, type Step } from "../ir.ts";
import { livenessOf } from "../liveness.ts";

/** Says whether a step is the last to need a slot that may go before the end of its scope. */
export function lastUses(graph: Graph): (step: Step, slot: Slot) => boolean {
  const liveness = livenessOf(graph, accessesOf(graph));
  return (step, slot) => {
    if (slot.unused || slot.startsBorrowed || slot.kind === "borrowed" || slot === step.fills) return false;
    // Something that must last to the end of its scope can only move to a place that outlasts the scope.
    if (slot.kind === "variable" && !slot.plain && step.fills?.kind !== "result") return false;
    return !liveness(slot).after(step);
  };
}

/** Into a variable, a result or a holder. */
export function moveLastUses(graph: Graph): void {
  const accesses = accessesOf(graph);
  const isLast = lastUses(graph);
  const moved = new Set<Slot>();
  for (const step of graph.steps) {
    const { from, fills, offers, reads } = step;
    // A holder may be given one value twice, or be kept alive by the value itself.
    step.gives = offers?.filter((slot) => reads.indexOf(slot) === reads.lastIndexOf(slot) && isLast(step, slot));
    for (const slot of step.gives ?? []) moved.add(slot);
    if (step.op !== "store" || step.dropped || from === undefined || !isLast(step, from)) continue;
    const { readers, writers } = accesses.get(from)!;
    if (from.kind === "temporary" && step.initialises && writers.length === 1 && readers.length === 1) {
      // The value can be put where it is going in the first place.
      from.mergedInto = fills;
      from.unused = step.dropped = true;
      writers[0].fills = fills;
      step.fills = undefined;
      step.reads = [];
    } else {
      step.moves = true;
      moved.add(from);
    }
  }
  for (const step of graph.steps) step.releases &&= step.releases.filter((slot) => !slot.unused && !moved.has(slot));
}

/** Out of a variable that is read for the last time, where the read could not borrow. */
export function moveLastReads(graph: Graph): void {
  const isLast = lastUses(graph);
  for (const step of graph.steps) {
    if (step.op === "retain" && !step.dropped && step.from?.plain) step.moves = isLast(step, step.from);
  }
}
