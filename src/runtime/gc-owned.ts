// References that last until the JavaScript collector drops an object.
import { Flag, type Header, headerOf, type Slots } from "./header.ts";
import { contentsIn, isRecord } from "./holders.ts";
import { dropAll } from "./release.ts";
import { atTaskEnd } from "./run-loop.ts";
import { shared } from "./shared.ts";

/** Something in progress that owns `slots`, and that may be abandoned: a suspended function, a promise reaction. */
export interface Job {
  slots: Slots;
  done: boolean;
}

/** Finished jobs are let go this often, before they survive the JavaScript collector. */
const FEW_JOBS = 32;

const registry = shared("gc-owned", new FinalizationRegistry<Slots>(dropAll));
const watch = shared("watch", { jobs: [] as Job[], compactAt: FEW_JOBS });

/** Releases `slots` when `target` is collected. They must not reach `target`. */
export function releaseWith(target: object, slots: Slots): void {
  registry.register(target, slots);
}

/** Makes `value` GC-owned, if it is counted. */
export function gcOwn<T>(value: T): T {
  const header = headerOf(value);
  if (header !== undefined && (header.flags & Flag.GC_OWNED) === 0) {
    header.count++;
    giveToCollector(value as object, header);
    if (header.edges !== undefined) gcOwnContents(value as object);
  }
  return value;
}

/** Other code may keep a callback, and drop the options or the list that it came in. */
function gcOwnContents(root: object): void {
  const holders = [root];
  for (const holder of holders) {
    if (!Array.isArray(holder) && !isRecord(holder) && !(holder instanceof Map || holder instanceof Set)) continue;
    for (const each of contentsIn(holder)) {
      const header = headerOf(each);
      // The header of a Managed or library object reaches its value, which would never be collected.
      if (header === undefined || header.value !== undefined || header.flags & Flag.GC_OWNED) continue;
      header.count++;
      giveToCollector(each as object, header);
      holders.push(each as object);
    }
  }
}

/** The collector takes over one reference to `header`. Emptying the result takes it back. */
export function giveToCollector(value: object, header: Header): Slots {
  const slots = [header];
  header.flags |= Flag.GC_OWNED;
  releaseWith(value, slots);
  return slots;
}

/** Releases the job's slots if it is collected unfinished. Registering is slow, so it waits for the task's end. */
export function watchJob<J extends Job>(job: J): J {
  const length = watch.jobs.push(job);
  if (length === 1) atTaskEnd("watch", registerJobs);
  else if (length >= watch.compactAt) {
    watch.jobs = watch.jobs.filter((each) => !each.done);
    watch.compactAt = Math.max(FEW_JOBS, watch.jobs.length * 2);
  }
  return job;
}

function registerJobs(): void {
  for (const job of watch.jobs) if (!job.done) releaseWith(job, job.slots);
  watch.jobs = [];
}
