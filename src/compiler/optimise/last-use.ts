// Plain memory goes right after its last use: at the first chance, on each path, once it is no longer needed.
import { type Graph, type Slot, type Step, within } from "../ir/graph.ts";
import { Liveness } from "../ir/liveness.ts";
import { Needs } from "../ir/needs.ts";
import { filledBy, takenBy } from "../ir/operations.ts";
import { dropReleases } from "./rewrites.ts";

/** The operations that take little time, and allocate nothing of a library's. */
const BRIEF = /^(join|borrow|evaluate|load|extract|store|move|keep|literal|wrap|use|release)$/;
const MAX_BRIEF = 24;

/** Whether anything that could use the memory runs between `from` and the slot's usual release. */
function isWorthAsking(from: Step, slot: Slot): boolean {
  const reached = new Set([from]);
  for (const step of reached) {
    const { operation, next, handler } = step;
    if (operation.kind === "release" && operation.slots.includes(slot)) continue;
    const isBrief = BRIEF.test(operation.kind) && !("effect" in operation && operation.effect);
    if (!isBrief || reached.size > MAX_BRIEF) return true;
    for (const each of next) if (each !== handler && within(slot, each)) reached.add(each);
  }
  return false;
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
      else if (isWorthAsking(step, slot)) operation.ifPlain.push(slot);
    }
  }
  for (const scope of graph.blocks)
    if (!scope.catches) scope.guards = scope.guards.filter((slot) => outstanding.has(slot));
}
