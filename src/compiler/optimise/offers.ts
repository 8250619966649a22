// Arguments are borrowed, so one that is used only at the start of a long call would last to its end. Where the caller
// needs it no more, it offers its reference, and a callee of the same file takes that and releases it after its last use.
import type { Node } from "typescript/ast";
import type { Graph, Step } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import type { Operation, Parameter } from "../ir/operations.ts";
import { lastUses } from "./moves.ts";

const ALLOCATES = new Set<Operation["kind"]>(["own", "wrap", "literal", "make", "visit"]);

/** The parameters that a function is done with while it still allocates, by position. */
function takersOf(graph: Graph): Map<number, Step<Parameter>> {
  const needs = new Needs(graph);
  const lastAllocation = graph.steps.findLast(({ operation }) => ALLOCATES.has(operation.kind))?.id ?? 0;
  const takers = new Map<number, Step<Parameter>>();
  for (const step of graph.steps) {
    const { operation } = step;
    if (operation.kind !== "parameter" || !operation.slot.plain || needs.isBorrowed(operation.slot)) continue;
    const { readers, writers } = needs.of(operation.slot);
    const doneAt = writers.at(0)?.id ?? readers.at(-1)?.id ?? 0;
    if (doneAt < lastAllocation) takers.set(operation.position, step as Step<Parameter>);
  }
  return takers;
}

export function offerLastArguments(graphs: readonly Graph[]): void {
  const units = new Map<Node | undefined, Graph>(graphs.map((graph) => [graph.node, graph]));
  const takers = new Map<Graph, Map<number, Step<Parameter>>>();
  const accepted = new Set<Step<Parameter>>();
  for (const graph of graphs) {
    const isLast = lastUses(graph);
    for (const step of graph.steps) {
      const { operation } = step;
      if (operation.kind !== "call" || operation.passes === undefined || !units.has(operation.callee)) continue;
      const callee = units.get(operation.callee)!;
      if (!takers.has(callee)) takers.set(callee, takersOf(callee));
      const parameters = takers.get(callee)!;
      const { slots } = operation.passes;
      const position = slots.findIndex((slot, index) => slot?.plain && parameters.has(index) && isLast(step, slot));
      if (position < 0) continue;
      step.operation = { ...operation, kind: "offer", from: slots[position]! };
      accepted.add(parameters.get(position)!);
    }
  }
  for (const step of accepted) {
    const { slot, value } = step.operation;
    Object.assign(slot, { kind: "variable", startsLent: true });
    (step as Step).operation = { kind: "accept", into: slot, uses: [], access: "any", value };
  }
}
