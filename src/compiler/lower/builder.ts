// Builds one unit's graph. Each method adds a step, and gives the code that stands for it.
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import { NOT_PLAIN, UNSURE } from "../classify/flow/flags.ts";
import type { Binding, Unit } from "../classify/scopes.ts";
import { type Code, form, type Span } from "../ir/code.ts";
import { counts, type Graph, type Slot, type Step } from "../ir/graph.ts";
import type { Access, Branch, Evaluate, Remark, Operation, Own } from "../ir/operations.ts";
import { type Invocation, owning, runtime } from "../ir/runtime.ts";
import { isAssignment, keyOf, rewrap, unwrap } from "../syntax.ts";
import type { FileLowering } from "./file.ts";
import { Jumps } from "./jumps.ts";

/** An evaluated expression. */
export interface Value {
  code: Code;
  /** The slots that keep the value alive. With none, it is uncounted, or lives as long as this unit runs. */
  keepers: Slot[];
  /** The slot that holds exactly this value, if one does. */
  slot?: Slot;
  /** The value is a view with no header, and its keepers are its owner's. */
  isView?: boolean;
  /** The value is read from a steady place in its keepers. */
  isSteady?: boolean;
  /** The caller keeps the value alive until this unit first awaits. */
  isLent?: boolean;
  /** The value is an iterator that is ready for its loop or pattern. Its values, or their parts, may be steady. */
  reader?: { steady: "values" | "parts" | undefined };
  /** The value is that of one of `all`, which meet at the step with this id. */
  branches?: { all: readonly Branch[]; meet: number };
}

export const uncounted = (code: Code): Value => ({ code, keepers: [] });

export const keepersOfAll = (values: readonly Value[]): Slot[] => values.flatMap((value) => value.keepers);

export function remarked(operation: Remark["operation"], node: Node, reason: string, code: Code): Code {
  return form("remarked", { offset: node.end, operation, reason }, code);
}

export interface Keeping {
  /** What must be alive besides the value, the holder first. */
  others?: readonly Value[];
  /** The store may run a setter. */
  effect?: boolean;
  /** The entry point can be given the holder's header. */
  namesHolder?: boolean;
}

/** Where a region began: how many hidden variables, slots and steps the unit had. */
interface Region {
  stashes: number;
  count: number;
  first: number;
}

export class Builder {
  /** Arguments that later links of a chain of calls still use. */
  readonly lingering: { value: Value; until: Node }[] = [];
  readonly file: FileLowering;
  readonly analysis: Analysis;
  readonly unit: Unit;
  readonly graph: Graph;
  readonly jumps = new Jumps(this);
  /** The slots of this unit's variables. A boxed variable's slot holds its box. */
  readonly variables = new Map<Binding, Slot>();
  readonly result: Slot;
  /** The start of a long chain, lowered ahead of the link that asks for it. */
  ahead: { node: Node; value: Value } | undefined;
  /** The steps after which control reaches the next one. */
  ends: Step[] = [];
  /** In a function that hands off its result: holds that while `finally` blocks run, which may replace it or throw. */
  pendingResult: Slot | undefined;
  /** In a derived constructor: what makes `this` own its parameter properties. */
  afterSuper: Code = "";
  /** In a derived constructor: `super(…)` is sure to have returned. */
  isPastSuper = false;
  /** How many `with` statements are around the code being lowered. */
  withs = 0;
  #stashes = 0;

  constructor(file: FileLowering, unit: Unit, suspends: boolean) {
    this.file = file;
    this.analysis = file.analysis;
    this.unit = unit;
    this.graph = { node: unit.node, suspends, isAnnounced: false, steps: [], slots: [], blocks: [], stashes: [] };
    file.graphs.push(this.graph);
    this.result = this.slot("result", "the result", NOT_PLAIN);
    this.join();
  }

  name(hidden: string): string {
    return this.file.prefix + hidden;
  }

  /** The runtime's record of this unit while it is suspended. */
  job(): string {
    this.graph.isAnnounced = true;
    return this.name("job");
  }

  step<Kind extends Operation>(node: Node | Span | undefined, operation: Kind): Step<Kind> {
    const { steps } = this.graph;
    const step: Step<Kind> = {
      type: "step",
      id: steps.length,
      operation,
      node,
      next: [],
      previous: [],
      handler: undefined,
    };
    steps.push(step);
    this.link(this.ends, step);
    this.jumps.mayThrow(step);
    this.ends = [step];
    return step;
  }

  join(): Step {
    return this.step(undefined, { kind: "join", uses: [], access: "any" });
  }

