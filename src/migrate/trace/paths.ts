// Forks, joins and repeats the paths of a trace.
import type { Node } from "typescript/ast";
import { Heap, isModelled, type Thing, union, type Value } from "./heap.ts";
import type { Target, Trace } from "./trace.ts";

/** The most nodes that one trace visits, and how deep it goes. They bound its time and its stack. */
const LIMITS = { steps: 200_000, depth: 300 };

export class TooComplex extends Error {}

/** Visits one node. */
export function step<T>(trace: Trace, visit: () => T): T {
  if (++trace.steps > LIMITS.steps || ++trace.depth > LIMITS.depth) throw new TooComplex();
  const result = visit();
  trace.depth--;
  return result;
}

/** Runs one of `paths`. */
export function either(trace: Trace, paths: (() => Value | void)[]): Value {
  if (paths.length === 1) return paths[0]() ?? [];
  const start = trace.heap;
  const end = new Heap();
  let value: Value = [];
  for (const path of paths) {
    trace.heap = start.copy();
    const result = path() ?? [];
    if (!trace.heap.isUnreached) value = union(value, result);
    end.join(trace.heap);
  }
  trace.heap = end;
  return value;
}

export function jump(trace: Trace, target: Target): void {
  trace.send(target, trace.heap);
  trace.heap = new Heap();
}

/** The paths that jumped to `target` go on from here. */
export function arrive(trace: Trace, target: Target): void {
  const heap = trace.jumps.get(target);
  if (heap) trace.heap.join(heap);
  trace.jumps.delete(target);
}

/** Runs `body`, and gives the paths that jump out of it. */
export function catchJumps(trace: Trace, body: () => void): Map<Target, Heap> {
  const outer = trace.jumps;
  const inner = (trace.jumps = new Map<Target, Heap>());
  body();
  trace.jumps = outer;
  return inner;
}

/** Runs `cleanup` on every path that leaves `body`. */
export function guarded(trace: Trace, body: () => void, cleanup: () => void): void {
  const jumps = catchJumps(trace, body);
  const normal = trace.heap;
  for (const [target, heap] of jumps) {
    trace.heap = heap;
    cleanup();
    jump(trace, target);
  }
  trace.heap = normal;
  if (!normal.isUnreached) cleanup();
}

/** Runs `pass` again and again, until all its paths have jumped out. What earlier passes made is lumped together. */
export function repeat(trace: Trace, loop: Node, pass: () => void): void {
  const head = trace.heap.copy();
  const settled = new Set(head.entries.keys());
  do {
    trace.heap = head.copy();
    pass();
    settle(trace, settled, (thing) => trace.frame.thingAt(loop, thing, { ...thing, isMany: true }));
  } while (head.join(trace.heap));
  trace.heap = new Heap();
}

/** Runs `pass` once for each index below `count`. What each pass made stays apart. */
export function inTurn(trace: Trace, loop: Node, count: number, pass: (index: number) => void): void {
  for (let index = 0; index < count; index++) {
    const settled = new Set(trace.heap.entries.keys());
    const turn = trace.frame.thingAt(loop, index, { kind: "frame" });
    pass(index);
    settle(trace, settled, (thing) => trace.frame.thingAt(turn, thing, { ...thing }));
  }
}

/** Renames what a pass has made and left alive, so that the next pass can make its own. */
function settle(trace: Trace, settled: Set<Thing>, rename: (thing: Thing) => Thing): void {
  trace.sweep();
  const names = new Map<Thing, Thing>();
  for (const thing of trace.heap.entries.keys()) if (!settled.has(thing)) names.set(thing, rename(thing));
  for (const [thing, older] of names) {
    settled.add(older);
    // The next pass has constants of its own.
    if (trace.heap.entry(thing).key) trace.heap.update(thing, { key: undefined });
    if (!older.isMany || (thing.kind !== "record" && thing.kind !== "instance")) continue;
    const parts = trace.heap.targets(thing).filter((part) => trace.heap.entries.has(part));
    const wasDistinct = thing.isMany ? trace.heap.entry(thing).isDistinct : !parts.some(({ isMany }) => isMany);
    trace.heap.update(thing, { isDistinct: wasDistinct && parts.every((part) => names.has(part)) });
  }
  if (names.size > 0) trace.heap = trace.heap.renamed(names);
}

/** Runs `pass` any number of times. */
export function anyTimes(trace: Trace, loop: Node, pass: () => void): void {
  const end = new Heap();
  repeat(trace, loop, () => {
    end.join(trace.heap);
    pass();
  });
  trace.heap = end;
}

/** Runs a full expression. Its temporaries last to its end, unless tsarc knows them to be plain memory. */
export function withTemporaries(trace: Trace, at: Node, body: () => void): void {
  const { length } = trace.temporaries;
  body();
  const measures = trace.facts.measures(trace.frame.code);
  for (const value of trace.temporaries.splice(length)) {
    if (value.some(isModelled) && (measures || trace.lasting.has(value) || !isPlain(trace, value)))
      trace.hold(value, at);
  }
}

function isPlain(trace: Trace, value: Value): boolean {
  return [...trace.heap.reach(value)].every(({ handle }) => !handle || handle.note.plain);
}
