// Reading the ownership graph, with a name on each edge.
import { Flag, type Header } from "../runtime/core/header.ts";
import { CHILDREN, PARENT } from "../runtime/core/tree-links.ts";
import type { Origin } from "./origins.ts";

export interface Edge {
  owner: Header;
  target: Header;
  /** `.name` for a field, `[3]` or `["key"]` for an element, and empty for a capture or the runtime's own edge. */
  label: string;
  /** The edge ties a node of a library's tree to its parent or its children. */
  isTreeLink: boolean;
}

/** What the table knows of a live header. */
export interface Tracked {
  origin: Origin;
  /** Rises with each creation. */
  serial: number;
  /** The object's size when it was last measured. Absent once it is freed, which may be before its count ends. */
  bytes: number | undefined;
  /** The value, if uncompiled code has it. */
  exposed?: WeakRef<object>;
  /** The value is a function that a `describe` has given to Node's test runner, which keeps it to the end. */
  isFixture?: boolean;
}

export type Table = ReadonlyMap<Header, Tracked>;

const TREE_LINKS = new Map<unknown, string>([
  [PARENT, ".parent"],
  [CHILDREN, ".children"],
]);

function labelOf(key: unknown, keyed: boolean): string {
  if (typeof key === "string") {
    // The compiler adds a suffix to a subclass's private names, to keep them apart.
    if (!keyed && /^#\S+ \([\da-f]{8}\)$/.test(key)) return `.${key.split(" ")[0]}`;
    return !keyed && /^#?[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  }
  if (typeof key === "number" || typeof key === "bigint") return `[${key}]`;
  return keyed ? "[…]" : "";
}

/** Whether the header's keys are a Map's or a Set's, and not field names. */
export function isKeyed(header: Header, table: Table): boolean {
  const type = table.get(header)?.origin.type;
  return type === "Map" || type === "Set";
}

export function edgesOf(owner: Header, table: Table): Edge[] {
  const { edges = [], keys, flags } = owner;
  const keyed = isKeyed(owner, table);
  const names: unknown[] = Array.isArray(keys) ? keys : [];
  if (keys instanceof Map) for (const [key, index] of keys) names[index] = key;
  const found: Edge[] = [];
  edges.forEach((target, index) => {
    if (target === undefined || target.count <= 0) return;
    const key = keys === undefined && flags & Flag.COLLECTION ? index : names[index];
    found.push({ owner, target, label: TREE_LINKS.get(key) ?? labelOf(key, keyed), isTreeLink: TREE_LINKS.has(key) });
  });
  return found;
}

/** Everything that `roots` own, directly or not, and the roots themselves. */
export function reachableFrom(roots: Iterable<Header>): Set<Header> {
  const reached = new Set(roots);
  for (const header of reached) for (const edge of header.edges ?? []) if (edge !== undefined) reached.add(edge);
  return reached;
}
