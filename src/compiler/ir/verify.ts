// The verifier. It follows every path with a dataflow of its own, and shares no analysis with the optimiser.
// Each reference is given up once, and each value is used only while it, or what it is borrowed from, is owned.
import type { Node } from "typescript/ast";
import { type Graph, type Slot, type Step, within } from "./graph.ts";
import type { Operation } from "./operations.ts";
import { isOwner, Lenders, loudUnits } from "./verify-facts.ts";
import { promisesOfCalls, verifyHeaders } from "./verify-headers.ts";

/** What a slot may be on the paths that reach a step. One that is empty on all of them is not in the state. */
const enum May {
  OWN = 1,
  BORROW = 2,
  /** Its reference has been given up, or what it borrowed may have been freed. */
  BE_GONE = 4,
  /** Its holder has lost a reference to an `extract`. Only further ones, straight after, may use it. */
  BE_EMPTIED = 8,
}

type State = Map<Slot, number>;

/** Where the emit pass keeps each slot. Before it has run, every slot has an index of its own. */
export type Indices = ReadonlyMap<Slot, number>;

class Fault extends Error {}

class Paths {
  readonly #graph: Graph;
  readonly #loud: (unit: Node | undefined) => boolean;
  readonly #indices: Indices | undefined;
  readonly #lenders: Lenders;

  constructor(graph: Graph, lenders: Lenders, loud: (unit: Node | undefined) => boolean, indices: Indices | undefined) {
    this.#graph = graph;
    this.#loud = loud;
    this.#indices = indices;
    this.#lenders = lenders;
  }

  follow(): void {
    const { steps } = this.#graph;
    const states: (State | undefined)[] = [new Map()];
    const waiting = new Set([0]);
    for (const id of waiting) {
      waiting.delete(id);
      const step = steps[id];
      const after = new Map(states[id]);
      this.#perform(step.operation, after);
      for (const next of step.next) {
        const known = states[next.id];
        const merged = (states[next.id] = known ?? new Map<Slot, number>());
        if (known === undefined) waiting.add(next.id);
        for (const [slot, may] of after) {
          const left = within(slot, next) ? may : this.#leave(slot, may, step, next);
          if ((left & ~(merged.get(slot) ?? 0)) === 0) continue;
          merged.set(slot, left | (merged.get(slot) ?? 0));
          waiting.add(next.id);
        }
      }
    }
  }

  /** The slot ends between two steps. If it may still own something, a `finally` between them must release that. */
  #leave(slot: Slot, may: number, from: Step, to: Step): 0 {
    if ((may & May.OWN) === 0) return 0;
    const isDirect = this.#lenders.hasNoHeader(slot);
    const isReleased = this.#graph.blocks.some(
      (scope) =>
        within(scope, from) &&
        !within(scope, to) &&
        scope.slots.includes(slot) &&
        scope.guards.some((each) => (isDirect ? each === slot : this.#lenders.isCounted(each))),
    );
    if (!isReleased) throw new Fault(`${slot.name} is left behind`);
    return 0;
  }

