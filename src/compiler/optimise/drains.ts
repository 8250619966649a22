// An array of plain memory that is not needed after `map`, `forEach` or `reduce` lets each element go once the
// callback has had it, so that a pipeline holds one stage at a time.
import type { Graph } from "../ir.ts";
import { lastUses } from "./moves.ts";

export function drainLastVisits(graph: Graph): void {
  const isLast = lastUses(graph);
  for (const step of graph.steps) {
    const { visits, reads } = step;
    if (visits?.plain) step.drains = reads.indexOf(visits) === reads.lastIndexOf(visits) && isLast(step, visits);
  }
}
