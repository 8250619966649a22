// The verify pass: on every path, nothing is released while it is needed and nothing is left behind.
// A throw or a return needs no check, because the enclosing `finally` releases whatever is left.
import { accessesOf, type Graph, isLiveAfter, liveRange, movesOut, type Slot, type Step, within } from "./ir.ts";

function empties(step: Step, slot: Slot): boolean {
  return movesOut(step, slot) || step.releases?.includes(slot) === true;
}

/** Returns what is wrong with the graph, which would be a fault in the compiler. */
export function verify(graph: Graph): string | undefined {
  for (const [slot, { readers, writers }] of accessesOf(graph)) {
    if (slot.unused && readers.length + writers.length > 0) return `${slot.name} is used after it was optimised away`;
    if (writers.length === 0) continue;
    const live = liveRange(slot, readers);
    for (const step of live) {
      if (empties(step, slot) && step.fills !== slot && isLiveAfter(step, live))
        return `${slot.name} is released before its last use`;
    }
    if (slot.kind !== "temporary" && !slot.releasedEarly) continue;
    const full = new Set(writers);
    for (const step of full) {
      for (const next of step.next) {
        if (next === step.handler) continue;
        if (!within(slot, next)) return `${slot.name} is left behind`;
        if (next.fills === slot && next.op !== "store" && !next.reads.includes(slot))
          return `${slot.name} is filled twice`;
        if (!empties(next, slot)) full.add(next);
      }
    }
  }
  return undefined;
}
