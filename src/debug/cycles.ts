// Describes the cycles in what the collector frees, and picks the link to make weak.
import type { Header } from "../runtime/core/header.ts";
import { type Edge, edgesOf, isKeyed, type Table } from "./graph.ts";
import { formatOrigin, type Origin } from "./origins.ts";
import { isInLibrary } from "./sites.ts";

export interface Cycle {
  /** How many cycles of this shape were collected. */
  count: number;
  /** The path round the first such cycle. */
  path: string[];
  advice: string;
}

/** The longest path that is spelled out. */
const MAX_STEPS = 8;

/** One line for each owner, leaving out the middle of a long path. */
export function formatPath(path: readonly Edge[], table: Table): string[] {
  const line = ({ owner, label }: Edge): string => {
    const origin = table.get(owner)?.origin;
    return `${origin ? formatOrigin(origin) : "an object from before debug mode"} ${label}`.trimEnd();
  };
  if (path.length <= MAX_STEPS) return path.map(line);
  const half = MAX_STEPS / 2;
  return [...path.slice(0, half).map(line), `… ${path.length - MAX_STEPS} more`, ...path.slice(-half).map(line)];
}

/** Whether the edge's owner is none of the user's making: a compiled package's, or a box, which has no site. */
function isPackages({ owner }: Edge, table: Table): boolean {
  const origin = table.get(owner)?.origin;
  return origin !== undefined && (origin.role === "box" || isInLibrary(origin.site));
}

/**
 * A capture is the likeliest mistake. Otherwise it is the field nearest to the edge that points back to the cycle's
 * oldest object, but not one that holds a collection: nothing else would own that.
 */
function advise(path: readonly Edge[], table: Table): string {
  const originOf = (edge: Edge | undefined): Origin | undefined => edge && table.get(edge.owner)?.origin;
  const own = path.filter((edge) => !isPackages(edge, table));
  const closure = originOf(own.findLast((edge) => originOf(edge)?.type === "closure"));
  if (closure !== undefined) return `make ${formatOrigin(closure)} capture a Weak variable`;
  const fields = own.filter(({ label }) => label.startsWith("."));
  const field = fields.findLast(({ target }) => target.keys !== undefined && !isKeyed(target, table));
  if (field === undefined) return "remove one of these elements when it is no longer needed";
  return `make ${originOf(field)?.type ?? "object"}${field.label} Weak`;
}

export class CycleLog {
  readonly cycles: Cycle[] = [];
  /** By the two ends and the label of the closing edge. */
  readonly #shapes = new Map<Origin | undefined, Map<Origin | undefined, Map<string, Cycle>>>();

  /** A depth-first walk from the oldest object: each edge to an object on the current path closes a cycle. */
  record(garbage: readonly Header[], table: Table): void {
    const age = (header: Header): number => table.get(header)?.serial ?? 0;
    const isBox = (header: Header): number => Number(table.get(header)?.origin.role === "box");
    // A library's tree is a cycle by nature. No weak link of the program's would free it sooner.
    const linksOf = (header: Header): Edge[] => edgesOf(header, table).filter(({ isTreeLink }) => !isTreeLink);
    const unvisited = new Set(garbage.toSorted((a, b) => isBox(a) - isBox(b) || age(a) - age(b)));
    for (const start of unvisited) {
      unvisited.delete(start);
      const path: Edge[] = [];
      const depths = new Map([[start, 0]]);
      const pending = [linksOf(start)];
      while (pending.length > 0) {
        const edge = pending.at(-1)!.pop();
        if (edge === undefined) {
          pending.pop();
          depths.delete(path.pop()?.target ?? start);
        } else if (depths.has(edge.target)) {
          this.#count(edge, table, () => [...path.slice(depths.get(edge.target)), edge]);
        } else if (unvisited.delete(edge.target)) {
          depths.set(edge.target, path.push(edge));
          pending.push(linksOf(edge.target));
        }
      }
    }
  }

  #count({ owner, target, label }: Edge, table: Table, pathOf: () => Edge[]): void {
    const byLabel = within(within(this.#shapes, table.get(owner)?.origin), table.get(target)?.origin);
    const key = label.startsWith(".") ? label : "";
    let cycle = byLabel.get(key);
    if (cycle === undefined) {
      const path = pathOf();
      byLabel.set(key, (cycle = { count: 0, path: formatPath(path, table), advice: advise(path, table) }));
      // Users cannot change a package.
      if (!path.every((edge) => isPackages(edge, table))) this.cycles.push(cycle);
    }
    cycle.count++;
  }
}

function within<A, B, V>(outer: Map<A, Map<B, V>>, key: A): Map<B, V> {
  let inner = outer.get(key);
  if (inner === undefined) outer.set(key, (inner = new Map<B, V>()));
  return inner;
}
