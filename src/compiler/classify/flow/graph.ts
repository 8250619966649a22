// The graph of where values flow, and its solver.
import type { Node } from "typescript/ast";
import type { Sieve } from "./flags.ts";
import { Place } from "./place.ts";
import { type Role, Shape, type ShapeKind } from "./shape.ts";

const SPARE_WORK = 15_000_000;

export class FlowGraph {
  readonly pending: Place[] = [];
  /** Once this is below zero, places merge their shapes. */
  spareWork = SPARE_WORK;
  /** Solving stops for good when the spare work falls below this. */
  leastWork = -Infinity;
  /** Whether the shapes that are made now may come from a helper's code. */
  mayBeInHelper = false;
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

  get isAbandoned(): boolean {
    return this.spareWork < this.leastWork;
  }

  solve(): void {
    while (!this.isAbandoned && (this.pending.length > 0 || this.#tasks.length > 0)) {
      for (const task of this.#tasks.splice(0)) task();
      for (const place of this.pending.splice(0)) place.send();
    }
  }
}
