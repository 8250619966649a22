// Arguments are borrowed, so one that is used only at the start of a long call would last to its end. Where the caller
// needs it no more, it offers its reference, and a callee of the same file takes that and releases it after its last use.
import type { Node } from "typescript/ast";
import type { ArgumentNote } from "../../notes/define.ts";
import { type Graph, mayBePlain, type Step } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import type { Operation, Visit } from "../ir/operations.ts";
import { lastUses } from "./moves.ts";

const ALLOCATES = new Set<Operation["kind"]>(["own", "wrap", "literal", "make", "visit"]);

/** A parameter that could take its argument over. */
interface Candidate {
  step: Step;
  /** The function is done with it while it still allocates. */
  endsEarly: boolean;
  /** The function and the position that it is passed on to, if that is its last use. */
  next?: [Node | undefined, number];
}

function candidatesOf(graph: Graph): Map<number, Candidate> {
  const needs = new Needs(graph);
  const lastAllocation = graph.steps.findLast(({ operation }) => ALLOCATES.has(operation.kind))?.id ?? 0;
  const candidates = new Map<number, Candidate>();
  for (const step of graph.steps) {
    const { operation } = step;
    if (operation.kind !== "parameter" || !mayBePlain(operation.slot) || needs.isBorrowed(operation.slot)) continue;
    const { readers, writers } = needs.of(operation.slot);
    const last = writers.at(0) ?? readers.at(-1);
    const call = last?.operation.kind === "call" ? last.operation : undefined;
    const next: Candidate["next"] = call?.passes && [call.callee, call.passes.slots.indexOf(operation.slot)];
    candidates.set(operation.position, { step, endsEarly: (last?.id ?? 0) < lastAllocation, next });
  }
  return candidates;
}

/** The position at which a visit's callback is given each element. */
function elementAt({ site }: Visit): number {
  return (site.member.note.args![0] as ArgumentNote).callback!.indexAt! - 1;
}

export function offerLastArguments(graphs: readonly Graph[]): void {
  const units = new Map<Node | undefined, Graph>(graphs.map((graph) => [graph.node, graph]));
  const candidates = new Map<Graph, Map<number, Candidate>>();
  const candidateAt = (callee: Node | undefined, position: number): Candidate | undefined => {
    const unit = units.get(callee);
    if (unit !== undefined && !candidates.has(unit)) candidates.set(unit, candidatesOf(unit));
    return unit && candidates.get(unit)!.get(position);
  };
  // A function that takes an argument can offer it in its turn, so it joins the queue again.
  const waiting = new Set(graphs);
  const takes = (callee: Node | undefined, position: number): boolean => {
    const candidate = candidateAt(callee, position);
    const chain = new Set([candidate]);
    for (const each of chain) if (each?.next !== undefined && !each.endsEarly) chain.add(candidateAt(...each.next));
    if (candidate === undefined || ![...chain].some((each) => each?.endsEarly)) return false;
    const { step } = candidate;
    if (step.operation.kind !== "parameter") return true;
    const { slot, value } = step.operation;
    Object.assign(slot, { kind: "variable", startsLent: true });
    step.operation = { kind: "accept", into: slot, uses: [], access: "any", value };
    waiting.add(units.get(callee)!);
    return true;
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
