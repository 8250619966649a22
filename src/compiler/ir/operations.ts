// The operations of the IR. Lowering makes those of the first group, and only the optimiser makes the second.
import type { Node } from "typescript/ast";
import type { Code } from "./code.ts";
import type { Slot, Step } from "./graph.ts";
import type { CountedType, SiteReference } from "./notes.ts";
import type { Invocation } from "./runtime.ts";

/** What an operation does with the values that it uses. */
export type Access =
  /** The operation reads their data, and nothing that it gives can lead back to them. */
  | "inspects"
  /** As `inspects`, but it may give dependents that name their own owner, and that owner is looked up. */
  | "derives"
  /** The operation is a library's call that also compares its result with them, but never looks for their headers. */
  | "compares"
  /** The operation reads what they hold, and does not give out the holders themselves. */
  | "reads"
  | "any";

/** One ownership operation of the output, at its place in the source, for `tsarc explain`. */
export interface Remark {
  offset: number;
  operation: "own" | "retain" | "release" | "move" | "GC-owned";
  reason: string;
}

interface Base<Kind extends string> {
  kind: Kind;
  /** The slots whose values must be alive while the operation runs. */
  uses: readonly Slot[];
  access: Access;
}

interface Fills<Kind extends string> extends Base<Kind> {
  into: Slot;
}

/** Paths meet here. */
export type Join = Base<"join">;

/** An argument arrives, lent by the caller. */
export interface Parameter extends Base<"parameter"> {
  slot: Slot;
  position: number;
  value: Code;
}

/** The source's own code runs. With `effect`, it may run other code, which may release anything. */
export interface Use extends Base<"use"> {
  effect: boolean;
  /** The unit awaits here, so its caller goes on. */
  awaits?: boolean;
}

/** A call runs. An operation after it takes its result, if that is counted. */
export interface Call extends Base<"call"> {
  effect: boolean;
  /** The variables whose values the call frees, with the operands that name them. */
  consumes: readonly (readonly [Slot, Node])[];
  /** The function that the call is sure to run before it returns. */
  callee?: Node;
  /** Set if the callee could take over an argument: the slot of each, and the code that is evaluated last. */
  passes?: { slots: readonly (Slot | undefined)[]; last: Code };
  /** Set if a library calls back the first argument, which is written in place. */
  callsBack?: { callback: Node; site: SiteReference };
}

/** Evaluates a value and counts nothing. It ends a branch, or another operation has put its reference in place. */
export interface Evaluate extends Base<"evaluate"> {
  value: Code;
}

/** One way in which `?:` or a logical operator gets its value. */
export interface Branch {
  step: Step<Evaluate>;
  uses: readonly Slot[];
  from: Slot | undefined;
}

/** Retains a value that `uses` keep alive for now. It is `fragile` if any code that runs could free it. */
export interface Load extends Fills<"load"> {
  value: Code;
  fragile: boolean;
  /** The value is in a field or an element of `uses` that nothing overwrites, so it need not be fragile. */
  steady: boolean;
  /** The value is an async function's argument, which its caller keeps alive only until it first awaits. */
  lent: boolean;
  /** The slot that holds exactly this value, if one does. */
  from: Slot | undefined;
  /** Set if the value is that of one of these, and no step comes in between. */
  branches?: readonly Branch[];
}

/** Retains a value for a variable or the result, and then releases what that held. */
export interface Store extends Fills<"store"> {
  value: Code;
  from: Slot | undefined;
  branches?: readonly Branch[];
  /** The slot is known to be empty. */
  initialises: boolean;
}

/** A call of the runtime that leaves a new reference in the slot. */
export interface Own extends Fills<"own"> {
  call: Invocation;
  remark: Omit<Remark, "offset"> | undefined;
  /** The operation claims the result of a call that the unit has announced. */
  isHandOff?: boolean;
}

/** As `Own`, for a value that nothing needs. */
export interface Discard extends Base<"discard"> {
  call: Invocation;
}

/** As `Own`, where the call only makes `value` own `uses`. Those slots could keep the value alive instead. */
export interface Wrap extends Fills<"wrap"> {
  call: Invocation;
  value: Code;
  fragile: boolean;
  reason: string;
}

