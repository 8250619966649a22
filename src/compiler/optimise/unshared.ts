// A library object that nothing looks up needs no stamp. If it is only ever looked at, it needs no header either.
import { isSimple } from "../../notes/lookup.ts";
import type { Graph, Step } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import { filledBy, type Make } from "../ir/operations.ts";
import type { Summaries } from "../summarise/index.ts";
import { mayRelease } from "./rewrites.ts";

/** The most objects with no header in one unit, because each is named in every `finally` around it. */
const MAX_DIRECT = 16;
const MAX_GAP = 16;

/**
 * Whether the object is used up before any other is counted. A call may repeat an object, and only a stamp shows that.
 */
function isUsedAtOnce({ steps }: Graph, summaries: Summaries, writer: Step, readers: readonly Step[]): boolean {
  const last = readers.at(-1)?.id ?? writer.id;
  if (readers.some(({ id }) => id < writer.id)) return false;
  for (let step = writer; step.id - writer.id < MAX_GAP;) {
    const onward = step.next.filter((next) => next !== step.handler);
    // The object is released as the function returns, or at the first chance after its last use.
    if (onward.length === 0) return step.id >= last;
    if (onward.length > 1 || onward[0].id !== step.id + 1) return false;
    step = steps[step.id + 1];
    const { operation } = step;
    if (operation.kind === "release" && step.id > last) return true;
    const callsOwn = operation.kind === "call" && operation.callee !== undefined;
    const countsAnother =
      callsOwn || (filledBy(operation) !== undefined && !(operation.kind === "make" && step.id === last));
    if (countsAnother || operation.kind === "join" || mayRelease(operation, summaries)) return false;
  }
  return false;
}

export function findUnshared(graph: Graph, summaries: Summaries): void {
  const makers = graph.steps.filter((step): step is Step<Make> => step.operation.kind === "make");
  if (makers.length === 0) return;
  const needs = new Needs(graph);
  let direct = 0;
  for (const maker of makers) {
    const { into, source, types } = maker.operation;
    // The readers include the steps that use a borrowed name for the object.
    const readers = needs.of(into).readers.filter(({ operation }) => operation.kind !== "borrow");
    const accesses = new Set(readers.map(({ operation }) => operation.access));
    const isLookedUp = [...accesses].some((access) => access !== "inspects" && access !== "compares");
    if (!into.plain || needs.of(into).writers.length > 1 || isLookedUp) continue;
    if (source !== "unique" && !isUsedAtOnce(graph, summaries, maker, readers)) continue;
    const isFreedAlone = source !== "call" && types.length === 1 && isSimple(types[0].note);
    const isDirect = isFreedAlone && !graph.suspends && !accesses.has("compares") && direct++ < MAX_DIRECT;
    maker.operation.header = isDirect ? "none" : "unstamped";
  }
}
