// Builds one unit's graph, and beside each operation the code that performs it.
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Mark } from "../api.ts";
import type { Analysis } from "../classify/analysis.ts";
import { LASTING, PRECISE, UNSURE } from "../classify/flow/graph.ts";
import type { Binding, Unit } from "../classify/scopes.ts";
import { type Code, optional, type Span } from "../emit/code.ts";
import { type Graph, type Hazard, inFrame, type Slot, type Step } from "../ir.ts";
import { isAssignment, keyOf, rewrap, unwrap } from "../syntax.ts";
import { directName, releasesAt } from "./cleanup.ts";
import type { FileLowering } from "./file.ts";
import { Jumps } from "./jumps.ts";

/** An evaluated expression. */
export interface Value {
  code: Code;
  /** The slots that keep it alive. None: it is uncounted, or lives as long as this unit runs. */
  keepers: Slot[];
  /** The slot that holds exactly this value, if one does. */
  slot?: Slot;
  /** It is a view with no header, and its keepers are its owner's. */
  isView?: boolean;
}

export const uncounted = (code: Code): Value => ({ code, keepers: [] });

export class Builder {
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
  /** The literal of the constant that is being declared, if the optimiser may leave its elements in their slots. */
  keptLiteral: Node | undefined;
  /** The steps after which control reaches the next one. */
  ends: Step[] = [];
  /** The unit can suspend, so the runtime keeps the frame's first slots for itself. */
  readonly suspends: boolean;
  /** It needs a frame even if none of its slots is used. */
  forcesFrame = false;
  /** Holds a result while `finally` blocks run, which may yet replace it or throw. */
  pendingResult: Slot | undefined;
  /** In a derived constructor: what makes `this` own its parameter properties. */
  afterSuper: Code = "";
  /** In a derived constructor: `super(…)` is sure to have returned. */
  isPastSuper = false;
  /** How many `with` statements are around the code being lowered. */
  withs = 0;
  #nextIndex: number;
  #frameSize: number | undefined;
  #stashes = 0;
  #maxStashes = 0;

  constructor(file: FileLowering, unit: Unit, suspends: boolean) {
    this.file = file;
    this.analysis = file.analysis;
    this.unit = unit;
    this.suspends = suspends;
    this.graph = { node: unit.node, suspends, steps: [], slots: [] };
    file.graphs.push(this.graph);
    this.#nextIndex = 0;
    this.result = this.slot("result", "the result", PRECISE);
    this.#nextIndex = suspends ? 3 : 1;
    this.step({ op: "join" });
  }

  name(hidden: string): string {
    return this.file.prefix + hidden;
  }

  get frame(): string {
    return this.name("s");
  }

  runtime(name: string, ...operands: Code[]): Code {
    return this.file.runtime(name, ...operands);
  }

  step(fields: Pick<Step, "op"> & Partial<Step>): Step {
    const step: Step = { id: this.graph.steps.length, reads: [], next: [], previous: [], ...fields };
    this.graph.steps.push(step);
    this.link(this.ends, step);
    this.jumps.mayThrow(step);
    this.ends = [step];
    return step;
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
    if (this.ends.length > 1) this.step({ op: "join" });
  }

  slot(kind: Slot["kind"], name: string, bits: number): Slot {
    const index = kind === "borrowed" ? -1 : this.#nextIndex++;
    const slot: Slot = {
      index,
      name,
      kind,
      plain: (bits & (PRECISE | UNSURE)) === 0,
      unsure: (bits & (PRECISE | UNSURE)) === UNSURE,
      first: this.graph.steps.length,
      last: Infinity,
    };
    this.graph.slots.push(slot);
    return slot;
  }

  /** Few functions use this slot, so it takes a place only once all others have theirs. */
  reservePendingResult(): void {
    this.pendingResult = Object.assign(this.slot("result", "the result", LASTING), { unused: true });
    this.#nextIndex--;
  }

  placePendingResult(): void {
    const last = this.graph.slots.reduce((most, { index }) => Math.max(most, index), 0);
    if (this.pendingResult?.unused === false) this.pendingResult.index = last + 1;
  }

