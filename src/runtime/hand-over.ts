// Results that go to manual or uncompiled code, which must see what it would if the callee were not compiled.
import { gcOwn, releaseWith } from "./gc-owned.ts";
import { debug, extraOf, Flag, type Header } from "./header.ts";
import { contentsIn } from "./holders.ts";
import { addToPool } from "./pool.ts";
import { drop, retainValue } from "./release.ts";

/** Stops treating a library object as ours to free. What it needs stays alive, as it would with no compiler. */
export function disown(header: Header): void {
  if (header.flags & Flag.STORED) header.kind?.handedOver?.(header.value!);
  header.flags = (header.flags | Flag.HANDED_OVER) & ~Flag.STORED;
  header.kind = header.edges = header.keys = undefined;
  debug.observer?.disowned(header);
}

/** What a handed-over library object keeps goes with it, such as a model's layers, and so is no leak. */
function reportPassedOn(header: Header): void {
  const reached = new Set(header.edges);
  for (const each of reached) {
    if (each === undefined) continue;
    for (const edge of each.edges ?? []) reached.add(edge);
    debug.observer?.disowned(each);
  }
}

/** Ends a reference that was handed over. The object itself lives on. */
export function forget(header: Header): void {
  if (header.count === 1) header.count = 0;
  else drop(header);
}

/** Passes one reference to `value` on to code that does not count. */
export function handOver(value: unknown, header: Header): void {
  const work: [unknown, Header][] = [[value, header]];
  // First in, first out: a value that two of these holders share is seen as fresh by the last of them.
  for (const [each, reference] of work) {
    for (const inner of handOverOne(each as object, reference)) work.push(inner);
  }
}

function handOverOne(value: object, header: Header): [unknown, Header][] {
  const { flags } = header;
  const fresh = header.count - (flags & Flag.PROMISE ? (header.extra?.pending ?? 0) : 0) === 1;
  let inner: unknown[] = [];
  if (flags & Flag.MANAGED) {
    addToPool(header);
    return [];
  }
  if (flags & Flag.LIBRARY) {
    if (fresh && header.kind !== undefined) {
      // Nothing reaches a function's captures but by calling it, so they are GC-owned like any closure's.
      if (typeof value === "function" && header.edges !== undefined) releaseWith(value, header.edges);
      else if (debug.observer !== undefined) reportPassedOn(header);
      disown(header);
      forget(header);
      return [];
    }
    // A dependent that is all that keeps its owner must go on keeping it.
    if (fresh && header.edges !== undefined) return [];
  } else if (flags & Flag.PROMISE) {
    if (fresh) {
      header.flags |= Flag.HANDED_OVER;
      inner = [header.extra?.outcome];
    }
  } else if (flags & Flag.COLLECTION) {
    if (fresh) inner = value instanceof Map ? [...value.keys(), ...value.values()] : contentsIn(value);
    else if (flags & Flag.MAY_CYCLE) extraOf(header).lent ??= new WeakRef(value);
  } else {
    if (flags & Flag.GENERATOR) header.flags |= Flag.HANDED_OVER;
    gcOwn(value);
  }
  const references: [unknown, Header][] = [];
  for (const each of inner) {
    const reference = retainValue(each);
    if (reference !== undefined) references.push([each, reference]);
  }
  drop(header);
  return references;
}
