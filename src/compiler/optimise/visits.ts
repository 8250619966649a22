// Calls that run a callback: `map`, `forEach`, `reduce` and their like, and a library's.
import { type Graph, mayBePlain } from "../ir/graph.ts";
import type { Summaries } from "../summarise/index.ts";
import { lastUses } from "./moves.ts";

/** A callback needs no references to its arguments if it can release nothing, or if the array keeps them anyway. */
export function borrowInVisits(graphs: readonly Graph[], summaries: Summaries): void {
  for (const { steps } of graphs)
    for (const { operation } of steps) {
      if (operation.kind === "visit") operation.borrows = operation.steady || summaries.isQuiet(operation.callback);
      else if (operation.kind === "call" && operation.callsBack && summaries.isQuiet(operation.callsBack.callback))
        operation.callsBack.site.facts.quiet = true;
    }
}

/** An array of plain memory that is not needed again lets each element go in turn, so a pipeline holds one stage. */
export function drainLastVisits(graph: Graph): void {
  const isLast = lastUses(graph, undefined, true);
  for (const step of graph.steps) {
    const { operation } = step;
    if (operation.kind === "visit" && operation.array !== undefined && mayBePlain(operation.array))
      operation.drains = !operation.array.startsLent && isLast(step, operation.array);
  }
}
