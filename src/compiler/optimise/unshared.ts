// A new library object that is only ever looked at is never looked up either, so it needs no stamp.
import { accessesOf, type Graph } from "../ir.ts";

export function findUnshared(graph: Graph): void {
  for (const [slot, { readers, writers }] of accessesOf(graph)) {
    if (!slot.plain || slot.kind === "result" || writers.length !== 1) continue;
    writers[0].unshared = readers.every((step) => step.inspects === true);
  }
}