  #perform(operation: Operation, state: State): void {
    const runsOtherCode =
      operation.kind === "call" || operation.kind === "offer"
        ? operation.effect && this.#loud(operation.callee)
        : "effect" in operation && operation.effect;
    if (runsOtherCode) this.#disturb(state);
    if (operation.kind !== "extract")
      for (const [slot, may] of state) if (may & May.BE_EMPTIED) state.set(slot, (may & May.OWN) | May.BE_GONE);
    if (operation.kind === "use" && operation.awaits) this.#disturb(state, "lent");
    // The callee may release an offered argument at once, so nothing else in the call may depend on it.
    const givenUp = givenUpBy(operation);
    for (const slot of givenUp) {
      if (operation.kind === "release") continue;
      // An offer of nothing is harmless.
      if (!this.#lenders.isCounted(slot) || (slot.startsLent && operation.kind !== "offer"))
        throw new Fault(`${slot.name} may have no reference to give`);
      if (operation.kind !== "move" && operation.uses.filter((each) => this.#lenders.dependsOn(each, slot)).length > 1)
        throw new Fault(`${slot.name} is given away while another operand needs it`);
    }
    for (const slot of operation.uses) {
      if ((state.get(slot) ?? 0) & May.BE_GONE) throw new Fault(`${slot.name} is used after its value may have gone`);
    }
    const borrower = borrowingCallbackOf(operation);
    if (borrower !== undefined && this.#loud(borrower.callback))
      throw new Fault("a callback that may release its arguments only borrows them");
    if (operation.kind === "extract") {
      if (!this.#lenders.isCounted(operation.from))
        throw new Fault(`${operation.from.name} has no header to take from`);
      state.set(operation.from, (state.get(operation.from) ?? 0) | May.BE_EMPTIED);
      this.#orphan(operation.from, state);
    }
    // These may keep the reference after all, so a release must still follow.
    const mayKeep = operation.kind === "offer" || operation.kind === "visit";
    for (const slot of givenUp) this.#giveUp(slot, state, mayKeep);
    if (operation.kind === "release") {
      for (const slot of operation.ifPlain) this.#giveUp(slot, state, true);
      if (operation.slots.some((slot) => !slot.plain && this.#lenders.isCounted(slot))) this.#disturb(state);
    }
    if (operation.kind === "parameter") state.set(operation.slot, May.BORROW);
    else if (operation.kind === "borrow") state.set(operation.into, May.BORROW);
    else if (isOwner(operation)) this.#fill(operation, state);
  }

  #fill(operation: Operation & { into: Slot }, state: State): void {
    const { into } = operation;
    const replaces = operation.kind === "store" || operation.kind === "move";
    if (!replaces && !operation.uses.includes(into) && (state.get(into) ?? 0) & May.OWN)
      throw new Fault(`${into.name} is filled twice`);
    const index = this.#indices?.get(into);
    for (const [other, may] of index === undefined ? [] : state) {
      if (other !== into && may & May.OWN && this.#indices!.get(other) === index)
        throw new Fault(`${into.name} takes the index of ${other.name}`);
    }
    this.#orphan(into, state);
    // Releasing anything but plain memory can run a `dealloc`.
    if (replaces && !operation.initialises && !into.plain) this.#disturb(state);
    state.set(into, May.OWN);
  }

  #giveUp(slot: Slot, state: State, mayKeep: boolean): void {
    const may = state.get(slot) ?? 0;
    if ((may & May.OWN) === 0) return;
    state.set(slot, mayKeep ? may | May.BE_GONE : May.BE_GONE);
    this.#orphan(slot, state);
  }

  /** Marks what is borrowed from `owner` as possibly freed. */
  #orphan(owner: Slot, state: State): void {
    for (const [slot, may] of state)
      if (may & May.BORROW && slot !== owner && this.#lenders.dependsOn(slot, owner))
        state.set(slot, may | May.BE_GONE);
  }

  /** Other code runs, which may overwrite the fields that fragile values were read from, or let go of what it lent. */
  #disturb(state: State, terms: "fragile" | "lent" = "fragile"): void {
    for (const [slot, may] of state)
      if (may & May.BORROW && this.#lenders.isBorrowedAs(terms, slot)) state.set(slot, may | May.BE_GONE);
  }
}

/** The callback that the operation gives no references to its arguments, on the ground that it is quiet. */
function borrowingCallbackOf(operation: Operation): { callback: Node | undefined } | undefined {
  if (operation.kind === "visit") return operation.borrows && !operation.steady ? operation : undefined;
  return operation.kind === "call" && operation.callsBack?.site.facts.quiet ? operation.callsBack : undefined;
}

/** A unit that forwards its result has its caller's frame in place of one of its own. */
function checkForwards({ steps }: Graph): void {
  const usesFrame = ({ operation }: Step): boolean => isOwner(operation) || /^(discard|visit)$/.test(operation.kind);
  const forward = steps.find(({ operation }) => operation.kind === "forward");
  if (forward === undefined) return;
  if (steps.some(usesFrame)) throw new Fault("a unit with no frame uses one");
  const later = new Set(forward.next.filter((step) => step !== forward.handler));
  for (const step of later) for (const next of step.next) later.add(next);
  if ([...later].some(({ operation }) => /^(call|forward)$/.test(operation.kind)))
    throw new Fault("a unit goes on after it has forwarded its result");
}

function givenUpBy(operation: Operation): readonly Slot[] {
  switch (operation.kind) {
    case "move":
    case "offer":
      return [operation.from];
    case "keep":
      return operation.takes ? [operation.from!] : [];
    case "literal":
      return operation.takes;
    case "visit":
      return operation.drains ? [operation.array!] : [];
    case "release":
      return operation.slots;
    default:
      return [];
  }
}

/** Returns the first unit that is wrong and what is wrong with it, which would be a fault in the compiler. */
export function verify(graphs: readonly Graph[], indices?: Indices): [Graph, string] | undefined {
  const loud = loudUnits(graphs);
  const promises = promisesOfCalls(graphs);
  for (const graph of graphs) {
    const lenders = new Lenders(graph);
    try {
      checkForwards(graph);
      new Paths(graph, lenders, loud, indices).follow();
    } catch (error) {
      if (error instanceof Fault) return [graph, error.message];
      throw error;
    }
    const fault = verifyHeaders(graph, lenders, promises.get(graph.node) ?? []);
    if (fault !== undefined) return [graph, fault];
  }
  return undefined;
}
