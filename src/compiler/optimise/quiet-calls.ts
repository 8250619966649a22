// A call of a function that releases nothing but its own plain memory cannot free what its caller has borrowed.
// Only functions of the same file are considered, so that an edit to a body never changes another file's output.
import type { Node } from "typescript/ast";
import type { Graph, Step } from "../ir.ts";

export function findQuietCalls(graphs: readonly Graph[]): void {
  const known = new Set(graphs.map(({ node }) => node));
  const callers = new Map<Node, Node[]>();
  const loud = new Set<Node>();
  const calls: Step[] = [];
  for (const { node, steps, slots } of graphs) {
    if (slots.some((slot) => !slot.plain && (slot.kind === "variable" || slot.kind === "temporary"))) loud.add(node);
    for (const step of steps) {
      if (!step.effect) continue;
      if (step.calls === undefined || !known.has(step.calls)) loud.add(node);
      else {
        calls.push(step);
        if (!callers.has(step.calls)) callers.set(step.calls, []);
        callers.get(step.calls)!.push(node);
      }
    }
  }
  for (const node of loud) for (const caller of callers.get(node) ?? []) loud.add(caller);
  for (const step of calls) step.effect = loud.has(step.calls!);
  for (const step of graphs.flatMap(({ steps }) => steps.filter(({ callback }) => callback !== undefined)))
    step.quiet = known.has(step.callback!) && !loud.has(step.callback!);
}
