// References that last until the JavaScript collector drops an object.
import { leftToCollector } from "./collector.ts";
import { debug, Flag, type Header, headerOf, type Slots } from "./header.ts";
import { tallyLeftAlone } from "./left-alone.ts";
import { unweigh, weigh } from "./pressure.ts";
import { dropAll } from "./release.ts";
import { atTaskEnd } from "./run-loop.ts";
import { shared } from "./shared.ts";

/** Something in progress that owns `slots`, and that may be abandoned: a suspended function, a promise reaction. */
export interface Job {
  slots: Slots;
  done: boolean;
}

/** Finished jobs are dropped from the list at this length, so that the JavaScript collector gets them young. */
const FEW_JOBS = 32;

const registry = shared("gc-owned", new FinalizationRegistry<Slots>(dropAll));
const watch = shared("watch", { jobs: [] as Job[], compactAt: FEW_JOBS });

/** Releases `slots` when `target` is collected. They must not reach `target`. */
export function releaseWith(target: object, slots: Slots): void {
  registry.register(target, slots);
  leftToCollector(slots);
}

/** Gives one reference to `header` to the JavaScript collector. To take it back, empty the returned array. */
export function giveToCollector(value: object, header: Header): Slots {
  const slots = [header];
  header.flags |= Flag.GC_OWNED;
  releaseWith(value, slots);
  return slots;
}

/** The hidden property whose value the finalizer watches. A Proxy of the object shows it too, and so keeps it alive. */
const TOKEN = Symbol.for("tsarc.token");

/** The header of the GC-owned library object that `value` is, or is a Proxy of. */
export function collectedHeaderOf(value: object): Header | undefined {
  return (Reflect.getOwnPropertyDescriptor(value, TOKEN)?.value as Slots | undefined)?.[0];
}

/** Adds a reference that is never released. */
export function pin(header: Header): void {
  if (header.flags & Flag.PINNED) return;
  header.count++;
  header.flags |= Flag.PINNED;
  unweigh(header);
  tallyLeftAlone(header);
  if (header.flags & Flag.LIBRARY) debug.observer?.disowned(header);
}

/** Adds the collector's reference to a library object. One that could not be freed afterwards is left alone. */
export function collectLibraryObject(value: object, header: Header): void {
  const { kind } = header;
  const mustFree = kind?.free !== undefined && !(header.flags & Flag.FREED) && !kind.freed?.(value);
  if (!Object.isExtensible(value)) return pin(header);
  // Nothing reaches a function's captures but by calling it, so they can go even if the function cannot be freed.
  if (mustFree && kind.standIn === undefined && typeof value !== "function") return pin(header);
  header.value = mustFree ? kind.standIn?.(value) : undefined;
  if (header.value === undefined) header.flags |= Flag.FREED;
  const token = [header];
  Object.defineProperty(value, TOKEN, { value: token, writable: true, configurable: true });
  header.count++;
  giveToCollector(token, header);
  weigh(header);
}

/** Takes back the collector's reference to a library object that foreign code turns out to have handed over. */
export function reclaim(value: object): Header | undefined {
  const header = headerOf(value);
  if (header === undefined || (header.flags & Flag.WELCOMED) === 0 || header.flags & Flag.PINNED) return undefined;
  header.flags &= ~(Flag.WELCOMED | Flag.GC_OWNED | Flag.EXPOSED);
  header.value = value;
  return (Reflect.get(value, TOKEN) as Slots).pop();
}

/** Releases the job's slots if it is collected unfinished. Registering is slow, so it waits for the task's end. */
export function watchJob<J extends Job>(job: J): J {
  const last = watch.jobs.length - 1;
  if (last >= 0 && watch.jobs[last].done) return (watch.jobs[last] = job);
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
