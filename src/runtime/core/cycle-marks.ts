// Which headers may be in a cycle. Only those become suspects, so a program that makes no cycle pays for no collector.
// Every header of a cycle has the mark, and so has all that a marked header owns.
import { Flag, type Header, ownedBy } from "./header.ts";

/** A search that would look at more edges than this gives up, and takes it that there is a cycle. */
const MAX_SEARCH = 48;

/** Keeps the marks true when `owner` gains `edge`. Only an owner that is held can be in a cycle, or have the mark. */
export function markIfCyclic(owner: Header, edge: Header): void {
  if (edge.flags & Flag.MAY_CYCLE) return;
  if (owner.flags & Flag.MAY_CYCLE || search(edge, owner, MAX_SEARCH) < 0) markAll(edge);
}

/** Returns what is left of `budget`. That is negative if `from` leads to `target`, or may. */
function search(from: Header, target: Header, budget: number): number {
  if (from === target) return -1;
  // What is marked leads only to what is marked, and the target is not.
  if (from.flags & Flag.MAY_CYCLE) return budget;
  const edges = from.extra?.named === undefined ? from.edges : ownedBy(from);
  if (edges === undefined) return budget;
  budget -= edges.length;
  for (let index = 0; index < edges.length && budget >= 0; index++) {
    const edge = edges[index];
    if (edge !== undefined) budget = search(edge, target, budget);
  }
  return budget;
}

function markAll(root: Header): void {
  const waiting = [root];
  for (let header = waiting.pop(); header !== undefined; header = waiting.pop()) {
    if (header.flags & Flag.MAY_CYCLE) continue;
    // A running generator's frame has edges that have not been linked yet.
    header.flags |= Flag.MAY_CYCLE | Flag.HELD;
    for (const edge of ownedBy(header)) if (edge !== undefined) waiting.push(edge);
  }
}
