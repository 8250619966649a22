// A library object that nothing looks up needs no stamp. If it is only ever looked at, it needs no header either.
import { accessesOf, type Graph, type Step } from "../ir.ts";

/** Each costs a level of `try`. */
const MAX_DIRECT = 16;
const MAX_GAP = 16;

/** A call may give an object that it gave before, which only a stamp would show. So no other may come in between. */
function isUsedAtOnce({ steps }: Graph, writer: Step, readers: readonly Step[]): boolean {
  const last = readers.reduce((latest, { id }) => Math.max(latest, id), writer.id);
  if (last - writer.id > MAX_GAP || readers.some(({ id }) => id < writer.id)) return false;
  const between = steps.slice(writer.id + 1, last + 1);
  const isQuiet = (step: Step): boolean =>
    (step.op === "point" && step.releases!.every((slot) => slot.plain)) ||
    (step.op === "use" && !step.effect) ||
    step.dropped === true ||
    (step.op === "own" && step.id === last);
  // It is released at the first point after its last use.
  return between.every(isQuiet) && steps.at(last + 1)?.op === "point";
}

export function findUnshared(graph: Graph): void {
  let direct = 0;
  for (const [slot, accesses] of accessesOf(graph)) {
    const { writers } = accesses;
    const [writer] = writers;
    // What used the value of a dropped step reads this slot now.
    const readers = accesses.readers.filter((step) => !step.dropped);
    if (!slot.plain || slot.kind === "result" || writers.length !== 1 || writer.makes === undefined) continue;
    if (!readers.every((step) => step.inspects || step.compares)) continue;
    writer.unshared = writer.makes === "new" || isUsedAtOnce(graph, writer, readers);
    if (writer.frees === undefined || graph.suspends || !readers.every((step) => step.inspects)) continue;
    if (direct++ < MAX_DIRECT) slot.direct = writer.frees;
  }
}
