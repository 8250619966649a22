// The optimise pass. Each optimisation is right on its own, and the verifier checks their result.
import type { Graph } from "../ir.ts";
import { borrowLocals, borrowRetains } from "./borrows.ts";
import { borrowCursors } from "./cursors.ts";
import { drainLastVisits } from "./drains.ts";
import { releaseAfterLastUse } from "./last-use.ts";
import { dropLocalHolders } from "./local-holders.ts";
import { moveLastReads, moveLastUses } from "./moves.ts";
import { offerLastArguments } from "./offers.ts";
import { findQuietCalls } from "./quiet-calls.ts";
import { findUnshared } from "./unshared.ts";

/** `graphs` are those of one file. */
export function optimise(graphs: readonly Graph[], enabled: boolean): void {
  const counting = graphs.filter((graph) => graph.slots.length > 1);
  const each = (pass: (graph: Graph) => void): void => counting.forEach((graph) => pass(graph));
  if (!enabled) return each(borrowLocals);
  findQuietCalls(graphs);
  each(dropLocalHolders);
  each(borrowCursors);
  // Moves go before borrows, which leave nothing to move.
  each(moveLastUses);
  each(borrowRetains);
  // Last uses are known only once borrows have extended them.
  each(moveLastReads);
  each(drainLastVisits);
  offerLastArguments(counting);
  each(findUnshared);
  each(releaseAfterLastUse);
}
