// Traces promises that are awaited together or through a `catch`. A promise is modelled as its result.
import type { Node } from "typescript/ast";
import { callValue } from "./functions.ts";
import { Heap, type Key, originOf, PRIMITIVE, type Thing, union, type Value } from "./heap.ts";
import { catchJumps } from "./paths.ts";
import type { Trace } from "./trace.ts";

/** Async calls that run side by side, and that the trace follows one after the other. */
export interface Tasks {
  /** The objects that they change or free. */
  changed: Set<Thing>;
  hasStarted: boolean;
  outer: Tasks | undefined;
}

/**
 * Runs `start`, which starts tasks. Their order does not matter unless they change an object that they share, so the
 * trace gives up on each such object, and runs them again.
 */
export function together(trace: Trace, at: Node, start: () => Value): Value {
  const outer = trace.tasks;
  for (;;) {
    const before = trace.heap.copy();
    const tasks: Tasks = (trace.tasks = { changed: new Set(), hasStarted: false, outer });
    const value = start();
    trace.tasks = outer;
    const origins = new Set([...tasks.changed].map(originOf));
    const shared = [...before.entries].filter(([thing, { escape }]) => !escape && origins.has(originOf(thing)));
    if (!tasks.hasStarted || shared.length === 0) return value;
    trace.heap = before;
    trace.escape([...new Map(shared).keys()], { kind: "concurrent", at });
  }
}

/** Runs one task. The others go on if it fails. */
export function runTask(trace: Trace, run: () => Value): Value {
  trace.startTask();
  return recovering(trace, run, () => PRIMITIVE);
}

/** Traces `promise.catch(handler)`. */
export function traceCatch(trace: Trace, at: Node, promise: () => Value, handler: () => Value): Value {
  const values = [trace.unknown({ kind: "opaqueResult", at })];
  const settle = (): Value => {
    const value = promise();
    trace.pass();
    return value;
  };
  return recovering(trace, settle, () => callValue(trace, handler(), { receiver: PRIMITIVE, values }, at));
}

/** What `Promise.allSettled` gives for a list. */
export function outcomesOf(trace: Trace, list: Thing, at: Node): Thing {
  const { fields, length } = trace.heap.entry(list);
  const outcomeOf = (key: Key, value: Value): Thing =>
    trace.make(at, key, { kind: "record", isMany: typeof key !== "string" }, [
      ["value", union(value, PRIMITIVE)],
      ["reason", trace.unknown({ kind: "opaqueResult", at })],
    ]);
  const isComplete = length === fields.size;
  const outcomes = [...fields].map(([key, value]): [Key, Value] => [key, [outcomeOf(key, value)]]);
  const result = trace.make(at, "outcomes", { kind: "array", shape: "array" }, outcomes);
  if (isComplete) trace.heap.update(result, { length });
  return result;
}

/** A throw in `body` may be a rejection, which `recover` deals with, or may come before there is a promise. */
function recovering(trace: Trace, body: () => Value, recover: () => Value): Value {
  let value: Value = [];
  trace.handlers++;
  trace.catches++;
  const jumps = catchJumps(trace, () => (value = body()));
  trace.catches--;
  trace.handlers--;
  const normal = trace.heap;
  trace.heap = jumps.get("throw")?.copy() ?? new Heap();
  for (const [target, heap] of jumps) if (target !== "throw" || trace.handlers > 0) trace.send(target, heap);
  if (!trace.heap.isUnreached) {
    trace.sweep();
    value = union(value, recover());
  }
  trace.heap.join(normal);
  return value;
}
