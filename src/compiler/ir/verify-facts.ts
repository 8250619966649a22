// The facts that the verifier works out for itself, from nothing but the operations.
import type { Node } from "typescript/ast";
import type { Graph, Slot } from "./graph.ts";
import type { Borrow, Operation } from "./operations.ts";

/** Whether the operation gives a slot a reference. */
export function isOwner(operation: Operation): operation is Operation & { into: Slot } {
  return operation.kind !== "borrow" && "into" in operation && operation.into !== undefined;
}

/** What each slot of a unit is borrowed from, directly or not. */
export class Lenders {
  readonly #borrows = new Map<Slot, Borrow[]>();
  readonly #counted = new Set<Slot>();
  readonly #direct = new Set<Slot>();
  readonly #chains = new Map<Slot, Set<Slot>>();

  constructor({ steps }: Graph) {
    for (const { operation } of steps) {
      if (operation.kind === "borrow")
        this.#borrows.set(operation.into, [...(this.#borrows.get(operation.into) ?? []), operation]);
      else if (operation.kind === "make" && operation.header === "none") this.#direct.add(operation.into);
      else if (isOwner(operation)) this.#counted.add(operation.into);
    }
  }

  /** Whether the slot is ever given a header. */
  isCounted(slot: Slot): boolean {
    return this.#counted.has(slot);
  }

  hasNoHeader(slot: Slot): boolean {
    return this.#direct.has(slot);
  }

  /** The slot, and all that it is borrowed from. */
  #chainOf(slot: Slot): Set<Slot> {
    let chain = this.#chains.get(slot);
    if (chain !== undefined) return chain;
    this.#chains.set(slot, (chain = new Set([slot])));
    for (const each of chain)
      for (const { uses } of this.#borrows.get(each) ?? []) for (const lender of uses) chain.add(lender);
    return chain;
  }

  dependsOn(slot: Slot, owner: Slot): boolean {
    return this.#chainOf(slot).has(owner);
  }

  /** Whether the slot, or one that it is borrowed from, is borrowed on these terms. */
  isBorrowedAs(terms: "fragile" | "lent", slot: Slot): boolean {
    for (const each of this.#chainOf(slot)) if (this.#borrows.get(each)?.some((borrow) => borrow[terms])) return true;
    return false;
  }
}

/** Gives a test of whether a call of a unit may release anything but its own plain memory. Unknown code may. */
export function loudUnits(graphs: readonly Graph[]): (unit: Node | undefined) => boolean {
  const quiet = new Set<Node | undefined>(graphs.map(({ node }) => node));
  const isLoud = (operation: Operation): boolean => {
    // Only plain memory is ever offered.
    if (operation.kind === "accept") return false;
    if (isOwner(operation) && !operation.into.plain && !/^(result|pending)$/.test(operation.into.kind)) return true;
    return "effect" in operation && operation.effect && !("callee" in operation && quiet.has(operation.callee));
  };
  for (let before = Infinity; quiet.size < before;) {
    before = quiet.size;
    for (const { node, steps } of graphs)
      if (quiet.has(node) && steps.some(({ operation }) => isLoud(operation))) quiet.delete(node);
  }
  return (unit) => !quiet.has(unit);
}
