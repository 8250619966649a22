// Where a slot is needed. Long straight stretches that do not touch it are stepped over, so that a function with
// thousands of live variables does not cost a walk through all of it for each one.
import { type Accesses, type Graph, type Slot, type Step, within } from "./ir.ts";

/** A shorter stretch is cheaper to walk. */
const LONG = 64;

const runs = new WeakMap<Graph, [number, number][]>();

/** For each step, the first and last ids of its run: steps that only follow each other, and share a handler. */
function runsOf(graph: Graph): [number, number][] {
  let found = runs.get(graph);
  if (found !== undefined) return found;
  runs.set(graph, (found = []));
  for (const { id, previous, next, handler } of graph.steps) {
    const follows = previous.length === 1 && previous[0].id === id - 1 && previous[0].handler === handler;
    const onward = handler === undefined ? 1 : 2;
    const run: [number, number] =
      follows && previous[0].next.length === onward && next.length === onward ? found[id - 1] : [id, id];
    run[1] = id;
    found.push(run);
  }
  return found;
}

/** Finds the far end of the stretch around a step in which none of `stops` comes. */
export class Stretches {
  readonly #graph: Graph;
  readonly #slot: Slot;
  readonly #stops: (readonly Step[])[];
  #ids: number[] | undefined;

  constructor(graph: Graph, slot: Slot, ...stops: (readonly Step[])[]) {
    this.#graph = graph;
    this.#slot = slot;
    this.#stops = stops;
  }

  /** The ids of the nearest stops before `id`, and from it on. */
  #around(id: number): [number, number] {
    const ids = (this.#ids ??= this.#stops.flatMap((steps) => steps.map((step) => step.id)).sort((a, b) => a - b));
    let low = 0;
    for (let high = ids.length; low < high;) {
      const middle = (low + high) >> 1;
      if (ids[middle] < id) low = middle + 1;
      else high = middle;
    }
    return [ids[low - 1] ?? -1, ids[low] ?? Infinity];
  }

  /** The first step of a long stretch that leads to `step`, if there is one. */
  before({ id }: Step): Step | undefined {
    if (id - this.#slot.first < LONG) return undefined;
    const start = Math.max(runsOf(this.#graph)[id][0], this.#slot.first);
    const first = id - start < LONG ? id : Math.max(start, this.#around(id)[0]) + 1;
    return id - first < LONG ? undefined : this.#graph.steps[first];
  }

  /** The last step of a long stretch that follows `step`, if there is one. */
  after({ id }: Step): Step | undefined {
    if (this.#graph.steps.length - id < LONG) return undefined;
    const end = Math.min(runsOf(this.#graph)[id][1], this.#slot.last);
    const last = end - id < LONG ? id : Math.min(end, this.#around(id + 1)[1]) - 1;
    return last - id < LONG ? undefined : this.#graph.steps[last];
  }
}

/** The steps on entry to which a slot's value is still needed. */
export class Liveness {
  /** All of them but those stepped over, which lead nowhere that these do not. */
  readonly landmarks: Set<Step>;
  readonly #skipped: [number, number][] = [];

  constructor(graph: Graph, slot: Slot, { readers, writers }: Accesses) {
    const stretches = new Stretches(graph, slot, readers, writers);
    const live = (this.landmarks = new Set(readers));
    for (const step of live) {
      const first = stretches.before(step);
      if (first !== undefined) {
        live.add(first);
        this.#skipped.push([first.id, step.id]);
        continue;
      }
      for (const previous of step.previous) if (previous.fills !== slot && within(slot, previous)) live.add(previous);
    }
  }

  has(step: Step): boolean {
    return this.landmarks.has(step) || this.#skipped.some(([first, last]) => step.id > first && step.id < last);
  }

  after(step: Step): boolean {
    return step.next.some((next) => this.has(next));
  }
}

/** Gives each slot's liveness, worked out when it is first asked for. */
export function livenessOf(graph: Graph, accesses: Map<Slot, Accesses>): (slot: Slot) => Liveness {
  const known = new Map<Slot, Liveness>();
  return (slot) => {
    if (!known.has(slot)) known.set(slot, new Liveness(graph, slot, accesses.get(slot)!));
    return known.get(slot)!;
  };
}
