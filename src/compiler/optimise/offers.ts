// Arguments are borrowed, so one that is used only at the start of a long call would last to its end. Where the caller
// needs it no more, it offers its reference, and a callee of the same file takes that and releases it after its last use.
import type { Node } from "typescript/ast";
import type { ArgumentNote } from "../../notes/define.ts";
import { type Graph, mayBePlain, type Step } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import type { Operation, Parameter, Visit } from "../ir/operations.ts";
import { lastUses } from "./moves.ts";

const ALLOCATES = new Set<Operation["kind"]>(["own", "wrap", "literal", "make", "visit"]);

/** The parameters that a function is done with while it still allocates, by position. */
function takersOf(graph: Graph): Map<number, Step<Parameter>> {
  const needs = new Needs(graph);
  const lastAllocation = graph.steps.findLast(({ operation }) => ALLOCATES.has(operation.kind))?.id ?? 0;
  const takers = new Map<number, Step<Parameter>>();
  for (const step of graph.steps) {
    const { operation } = step;
    if (operation.kind !== "parameter" || !mayBePlain(operation.slot) || needs.isBorrowed(operation.slot)) continue;
    const { readers, writers } = needs.of(operation.slot);
    const doneAt = writers.at(0)?.id ?? readers.at(-1)?.id ?? 0;
    if (doneAt < lastAllocation) takers.set(operation.position, step as Step<Parameter>);
  }
  return takers;
}

/** The position at which a visit's callback is given each element. */
function elementAt({ site }: Visit): number {
  return (site.member.note.args![0] as ArgumentNote).callback!.indexAt! - 1;
}

export function offerLastArguments(graphs: readonly Graph[]): void {
  const units = new Map<Node | undefined, Graph>(graphs.map((graph) => [graph.node, graph]));
  const takers = new Map<Graph, Map<number, Step<Parameter>>>();
  // A function that takes an argument can offer it in its turn, so it joins the queue again.
  const waiting = new Set(graphs);
  const takes = (callee: Node | undefined, position: number): boolean => {
    const unit = units.get(callee);
    if (unit === undefined) return false;
    if (!takers.has(unit)) takers.set(unit, takersOf(unit));
    const step = takers.get(unit)!.get(position) as Step | undefined;
    if (step?.operation.kind === "parameter") {
      const { slot, value } = step.operation;
      Object.assign(slot, { kind: "variable", startsLent: true });
      step.operation = { kind: "accept", into: slot, uses: [], access: "any", value };
      waiting.add(unit);
    }
    return step !== undefined;
  };
  for (const graph of waiting) {
    waiting.delete(graph);
    const isLast = lastUses(graph, undefined, true);
    for (const step of graph.steps) {
      const { operation } = step;
      if (operation.kind === "visit" && operation.drains)
        operation.offers = takes(operation.callback, elementAt(operation));
      if (operation.kind !== "call" || operation.passes === undefined || !units.has(operation.callee)) continue;
      const from = operation.passes.slots.find(
        (slot, index) => slot !== undefined && mayBePlain(slot) && isLast(step, slot) && takes(operation.callee, index),
      );
      if (from !== undefined) step.operation = { ...operation, kind: "offer", from };
    }
  }
}
