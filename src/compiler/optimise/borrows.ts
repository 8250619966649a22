// Drops a retain, and its release, where something else provably keeps the value alive for as long as it is needed.
import type { Graph, Slot, Step } from "../ir/graph.ts";
import { livenessOf, liveRange } from "../ir/liveness.ts";
import { Needs } from "../ir/needs.ts";
import { filledBy, type Load, type Operation, takenBy, type Wrap } from "../ir/operations.ts";
import type { Summaries } from "../summarise/index.ts";
import { borrowing, consumes, dropReleases, MAX_RANGE, mayRelease, runsOtherCode } from "./rewrites.ts";

const awaits = (operation: Operation): boolean => operation.kind === "use" && operation.awaits === true;

/** Whether keeping `source` for as long as a variable is needed costs no memory. */
function outlasts(source: Slot, fragile: boolean): boolean {
  return source.kind !== "temporary" && (source.kind === "parameter" || !source.plain || !fragile);
}

/**
 * Drops the temporary that reading a local makes, unless the local is overwritten while the value is in use. The
 * temporary would change the order of deallocation, so this runs even with the optimiser off.
 */
export function borrowLocals(graph: Graph, summaries: Summaries): void {
  borrowRetains(
    graph,
    summaries,
    (load) => load.kind === "load" && load.from !== undefined && load.into.kind === "temporary" && !load.into.plain,
  );
}

export function borrowRetains(graph: Graph, summaries: Summaries, considers?: (load: Load | Wrap) => boolean): void {
  const needs = new Needs(graph);
  const moved = new Set(graph.steps.flatMap(({ operation }) => takenBy(operation)));
  const borrowed = new Set<Slot>();
  const everAwaits = graph.steps.some(({ operation }) => awaits(operation));
  const liveness = livenessOf(graph, needs);
  const isNeededAnyway = (source: Slot, steps: readonly Step[]): boolean =>
    source.kind === "variable" && steps.every((step) => liveness(source).has(step));
  /** Keeping a holder for longer keeps all else that it owns, unless something keeps that holder as long. */
  const lastsAnyway = (source: Slot, steps: readonly Step[]): boolean => {
    if (source.kind === "parameter" || !(source.plain || source.unsure) || isNeededAnyway(source, steps)) return true;
    const [writer, ...others] = needs.of(source).writers;
    if (others.length > 0 || writer === undefined) return false;
    return (writer.operation.kind === "load" && writer.operation.lent && !everAwaits) || isSteady(writer, steps);
  };
  const isSteady = (step: Step, steps: readonly Step[]): boolean =>
    step.operation.kind === "load" &&
    step.operation.steady &&
    needs.at(step).every((source) => lastsAnyway(source, steps));
  // Go backwards, so that a value's source has gained its borrowers' readers before it is judged itself.
  for (const step of graph.steps.toReversed()) {
    const { operation } = step;
    if (operation.kind !== "load" && operation.kind !== "wrap") continue;
    const slot = operation.into;
    const { readers, writers } = needs.of(slot);
    if (moved.has(slot) || considers?.(operation) === false) continue;
    if (writers.length > 1 || (readers.at(-1)?.id ?? 0) - step.id > MAX_RANGE) continue;
    const sources = needs.at(step);
    const steady = isSteady(step, readers);
    const fragile = (operation.fragile && !steady) || operation.uses.some((each) => needs.isBorrowed(each));
    const costsNothing = (source: Slot): boolean => outlasts(source, fragile) || isNeededAnyway(source, readers);
    // A variable that is not plain memory lasts to the end of its scope, as only what the caller lends is sure to.
    const lent = operation.kind === "load" && operation.lent;
    const isLent = !fragile && !(lent && everAwaits) && sources.every(({ kind }) => kind === "parameter");
    if (slot.kind === "variable" && !slot.endsUnit && !(slot.plain ? sources.every(costsNothing) : isLent)) continue;
    // A temporary that is not plain memory lasts to the end of its expression, however soon it was last needed.
    if (!slot.plain && fragile) {
      if (slot.last - step.id > MAX_RANGE) continue;
      if (graph.steps.slice(step.id + 1, slot.last + 1).some((each) => runsOtherCode(each.operation, summaries)))
        continue;
    }
    const endangers = ({ id, operation: other }: Step): boolean =>
      (id > step.id || slot.kind === "variable") &&
      ((fragile && mayRelease(other, summaries, borrowed)) ||
        (lent && awaits(other)) ||
        sources.some((source) => filledBy(other) === source || takenBy(other).includes(source)) ||
        consumes(other));
    if ([...liveRange(slot, readers)].some(endangers)) continue;
    step.operation = { ...borrowing(operation), fragile: operation.fragile && !steady };
    borrowed.add(slot);
    for (const source of sources) for (const reader of readers) needs.of(source).readers.push(reader);
  }
  dropReleases(graph, borrowed);
}
