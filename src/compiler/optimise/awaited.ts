// The promise of a call that is awaited at once is seen by nothing else, so it needs no stamp.
import type { Graph } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";

export function findAwaited(graph: Graph): void {
  if (!graph.suspends) return;
  const needs = new Needs(graph);
  for (const { operation } of graph.steps) {
    if (operation.kind !== "own" || operation.call.entry !== "claim") continue;
    const [reader, ...others] = needs.of(operation.into).readers.map((step) => step.operation);
    if (others.length === 0 && reader?.kind === "keep" && reader.call.entry === "awaiting" && reader.takes)
      operation.call = { ...operation.call, entry: "claimAwaited" };
  }
}
