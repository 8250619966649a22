// Where a slot is needed. Long straight stretches that do not touch it are stepped over, so that a function with
// thousands of live variables does not cost a walk through all of it for each one.
import { type Graph, type Slot, type Step, within } from "./graph.ts";
import type { Accesses, Needs } from "./needs.ts";
import { filledBy } from "./operations.ts";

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

/** Finds the start of the stretch before a step in which none of `stops` comes. */
class Stretches {
  readonly #graph: Graph;
  readonly #slot: Slot;
  readonly #stops: (readonly Step[])[];
  #ids: number[] | undefined;

  constructor(graph: Graph, slot: Slot, ...stops: (readonly Step[])[]) {
    this.#graph = graph;
    this.#slot = slot;
    this.#stops = stops;
  }

  /** The id of the nearest stop before `id`. */
  #stopBefore(id: number): number {
    const ids = (this.#ids ??= this.#stops.flatMap((steps) => steps.map((step) => step.id)).sort((a, b) => a - b));
    let low = 0;
    for (let high = ids.length; low < high;) {
      const middle = (low + high) >> 1;
      if (ids[middle] < id) low = middle + 1;
      else high = middle;
    }
    return ids[low - 1] ?? -1;
  }

  /** The first step of a long stretch that leads to `step`, if there is one. */
  before({ id }: Step): Step | undefined {
    if (id - this.#slot.first < LONG) return undefined;
    const start = Math.max(runsOf(this.#graph)[id][0], this.#slot.first);
    const first = id - start < LONG ? id : Math.max(start, this.#stopBefore(id)) + 1;
    return id - first < LONG ? undefined : this.#graph.steps[first];
  }
}

/** The steps on entry to which a slot's value is still needed. */
export class Liveness {
  /** Those steps, except for the ones inside a long stretch that was skipped. Such a stretch has no other exits. */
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
      for (const previous of step.previous) if (carries(previous, slot)) live.add(previous);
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
export function livenessOf(graph: Graph, needs: Needs): (slot: Slot) => Liveness {
  const known = new Map<Slot, Liveness>();
  return (slot) => {
    if (!known.has(slot)) known.set(slot, new Liveness(graph, slot, needs.of(slot)));
    return known.get(slot)!;
  };
}

/** Whether the value that the slot has after the step is the one that it had before. */
function carries(step: Step, slot: Slot): boolean {
  return within(slot, step) && filledBy(step.operation) !== slot;
}

/** Every step on entry to which the slot's value is still needed. The cost is the size of that set. */
export function liveRange(slot: Slot, readers: readonly Step[]): Set<Step> {
  const live = new Set(readers);
  for (const step of live) for (const previous of step.previous) if (carries(previous, slot)) live.add(previous);
  return live;
}
