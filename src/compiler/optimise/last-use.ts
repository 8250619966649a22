// Plain memory goes right after its last use: at the first chance, on each path, once it is no longer needed.
import { type Graph, type Slot, type Step, within } from "../ir/graph.ts";
import { Liveness } from "../ir/liveness.ts";
import { Needs } from "../ir/needs.ts";
import { filledBy, takenBy } from "../ir/operations.ts";
import { dropReleases } from "./rewrites.ts";

function releases(step: Step | undefined, slot: Slot): boolean {
  return step?.operation.kind === "release" && step.operation.slots.includes(slot);
}

export function releaseAfterLastUse(graph: Graph): void {
  dropReleases(graph, new Set(graph.slots.filter(({ plain }) => plain)));
  /** The slots that may still be full when control leaves their scope other than by a throw. */
  const outstanding = new Set<Slot>();
  for (const [slot, { readers, writers }] of new Needs(graph).slots) {
    if (writers.length === 0) continue;
    if (!slot.plain) outstanding.add(slot);
    if (!slot.plain && !slot.unsure) continue;
    const live = new Liveness(graph, slot, { readers, writers });
    const dead = new Set<Step>();
    const reach = (from: Step): void => {
      for (const next of from.next) {
        if (within(slot, next)) {
          if (!live.has(next)) dead.add(next);
        } else if (next !== from.handler) outstanding.add(slot);
      }
    };
    for (const step of [...live.landmarks, ...writers]) {
      // Before its first writer, a slot that only some paths fill is live but empty.
      if (!takenBy(step.operation).includes(slot) && (slot.kind === "variable" || step.id >= writers[0].id))
        reach(step);
    }
    for (const step of dead) {
      const { operation } = step;
      if (operation.kind !== "release") {
        if (filledBy(operation) !== slot) reach(step);
      } else if (slot.plain) operation.slots.push(slot);
      else if (!releases(step, slot) && !releases(step.next[0], slot)) operation.ifPlain.push(slot);
    }
  }
  for (const scope of graph.blocks)
    if (!scope.catches) scope.guards = scope.guards.filter((slot) => outstanding.has(slot));
}
