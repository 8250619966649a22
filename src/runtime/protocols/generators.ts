// Generators. A dropped generator never reaches its `finally`, so its frame serves as the edges of its header.
import { accumulate, linked } from "../core/edges.ts";
import { assign, type Frame, given, release, replace, Reserved, take } from "../core/frame.ts";
import { releaseWith } from "../core/gc-owned.ts";
import { handOver } from "../core/hand-over.ts";
import { createBare, extraOf, Flag, type Header } from "../core/header.ts";
import { dropRange, suspectIfMarked } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { enter } from "./calls.ts";
import { consume, rejection } from "./exceptions.ts";

/** A call of a generator function. Only the running generator refers to it. */
export interface GeneratorJob {
  slots: Frame;
  header: Header;
  /** An async generator awaits what it yields or returns. */
  isAsync: boolean;
  /** What the generator has returned, and the slot that owns that while `finally` blocks run. */
  result: unknown;
  resultSlot: number;
}

/** Runs at the call, from a hidden parameter, once the arguments are in `frame`. */
export function generator(frame: Frame, isAsync = false): GeneratorJob {
  const header = createBare(Flag.OPAQUE | Flag.GENERATOR | Flag.OWNS_MORE | Flag.UNATTACHED);
  header.edges = frame;
  const job: GeneratorJob = {
    slots: frame,
    header,
    isAsync,
    result: undefined,
    resultSlot: Reserved.RESULT,
  };
  const caller = enter();
  linkFrame(job);
  if (caller !== undefined) caller[Reserved.RESULT] = header;
  else {
    header.flags |= Flag.EXPOSED;
    releaseWith(job, [header]);
  }
  return job;
}

/** The frame gains edges unseen while the generator runs, so they are linked each time that it stops. */
export function linkFrame({ header, slots, isAsync }: GeneratorJob): void {
  for (let slot = 0; slot < slots.length; slot++) linked(header, slots[slot]);
  // A cycle may have lost its last outside owner while a `for await` was waiting, and before it was marked.
  if (isAsync) suspectIfMarked(header);
}

function send(job: GeneratorJob, value: unknown, reference: Header | undefined): void {
  if (reference === undefined) return;
  const { slots, header } = job;
  if (header.flags & Flag.EXPOSED) return void unsent.push([value, reference]);
  // Any other consumer may not yet have taken the earlier value.
  if (header.flags & Flag.LOOPED) replace(slots, Reserved.YIELDED, reference);
  else accumulate(slots, Reserved.YIELDED, reference);
}

/** Values for a consumer that does not count, waiting for the temporaries of their `yield` to go. */
const unsent = shared("unsent", [] as [unknown, Header][]);

/** Wraps a value that is yielded. It lasts until the consumer has retained it. */
export function yielded<T>(job: GeneratorJob, value: T, frame?: Frame, from?: number): T {
  const reference = given(value, frame, from);
  if (job.isAsync) consume(value, reference);
  send(job, value, reference);
  return value;
}

/** Wraps a value that is returned. A `finally` may yield others first. */
export function returned<T>(job: GeneratorJob, value: T): T {
  if (job.resultSlot === Reserved.RESULT) job.resultSlot = job.slots.push(undefined) - 1;
  assign(job.slots, job.resultSlot, (job.result = value));
  if (job.isAsync) consume(value, job.slots[job.resultSlot]);
  linkFrame(job);
  return value;
}

/** Wraps a `yield`. A loop is done with a value once it asks for the next. */
export function resumed<T>({ slots, header }: GeneratorJob, sent?: T): T | undefined {
  return header.flags & Flag.LOOPED ? release(slots, Reserved.YIELDED, sent) : sent;
}

/** The last thing before a `yield` suspends. */
export function pause<T>(job: GeneratorJob, value?: T): T | undefined {
  if (unsent.length > 0) for (const [each, reference] of unsent.splice(0)) handOver(each, reference);
  linkFrame(job);
  return value;
}

/** An async generator's uncaught error rejects the step in progress. */
export function failed<T>(job: GeneratorJob, error: T): T {
  send(job, error, rejection(error));
  return error;
}

/** The generator's body has ended. */
export function finished(job: GeneratorJob): void {
  const { slots, resultSlot } = job;
  try {
    resumed(job);
    if (resultSlot !== Reserved.RESULT) send(job, job.result, take(slots, resultSlot));
  } finally {
    closeFrame(job);
  }
}

function closeFrame(job: GeneratorJob): void {
  const { slots } = job;
  try {
    dropRange(slots, Reserved.YIELDED + 1, slots.length);
  } finally {
    replace(slots, Reserved.AWAITED, undefined);
    pause(job);
  }
}

/** Queued steps run on without waiting for their consumers, so their yields stay until the last has settled. */
export function countPending(iterator: Header, step: Promise<unknown>): void {
  const extra = extraOf(iterator);
  extra.pending++;
  const settled = (): number => extra.pending--;
  step.then(settled, settled);
}

/** The consumer has retained what it wants of a step of this iterator, if it is a generator. */
export function stepTaken(iterator: Header | undefined, done: boolean): void {
  if (iterator === undefined || (iterator.flags & Flag.GENERATOR) === 0) return;
  const frame = iterator.edges;
  if (frame === undefined || iterator.extra?.pending) return;
  // A generator that is closed before it starts never runs its body, so its frame is released here.
  if (done) dropRange(frame, 0, frame.length);
  else release(frame, Reserved.YIELDED);
}
