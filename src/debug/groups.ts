// The ownership graph at one moment. A group stands for the objects of one origin, and refers to none of them.
import type { Header } from "../runtime/core/header.ts";
import { edgesOf, type Table } from "./graph.ts";
import { findKeepers, type Keeper } from "./keepers.ts";
import type { Origin } from "./origins.ts";
import type { Amount } from "./timeline.ts";

/** `waiting`: only the JavaScript collector or the cycle collector can free it. */
export type Status = "leaked" | "waiting" | "owned";

export interface Group extends Amount {
  origin: Origin;
  status: Status;
  /** The labels of the edges to each group that it owns. */
  links: Map<Group, Set<string>>;
}

/** The Managed and library objects that are not freed, and all that own them. */
function relevant(table: Table): Set<Header> {
  const owners = new Map<Header, Header[]>();
  const found = new Set<Header>();
  for (const [header, { origin, bytes }] of table) {
    if (origin.role === "resource" && bytes !== undefined) found.add(header);
    for (const edge of header.edges ?? []) if (edge && !owners.get(edge)?.push(header)) owners.set(edge, [header]);
  }
  for (const header of found) for (const owner of owners.get(header) ?? []) found.add(owner);
  return found;
}

/** Leaked groups first, then the largest. `statuses` says what each keeper means at this moment. */
export function groupsOf(table: Table, statuses: Record<Keeper, Status>): Group[] {
  const headers = relevant(table);
  const kept = findKeepers(table);
  const groups: Record<Status, Map<Origin, Group>> = { leaked: new Map(), waiting: new Map(), owned: new Map() };
  const groupOf = (header: Header): Group => {
    const { origin } = table.get(header)!;
    const status = kept.has(header) ? statuses[kept.get(header)!.keeper] : "owned";
    const alike = groups[status];
    if (!alike.has(origin)) alike.set(origin, { origin, status, count: 0, bytes: 0, links: new Map() });
    return alike.get(origin)!;
  };
  for (const header of headers) {
    const group = groupOf(header);
    group.count++;
    group.bytes += table.get(header)!.bytes ?? 0;
    if (header.edges === undefined) continue;
    for (const { target, label } of edgesOf(header, table)) {
      if (!headers.has(target)) continue;
      const labels = group.links.get(groupOf(target)) ?? new Set();
      group.links.set(groupOf(target), labels.add(label.startsWith("[") ? "[…]" : label));
    }
  }
  const bySize = (a: Group, b: Group): number => b.bytes - a.bytes || b.count - a.count;
  const rest = [...groups.waiting.values(), ...groups.owned.values()];
  return [...[...groups.leaked.values()].sort(bySize), ...rest.sort(bySize)];
}
