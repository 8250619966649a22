// Values that are only looked at, here or in the functions that they are passed to.
import type { Graph } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import { most, ParameterUses, usesOf } from "../summarise/parameters.ts";

/** A call uses its arguments only as its callee does, so later passes may leave those without headers. */
export function narrowCalls(graphs: readonly Graph[]): void {
  const parameters = new ParameterUses(graphs);
  for (const { steps } of graphs)
    for (const { operation } of steps) if (operation.kind === "call") operation.access = parameters.accessOf(operation);
}

/** Dependents that nothing looks up get no headers. Their slot keeps their owner instead. */
export function dropDependents(graph: Graph): void {
  let needs: Needs | undefined;
  for (const { operation } of graph.steps) {
    if (operation.kind !== "own" || operation.access !== "derives") continue;
    const uses = usesOf(operation.into, (needs ??= new Needs(graph)));
    if (most(uses.map(({ access }) => access)) !== "any") operation.call = { ...operation.call, entry: "ownOwner" };
  }
}
