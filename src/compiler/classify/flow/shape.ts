// The project's own objects, with a place for each of their fields and roles.
import type { Node } from "typescript/ast";
import { HELD, UNCHECKED } from "./flags.ts";
import type { FlowGraph } from "./graph.ts";
import { appended } from "./lists.ts";
import type { Place } from "./place.ts";

export type ShapeKind = "record" | "function" | "array" | "map" | "weakMap" | "set" | "promise" | "iterator" | "module";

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
  /** Has a flag if the project reads the objects' `constructor`. */
  | "classRead"
  /** Has a flag if the project reads a class's `prototype`. */
  | "prototypeRead"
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
  /** The literal or the class that makes a record. */
  maker: Node | undefined;
  /** The shape is a helper's. A call that has taken a copy of it would not learn of a merge, so it has none. */
  isHelper = false;
  /** The shape may have been made by a helper's code, which gives its objects headers even if they own nothing. */
  readonly mayBeHollow: boolean;
  #parent: Shape | undefined;
  #holders: Place[] = [];
  #roles: Partial<Record<Role, Place>> = {};
  #fields: Map<string, Place> | undefined;
  #fieldWatchers: Map<Role | Place, FieldWatcher> | undefined;
  #parameters: Shape | undefined;

  constructor(graph: FlowGraph, kind: ShapeKind) {
    this.graph = graph;
    this.kind = kind;
    this.mayBeHollow = graph.mayBeInHelper;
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
      root.#roles[role] = place = this.graph.place();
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
      (root.#fields ??= new Map()).set(name, (place = this.graph.place()));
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
