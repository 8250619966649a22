// The verify pass: on every path, nothing is released while it is needed and nothing is left behind.
// A throw or a return needs no check, because the enclosing `finally` releases whatever is left.
import { accessesOf, type Graph, movesOut, type Slot, type Step, within } from "./ir.ts";
import { Liveness, Stretches } from "./liveness.ts";

function empties(step: Step, slot: Slot): boolean {
  return movesOut(step, slot) || step.releases?.includes(slot) === true;
}

/** Returns what is wrong with the graph, which would be a fault in the compiler. */
export function verify(graph: Graph): string | undefined {
  const emptiers = new Map<Slot, Step[]>(graph.slots.map((slot) => [slot, []]));
  for (const step of graph.steps) {
    for (const slot of step.releases ?? []) emptiers.get(slot)!.push(step);
    for (const slot of [...(step.gives ?? []), ...(step.eases ?? [])]) emptiers.get(slot)!.push(step);
    if (step.moves) emptiers.get(step.from!)!.push(step);
  }
  for (const [slot, { readers, writers }] of accessesOf(graph)) {
    if (slot.unused && readers.length + writers.length > 0) return `${slot.name} is used after it was optimised away`;
    if (writers.length === 0) continue;
    const live = new Liveness(graph, slot, { readers, writers });
    for (const step of emptiers.get(slot)!) {
      if (live.has(step) && step.fills !== slot && live.after(step))
        return `${slot.name} is released before its last use`;
    }
    if (slot.kind !== "temporary" && !slot.releasedEarly) continue;
    const full = new Set(writers);
    const stretches = new Stretches(graph, slot, writers, emptiers.get(slot)!);
    for (const step of full) {
      const last = stretches.after(step);
      for (const next of last === undefined ? step.next : [last]) {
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
