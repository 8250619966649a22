// A function that only returns another's result, as `(id) => load(id)` does, needs no frame. It passes on its caller's
// announcement, and the result goes straight there.
import type { Graph } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";

export function forwardResults(graph: Graph): void {
  if (graph.suspends || !graph.steps.some(({ operation }) => operation.kind === "own" && operation.isHandOff)) return;
  const needs = new Needs(graph);
  const users = graph.slots.flatMap((slot) => needs.of(slot).writers).sort((a, b) => a.id - b.id);
  // A call whose result is dropped needs the frame too.
  if (users.length !== 2 || graph.steps.some(({ operation }) => /^(discard|visit)$/.test(operation.kind))) return;
  const [claim, result] = users.map(({ operation }) => operation);
  // What a Managed object's uncompiled caller gets depends on the name of the function that hands it over.
  if (claim.kind !== "own" || !claim.isHandOff || !claim.into.plain) return;
  if (result.kind !== "move" || result.from !== claim.into || result.into.kind !== "result") return;
  // Between a variable and its `return`, code could use the value, throw, or make another.
  if (claim.into.kind !== "temporary" && !claim.into.endsUnit) return;
  if (graph.steps.some(({ id, operation }) => id > users[0].id && operation.kind === "call")) return;
  users[0].operation = { kind: "forward", uses: claim.uses, access: claim.access, value: claim.call.operands[0]! };
  users[1].operation = { kind: "evaluate", uses: [], access: "any", value: result.value };
}
