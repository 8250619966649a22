// Frame layout: the place of each slot in its unit's array. Slots that never exist together share a place.
import type { Graph, Slot } from "../ir/graph.ts";
import { filledBy, type Make } from "../ir/operations.ts";

/** The runtime keeps the first place for a result, and in a unit that can suspend two more for itself. */
function reserved({ suspends }: Graph): number {
  return suspends ? 3 : 1;
}

export class Layout {
  /** A slot that is never given a header has no place. */
  readonly places = new Map<Slot, number>();
  /** The slots whose objects have no header. A hidden variable with this number holds each. */
  readonly direct = new Map<Slot, { number: number; maker: Make }>();
  readonly #sizes = new Map<Graph, number>();

  constructor(graphs: readonly Graph[]) {
    for (const graph of graphs) this.#sizes.set(graph, this.#place(graph));
  }

  /** Zero if the unit needs no frame. */
  sizeOf(graph: Graph): number {
    return this.#sizes.get(graph)!;
  }

  /** Newer slots get higher places, so that a scope releases a range of them, newest first. */
  #place(graph: Graph): number {
    const filled = new Set<Slot | undefined>();
    let direct = 0;
    for (const { operation } of graph.steps) {
      if (operation.kind !== "make" || operation.header !== "none") filled.add(filledBy(operation));
      else this.direct.set(operation.into, { number: ++direct, maker: operation });
    }
    let size = graph.isAnnounced ? reserved(graph) : 0;
    const open: Slot[] = [];
    for (const slot of graph.slots) {
      if (slot.kind === "result") this.places.set(slot, 0);
      if (slot.kind === "result" || slot.kind === "pending" || !filled.has(slot)) continue;
      while (open.length > 0 && open.at(-1)!.last < slot.first) open.pop();
      const place = open.length > 0 ? this.places.get(open.at(-1)!)! + 1 : reserved(graph);
      this.places.set(slot, place);
      open.push(slot);
      size = Math.max(size, place + 1);
    }
    // No scope may release a pending result, so it comes after all of theirs.
    const pending = graph.slots.find((slot) => slot.kind === "pending" && filled.has(slot));
    if (pending !== undefined) this.places.set(pending, size++);
    return size;
  }
}
