// The value of `?:`, `??`, `||` or `&&` has no one slot to move from. So each branch stores its own value, and can move that.
import type { Graph, Slot, Step } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import type { Store } from "../ir/operations.ts";
import { lastUses, moving } from "./moves.ts";
import { dropReleases } from "./rewrites.ts";

export function storeInBranches(graph: Graph): void {
  const stores: Step<Store>[] = [];
  let needs: Needs | undefined;
  for (const step of graph.steps) {
    const { operation } = step;
    if ((operation.kind !== "load" && operation.kind !== "store") || operation.branches === undefined) continue;
    const { into, branches, value } = operation;
    // Replacing a value must wait until the variable has its new one.
    if (operation.kind === "store" && !operation.initialises && into.kind !== "result") continue;
    if (!branches.some(({ from }) => from !== undefined && (needs ??= new Needs(graph)).of(from).writers.length > 0))
      continue;
    // A left operand that turns out not to be the value is a primitive, and so leaves the slot empty.
    for (const { step: end, uses, from } of branches) {
      const store: Store = { ...end.operation, kind: "store", into, uses, from, initialises: true };
      stores.push(Object.assign(end as Step, { operation: store }));
    }
    step.operation = { kind: "evaluate", uses: [], access: "any", value };
  }
  const isLast = lastUses(graph);
  const emptied = new Set<Slot>();
  for (const step of stores) {
    const { from } = step.operation;
    if (from === undefined || !isLast(step, from)) continue;
    (step as Step).operation = moving(step.operation, from);
    emptied.add(from);
  }
  dropReleases(graph, emptied);
}
