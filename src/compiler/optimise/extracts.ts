// What is read out of a holder that is not needed again, as by `const [q, k] = split(x)`, takes the holder's reference.
import type { Graph, Step } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import type { Load } from "../ir/operations.ts";
import { lastUses } from "./moves.ts";

const isRead = (step: Step): step is Step<Load> => step.operation.kind === "load" && step.operation.access === "reads";

export function extractLastReads(graph: Graph): void {
  const reads = graph.steps.filter(isRead);
  if (reads.length === 0) return;
  const needs = new Needs(graph);
  const isLast = lastUses(graph, needs);
  // Go backwards: the names of a pattern are counted one after another, and the holder is needed until the last.
  for (const step of reads.reverse()) {
    const { into, uses, access, value } = step.operation;
    const from = uses.at(0);
    if (from === undefined || needs.of(from).writers.some(({ operation }) => operation.kind === "make")) continue;
    const onward = step.next.filter((next) => next !== step.handler).map(({ operation }) => operation);
    const goesOn = onward.length === 1 && onward[0].kind === "extract" && onward[0].from === from;
    if (goesOn || isLast(step, from)) (step as Step).operation = { kind: "extract", into, uses, access, value, from };
  }
}
