// Results that go to manual or uncompiled code, which must see what it would if the callee were not compiled.
import { escapeUnlessManaged, leaveToCollector } from "./escape.ts";
import { debug, Flag, type Header } from "./header.ts";
import { addToPool } from "./pool.ts";
import { unweigh } from "./pressure.ts";
import { drop } from "./release.ts";

/** Stops tsarc from freeing a library object, because a call has taken it over. */
export function disown(value: object, header: Header): void {
  header.kind?.handedOver?.(value);
  header.flags |= Flag.HANDED_OVER;
  header.kind = header.edges = header.keys = undefined;
  unweigh(header);
  debug.observer?.disowned(header);
}

/** Ends a reference that was handed over. The object itself lives on. */
export function forget(header: Header): void {
  if (header.count === 1) header.count = 0;
  else drop(header);
}

/** Passes one reference to `value` on to code that does not count. */
export function handOver(value: unknown, header: Header): void {
  if (header.flags & Flag.MANAGED) return addToPool(header);
  escapeUnlessManaged(value);
  leaveToCollector([[value as object, header]]);
}
