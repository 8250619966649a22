// A leak is a live Managed or library object that no module-level variable or static field reaches.
import { collectCycles } from "../runtime/core/cycles.ts";
import { finishTask } from "../runtime/core/run-loop.ts";
import { formatPath } from "./cycles.ts";
import type { Edge, Table } from "./graph.ts";
import { findKeepers, type Keeper, needsFreeing } from "./keepers.ts";
import type { Origin } from "./origins.ts";
import type { Amount } from "./timeline.ts";

/** The objects of one origin that no root reaches, and that are kept in the same way. */
export interface Leak extends Amount {
  origin: Origin;
  /** What holds the first owner. */
  keeper: Keeper;
  /** The owners of one of them, outermost first. */
  path: string[];
}

/** Does what the run loop still owes, so that what remains is really alive. */
export function settle(): void {
  finishTask();
  collectCycles();
  finishTask();
}

/** The leaks among the objects made from serial `since` on, most numerous first. */
export function findLeaks(table: Table, since = 0): Leak[] {
  const kept = findKeepers(table, since);
  const groups = new Map<Origin, Map<Origin, Leak[]>>();
  const leaks: Leak[] = [];
  // These come nearest first, so each group's example has its shortest path.
  for (const [header, { top, keeper, edge }] of kept) {
    const { origin, serial, bytes = 0 } = table.get(header)!;
    if (serial < since || !needsFreeing(header)) continue;
    const byTop = groups.get(origin) ?? new Map<Origin, Leak[]>();
    const alike = byTop.get(table.get(top)!.origin) ?? [];
    groups.set(origin, byTop.set(table.get(top)!.origin, alike));
    let leak = alike.find((each) => each.keeper === keeper);
    if (leak === undefined) {
      const path: Edge[] = [];
      for (let step = edge; step !== undefined; step = kept.get(step.owner)!.edge) path.push(step);
      alike.push((leak = { origin, count: 0, bytes: 0, keeper, path: formatPath(path.reverse(), table) }));
      leaks.push(leak);
    }
    leak.count++;
    leak.bytes += bytes;
  }
  return leaks.sort((a, b) => b.count - a.count);
}
