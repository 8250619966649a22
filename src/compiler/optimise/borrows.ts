// Drops a retain, and its release, where something else provably keeps the value alive for as long as it is needed.
import { accessesOf, type Graph, liveRange, movesOut, type Slot, type Step } from "../ir.ts";
import { livenessOf } from "../liveness.ts";

/** A longer range nearly always has an effect in it, and looking costs time. */
export const MAX_RANGE = 400;

function endangers(step: Step, hazard: Step["hazard"]): boolean {
  if (hazard === "none") return false;
  if (hazard !== "effects") return step.fills === hazard;
  // Releasing anything but plain memory can run a `dealloc`.
  return step.effect === true || (step.op === "store" && !step.initialises && !step.dropped && !step.fills!.plain);
}

/** Whether anything but a variable's own value can be freed here. */
export function mayRelease(step: Step): boolean {
  return endangers(step, "effects") || step.releases?.some((slot) => !slot.plain && !slot.unused) === true;
}

/** Whether keeping `source` for as long as a variable is needed costs no memory. */
function outlasts(source: Slot, step: Step): boolean {
  return source.kind !== "temporary" && (source.kind === "borrowed" || !source.plain || step.hazard !== "effects");
}

/**
 * A local that nothing overwrites while it is in use is no temporary. That shows in the order of deallocation, so this
 * runs even with the optimiser off.
 */
export function borrowLocals(graph: Graph): void {
  borrowRetains(graph, (step) => typeof step.hazard === "object" && !step.fills!.plain);
}

export function borrowRetains(graph: Graph, considers: (step: Step) => boolean = () => true): void {
  const accesses = accessesOf(graph);
  const moved = new Set(graph.steps.flatMap((step) => (step.moves ? [step.from!] : (step.gives ?? []))));
  const liveness = livenessOf(graph, accesses);
  const isNeededAnyway = (source: Slot, steps: readonly Step[]): boolean =>
    source.kind === "variable" && steps.every((step) => liveness(source).has(step));
  // Last first, so that a value's source learns how long it is really needed before it is judged itself.
  for (const step of graph.steps.toReversed()) {
    const slot = step.fills;
    if (slot === undefined || step.hazard === undefined || step.moves || moved.has(slot) || !considers(step)) continue;
    const { readers, writers } = accesses.get(slot)!;
    if (writers.length > 1 || (readers.at(-1)?.id ?? 0) - step.id > MAX_RANGE) continue;
    const costsNothing = (source: Slot): boolean => outlasts(source, step) || isNeededAnyway(source, readers);
    if (slot.kind === "variable" && !(slot.plain && step.reads.every(costsNothing))) continue;
    const range = [...liveRange(slot, readers)].filter((each) => each.id > step.id || slot.kind === "variable");
    // A temporary that is not plain memory lasts to the end of its expression, however soon it was last needed.
    if (!slot.plain && step.hazard === "effects") {
      if (slot.last - step.id > MAX_RANGE) continue;
      if (graph.steps.slice(step.id + 1, slot.last + 1).some((each) => endangers(each, "effects"))) continue;
    }
    const unsafe = (each: Step): boolean =>
      (step.hazard === "effects" ? mayRelease(each) : endangers(each, step.hazard)) ||
      step.reads.some((source) => movesOut(each, source) || (slot.kind === "variable" && each.fills === source)) ||
      each.consumes !== undefined;
    if (range.some(unsafe)) continue;
    slot.unused = step.dropped = true;
    step.fills = undefined;
    for (const reader of readers) {
      reader.reads = [...reader.reads.filter((each) => each !== slot), ...step.reads];
      if (reader.from === slot) reader.from = undefined;
      for (const source of step.reads) accesses.get(source)!.readers.push(reader);
    }
  }
  for (const step of graph.steps) step.releases &&= step.releases.filter((slot) => !slot.unused);
}
