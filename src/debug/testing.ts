// `tsarc/testing`: the check of `tsarc run --leaks`, for tests. Importing it turns debug mode on.
import { setImmediate } from "node:timers/promises";
import { collectGarbage } from "./collect.ts";
import { startTracking } from "./tracker.ts";
import { formatVerdict, hasFailed, judge, startOf } from "./verdict.ts";

const tracker = startTracking();

/** Its message lists the leaked objects by creation site, each with the owners that keep it. */
export class LeakError extends Error {
  override name = "LeakError";
}

/**
 * Starts watching, and returns the check: it rejects with a `LeakError` if an object made since then has leaked.
 * In Vitest, `beforeEach(watchLeaks)` checks every test.
 */
export function watchLeaks(): () => Promise<void> {
  const start = startOf(tracker);
  return async () => {
    await setImmediate();
    await collectGarbage(tracker, start);
    const verdict = judge(tracker, start, true);
    const text = formatVerdict(verdict);
    if (hasFailed(verdict)) throw new LeakError(text);
    if (text !== "") console.warn(text);
  };
}

/** Runs `body` to its end, and rejects with a `LeakError` if an object that it made has leaked. */
export async function checkLeaks(body: () => void | Promise<void>): Promise<void> {
  const check = watchLeaks();
  await body();
  await check();
}
