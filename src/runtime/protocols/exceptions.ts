// A thrown value travels with one reference, which the `catch` that receives it takes.
import { type Frame, release, replace, Reserved, take } from "../core/frame.ts";
import { type Job, watchJob } from "../core/gc-owned.ts";
import { handOver } from "../core/hand-over.ts";
import { Flag, type Header, headerOf } from "../core/header.ts";
import { drop, dropAll, retainValue } from "../core/release.ts";
import { atTaskEnd } from "../core/run-loop.ts";
import { shared } from "../core/shared.ts";

const inFlight = shared("thrown", [] as [unknown, Header][]);

function launch(value: unknown, header: Header | undefined): void {
  if (header === undefined || inFlight.push([value, header]) > 1) return;
  // A value that is still in flight at the task's end was caught by uncompiled code.
  atTaskEnd("thrown", () => inFlight.splice(0).forEach((entry) => handOver(...entry)));
}

/** `throw value`. With `passing`, the value has been thrown already, and gets a reference only if it has none. */
export function thrown<T>(value: T, passing?: boolean): T {
  launch(value, passing ? catchValue(value) : retainValue(value));
  return value;
}

/** One reference to a value that has just been caught. */
export function catchValue(value: unknown): Header | undefined {
  const header = headerOf(value);
  if (header === undefined) return undefined;
  const index = inFlight.findLastIndex((entry) => entry[1] === header);
  if (index >= 0) inFlight.splice(index, 1);
  else header.count++;
  return header;
}

export function caught<T>(frame: Frame, slot: number, value: T, suspends?: boolean): T {
  replace(frame, slot, catchValue(value));
  if (suspends) release(frame, Reserved.AWAITED);
  return value;
}

/** A `finally` block that held the thrown value has ended normally, so the throw goes on. */
export function rethrown(frame: Frame, slot: number, value: unknown): void {
  launch(value, take(frame, slot));
}

/**
 * A reference to `value` for the promise that it rejects. The value also stays in flight until a compiled handler gets
 * it, because a rejection that has none goes to other code, such as an `unhandledRejection` listener.
 */
export function rejection(value: unknown): Header | undefined {
  return retainValue(thrown(value, true));
}

/**
 * The engine is about to wait for `value`, which may be a promise. Each consumer of a rejection takes a reference out
 * of flight, so every one after the first needs its own. Attaching for it hides nothing, as the first has attached.
 */
export function consume(value: unknown, header: Header | undefined): void {
  if (header === undefined || (header.flags & (Flag.PROMISE | Flag.FULFILLED | Flag.EXPOSED)) !== Flag.PROMISE) return;
  if (header.flags & Flag.CONSUMED) attachFor(value as Promise<unknown>, header);
  header.flags |= Flag.CONSUMED;
}

function attachFor(promise: Promise<unknown>, header: Header): void {
  // An earlier consumer may be the promise's last owner, and it runs first.
  const job = watchJob<Job>({ slots: [retainValue(promise)], done: false });
  const letGo = (): void => {
    job.done = true;
    dropAll(job.slots);
  };
  promise.then(
    () => ((header.flags |= Flag.FULFILLED), letGo()),
    (error: unknown) => (thrown(error), letGo()),
  );
}

/** A compiled handler has been given the rejection `value`, which its promise owns. */
export function handled(value: unknown): void {
  drop(catchValue(value));
}

/** An async function's uncaught error, which is about to reject its promise. */
export function rejected<T>(frame: Frame, value: T): T {
  replace(frame, Reserved.RESULT, rejection(value));
  return release(frame, Reserved.AWAITED, value)!;
}
