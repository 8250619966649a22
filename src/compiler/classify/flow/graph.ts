// The graph of where values flow, and its solver. A place is a variable, an expression or a field. What can be in a
// place is a few flags, and the shapes of the objects that the project's own code makes.
import type { Node } from "typescript/ast";
import { HELD, onlyBytes, type Sieve, UNCHECKED } from "./flags.ts";
import { appended, NONE } from "./lists.ts";

export type ShapeKind = "record" | "function" | "array" | "map" | "weakMap" | "set" | "promise" | "iterator" | "module";

/**
 * Merging shapes makes all of them counted if one is. So a place merges only if it has more of one kind than this,
 * and the graph has used up the work that it may spend on longer lists. That keeps solving near linear.
 */
const MAX_SHAPES = 12;
const SPARE_WORK = 15_000_000;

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
        if (each.kind !== shape.kind) continue;
        // Store the root, so that the `includes` above finds it next time.
        if (each.root === shape) return void (shapes[index] = shape);
        first ??= each;
        count++;
      }
      if (count >= MAX_SHAPES && shape.kind !== "module") return first!.root.merge(shape);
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

/** The places that a shape has besides its fields. */
export type Role =
  /** Has the bits of all that the shape's objects own. */
  | "contents"
  /** What iterating or awaiting the objects gives. */
  | "items"
  /** What is stored under computed keys, and what reading one gives. */
  | "written"
  | "read"
  /** Has the flags of the opaque code that the objects have been given to. */
  | "escaped"
  /** Has the bits of what the objects' getters give. */
  | "getters"
  /** A function's `this` and its result. `traffic` has the bits of all that the function is given or gives. */
  | "self"
  | "result"
  | "traffic"
  /** The `[key, value]` arrays that iterating a Map gives. */
  | "pairs";

type FieldWatcher = (name: string, place: Place) => void;

/** All the objects that one literal, function, class or call of the platform makes. */
export class Shape {
  readonly kind: ShapeKind;
  readonly graph: FlowGraph;
  /** The functions and classes that this shape stands for. */
  definitions: Node[] = [];
  /** The shape may be an asynchronous generator. */
  isAsync = false;
  #parent: Shape | undefined;
  #holders: Place[] = [];
  #roles: Partial<Record<Role, Place>> = {};
  #fields: Map<string, Place> | undefined;
  #fieldWatchers: Map<Role | Place, FieldWatcher> | undefined;
  #parameters: Shape | undefined;

  constructor(graph: FlowGraph, kind: ShapeKind) {
    this.graph = graph;
    this.kind = kind;
  }

