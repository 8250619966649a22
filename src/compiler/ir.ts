// The ownership IR: each unit is a control-flow graph of operations on its frame's slots.
import type { Node } from "typescript/ast";
import type { Code } from "./emit/code.ts";

export interface Slot {
  /** Its place in the frame. Slots that are never in use together share one. */
  index: number;
  /** A variable's name, for explanations. */
  name: string;
  /** `borrowed` stands for a parameter that the caller keeps alive, and is never filled. */
  kind: "temporary" | "variable" | "result" | "borrowed";
  /** It holds only plain memory, so it may go right after its last use. */
  plain: boolean;
  /** Only the header of its value can say whether that is plain memory. */
  unsure?: boolean;
  /** The ids of the steps within which it exists. */
  first: number;
  last: number;
  /** Set by the optimiser: nothing is put in it, or its value goes straight to another slot. */
  unused?: boolean;
  mergedInto?: Slot;
  /** Set by the optimiser: every path releases the variable before its scope ends. */
  releasedEarly?: boolean;
  /** Set by the optimiser: the slots that own the elements of this variable's value, in its place. */
  parts?: Slot[];
  /** Set by the optimiser: a hidden variable holds the value itself, which has no header. This function frees it. */
  direct?: Code;
  /** A parameter's slot is empty for as long as the parameter has its argument. */
  startsBorrowed?: boolean;
}

/** What could free a value while it is borrowed: nothing, any code that runs, or a store to one variable. */
export type Hazard = "none" | "effects" | Slot;

export interface Step {
  id: number;
  /** `store` retains the new value and releases the old; `own` and `retain` fill an empty slot. */
  op: "own" | "retain" | "store" | "use" | "point" | "join";
  /** The slots that must still hold their references here. */
  reads: Slot[];
  fills?: Slot;
  /** For a `retain`, or a closure: the optimiser may drop it if this does not happen while it is needed. */
  hazard?: Hazard;
  /** The slot that holds exactly the value that is stored or retained. */
  from?: Slot;
  /** For a `store`: the slot is known to be empty. */
  initialises?: boolean;
  /** Set by the optimiser: it empties `from`. */
  moves?: boolean;
  /** Set by the optimiser: it prints as nothing. */
  dropped?: boolean;
  /** It can run code that releases something. */
  effect?: boolean;
  /** The function whose call is that effect, if it is known. */
  calls?: Node;
  /** The slots that hold exactly the values which a holder is given here. */
  offers?: Slot[];
  /** Set by the optimiser: those of `offers` whose references the holder takes. */
  gives?: Slot[];
  /** The array whose elements a callback is given one by one, and cannot otherwise reach. */
  visits?: Slot;
  /** Set by the optimiser: nothing needs that array afterwards. */
  drains?: boolean;
  /** At the start of a function: a parameter that could take the caller's reference. It does if the step fills it. */
  parameter?: { slot: Slot; position: number };
  /** At the end of a call of a known function: the slots that hold exactly its arguments. */
  passes?: { callee: Node; slots: (Slot | undefined)[] };
  /** Set by the optimiser: the one of them that the callee may empty. */
  offered?: Slot;
  /** It reads its operands' data, and neither keeps them nor looks for their headers. */
  inspects?: boolean;
  /** It reads a value out of a holder, and does not give out the holder. */
  readsElement?: boolean;
  /** It is a library's call that only reads the holders among its operands, and gives none of them back. */
  lends?: boolean;
  /** It makes an array or record, which owns just what the step reads. */
  literal?: boolean;
  /** The slots that it reads keep their places to the end of the enclosing scope. */
  placesLast?: boolean;
  /** It is a library's call, and only compares its operands with its result. */
  compares?: boolean;
  /** What it counts comes from a library, which is sure to give a new object, or may give one that it gave before. */
  makes?: "new" | "result";
  /** The function that frees what it makes, if that needs no header. */
  frees?: Code;
  /** Set by the optimiser: nothing ever looks for the header of what it makes. */
  unshared?: boolean;
  /** The arrow function that it calls for each element. */
  callback?: Node;
  /** Set by the optimiser: that function can release nothing. */
  quiet?: boolean;
  /** For a `point`, the only kind of step at which slots are released. */
  releases?: Slot[];
  /** Set by the optimiser: the slots that are released at this point if they turn out to hold plain memory. */
  eases?: Slot[];
  /** Variables that a call frees here, with the operands that name them. */
  consumes?: [Slot, Node][];
  next: Step[];
  previous: Step[];
  /** Where a throw goes, inside this unit. It is also in `next`. */
  handler?: Step;
}

export interface Graph {
  node: Node;
  /** Its frame outlives the running code, and must own all that the unit does. */
  suspends: boolean;
  steps: Step[];
  slots: Slot[];
}

/** The steps that read and that fill each slot. */
export interface Accesses {
  readers: Step[];
  writers: Step[];
}

export function accessesOf({ steps, slots }: Graph): Map<Slot, Accesses> {
  const accesses = new Map<Slot, Accesses>(slots.map((slot) => [slot, { readers: [], writers: [] }]));
  for (const step of steps) {
    for (const slot of step.reads) accesses.get(slot)!.readers.push(step);
    if (step.fills !== undefined) accesses.get(step.fills)!.writers.push(step);
  }
  return accesses;
}

/** Whether the step passes the slot's reference on. */
export function movesOut(step: Step, slot: Slot): boolean {
  return (step.moves === true && step.from === slot) || step.gives?.includes(slot) === true;
}

/** Makes the slot last to the end of its scope, whatever it holds. */
export function keepToEnd(slot: Slot): void {
  slot.plain = slot.unsure = false;
}

/** Whether it takes a place in the frame. */
export function inFrame(slot: Slot): boolean {
  return !slot.unused && !slot.direct && slot.kind !== "borrowed";
}

export function within(slot: Slot, step: Step): boolean {
  return step.id >= slot.first && step.id <= slot.last;
}

/** The steps on entry to which the slot's value is still needed. The cost is the size of that set. */
export function liveRange(slot: Slot, readers: readonly Step[]): Set<Step> {
  const live = new Set(readers);
  for (const step of live) {
    for (const previous of step.previous) if (previous.fills !== slot && within(slot, previous)) live.add(previous);
  }
  return live;
}
