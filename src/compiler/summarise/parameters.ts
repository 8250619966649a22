// What each function does with its arguments, counting all that it passes them on to.
import type { Node } from "typescript/ast";
import type { Graph, Slot } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import type { Access, Operation } from "../ir/operations.ts";

/** The two uses that never look for a value's own header, and any other. */
type Level = "inspects" | "derives" | "any";

export function most(accesses: readonly Access[]): Level {
  if (accesses.every((each) => each === "inspects")) return "inspects";
  return accesses.every((each) => each === "inspects" || each === "derives") ? "derives" : "any";
}

/** The operations that use a slot's value, or what is borrowed from it. */
export function usesOf(slot: Slot, needs: Needs): Operation[] {
  return needs.of(slot).readers.flatMap(({ operation }) => (operation.kind === "borrow" ? [] : [operation]));
}

interface Parameter {
  unit: Node;
  uses: Operation[];
  level: Level;
}

export class ParameterUses {
  readonly #parameters = new Map<Node | undefined, Map<number, Parameter>>();

  /** A recursive call adds nothing, so each parameter starts at the least level, and rises until none changes. */
  constructor(graphs: readonly Graph[]) {
    const callers = new Map<Node | undefined, Parameter[]>();
    const waiting = new Set<Parameter>();
    for (const graph of graphs) {
      const own = new Map<number, Parameter>();
      let needs: Needs | undefined;
      for (const { operation } of graph.steps) {
        if (operation.kind !== "parameter" || operation.slot.kind !== "parameter") continue;
        const parameter: Parameter = {
          unit: graph.node,
          uses: usesOf(operation.slot, (needs ??= new Needs(graph))),
          level: "inspects",
        };
        own.set(operation.position, parameter);
        waiting.add(parameter);
        for (const use of parameter.uses)
          if (use.kind === "call" && callers.get(use.callee)?.push(parameter) === undefined)
            callers.set(use.callee, [parameter]);
      }
      this.#parameters.set(graph.node, own);
    }
    for (const parameter of waiting) {
      waiting.delete(parameter);
      const level = most(parameter.uses.map((use) => this.accessOf(use)));
      if (level === parameter.level) continue;
      parameter.level = level;
      for (const caller of callers.get(parameter.unit) ?? []) waiting.add(caller);
    }
  }

  /** What the operation does with its operands. For a call of a known function, that is what the function does. */
  accessOf(operation: Operation): Access {
    if (operation.kind !== "call" || operation.passes === undefined) return operation.access;
    const { slots } = operation.passes;
    const parameters = this.#parameters.get(operation.callee);
    // Any other use keeps a callee, or an argument that has no slot of its own.
    if (operation.uses.length !== slots.filter(Boolean).length) return "any";
    return most(
      slots.flatMap((slot, position) => (slot === undefined ? [] : (parameters?.get(position)?.level ?? "any"))),
    );
  }
}