  link(from: readonly Step[], to: Step): void {
    for (const step of from) {
      step.next.push(to);
      to.previous.push(step);
    }
  }

  /** Lowers code that may be skipped. */
  maybe<T>(lower: () => T): T {
    const skipping = this.ends;
    const result = lower();
    this.merge(skipping);
    return result;
  }

  /** Control also reaches here from `others`. */
  merge(others: readonly Step[]): void {
    this.ends = [...new Set([...this.ends, ...others])];
    if (this.ends.length > 1) this.join();
  }

  /** Ends one branch of `whole`, a `?:` or a logical operator, whose value may be `value`. */
  branch(whole: Node, node: Node, value: Value): Value {
    if (!this.analysis.isCounted(whole)) return { ...value, branches: undefined };
    if (this.#branchesOf(value) !== undefined) return value;
    const step = this.step<Evaluate>(node, { kind: "evaluate", uses: [], access: "any", value: value.code });
    return {
      ...value,
      code: step,
      branches: { all: [{ step, uses: value.keepers, from: value.slot }], meet: step.id },
    };
  }

  /** The value of `code`, which is that of one of the branches that have just met. */
  either(code: Code, keepers: Slot[], branches: readonly Value[]): Value {
    const all = branches.flatMap((each) => each.branches?.all ?? []);
    return { code, keepers, branches: all.length > 0 ? { all, meet: this.graph.steps.length - 1 } : undefined };
  }

  #branchesOf({ branches }: Value): readonly Branch[] | undefined {
    return branches?.meet === this.graph.steps.length - 1 ? branches.all : undefined;
  }

  slot(kind: Slot["kind"], name: string, bits: number): Slot {
    const slot: Slot = {
      name,
      kind,
      plain: (bits & (NOT_PLAIN | UNSURE)) === 0,
      unsure: (bits & (NOT_PLAIN | UNSURE)) === UNSURE,
      startsLent: false,
      first: this.graph.steps.length,
      last: Infinity,
    };
    this.graph.slots.push(slot);
    return slot;
  }

