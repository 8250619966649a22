// A library object that nothing looks up needs no stamp. If it is only ever looked at, it needs no header either.
import { accessesOf, type Graph, type Step } from "../ir.ts";

/** Each is named in every `finally` around it. */
const MAX_DIRECT = 16;
const MAX_GAP = 16;

/** A call may give an object that it gave before, which only a stamp would show. So no other may come in its lifetime. */
function isUsedAtOnce({ steps }: Graph, writer: Step, readers: readonly Step[]): boolean {
  const last = readers.reduce((latest, { id }) => Math.max(latest, id), writer.id);
  if (readers.some(({ id }) => id < writer.id)) return false;
  for (let step = writer; step.id - writer.id < MAX_GAP;) {
    const onward = step.next.filter((next) => next !== step.handler);
    // It is released as the function returns, or at the first point after its last use.
    if (onward.length === 0) return step.id >= last;
    if (onward.length > 1 || onward[0].id !== step.id + 1) return false;
    step = steps[step.id + 1];
    if (step.op === "point" && step.id > last) return true;
    const isQuiet =
      step.dropped ||
      (step.op === "point" && step.releases!.every((slot) => slot.plain)) ||
      (step.op === "use" && !step.effect) ||
      (step.op === "own" && step.id === last);
    if (!isQuiet) return false;
  }
  return false;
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
    if (!writer.unshared || writer.frees === undefined || graph.suspends || !readers.every((step) => step.inspects))
      continue;
    if (direct++ < MAX_DIRECT) slot.direct = writer.frees;
  }
}