  /** The shape that this one has been merged into, or else this one. */
  get root(): Shape {
    let root = this.#parent;
    if (root === undefined) return this;
    while (root.#parent !== undefined) root = root.#parent;
    return (this.#parent = root);
  }

  /** The bits of a role, without making its place. */
  bitsOf(role: Role): number {
    return this.root.#roles[role]?.bits ?? 0;
  }

  /** Whether `other`, which may be of another graph, has the same kind and the same bits in each role. */
  isLike(other: Shape): boolean {
    const [ours, theirs] = [this.root.#roles, other.root.#roles];
    for (const role in ours) if (ours[role as Role]!.bits !== (theirs[role as Role]?.bits ?? 0)) return false;
    for (const role in theirs) if (!(role in ours) && theirs[role as Role]!.bits !== 0) return false;
    return this.root.kind === other.root.kind;
  }

  addHolder(place: Place): void {
    this.#holders = appended(this.#holders, place);
    place.hold(this.bitsOf("contents") & HELD);
  }

  at(role: Role): Place {
    const { root } = this;
    if (root.kind === "array" && role === "written") return root.at("items");
    let place = root.#roles[role];
    if (place === undefined) {
      root.#roles[role] = place = new Place(this.graph);
      root.#connect(role, place);
      this.graph.onRole(root, role, place);
    }
    return place;
  }

  #connect(role: Role, place: Place): void {
    if (role === "contents") {
      place.onBits((bits) => {
        // After a merge, the root's own place has these bits too, and tells the holders.
        if (this.root.#roles.contents === place) for (const holder of this.root.#holders) holder.hold(bits & HELD);
      });
    } else if (role === "items") this.own(place);
    else if (role === "written") {
      this.own(place);
      this.eachField(role, (name, field) => !name.startsWith("#") && place.flowTo(field));
    } else if (role === "read") {
      this.at("written").flowTo(place);
      this.eachField(role, (name, field) => isEnumerable(name) && field.flowTo(place));
    } else if (role === "self" || role === "result") place.feed(this.at("traffic"));
  }

  /** Makes this shape's objects own what is in `place`. A module's variables own their values themselves. */
  own(place: Place | undefined): void {
    if (this.kind !== "module") place?.feed(this.at("contents"));
  }

  field(name: string): Place {
    const { root } = this;
    let place = root.#fields?.get(name);
    if (place === undefined) {
      (root.#fields ??= new Map()).set(name, (place = new Place(this.graph)));
      if (name !== "prototype" && name !== "constructor") root.own(place);
      if (root.#fieldWatchers !== undefined)
        for (const watcher of Array.from(root.#fieldWatchers.values())) watcher(name, place);
      this.graph.onField(root, name, place);
    }
    return place;
  }

  /** Whether the project puts anything in the field. */
  has(name: string): boolean {
    const place = this.root.#fields?.get(name);
    return place !== undefined && (place.shapes !== undefined || (place.flags & ~UNCHECKED) !== 0);
  }

  /** The bits of a field, without making its place. */
  bitsOfField(name: string): number {
    return this.root.#fields?.get(name)?.bits ?? 0;
  }

  get fieldNames(): string[] {
    return [...(this.root.#fields?.keys() ?? [])];
  }

  /** Calls `watcher` with each field, now or later. Of the watchers that work for one `purpose`, one is enough. */
  eachField(purpose: Role | Place, watcher: FieldWatcher): void {
    const { root } = this;
    if (root.#fieldWatchers?.has(purpose)) return;
    (root.#fieldWatchers ??= new Map()).set(purpose, watcher);
    if (root.#fields !== undefined) for (const [name, place] of Array.from(root.#fields)) watcher(name, place);
  }

  /** A shape whose fields are this function's parameters, by position. */
  get parameters(): Shape {
    const { root } = this;
    if (root.#parameters === undefined) {
      root.#parameters = new Shape(this.graph, "record");
      root.#parameters.at("contents").feed(root.at("traffic"));
    }
    return root.#parameters;
  }

  /** Takes `other` as the same shape from now on. Both must be roots. */
  merge(other: Shape): void {
    if (other === this) return;
    // One shape may stand for much of a project, so the work here follows the size of the smaller one.
    if (other.#holders.length > this.#holders.length) return other.merge(this);
    other.#parent = this;
    this.isAsync ||= other.isAsync;
    const theirs = new Map(other.#fields);
    const gained = [...theirs].filter(([name]) => !this.#fields?.has(name));
    const ourWatchers = gained.length === 0 ? [] : [...(this.#fieldWatchers?.values() ?? [])];
    const theirWatchers = [...(other.#fieldWatchers ?? [])].filter(([purpose]) => !this.#fieldWatchers?.has(purpose));
    const unwatched = theirWatchers.length === 0 ? [] : [...(this.#fields ?? [])].filter(([name]) => !theirs.has(name));
    const links: [Place, Place][] = [];
    for (const [purpose, watcher] of theirWatchers) (this.#fieldWatchers ??= new Map()).set(purpose, watcher);
    for (const definition of other.definitions) this.definitions.push(definition);
    const bits = this.bitsOf("contents") | (other.#roles.contents?.bits ?? 0);
    if (bits !== this.bitsOf("contents")) for (const holder of this.#holders) holder.hold(bits & HELD);
    for (const holder of other.#holders) {
      this.#holders.push(holder);
      holder.hold(bits & HELD);
    }
    for (const [role, place] of Object.entries(other.#roles) as [Role, Place][])
      links.push([(this.#roles[role] ??= place), place]);
    for (const [name, place] of theirs) {
      if (this.#fields?.has(name)) links.push([this.#fields.get(name)!, place]);
      else (this.#fields ??= new Map()).set(name, place);
    }
    const parameters = [this.#parameters, other.#parameters];
    this.#parameters ??= other.#parameters;
    // The rest can merge more shapes, so it is queued.
    this.graph.later(() => {
      for (const [first, second] of links) {
        first.flowTo(second);
        second.flowTo(first);
      }
      for (const [name, place] of gained) for (const watcher of ourWatchers) watcher(name, place);
      for (const [name, place] of unwatched) for (const [, watcher] of theirWatchers) watcher(name, place);
      if (parameters[0] !== undefined && parameters[1] !== undefined) parameters[0].root.merge(parameters[1].root);
    });
  }
}

/** Whether reading a computed key, or copying all properties, is taken to reach the field. */
export function isEnumerable(name: string): boolean {
  return !name.startsWith("#") && name !== "constructor" && name !== "[sent]";
}

export class FlowGraph {
  readonly pending: Place[] = [];
  /** Once this is below zero, places merge their shapes. */
  spareWork = SPARE_WORK;
  #tasks: (() => void)[] = [];
  /** Told of each new place of a shape, so that the language's rules for it can be added. */
  onField: (shape: Shape, name: string, place: Place) => void = () => {};
  onRole: (shape: Shape, role: Role, place: Place) => void = () => {};

  place(sieve?: Sieve, node?: Node): Place {
    return new Place(this, sieve, node);
  }

  /** A place that holds just these flags. */
  flagged(flags: number): Place {
    const place = new Place(this);
    place.add(flags);
    return place;
  }

  /** A new shape, which is put in `place`. */
  shape(kind: ShapeKind, place?: Place): Shape {
    const shape = new Shape(this, kind);
    place?.addShape(shape);
    return shape;
  }

  later(task: () => void): void {
    this.#tasks.push(task);
  }

  solve(): void {
    while (this.pending.length > 0 || this.#tasks.length > 0) {
      for (const task of this.#tasks.splice(0)) task();
      for (const place of this.pending.splice(0)) place.send();
    }
  }
}
