// Whether a GC-owned value is still held is known only after the JavaScript collector has run.
import { setImmediate } from "node:timers/promises";
import { exposedCollector } from "../runtime/core/collector.ts";
import { measureRecent } from "../runtime/core/pressure.ts";
import { findLeaks, settle } from "./leaks.ts";
import type { Tracker } from "./tracker.ts";
import { findUncounted } from "./uncounted.ts";
import type { Start } from "./verdict.ts";

/** Runs the collector and its finalizers for as long as something looks leaked and they make progress. */
export async function collectGarbage(tracker: Tracker, { serial, uncounted }: Start): Promise<void> {
  const { live } = tracker;
  const looksLeaked = (): boolean => findLeaks(live, serial).length + findUncounted(tracker, uncounted).length > 0;
  settle();
  for (let before = Infinity; live.size < before && looksLeaked(); settle()) {
    before = live.size;
    // A WeakRef keeps its target to the end of the task that read it.
    await setImmediate();
    measureRecent();
    exposedCollector()();
    // Finalizers run as a task of their own, which may come after the first immediate.
    await setImmediate();
    await setImmediate();
  }
}
