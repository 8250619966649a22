// Whether a GC-owned holder is still held is known only after the JavaScript collector has run.
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { findLeaks, settle } from "./leaks.ts";
import type { Tracker } from "./tracker.ts";

/** Runs the collector and its finalizers for as long as something looks leaked and they make progress. */
export async function collectGarbage({ live }: Tracker, since = 0): Promise<void> {
  settle();
  for (let before = Infinity; live.size < before && findLeaks(live, since).length > 0; settle()) {
    before = live.size;
    // A WeakRef keeps its target to the end of the task that read it.
    await setImmediate();
    setFlagsFromString("--expose-gc");
    (runInNewContext("gc") as () => void)();
    // Finalizers run as a task of their own, which may come after the first immediate.
    await setImmediate();
    await setImmediate();
  }
}
