// The summarise pass: what each function of a file may do to its callers' values.
import type { Node } from "typescript/ast";
import type { Graph } from "../ir/graph.ts";
import type { Operation } from "../ir/operations.ts";

export class Summaries {
  /** The functions that release nothing but their own plain memory, and so cannot free what a caller has borrowed. */
  readonly #quiet: Set<Node | undefined>;

  constructor(graphs: readonly Graph[]) {
    const known = new Set<Node | undefined>(graphs.map(({ node }) => node));
    const callers = new Map<Node, Node[]>();
    const loud = new Set<Node>();
    for (const { node, steps, slots } of graphs) {
      if (slots.some((slot) => !slot.plain && (slot.kind === "variable" || slot.kind === "temporary"))) loud.add(node);
      for (const { operation } of steps) {
        if (!("effect" in operation) || !operation.effect) continue;
        const callee = operation.kind === "call" ? operation.callee : undefined;
        if (callee === undefined || !known.has(callee)) loud.add(node);
        else if (callers.has(callee)) callers.get(callee)!.push(node);
        else callers.set(callee, [node]);
      }
    }
    for (const node of loud) for (const caller of callers.get(node) ?? []) loud.add(caller);
    for (const node of loud) known.delete(node);
    this.#quiet = known;
  }

  isQuiet(unit: Node | undefined): boolean {
    return this.#quiet.has(unit);
  }

  /** Whether the operation runs code that may release something. */
  hasEffect(operation: Operation): boolean {
    return "effect" in operation && operation.effect && !("callee" in operation && this.isQuiet(operation.callee));
  }
}
