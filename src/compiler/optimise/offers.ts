// Arguments are borrowed, so one that is used only at the start of a long call would last to its end. Where the caller
// needs it no more, it offers its reference, and a callee of the same file takes that and releases it after its last use.
import type { Node } from "typescript/ast";
import { accessesOf, type Graph, type Step } from "../ir.ts";
import { lastUses } from "./moves.ts";

/** The steps at which a function could take its arguments, for those that it is done with while it still allocates. */
function takersOf(graph: Graph): Map<number, Step> {
  const accesses = accessesOf(graph);
  const lastAllocation = graph.steps.findLast((step) => step.op === "own")?.id ?? 0;
  const takers = new Map<number, Step>();
  for (const step of graph.steps) {
    const { parameter } = step;
    if (parameter === undefined || !parameter.slot.plain) continue;
    const { readers, writers } = accesses.get(parameter.slot)!;
    const doneAt = writers.at(0)?.id ?? readers.reduce((last, { id }) => Math.max(last, id), 0);
    if (doneAt < lastAllocation) takers.set(parameter.position, step);
  }
  return takers;
}

function accept(graph: Graph, step: Step): void {
  const { slot } = step.parameter!;
  step.op = "own";
  step.fills = slot;
  if (slot.kind !== "borrowed") return;
  slot.index = graph.slots.reduce((last, { index }) => Math.max(last, index), 0) + 1;
  slot.kind = "variable";
  slot.startsBorrowed = true;
}

export function offerLastArguments(graphs: readonly Graph[]): void {
  const takers = new Map<Node, [Graph, Map<number, Step>]>();
  for (const graph of graphs)
    if (graph.steps.some((step) => step.parameter)) takers.set(graph.node, [graph, takersOf(graph)]);
  const accepted: [Graph, Step][] = [];
  for (const graph of graphs) {
    const calls = graph.steps.filter((step) => step.passes !== undefined && takers.has(step.passes.callee));
    const isLast = calls.length > 0 ? lastUses(graph) : undefined;
    for (const step of calls) {
      const [callee, steps] = takers.get(step.passes!.callee)!;
      const position = step.passes!.slots.findIndex(
        (slot, index) =>
          slot?.plain &&
          steps.has(index) &&
          step.reads.indexOf(slot) === step.reads.lastIndexOf(slot) &&
          isLast!(step, slot),
      );
      if (position < 0) continue;
      step.offered = step.passes!.slots[position];
      accepted.push([callee, steps.get(position)!]);
    }
  }
  for (const [graph, step] of accepted) accept(graph, step);
}
