// The optimise pass: a list of rewrites of the IR. Each is right on its own, so the verifier can run after each.
import { counts, type Graph } from "../ir/graph.ts";
import type { Summaries } from "../summarise/index.ts";
import { findAwaited } from "./awaited.ts";
import { borrowLocals, borrowRetains } from "./borrows.ts";
import { storeInBranches } from "./branches.ts";
import { borrowCursors } from "./cursors.ts";
import { extractLastReads } from "./extracts.ts";
import { forwardResults } from "./forwards.ts";
import { releaseAfterLastUse } from "./last-use.ts";
import { dropLocalHolders } from "./local-holders.ts";
import { dropDependents, narrowCalls } from "./looks.ts";
import { moveLastReads, moveLastUses } from "./moves.ts";
import { offerLastArguments } from "./offers.ts";
import { findUnshared } from "./unshared.ts";
import { borrowInVisits, drainLastVisits } from "./visits.ts";

/** A pass is given all the units of one file. */
export type Pass = (graphs: readonly Graph[], summaries: Summaries) => void;

function eachUnit(pass: (graph: Graph, summaries: Summaries) => void): Pass {
  return (graphs, summaries) => {
    for (const graph of graphs) if (counts(graph)) pass(graph, summaries);
  };
}

/** What runs with the optimiser off. */
export const NAIVE: Record<string, Pass> = { locals: eachUnit(borrowLocals) };

export const OPTIMISED: Record<string, Pass> = {
  callbacks: borrowInVisits,
  "local holders": eachUnit(dropLocalHolders),
  cursors: eachUnit(borrowCursors),
  // Moves go before borrows, which leave nothing to move.
  moves: eachUnit(moveLastUses),
  borrows: eachUnit(borrowRetains),
  // Last uses are known only once borrows have extended them.
  branches: eachUnit(storeInBranches),
  "last reads": eachUnit(moveLastReads),
  drains: eachUnit(drainLastVisits),
  offers: offerLastArguments,
  parameters: narrowCalls,
  dependents: eachUnit(dropDependents),
  unshared: eachUnit(findUnshared),
  awaited: eachUnit(findAwaited),
  extracts: eachUnit(extractLastReads),
  forwards: eachUnit(forwardResults),
  "last use": eachUnit(releaseAfterLastUse),
};
