// Each unit of code is a control-flow graph. Its steps perform operations on slots, which hold its references.
import type { Node } from "typescript/ast";
import type { Span } from "./code.ts";
import type { Operation } from "./operations.ts";

/** A name for one counted value. It has a reference of its own, unless the optimiser lets it borrow. */
export interface Slot {
  /** The slot's name in `tsarc explain` and in messages. */
  name: string;
  /** A `parameter` is kept alive by the caller. The `result` leaves the unit, and a `pending` one waits for a `finally`. */
  kind: "temporary" | "variable" | "parameter" | "result" | "pending";
  /** The slot holds only plain memory, so it may be released right after its last use. */
  plain: boolean;
  /** Only the value's header can say whether it is plain memory. */
  unsure: boolean;
  /** The slot starts with the caller's argument, and has no reference until something is stored in it. */
  startsLent: boolean;
  /** The slot is a temporary of the expression that ends its unit. It is a `variable`, as a `finally` releases it. */
  endsUnit?: boolean;
  /** The ids of the first and last steps within which the slot exists. */
  first: number;
  last: number;
}

/** A node of the graph. It also stands in the unit's code, at the place where its operation is printed. */
export interface Step<Kind extends Operation = Operation> {
  type: "step";
  id: number;
  /** An optimisation replaces this with another operation. */
  operation: Kind;
  /** The source that the step comes from. */
  node: Node | Span | undefined;
  next: Step[];
  previous: Step[];
  /** Where a throw goes, inside this unit. That step is also in `next`. */
  handler: Step | undefined;
}

/** A block of the source. However control leaves it, a `finally` releases what its slots still hold. */
export interface Block {
  /** The ids of the block's first and last steps. */
  first: number;
  last: number;
  /** Every slot that is made inside the block. */
  slots: readonly Slot[];
  /** The slots for which the block needs its `finally`. With none, it has no `finally`. */
  guards: Slot[];
  /** Whether the block must clean up after a throw, because the unit goes on running afterwards. */
  catches: boolean;
}

export interface Graph {
  node: Node;
  /** The unit can suspend, so it must own all that it uses. */
  suspends: boolean;
  /** The unit takes part in a protocol of the runtime, even if it fills no slot. */
  isAnnounced: boolean;
  steps: Step[];
  /** The slots, in the order in which they were made. */
  slots: Slot[];
  blocks: Block[];
  /** The hidden variables for values that are needed twice. */
  stashes: string[];
}

/** Makes the slot last to the end of its scope, whatever it holds. */
export function keepToEnd(slot: Slot): void {
  slot.plain = slot.unsure = false;
}

/** Whether the slot holds plain memory, or may turn out to. */
export function mayBePlain({ plain, unsure }: Slot): boolean {
  return plain || unsure;
}

export function within(range: Slot | Block, step: Step): boolean {
  return step.id >= range.first && step.id <= range.last;
}

/** Whether the unit has any slot besides that of its result. */
export function counts(graph: Graph): boolean {
  return graph.slots.length > 1;
}
