// Which steps need each reference. A step that uses a borrowed slot needs the slots that it is borrowed from.
import type { Graph, Slot, Step } from "./graph.ts";
import { filledBy } from "./operations.ts";

export interface Accesses {
  /** The steps that need the slot's reference. */
  readers: Step[];
  /** The steps that give the slot a reference. */
  writers: Step[];
}

export class Needs {
  readonly slots = new Map<Slot, Accesses>();
  /** For each borrowed slot, what it is borrowed from. */
  readonly #lenders = new Map<Slot, Slot[]>();
  readonly #owners = new Map<Slot, readonly Slot[]>();
  readonly #needed: (readonly Slot[])[] = [];

  constructor({ steps, slots }: Graph) {
    for (const slot of slots) this.slots.set(slot, { readers: [], writers: [] });
    for (const { operation } of steps) {
      if (operation.kind === "borrow")
        this.#lenders.set(operation.into, [...(this.#lenders.get(operation.into) ?? []), ...operation.uses]);
    }
    for (const step of steps) {
      const { uses } = step.operation;
      const needed = uses.some((slot) => this.isBorrowed(slot)) ? uses.flatMap((slot) => this.#ownersOf(slot)) : uses;
      this.#needed.push(needed);
      for (const slot of needed) this.of(slot).readers.push(step);
      const filled = filledBy(step.operation);
      if (filled !== undefined) this.of(filled).writers.push(step);
    }
  }

  of(slot: Slot): Accesses {
    return this.slots.get(slot)!;
  }

  /** The slots whose references the step needs. A slot that two operands need is listed twice. */
  at(step: Step): readonly Slot[] {
    return this.#needed[step.id];
  }

  isBorrowed(slot: Slot): boolean {
    return this.#lenders.has(slot);
  }

  #ownersOf(slot: Slot): readonly Slot[] {
    if (!this.isBorrowed(slot)) return [slot];
    let owners = this.#owners.get(slot);
    if (owners !== undefined) return owners;
    // A variable that walks a list is borrowed from itself, so this cannot simply recurse.
    const reached = new Set([slot]);
    for (const each of reached)
      for (const lender of this.#owners.get(each) ?? this.#lenders.get(each) ?? []) reached.add(lender);
    this.#owners.set(slot, (owners = [...reached].filter((each) => !this.isBorrowed(each))));
    return owners;
  }
}
