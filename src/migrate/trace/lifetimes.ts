// Lets go of variables after their last use, as tsarc does, so that what they held does not blur the paths that follow.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Binding } from "../../compiler/classify/scopes.ts";
import { CONTENT, PRIMITIVE, union, type Value } from "./heap.ts";
import { heldToEnd } from "./places.ts";
import type { Trace } from "./trace.ts";

/** Empties the current frame's variables that nothing reads once `node` has run. */
export function forgetUnused(trace: Trace, node: Node): void {
  const { heap, frame } = trace;
  for (const [key, cells] of heap.entry(frame.thing).fields) {
    if (typeof key !== "object" || key.scope.unit.node !== frame.code || !isUnusedAfter(key, node)) continue;
    for (const cell of cells)
      heap.setField(cell, CONTENT, union(PRIMITIVE, heldToEnd(trace, key, heap.field(cell, CONTENT) ?? [])));
  }
}

function isUnusedAfter({ kind, captured, references, scope }: Binding, node: Node): boolean {
  if (captured || !["const", "let", "var", "parameter"].includes(kind)) return false;
  // The parts of a statement need not run in the order of the text, and a loop runs them again.
  let around = ts.findAncestor(node, (above) => above === scope.node || ts.isStatement(above))!;
  for (let above = node; above !== scope.node;) {
    above = above.parent;
    if (ts.isIterationStatement(above, false)) around = above;
  }
  const isRepeated = ts.isIterationStatement(around, false);
  return references.every(({ pos, end }) => end <= around.pos || (!isRepeated && pos >= node.pos && end <= node.end));
}

/**
 * The objects of `value` that nothing else leads to. Each is either the one that the expression gave, or garbage.
 * `pending` is how many temporaries there were before the expression.
 */
export function onlyIn(trace: Trace, value: Value, pending: number): Value {
  const { heap } = trace;
  const referred = new Set(
    [...trace.temporaries.slice(0, pending), ...[...heap.entries.keys()].map((thing) => heap.targets(thing))].flat(),
  );
  return value.filter((thing) => !referred.has(thing) && !trace.doubt(thing));
}
