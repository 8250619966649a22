// A store whose source is not needed again takes the source's reference, in place of a retain and a release.
import { accessesOf, type Graph, isLiveAfter, liveRange, type Slot, type Step } from "../ir.ts";

export function moveLastUses(graph: Graph): void {
  const accesses = accessesOf(graph);
  const ranges = new Map<Slot, Set<Step>>();
  for (const step of graph.steps) {
    const { from, fills } = step;
    if (step.op !== "store" || from === undefined || from === fills || from.kind === "borrowed") continue;
    // Something that must last to the end of its scope can only move to a place that outlasts the scope.
    if (from.kind === "variable" && !from.plain && fills!.kind !== "result") continue;
    const { readers, writers } = accesses.get(from)!;
    if (!ranges.has(from)) ranges.set(from, liveRange(from, readers));
    if (isLiveAfter(step, ranges.get(from)!)) continue;
    if (from.kind === "temporary" && step.initialises && writers.length === 1 && readers.length === 1) {
      // The value can be put where it is going in the first place.
      from.mergedInto = fills;
      from.unused = step.dropped = true;
      writers[0].fills = fills;
      step.fills = undefined;
      step.reads = [];
    } else step.moves = true;
  }
  const moved = new Set(
    graph.steps.flatMap((step) => (step.moves && step.from!.kind === "temporary" ? [step.from!] : [])),
  );
  for (const step of graph.steps) step.releases &&= step.releases.filter((slot) => !slot.unused && !moved.has(slot));
}
