// Plain memory goes right after its last use: at the first point, on each path, at which it is no longer needed.
import { accessesOf, type Graph, movesOut, type Step, within } from "../ir.ts";
import { Liveness } from "../liveness.ts";

export function releaseAfterLastUse(graph: Graph): void {
  for (const step of graph.steps) step.releases &&= step.releases.filter((slot) => !slot.plain);
  for (const [slot, { readers, writers }] of accessesOf(graph)) {
    if (!(slot.plain || slot.unsure) || writers.length === 0 || slot.kind === "result") continue;
    const live = new Liveness(graph, slot, { readers, writers });
    const dead = new Set<Step>();
    slot.releasedEarly = slot.plain && slot.kind === "variable" && slot.last !== Infinity;
    const reach = (from: Step): void => {
      for (const next of from.next) {
        if (!within(slot, next)) slot.releasedEarly &&= next === from.handler;
        else if (!live.has(next)) dead.add(next);
      }
    };
    for (const step of [...live.landmarks, ...writers]) {
      // Before its first writer, a slot that only some paths fill is live but empty.
      if (!movesOut(step, slot) && (slot.kind === "variable" || step.id >= writers[0].id)) reach(step);
    }
    for (const step of dead) {
      if (step.op !== "point") {
        if (step.fills !== slot) reach(step);
      } else if (slot.plain) step.releases!.push(slot);
      else if (![step, step.next[0]].some((each) => each?.releases?.includes(slot))) (step.eases ??= []).push(slot);
    }
  }
}
