// A variable, an expression or a field. What can be in a place is a few flags, and the shapes of the objects that the
// project's own code makes.
import type { Node } from "typescript/ast";
import { HELD, onlyBytes, type Sieve, UNCHECKED } from "./flags.ts";
import type { FlowGraph } from "./graph.ts";
import { appended, NONE } from "./lists.ts";
import type { Shape } from "./shape.ts";

/**
 * Merging shapes makes all of them counted if one is. So a place merges only if it has more of one kind than this,
 * and the graph has used up the work that it may spend on longer lists. That keeps solving near linear.
 */
const MAX_SHAPES = 12;

export class Place {
  /** The flags of the values in this place, which flow on with them. */
  flags = 0;
  /** The flags that this place's shapes take from their contents. `bits` is these and `flags` together. */
  held = 0;
  shapes: Shape[] | undefined;
  readonly sieve: Sieve | undefined;
  /** The variable or expression, for the sieve. Places of one type share their sieve. */
  readonly node: Node | undefined;
  readonly graph: FlowGraph;
  /** If the value here is opaque code's: the places that get that code's results, and those that it is given. */
  derived: Place[] | undefined;
  exposed: Place[] | undefined;
  #targets: Place[] | undefined;
  #shapeWatchers: ((shape: Shape) => void)[] | undefined;
  #bitWatchers: ((bits: number) => void)[] | undefined;
  /** The places that get what this one holds. There are too many of these links to give each a watcher. */
  #fed: Place[] | undefined;
  #sentShapes = 0;
  #sentFlags = 0;
  #sentBits = 0;
  #isQueued = false;

  constructor(graph: FlowGraph, sieve?: Sieve, node?: Node) {
    this.graph = graph;
    this.node = node;
    this.sieve = sieve;
    if (sieve !== undefined) this.add(0);
  }

  get bits(): number {
    return this.flags | this.held;
  }

  get targets(): readonly Place[] {
    return this.#targets ?? NONE;
  }

  add(flags: number): void {
    const all = this.sieve === undefined ? this.flags | flags : this.sieve(this.flags | flags, this.node);
    if ((all & ~this.flags) === 0) return;
    this.flags |= all;
    this.#queue();
  }

  /** Adds flags whatever the place's type says. */
  force(flags: number): void {
    this.flags |= flags;
    this.#queue();
  }

  hold(bits: number): void {
    if ((bits & ~this.held) === 0) return;
    this.held |= bits;
    this.#queue();
  }

  addShape(given: Shape): void {
    // The place that sends the shape sends it again if that type turns out to be unchecked.
    if (this.sieve === onlyBytes && !(this.flags & UNCHECKED)) return;
    const shape = given.root;
    const { shapes = [] } = this;
    if (shapes.includes(shape)) return;
    if (shapes.length >= MAX_SHAPES) this.graph.spareWork -= 1 + (shapes.length >> 5);
    if (this.graph.spareWork < 0) {
      let first: Shape | undefined;
      let count = 0;
      for (let index = 0; index < shapes.length; index++) {
        const each = shapes[index];
        if (each.kind !== shape.kind || each.isHelper) continue;
        // Store the root, so that the `includes` above finds it next time.
        if (each.root === shape) return void (shapes[index] = shape);
        first ??= each;
        count++;
      }
      if (count >= MAX_SHAPES && shape.kind !== "module" && !shape.isHelper) return first!.root.merge(shape);
    }
    this.shapes = appended(shapes, shape);
    shape.addHolder(this);
    this.#queue();
  }

  /** From now on, whatever is here is in `target` too. */
  flowTo(target: Place | undefined): void {
    if (target === undefined || target === this || this.#targets?.at(-1) === target) return;
    this.#targets = appended(this.#targets, target);
    if (this.#sentFlags !== 0) target.add(this.#sentFlags);
    this.#sendShapes(target);
  }

  #sendShapes(target: Place): void {
    for (let index = 0; index < this.#sentShapes; index++) target.addShape(this.shapes![index]);
  }

  /** Calls `watcher` with each shape that is here, now or later. */
  onShape(watcher: (shape: Shape) => void): void {
    this.#shapeWatchers = appended(this.#shapeWatchers, watcher);
    for (let index = 0, count = this.#sentShapes; index < count; index++)
      if (!this.#repeats(index)) watcher(this.shapes![index]);
  }

  /** Whether the shape at `index` has been merged with an earlier one, which then stands for both. */
  #repeats(index: number): boolean {
    if (this.graph.spareWork >= 0) return false;
    const { root } = this.shapes![index];
    for (let earlier = 0; earlier < index; earlier++) if (this.shapes![earlier].root === root) return true;
    return false;
  }

  /** Calls `watcher` with this place's bits whenever they grow. */
  onBits(watcher: (bits: number) => void): void {
    this.#bitWatchers = appended(this.#bitWatchers, watcher);
    if (this.#sentBits !== 0) watcher(this.#sentBits);
  }

  /** Gives `target` the bits that a holder takes from this place, and none of its shapes. */
  feed(target: Place | undefined): void {
    if (target === undefined || this.#fed?.at(-1) === target) return;
    this.#fed = appended(this.#fed, target);
    if (this.#sentBits & HELD) target.add(this.#sentBits & HELD);
  }

  /** Takes in what `copies` have, without passing it on. The graph must have been solved. */
  absorb(copies: readonly Place[]): void {
    const shapes = new Set(this.shapes);
    for (const copy of copies) {
      this.flags |= copy.flags;
      this.held |= copy.held;
      for (const shape of copy.shapes ?? NONE) shapes.add(shape);
    }
    if (shapes.size > 0) this.shapes = [...shapes];
    this.#sentShapes = shapes.size;
  }

  #queue(): void {
    if (!this.#isQueued) this.graph.pending.push(this);
    this.#isQueued = true;
  }

  /** Passes on what is new here. */
  send(): void {
    this.#isQueued = false;
    const { flags, bits } = this;
    if (flags !== this.#sentFlags) {
      const turnsUnchecked = flags & ~this.#sentFlags & UNCHECKED;
      this.#sentFlags = flags;
      for (const target of this.#targets ?? NONE) {
        target.add(flags);
        if (turnsUnchecked && target.sieve === onlyBytes) this.#sendShapes(target);
      }
    }
    if (bits !== this.#sentBits) {
      const holdsMore = bits & ~this.#sentBits & HELD;
      this.#sentBits = bits;
      if (holdsMore) for (const target of this.#fed ?? NONE) target.add(bits & HELD);
      for (const watcher of this.#bitWatchers ?? NONE) watcher(bits);
    }
    while (this.#sentShapes < (this.shapes?.length ?? 0)) {
      const shape = this.shapes![this.#sentShapes++];
      if (this.#repeats(this.#sentShapes - 1)) continue;
      for (const target of this.#targets ?? NONE) target.addShape(shape);
      // A watcher that is added meanwhile has been given this shape already.
      const watchers = this.#shapeWatchers ?? NONE;
      for (let index = 0, count = watchers.length; index < count; index++) watchers[index](shape);
    }
  }
}
