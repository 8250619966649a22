// Stands in for a recursive call, if the function only reads its arguments and gives a new object or none.
import type { Node } from "typescript/ast";
import { isAsync, isGenerator } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";
import { type Arguments, operandsOf, run } from "./functions.ts";
import { CONTENT, isModelled, PRIMITIVE, type Thing, type Value } from "./heap.ts";
import { TooComplex } from "./paths.ts";
import { Trace } from "./trace.ts";

/** Traces the call by what its function is known to give. Returns nothing if that is not known. */
export function callRecursive(trace: Trace, definition: Node, args: Arguments, at: Node): Value | undefined {
  const operands = operandsOf(args);
  // The program's own objects may run code when they are read.
  if ([...trace.heap.reach(operands)].some((thing) => thing.definition)) return undefined;
  const results = resultsOf(trace.facts, definition);
  if (!results) return undefined;
  trace.use(operands, at, true);
  // What waits for its owner here would wait at each level.
  trace.pass();
  return results.map((thing) => (isModelled(thing) ? trace.make(at, thing, { ...thing }) : thing));
}

/** What the function gives. It is first assumed to give nothing, and traced again until the assumption holds. */
function resultsOf(facts: Facts, definition: Node): Value | undefined {
  const { results } = facts.definitions;
  if (results.has(definition)) return results.get(definition);
  const known = new Set(results.keys());
  let assumed: Value | undefined = isAsync(definition) || isGenerator(definition) ? undefined : PRIMITIVE;
  for (let size = 0; assumed && assumed.length > size;) {
    size = assumed.length;
    results.set(definition, assumed);
    const found = tryOut(facts, definition);
    // What was worked out meanwhile rests on the assumption.
    for (const other of results.keys()) if (!known.has(other)) results.delete(other);
    assumed = found && [...new Map<unknown, Thing>([...assumed, ...found].map((each) => [each.handle, each])).values()];
  }
  results.set(definition, assumed);
  return assumed;
}

/** Traces the function on one thing that stands for all that its arguments lead to. */
function tryOut(facts: Facts, definition: Node): Value | undefined {
  const trace = new Trace(facts, definition);
  trace.heap.add(trace.frame.thing);
  const given = trace.make(definition, "given", { kind: "dependent", isMany: true, reason: { kind: "argument" } });
  const changed = new Set<Thing>();
  trace.tasks = { changed, hasStarted: false, outer: undefined };
  trace.temporaries.push([given]);
  try {
    run(trace, { receiver: [given], values: [], more: [given] });
  } catch (error) {
    if (error instanceof TooComplex) return undefined;
    throw error;
  }
  const { heap } = trace;
  const result = heap.field(trace.frame.thing, CONTENT) ?? [];
  const isNew = (thing: Thing): boolean =>
    thing.kind === "handle" &&
    thing.handle!.note.plain === true &&
    heap.targets(thing).length === 0 &&
    heap.entry(thing).freedBy.length === 0;
  const isTouched = [...changed].some(({ kind }) => kind === "dependent" || kind === "unknown");
  if (trace.isOpen || isTouched || !result.filter(({ kind }) => kind !== "primitive").every(isNew)) return undefined;
  return result.map((thing) =>
    isModelled(thing) ? { kind: "handle", handle: thing.handle, type: thing.type } : thing,
  );
}
