// A leak is a live Managed or library object that no module-level variable or static field reaches.
import { collectCycles } from "../runtime/core/cycles.ts";
import { Flag, type Header } from "../runtime/core/header.ts";
import { finishTask } from "../runtime/core/run-loop.ts";
import { type Cycle, formatPath } from "./cycles.ts";
import { type Edge, edgesOf, reachableFrom, type Table } from "./graph.ts";
import type { Origin } from "./origins.ts";
import { formatSite } from "./sites.ts";

/** The leaked objects of one origin that are kept in the same way. */
export interface Leak {
  origin: Origin;
  count: number;
  /** What holds the first owner. */
  cause: string;
  /** The owners of one of them, outermost first. */
  path: string[];
}

const CAUSES = {
  collector: "code that tsarc does not compile, until the JavaScript collector drops it",
  reference: "a reference that was never given up (a manual new or retain, bridgeRetained, or unfinished code)",
  cycle: "a cycle that has not been collected",
};

/** Does what the run loop still owes, so that what remains is really alive. */
export function settle(): void {
  finishTask();
  collectCycles();
  finishTask();
}

/** Its library may have freed it behind our back, and a dependent is not ours to free. */
export function needsFreeing({ flags, kind, value, count }: Header): boolean {
  return count > 0 && (flags & Flag.MANAGED ? true : kind !== undefined && kind.freed?.(value!) !== true);
}

/** The headers that no root reaches. */
export function unrooted(table: Table): Header[] {
  const headers = [...table.keys()];
  const rooted = reachableFrom(headers.filter((header) => table.get(header)!.origin.role === "root"));
  return headers.filter((header) => header.count > 0 && !rooted.has(header));
}

/** How a header is kept: by `edge`, on a shortest path from `top`. */
interface Kept {
  top: Header;
  cause: string;
  edge?: Edge;
}

function explain(headers: Header[], table: Table): Map<Header, Kept> {
  const outside = new Map(headers.map((header) => [header, header.count]));
  for (const { edges = [] } of headers) {
    for (const edge of edges) if (edge && outside.has(edge)) outside.set(edge, outside.get(edge)! - 1);
  }
  const kept = new Map<Header, Kept>();
  const spread = (tops: Header[], causeOf: (top: Header) => string): void => {
    for (const top of tops) kept.set(top, { top, cause: causeOf(top) });
    for (const header of tops) {
      if (header.edges === undefined) continue;
      for (const edge of edgesOf(header, table)) {
        if (kept.has(edge.target) || !outside.has(edge.target)) continue;
        kept.set(edge.target, { ...kept.get(header)!, edge });
        tops.push(edge.target);
      }
    }
  };
  const held = headers.filter((header) => outside.get(header)! > 0);
  spread(held, (top) => (top.flags & Flag.GC_OWNED ? CAUSES.collector : CAUSES.reference));
  for (const header of headers) if (!kept.has(header)) spread([header], () => CAUSES.cycle);
  return kept;
}

/** The leaks among the objects made from serial `since` on, most numerous first. */
export function findLeaks(table: Table, since = 0): Leak[] {
  const kept = explain(unrooted(table), table);
  const groups = new Map<Origin, Map<Origin, Leak>>();
  // These come nearest first, so each group's example has its shortest path.
  for (const [header, { top, cause, edge }] of kept) {
    const { origin, serial } = table.get(header)!;
    if (serial < since || !needsFreeing(header)) continue;
    const byTop = groups.get(origin) ?? new Map<Origin, Leak>();
    groups.set(origin, byTop);
    const topOrigin = table.get(top)!.origin;
    if (!byTop.has(topOrigin)) {
      const path: Edge[] = [];
      for (let step = edge; step !== undefined; step = kept.get(step.owner)!.edge) path.push(step);
      byTop.set(topOrigin, { origin, count: 0, cause, path: formatPath(path.reverse(), table) });
    }
    byTop.get(topOrigin)!.count++;
  }
  return [...groups.values()].flatMap((byTop) => [...byTop.values()]).sort((a, b) => b.count - a.count);
}

export function total(groups: readonly { count: number }[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatLeaks(leaks: readonly Leak[]): string {
  const groups = leaks.map(({ origin, count, cause, path }) =>
    [
      `${formatSite(origin.site)}: ${count} × ${origin.type}`,
      ...path.toReversed().map((owner) => `  owned by ${owner}`),
      `  kept by ${cause}`,
    ].join("\n"),
  );
  return [`tsarc: ${plural(total(leaks), "object")} leaked`, ...groups].join("\n\n");
}

export function formatCycles(cycles: readonly Cycle[]): string {
  const groups = cycles.map(({ count, path, advice }) =>
    [`${count} × ${path.join("\n  → ")}`, `  to free it at once, ${advice}`].join("\n"),
  );
  return [`tsarc: ${plural(total(cycles), "cycle")} collected`, ...groups].join("\n\n");
}