  /** Runs `lower`, then frees the places of the slots that it made. Returns those slots too. */
  region<T>(lower: () => T): [T, Slot[]] {
    const index = this.#nextIndex;
    const stashes = this.#stashes;
    const count = this.graph.slots.length;
    const first = this.graph.steps.length;
    const result = lower();
    const slots = this.graph.slots.slice(count);
    for (const slot of slots) {
      if (slot.last !== Infinity) continue;
      slot.first = first;
      slot.last = this.graph.steps.length - 1;
    }
    this.#nextIndex = index;
    this.#stashes = stashes;
    return [result, slots];
  }

  /** A hidden variable for a value that is needed twice. It lasts to the end of the region. */
  stash(): string {
    this.#maxStashes = Math.max(this.#maxStashes, ++this.#stashes);
    return this.name(`t${this.#stashes}`);
  }

  get stashes(): string[] {
    const direct = this.graph.slots.filter((slot) => slot.direct).map((slot) => directName(this, slot));
    return [...Array.from({ length: this.#maxStashes }, (_, index) => this.name(`t${index + 1}`)), ...direct];
  }

  /** The values must still be alive here. */
  use(values: readonly Value[], effect = false): Step | undefined {
    const reads = values.flatMap((value) => value.keepers);
    return reads.length > 0 || effect ? this.step({ op: "use", reads, effect }) : undefined;
  }

  /**
   * `value` is given to a holder, which `others` keep alive. Returns the operands that say where to take it from, and
   * with `names`, where the header of the first of `others` is.
   */
  give(value: Value, others: readonly Value[] = [], effect = false, names = false): () => Code[] {
    const step = this.use([...others, value], effect);
    const { slot } = value;
    if (step !== undefined && slot !== undefined && !effect) step.offers = [slot];
    return () => {
      const from = step?.gives?.length ? [this.frame, String(slot!.index)] : [undefined, undefined];
      return optional(...from, names ? this.headerOf(others[0]) : undefined);
    };
  }

  /** The header of a holder, if a slot of this frame has it. */
  headerOf({ slot }: Value): Code | undefined {
    return slot !== undefined && inFrame(slot) ? `${this.frame}[${slot.index}]` : undefined;
  }

  /** A call of the runtime that stores a value given by `give`. */
  storing(node: Node, from: () => Code[], name: string, ...operands: Code[]): Code {
    const { parent } = rewrap(node);
    const stored = parent !== undefined && isAssignment(parent) ? unwrap(parent.right) : undefined;
    const clears = stored?.kind === K.NullKeyword || (stored?.kind === K.Identifier && keyOf(stored) === "undefined");
    return () =>
      this.marked(
        clears ? "release" : from()[0] === this.frame ? "move" : "retain",
        node,
        clears ? "what it held before" : "its holder owns it",
        this.runtime(name, ...operands, ...from()),
      );
  }

  marked(operation: Mark["operation"], node: Node, reason: string, code: Code): Code {
    return { mark: { offset: node.end, operation, reason }, code };
  }

  /** `value`, as it is given to code that does not count. */
  escaping(node: Node, value: Value): Value {
    if (!this.analysis.isCounted(node)) return value;
    this.use([value]);
    const code = this.marked(
      "retain",
      node,
      "GC-owned: code that does not count may keep it",
      this.runtime("escape", value.code),
    );
    return { ...value, code };
  }

  /** An operation that leaves a new reference in a temporary. `print` is given the frame and the slot. */
  own(
    node: Node,
    bits: number,
    operands: readonly Value[],
    print: (frame: Code, slot: Code, step: Step) => Code,
    reason = "a new value",
  ): Value {
    const slot = this.slot("temporary", "a temporary", bits);
    const step = this.step({ op: "own", fills: slot, reads: operands.flatMap((value) => value.keepers) });
    const code = (): Code => {
      const printed = print(this.frame, String((slot.mergedInto ?? slot).index), step);
      return step.dropped ? printed : this.marked("own", node, reason, printed);
    };
    return { code, keepers: [slot], slot };
  }

  /** Lets the optimiser drop the operation that has just filled `value`'s slot, and print `instead`. */
  droppable(value: Value, hazard: Hazard, instead: Code): Value {
    const step = this.ends[0];
    step.hazard = hazard;
    return { ...value, code: () => (step.dropped ? instead : value.code) };
  }

  /** Retains a value that `source.keepers` keep alive only until `hazard`. */
  retain(node: Node, bits: number, source: Value, hazard: Hazard, into?: Slot): Value {
    const slot = into ?? this.slot("temporary", "a temporary", bits);
    const step = this.step({ op: "retain", fills: slot, reads: source.keepers, hazard, from: source.slot });
    const code = (): Code => {
      if (step.dropped) return source.code;
      const { index, kind, name } = slot.mergedInto ?? slot;
      if (step.moves)
        return this.marked(
          "move",
          node,
          `to ${name}`,
          this.runtime("move", this.frame, String(index), String(step.from!.index), source.code),
        );
      const reason = kind === "temporary" ? "its owner could let go while it is in use" : `${name} owns it`;
      return this.marked("retain", node, reason, this.runtime("retain", this.frame, String(index), source.code));
    };
    return { code, keepers: [slot], slot };
  }

  /** Makes `slot` own `value`, which `code` evaluates to. */
  store(node: Node, slot: Slot, value: Value, code: Code, initialises = false): Code {
    const step = this.step({ op: "store", fills: slot, reads: value.keepers, from: value.slot, initialises });
    return () => {
      if (step.dropped) return code;
      const to = String(slot.index);
      if (step.moves)
        return this.marked(
          "move",
          node,
          `to ${slot.name}`,
          this.runtime("move", this.frame, to, String(step.from!.index), code),
        );
      return this.marked("retain", node, `${slot.name} owns it`, this.runtime("assign", this.frame, to, code));
    };
  }

  /** A place after `code`, or with none before a statement, where slots can be released. */
  point(node: Node | Span, code?: Code, releases: Slot[] = []): Code {
    if (this.graph.slots.length === 1) return code ?? "";
    const step = this.step({ op: "point", releases });
    return () => releasesAt(this, node, step, code);
  }

  /** `value`, after which what it was made from can go. */
  after(node: Node, value: Value): Value {
    return { ...value, code: this.point(node, value.code) };
  }

  /** Lowers a full expression, and releases its temporaries. With `leaves`, the enclosing `finally` does that. */
  full(node: Node, lower: () => Code, leaves = false): Code {
    const count = this.graph.slots.length;
    return this.region(() => {
      const code = lower();
      const temporaries = this.graph.slots
        .slice(count)
        .filter((slot) => slot.kind === "temporary" && slot.last === Infinity);
      if (leaves) for (const slot of temporaries) slot.kind = "variable";
      return temporaries.length === 0 || leaves ? code : this.point(node, code, temporaries);
    })[0];
  }

  /** Runs `lower`, and keeps the places of the slots that it made until the enclosing region ends. */
  keepingPlaces<T>(literal: Node, lower: () => T): T {
    const count = this.graph.slots.length;
    this.keptLiteral = literal;
    const result = lower();
    this.#nextIndex = this.graph.slots
      .slice(count)
      .reduce((next, { index }) => Math.max(next, index + 1), this.#nextIndex);
    return result;
  }

  /** Zero if the unit needs no frame. Known only once the optimiser has run. */
  frameSize(): number {
    const least = this.forcesFrame ? (this.suspends ? 3 : 1) : 0;
    this.#frameSize ??= this.graph.slots.reduce(
      (size, slot) => (inFrame(slot) && slot !== this.result ? Math.max(size, slot.index + 1) : size),
      least,
    );
    return this.#frameSize;
  }

  newFrame(): Code {
    const size = this.frameSize();
    // Holes would be shorter, but the engine copies such an array at its first store.
    return size <= 6 ? `[${Array(size).fill("void 0").join(", ")}]` : this.runtime("frame", String(size));
  }
}