  /** Starts a region. It takes no callback, because each costs stack for every level of nested code. */
  open(): Region {
    return { stashes: this.#stashes, count: this.graph.slots.length, first: this.graph.steps.length };
  }

  /** Ends a region and the slots that were made in it, and returns those. */
  close({ stashes, count, first }: Region): Slot[] {
    const slots = this.graph.slots.slice(count);
    for (const slot of slots) {
      if (slot.last !== Infinity) continue;
      slot.first = first;
      slot.last = this.graph.steps.length - 1;
    }
    this.#stashes = stashes;
    return slots;
  }

  /** Ends a region that has a `finally`. `guards` are the slots that need that, by default all of them. */
  closeBlock(region: Region, node: Node, body: Code, guards?: Slot[]): Code {
    const slots = this.close(region);
    if ((guards ?? slots).length === 0) return body;
    const block = {
      first: region.first,
      last: this.graph.steps.length - 1,
      slots,
      guards: guards ?? slots,
      catches: !guards,
    };
    this.graph.blocks.push(block);
    return form("block", block, node, body, this.pendingResult !== undefined);
  }

  /** A hidden variable for a value that is needed twice. It lasts to the end of the region. */
  stash(): string {
    return (this.graph.stashes[this.#stashes++] ??= this.name(`t${this.#stashes}`));
  }

  /** Records that the values must still be alive here. */
  use(values: readonly Value[], effect = false, access: Access = "any"): void {
    const uses = keepersOfAll(values);
    if (uses.length > 0 || effect) this.step(undefined, { kind: "use", uses, access, effect });
  }

  /** Records that the unit awaits here, with the values alive. */
  awaits(values: readonly Value[]): void {
    this.step(undefined, { kind: "use", uses: keepersOfAll(values), access: "any", effect: true, awaits: true });
  }

  /** `call` makes something own `value`, which is among its operands. */
  keep(node: Node, call: Invocation, value: Value, { others = [], effect = false, namesHolder }: Keeping = {}): Code {
    const { parent } = rewrap(node);
    const stored = parent !== undefined && isAssignment(parent) ? unwrap(parent.right) : undefined;
    return this.step(node, {
      kind: "keep",
      uses: keepersOfAll([...others, value]),
      access: "any",
      call,
      effect,
      from: value.slot,
      takes: false,
      holder: namesHolder ? others[0].slot : undefined,
      clears: stored?.kind === K.NullKeyword || (stored?.kind === K.Identifier && keyOf(stored) === "undefined"),
    });
  }

  /** `value`, as it is given to code that does not count. */
  escaping(node: Node, value: Value): Value {
    if (!this.analysis.isCounted(node)) return value;
    this.use([value]);
    const reason = "GC-owned: code that does not count may keep it";
    return { ...value, code: remarked("retain", node, reason, runtime("escape", value.code)) };
  }

  /** The value of the operation that `fill` makes for a new temporary. */
  temporary(node: Node, bits: number, fill: (into: Slot) => Operation): Value {
    const slot = this.slot("temporary", "a temporary", bits);
    return { code: this.step(node, fill(slot)), keepers: [slot], slot };
  }

  /** `call` leaves a new reference in a temporary. */
  own(
    node: Node,
    bits: number,
    operands: readonly Value[],
    call: Invocation,
    reason = "a new value",
    access: Access = "any",
  ): Value {
    const uses = keepersOfAll(operands);
    return this.temporary(node, bits, (into) => ({
      kind: "own",
      into,
      uses,
      access,
      call,
      remark: { operation: "own", reason },
    }));
  }

  /** Claims the result of a call that has been announced. */
  handOff(node: Node, bits: number, operands: readonly Value[], call: Code): Value {
    const value = this.own(node, bits, operands, owning("claim", call), "the result, handed over");
    (this.graph.steps.at(-1)!.operation as Own).isHandOff = true;
    return value;
  }

  /** `call` leaves a reference in a variable's slot. With `node`, `tsarc explain` shows it there. */
  fill(into: Slot, call: Invocation, node?: Node, uses: Slot[] = []): Code {
    const remark = node && { operation: "retain" as const, reason: `${into.name} owns it` };
    return this.step(node, { kind: "own", into, uses, access: "any", call, remark });
  }

  /** `call` gives a value that nothing needs a reference to. */
  discard(node: Node, call: Invocation): Code {
    this.graph.isAnnounced = true;
    return this.step(node, { kind: "discard", uses: [], access: "any", call });
  }

  /** As `own`, where `call` only makes `source` own what keeps it alive now. */
  wrap(node: Node, bits: number, source: Value, call: Invocation, fragile: boolean, reason: string): Value {
    const { keepers: uses, code: value } = source;
    return this.temporary(node, bits, (into) => ({
      kind: "wrap",
      into,
      uses,
      access: "any",
      call,
      value,
      fragile,
      reason,
    }));
  }

  /** Retains a value that its keepers keep alive, or if it is `fragile`, keep alive only until other code runs. */
  load(node: Node, into: Slot | number, source: Value, fragile: boolean, access: Access = "any"): Value {
    const slot = typeof into === "number" ? this.slot("temporary", "a temporary", into) : into;
    const { keepers: uses, code: value, slot: from, isSteady: steady = false, isLent: lent = false } = source;
    const branches = this.#branchesOf(source);
    return {
      code: this.step(node, { kind: "load", into: slot, uses, access, value, fragile, steady, lent, from, branches }),
      keepers: [slot],
      slot,
    };
  }

  /** Makes `into` own `value`, which `code` evaluates to. */
  store(node: Node, into: Slot, value: Value, code: Code, initialises = false): Code {
    const { keepers: uses, slot: from } = value;
    const branches = this.#branchesOf(value);
    return this.step(node, { kind: "store", into, uses, access: "any", value: code, from, branches, initialises });
  }

  /** A point after `value`, or with no value in front of a statement, at which slots can be released. */
  point(node: Node | Span, value?: Code, slots: Slot[] = []): Code {
    if (!counts(this.graph)) return value ?? "";
    return this.step(node, { kind: "release", uses: [], access: "any", value, slots, ifPlain: [] });
  }

  /** Adds a point after `value` at which the values that it was made from can be released. */
  after(node: Node, value: Value): Value {
    return { ...value, code: this.point(node, value.code) };
  }

  /** The temporaries that have been made since the unit had `count` slots, and have not ended. */
  temporariesSince(count: number): Slot[] {
    return this.graph.slots.slice(count).filter((slot) => slot.kind === "temporary" && slot.last === Infinity);
  }

  /** Lowers a full expression, and releases its temporaries. With `leaves`, the enclosing `finally` does that. */
  full(node: Node, lower: () => Code, leaves = false): Code {
    const region = this.open();
    const value = lower();
    const temporaries = this.temporariesSince(region.count);
    if (leaves) for (const slot of temporaries) Object.assign(slot, { kind: "variable", endsUnit: true });
    const code = temporaries.length === 0 || leaves ? value : this.point(node, value, temporaries);
    this.close(region);
    return code;
  }
}
