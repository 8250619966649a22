// A variable that only walks over values which others own, as `best = next` or `link = link.next` do, need not own
// them while nothing runs that could free them.
import { type Accesses, accessesOf, type Graph, liveRange, type Slot, type Step } from "../ir.ts";
import { MAX_RANGE, mayRelease } from "./borrows.ts";

interface Walk {
  /** The variable, and the temporaries and inner variables that its values come through. */
  members: Set<Slot>;
  /** What owns those values. */
  roots: Set<Slot>;
}

function walkOf(variable: Slot, accesses: Map<Slot, Accesses>): Walk | undefined {
  const walk: Walk = { members: new Set([variable]), roots: new Set() };
  for (const member of walk.members) {
    const { writers } = accesses.get(member)!;
    if (!member.plain || writers.some((step) => step.op === "own")) return undefined;
    for (const source of writers.flatMap((step) => step.reads)) {
      const outlasts = source.kind !== "temporary" && source.last >= variable.last;
      if (!walk.members.has(source)) (outlasts ? walk.roots : walk.members).add(source);
    }
  }
  return walk;
}

export function borrowCursors(graph: Graph): void {
  const accesses = accessesOf(graph);
  for (const [variable, { readers, writers }] of accesses) {
    if (variable.kind !== "variable" || variable.unused || writers.length < 2) continue;
    if ((readers.at(-1)?.id ?? 0) - writers[0].id > MAX_RANGE) continue;
    const walk = walkOf(variable, accesses);
    if (walk === undefined) continue;
    const { members, roots } = walk;
    const range = [...members].flatMap((member) => [...liveRange(member, accesses.get(member)!.readers)]);
    // Keeping a root for longer must not raise the peak.
    const prolongs = [...roots].some((root) => root.plain && root.kind !== "borrowed");
    const unsafe = (step: Step): boolean =>
      mayRelease(step) ||
      step.consumes !== undefined ||
      (step.fills !== undefined && roots.has(step.fills)) ||
      (prolongs && step.op === "own");
    if (range.some(unsafe)) continue;
    for (const member of members) {
      member.unused = true;
      for (const step of accesses.get(member)!.writers) {
        step.dropped = true;
        step.fills = undefined;
      }
      for (const step of accesses.get(member)!.readers) {
        step.reads = [...new Set([...step.reads.filter((each) => !members.has(each)), ...roots])];
        if (step.from === member) step.from = undefined;
        if (step.hazard !== undefined) step.hazard = "effects";
        for (const root of roots) accesses.get(root)!.readers.push(step);
      }
    }
  }
}
