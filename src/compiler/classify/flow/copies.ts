// Gives each call of a helper its own copy of the helper's places, so that one caller's handles do not make another's
// plain data counted. The helper's code is still compiled once, for all that its copies hold.
import { type Node, SyntaxKind as K } from "typescript/ast";
import { type CallNode, isClass } from "../../syntax.ts";
import { Builder } from "./build.ts";
import type { Reach, Surroundings } from "./calls.ts";
import { COUNTED, HELD } from "./flags.ts";
import type { Place } from "./place.ts";
import type { Places } from "./places.ts";
import type { Role, Shape } from "./shape.ts";

export interface Helpers {
  /** For each helper, the nodes that run in a call of the function or in an instance of the class. */
  nodes: ReadonlyMap<Node, Node[]>;
  /** The classes that others extend. Their `new` has no copy, because it may be that of a subclass. */
  bases: ReadonlySet<Node>;
  /** The classes that have copies of all their base classes. */
  heirs: ReadonlySet<Node>;
}

interface Copy {
  helper: Node;
  places: Places;
  /** The copy whose call this one is for. */
  caller: Copy | undefined;
  /** For a base class: the copies that one heir has. */
  family?: Map<Node, Shape>;
}

/** Past these, a call shares the helper's own places with other calls. That costs precision, and keeps solving linear. */
const MAX_DEPTH = 5;
const MAX_COPIED_NODES = 300_000;

export class Copies {
  /** The nodes of all helpers. */
  readonly nodes: ReadonlySet<Node>;
  /** The copies of each helper. */
  readonly all = new Map<Node, Places[]>();
  /** Each call, in the project's code and in each copy, with the functions that it reaches there. */
  readonly reached: { call: CallNode; callees: Place; copy: Places | undefined }[] = [];
  readonly #places: Places;
  readonly #surroundings: Surroundings;
  readonly #helpers: Helpers;
  readonly #seesHeaders: boolean;
  #spareNodes = MAX_COPIED_NODES;

  /** `seesHeaders` says that a weak reference, a count or a WeakMap's value may show when any header dies. */
  constructor(places: Places, surroundings: Surroundings, helpers: Helpers, seesHeaders: boolean) {
    this.#seesHeaders = seesHeaders;
    this.nodes = new Set([...helpers.nodes.values()].flat());
    this.#places = places;
    this.#surroundings = surroundings;
    this.#helpers = helpers;
  }

  /** Runs once the project's files are connected, and before the graph is solved. */
  start(): void {
    this.#places.graph.mayBeInHelper = true;
    for (const helper of this.#helpers.nodes.keys()) this.#places.shapes.get(helper)!.isHelper = true;
  }

  /** What the code of a copy reaches, or with no copy the project's own code. */
  reachFrom(copy: Copy | undefined): Reach {
    const bases = new Map<Node, Place>();
    return {
      callee: (call, place) => {
        const reached = this.#mapped(place, (shape) => this.#calledAt(call, shape, copy));
        this.reached.push({ call, callees: reached, copy: copy?.places });
        return reached;
      },
      base: (node, place) => {
        if (copy?.family === undefined && !this.#helpers.heirs.has(node)) return place;
        const family = copy?.family ?? new Map<Node, Shape>();
        if (!bases.has(node))
          bases.set(
            node,
            this.#mapped(place, (shape) => this.#inherited(shape, family)),
          );
        return bases.get(node)!;
      },
    };
  }

  #mapped(place: Place, copyOf: (helper: Shape) => Shape): Place {
    const mapped = this.#places.graph.place();
    place.onShape((shape) => mapped.addShape(shape.isHelper ? copyOf(shape) : shape));
    place.onBits(() => mapped.add(place.flags));
    return mapped;
  }

  #calledAt(call: CallNode, shape: Shape, caller: Copy | undefined): Shape {
    const [helper] = shape.definitions;
    // A constructor function's instances share its prototype, so only a class is copied for `new`.
    if (isClass(helper) !== (call.kind === K.NewExpression) || this.#helpers.bases.has(helper)) return shape;
    let depth = 0;
    for (let outer = caller; outer !== undefined; outer = outer.caller, depth++)
      if (outer.helper === helper) return outer.places.shapes.get(helper)!;
    return depth < MAX_DEPTH && this.#spareNodes > 0 ? this.#copy(helper, caller) : shape;
  }

  /** An heir's own value holds the copy, so the copy shares the static members of the class. */
  #inherited(shape: Shape, family: Map<Node, Shape>): Shape {
    const [helper] = shape.definitions;
    if (family.has(helper)) return family.get(helper)!;
    const copied = this.#copy(helper, undefined, family);
    for (const [from, to] of [
      [shape, copied],
      [copied, shape],
    ]) {
      from.eachField(to.at("written"), (name, field) => name !== "prototype" && field.flowTo(to.field(name)));
      from.at("written").flowTo(to.at("written"));
    }
    family.set(helper, copied);
    return copied;
  }

