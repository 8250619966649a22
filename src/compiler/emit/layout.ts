// Frame layout: the index of each slot in its unit's array. Slots that never exist together share an index.
import type { Graph, Slot } from "../ir/graph.ts";
import { filledBy, type Make } from "../ir/operations.ts";

/** The runtime keeps the first index for a result, and in a unit that can suspend two more for itself. */
function reserved({ suspends }: Graph): number {
  return suspends ? 3 : 1;
}

export class Layout {
  /** A slot that is never given a header has no index. */
  readonly indices = new Map<Slot, number>();
  /** The slots whose objects have no header. A hidden variable with this number holds each. */
  readonly direct = new Map<Slot, { number: number; maker: Make }>();
  readonly #sizes = new Map<Graph, number>();

  constructor(graphs: readonly Graph[]) {
    for (const graph of graphs) this.#sizes.set(graph, this.#arrange(graph));
  }

  /** Zero if the unit needs no frame. */
  sizeOf(graph: Graph): number {
    return this.#sizes.get(graph)!;
  }

  /** Newer slots get higher indices, so that a scope releases a range of them, newest first. */
  #arrange(graph: Graph): number {
    const filled = new Set<Slot | undefined>();
    let direct = 0;
    for (const { operation } of graph.steps) {
      if (operation.kind !== "make" || operation.header !== "none") filled.add(filledBy(operation));
      else this.direct.set(operation.into, { number: ++direct, maker: operation });
    }
    let size = graph.isAnnounced ? reserved(graph) : 0;
    const open: Slot[] = [];
    for (const slot of graph.slots) {
      if (slot.kind === "result") this.indices.set(slot, 0);
      if (slot.kind === "result" || slot.kind === "pending" || !filled.has(slot)) continue;
      while (open.length > 0 && open.at(-1)!.last < slot.first) open.pop();
      const index = open.length > 0 ? this.indices.get(open.at(-1)!)! + 1 : reserved(graph);
      this.indices.set(slot, index);
      open.push(slot);
      size = Math.max(size, index + 1);
    }
    // No scope may release a pending result, so it comes after all of theirs.
    const pending = graph.slots.find((slot) => slot.kind === "pending" && filled.has(slot));
    if (pending !== undefined) this.indices.set(pending, size++);
    return size;
  }
}