/** Counts a new array or record, which owns just `uses`. */
export interface Literal extends Fills<"literal"> {
  call: Invocation;
  value: Code;
  /** The slot of each element, in order. */
  elements: readonly (Slot | undefined)[];
  /** The elements whose references the literal takes over, in place of retaining them. */
  takes: readonly Slot[];
  /** The literal has nothing but its elements, so reading it runs no code. */
  isRegular: boolean;
}

/** Counts the one new object that a library's constructor or call gives. */
export interface Make extends Fills<"make"> {
  value: Code;
  types: readonly CountedType[];
  /** A `unique` constructor is sure to give a new object. Any other, or a call, may give one that it gave before. */
  source: "unique" | "constructor" | "call";
  /** The operands of a call, which it may give back. */
  operands: readonly Code[];
  /** Only a `stamped` header can be found from the object. With `none`, a hidden variable holds the object itself. */
  header: "stamped" | "unstamped" | "none";
}

/** The runtime calls a method of the standard library that runs a callback for each element. */
export interface Visit extends Base<"visit"> {
  into: Slot | undefined;
  site: SiteReference;
  operands: readonly Code[];
  /** The array, if the callback can reach it only through its elements. */
  array: Slot | undefined;
  /** The callback, if it is written in place. */
  callback: Node | undefined;
  /** Nothing takes an element out of the receiver. */
  steady: boolean;
  /** Each element is released once the callback has had it. */
  drains: boolean;
  /** The callback may take over the reference to each element that is drained. */
  offers: boolean;
  /** The callback borrows its arguments, because nothing can release them while it runs. */
  borrows: boolean;
}

/** A call of the runtime that makes a holder, or a suspended unit, own a value. */
export interface Keep extends Base<"keep"> {
  call: Invocation;
  effect: boolean;
  from: Slot | undefined;
  /** The holder takes over the reference in `from`, in place of retaining. */
  takes: boolean;
  /** The holder's slot, which saves looking up its header. */
  holder: Slot | undefined;
  /** The value is `null` or `undefined`. */
  clears: boolean;
}

/** Sends on the thrown value that a `finally` block has held. */
export interface Rethrow extends Base<"rethrow"> {
  from: Slot;
  value: Code;
}

/** A point at which slots can be released: after `value`, or with no value, in front of a statement. */
export interface Release extends Base<"release"> {
  value: Code | undefined;
  slots: Slot[];
  /** These are released only if they turn out to hold plain memory. */
  ifPlain: Slot[];
}

/** Names a value with no reference of its own. It is valid while `uses` are, and if `fragile`, until other code runs. */
export interface Borrow extends Fills<"borrow"> {
  value: Code;
  fragile: boolean;
  /** The value is valid only until the unit awaits. */
  lent: boolean;
  /** The value is a literal that has been given no header. */
  isBare: boolean;
}

/** Passes the reference in `from` on, and releases what the slot held. */
export interface Move extends Fills<"move"> {
  value: Code;
  from: Slot;
  initialises: boolean;
}

/** As `Load`, but takes the reference that the holder in `from` has, if nothing else owns that holder. */
export interface Extract extends Fills<"extract"> {
  value: Code;
  from: Slot;
}

/** A call whose result goes straight to this unit's caller. The unit has no frame, and announces its caller's. */
export interface Forward extends Base<"forward"> {
  value: Code;
}

/** A call whose callee may take the reference in `from`. */
export interface Offer extends Omit<Call, "kind"> {
  kind: "offer";
  from: Slot;
}

/** Takes the caller's reference to an argument, if that is on offer. */
export interface Accept extends Fills<"accept"> {
  value: Code;
}

type Naive = Join | Parameter | Use | Call | Load | Store | Own | Discard | Wrap | Literal | Make | Visit | Keep;
export type Operation = Naive | Evaluate | Rethrow | Release | Borrow | Move | Extract | Forward | Offer | Accept;

/** The slot to which the operation gives a reference. */
export function filledBy(operation: Operation): Slot | undefined {
  return operation.kind !== "borrow" && "into" in operation ? operation.into : undefined;
}

const NONE: readonly Slot[] = [];

/** The slots whose references the operation is sure to pass on. */
export function takenBy(operation: Operation): readonly Slot[] {
  if (operation.kind === "literal") return operation.takes;
  return operation.kind === "move" || (operation.kind === "keep" && operation.takes) ? [operation.from!] : NONE;
}