  #copy(helper: Node, caller: Copy | undefined, family?: Copy["family"]): Shape {
    const nodes = this.#helpers.nodes.get(helper)!;
    const places = this.#places.copyOf(helper);
    this.#spareNodes -= nodes.length;
    const builder = new Builder(places, this.#surroundings, this.reachFrom({ helper, places, caller, family }));
    builder.connectCopy(nodes, places.fileOf(helper));
    for (const node of nodes) this.#link(node, places);
    if (this.all.get(helper)?.push(places) === undefined) this.all.set(helper, [places]);
    return places.shapes.get(helper)!;
  }

  /** A function's mark and a class's fields are compiled from their own shapes, so those learn what the copy's hold. */
  #link(node: Node, copy: Places): void {
    for (const shapeIn of [functionShapeOf, instanceShapeOf]) {
      const [own, copied] = [shapeIn(this.#places, node), shapeIn(copy, node)];
      if (own === undefined || copied === undefined) continue;
      for (const role of ["traffic", "self", "contents"] as const) copied.at(role).feed(own.at(role));
      copied.eachField(own.at("contents"), (name, field) => {
        if (name !== "prototype" && name !== "constructor") field.feed(own.field(name));
      });
    }
  }

  /**
   * A helper gives headers to the holders that it makes, even in a copy where they own nothing. Nothing counts such a
   * hollow holder, so its header may die early, which is harmless. The exceptions are counted here: a holder that
   * opaque code could fill, a function that it could call, and a generator, whose header has its frame.
   */
  settle(): void {
    for (let changed = true; changed;) {
      changed = false;
      for (const [, all] of this.#each()) {
        const bits = all.reduce((sum, place) => sum | place.bits, 0) & HELD;
        if (!(bits & COUNTED)) continue;
        for (const shape of all.flatMap(({ shapes = [] }) => shapes)) {
          const matters = this.#seesHeaders || shape.kind === "iterator" || shape.bitsOf("escaped");
          if (shape.mayBeHollow && matters) changed = raise(shape, "contents", bits) || changed;
        }
      }
      for (const [helper, copies] of this.all) {
        for (const node of this.#helpers.nodes.get(helper)!) {
          const traffic = (this.#places.shapes.get(node)?.bitsOf("traffic") ?? 0) & HELD;
          for (const shape of traffic === 0 ? [] : copies.map((copy) => copy.shapes.get(node)!))
            if (shape.bitsOf("escaped")) changed = raise(shape, "traffic", traffic) || changed;
        }
      }
      this.#places.graph.solve();
    }
  }

  /** Leaves in each helper's own places all that its copies have, for the later passes to read. */
  finish(): void {
    this.settle();
    for (const [own, all] of this.#each()) own.absorb(all);
  }

  /** Each place of a helper that has copies, with a list of itself and its counterparts. */
  *#each(): Generator<[Place, Place[]]> {
    for (const [helper, copies] of this.all) {
      const { bindings, scopes } = this.#places.fileOf(helper);
      for (const node of this.#helpers.nodes.get(helper)!) {
        const ways = [
          // A variable's uses share its place.
          (places: Places) => ((bindings.get(node)?.kind ?? "import") === "import" ? places.of(node) : undefined),
          (places: Places) => places.results.get(node),
          (places: Places) => places.instances.get(node),
          ...[...(scopes.get(node)?.bindings.values() ?? [])].map((each) => (places: Places) => places.ofBinding(each)),
        ];
        for (const placeIn of ways) {
          const own = placeIn(this.#places);
          if (own !== undefined) yield [own, [own, ...copies.map((copy) => placeIn(copy)!)]];
        }
      }
    }
  }
}

const functionShapeOf = (places: Places, node: Node): Shape | undefined => places.shapes.get(node);
const instanceShapeOf = (places: Places, node: Node): Shape | undefined => places.instances.get(node)?.shapes?.[0];

/** Returns whether any of the bits is new. */
function raise(shape: Shape, role: Role, bits: number): boolean {
  if ((bits & ~shape.bitsOf(role)) === 0) return false;
  shape.at(role).add(bits);
  return true;
}
