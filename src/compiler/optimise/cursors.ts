// A variable that only walks over values which others own, as `best = next` or `link = link.next` do, need not own
// them while nothing runs that could free them.
import type { Graph, Slot, Step } from "../ir/graph.ts";
import { liveRange } from "../ir/liveness.ts";
import { Needs } from "../ir/needs.ts";
import { filledBy, type Load, type Operation, type Store } from "../ir/operations.ts";
import type { Summaries } from "../summarise/index.ts";
import { borrowing, consumes, dropReleases, MAX_RANGE, mayRelease } from "./rewrites.ts";

interface Walk {
  /** The variable, and the temporaries and inner variables that its values come through. */
  members: Set<Slot>;
  /** What owns those values. */
  roots: Set<Slot>;
}

const retains = (operation: Operation): operation is Load | Store =>
  operation.kind === "load" || operation.kind === "store";

function walkOf(variable: Slot, needs: Needs): Walk | undefined {
  const walk: Walk = { members: new Set([variable]), roots: new Set() };
  for (const member of walk.members) {
    const { writers } = needs.of(member);
    if (!member.plain || !writers.every(({ operation }) => retains(operation))) return undefined;
    for (const source of writers.flatMap((step) => needs.at(step))) {
      const outlasts = source.kind !== "temporary" && source.last >= variable.last;
      if (!walk.members.has(source)) (outlasts ? walk.roots : walk.members).add(source);
    }
  }
  return walk;
}

/** Finding what each step needs costs a walk of the whole unit, and must be done again after each cursor. */
const MAX_CURSORS = 16;

export function borrowCursors(graph: Graph, summaries: Summaries): void {
  let needs = new Needs(graph);
  let found = 0;
  for (const variable of graph.slots) {
    const { readers, writers } = needs.of(variable);
    if (variable.kind !== "variable" || writers.length < 2) continue;
    if ((readers.at(-1)?.id ?? 0) - writers[0].id > MAX_RANGE) continue;
    const walk = walkOf(variable, needs);
    if (walk === undefined) continue;
    const { members, roots } = walk;
    const range = [...members].flatMap((member) => [...liveRange(member, needs.of(member).readers)]);
    // Keeping a root for longer must not raise the peak.
    const prolongs = [...roots].some((root) => root.plain && root.kind !== "parameter");
    const endangers = ({ operation }: Step): boolean => {
      const filled = filledBy(operation);
      if (filled !== undefined && (roots.has(filled) || (prolongs && !retains(operation)))) return true;
      return mayRelease(operation, summaries) || consumes(operation);
    };
    if (range.some(endangers)) continue;
    for (const member of members)
      for (const step of needs.of(member).writers) step.operation = borrowing(step.operation as Load | Store);
    dropReleases(graph, members);
    if (++found === MAX_CURSORS) return;
    needs = new Needs(graph);
  }
}
