// What keeps each live object that no module-level variable or static field reaches.
import { Flag, type Header } from "../runtime/core/header.ts";
import { isFreed } from "../runtime/core/pressure.ts";
import { type Edge, edgesOf, type Table } from "./graph.ts";
import { findRooted } from "./roots.ts";

/** An object with several keepers is put down to the first of these. */
const KEEPERS = ["forGood", "reference", "collector", "cycle"] as const;
export type Keeper = (typeof KEEPERS)[number];

/** How a header is kept: by `edge`, on a shortest path from `top`. */
export interface Kept {
  top: Header;
  keeper: Keeper;
  edge?: Edge;
}

/** Whether the object is alive and is tsarc's to free, which a dependent is not. */
export function needsFreeing(header: Header): boolean {
  return header.count > 0 && (header.flags & Flag.MANAGED ? true : header.kind !== undefined && !isFreed(header));
}

function keeperOf({ flags }: Header, outside: number): Keeper {
  if (flags & Flag.PINNED) return "forGood";
  if (outside <= 0) return "cycle";
  return flags & Flag.GC_OWNED && outside === 1 ? "collector" : "reference";
}

function unrooted(table: Table, since: number): Header[] {
  const rooted = findRooted(table, since);
  // A pinned object would stay even if its variable let go.
  return [...table.keys()].filter((header) => header.count > 0 && (!rooted.has(header) || header.flags & Flag.PINNED));
}

/** Each object comes after its owner, and so nearest first. */
export function findKeepers(table: Table, since = 0): Map<Header, Kept> {
  const headers = unrooted(table, since);
  const outside = new Map(headers.map((header) => [header, header.count]));
  for (const { edges = [] } of headers) {
    for (const edge of edges) if (edge && outside.has(edge)) outside.set(edge, outside.get(edge)! - 1);
  }
  const kept = new Map<Header, Kept>();
  const spread = (tops: Header[], keeper: Keeper): void => {
    const queue = tops.filter((top) => !kept.has(top));
    for (const top of queue) kept.set(top, { top, keeper });
    for (const header of queue) {
      if (header.edges === undefined) continue;
      for (const edge of edgesOf(header, table)) {
        if (kept.has(edge.target) || !outside.has(edge.target)) continue;
        kept.set(edge.target, { ...kept.get(header)!, edge });
        queue.push(edge.target);
      }
    }
  };
  for (const keeper of KEEPERS) {
    const tops = headers.filter((header) => keeperOf(header, outside.get(header)!) === keeper);
    // Any member of a cycle can stand for its start.
    for (const some of keeper === "cycle" ? tops.map((top) => [top]) : [tops]) spread(some, keeper);
  }
  return kept;
}
