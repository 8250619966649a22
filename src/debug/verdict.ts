// The result of a leak check, which `--leaks`, the report and `tsarc/testing` share.
import { deallocation } from "../runtime/core/header.ts";
import type { Status } from "./groups.ts";
import type { Keeper } from "./keepers.ts";
import { findLeaks, type Leak } from "./leaks.ts";
import type { Tracker } from "./tracker.ts";
import { findUncounted, type Uncounted } from "./uncounted.ts";
import { formatLeaks, formatUncounted, NOTHING_COMPILED } from "./words.ts";

/** The state from which a check starts. The check ignores what was alive then. */
export interface Start {
  serial: number;
  uncounted: Uncounted[];
}

export interface Verdict {
  leaks: Leak[];
  /** GC-owned objects that the collector has had no chance to drop. */
  waiting: Leak[];
  uncounted: Uncounted[];
  isUnchecked: boolean;
  /** What each keeper means in this check. */
  statuses: Record<Keeper, Status>;
}

export function startOf(tracker: Tracker): Start {
  return { serial: tracker.serial, uncounted: findUncounted(tracker) };
}

/** `hasCollected` says that the JavaScript collector has just run, so that what is still GC-owned is really held. */
export function judge(tracker: Tracker, start: Start, hasCollected: boolean): Verdict {
  tracker.measureAll();
  const collector = hasCollected ? "leaked" : "waiting";
  const statuses: Verdict["statuses"] = { forGood: "leaked", reference: "leaked", collector, cycle: "waiting" };
  const found = findLeaks(tracker.live, start.serial);
  return {
    leaks: found.filter(({ keeper }) => statuses[keeper] === "leaked"),
    waiting: found.filter(({ keeper }) => statuses[keeper] === "waiting"),
    uncounted: findUncounted(tracker, start.uncounted),
    // Compiled code and manual code both load `Managed`, and debug mode does not.
    isUnchecked: tracker.serial === 0 && deallocation.end === undefined,
    statuses,
  };
}

export function hasFailed({ leaks, uncounted, isUnchecked }: Verdict): boolean {
  return isUnchecked || leaks.length > 0 || uncounted.some(({ possibleOwners }) => possibleOwners.length === 0);
}

/** What keeps a check from saying "no leaks", other than the objects that it lists. */
export function doubtsOf({ uncounted, isUnchecked }: Verdict): string[] {
  return [...(isUnchecked ? [NOTHING_COMPILED] : []), ...uncounted.map(formatUncounted)];
}

/** Empty if all is well. */
export function formatVerdict(verdict: Verdict): string {
  const { leaks, waiting } = verdict;
  return [
    ...(leaks.length > 0 ? [formatLeaks(leaks, "leaked")] : []),
    ...(waiting.length > 0 ? [formatLeaks(waiting, "waiting for the collector, which could not run")] : []),
    ...doubtsOf(verdict).map((doubt) => `tsarc: ${doubt}`),
  ].join("\n\n");
}
