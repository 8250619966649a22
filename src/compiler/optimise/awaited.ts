// The promise of a call that is awaited at once is seen by nothing else, so it needs no stamp.
import type { Graph } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import { awaitsOnly } from "../ir/operations.ts";

export function findAwaited(graph: Graph): void {
  if (!graph.suspends) return;
  const needs = new Needs(graph);
  for (const { operation } of graph.steps) {
    if (operation.kind !== "own" || operation.call.entry !== "claim") continue;
    const { readers } = needs.of(operation.into);
    if (readers.length === 1 && awaitsOnly(readers[0].operation, operation.into))
      operation.call = { ...operation.call, entry: "claimAwaited" };
  }
}
