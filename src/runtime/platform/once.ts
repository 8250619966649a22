// Platform calls that run a callback exactly once, and so are done with its captures without waiting for the collector.
import { escape, escapeUnlessManaged } from "../core/escape.ts";
import { type Frame, put, Reserved, take } from "../core/frame.ts";
import { type Job, watchJob } from "../core/gc-owned.ts";
import { type Header, headerOf } from "../core/header.ts";
import { type Callable, isCompiled } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { call, callDirectly, callOther } from "../protocols/calls.ts";

/** A call whose last function argument runs when the work is over. Until then, the work may read or fill a view. */
export function callsBackLater(
  frame: Frame,
  slot: number,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  const at = args.findLastIndex((each) => typeof each === "function");
  const isHeld = (value: unknown, index: number): boolean => index === at || ArrayBuffer.isView(value);
  if (isCompiled(fn) || at < 0 || !args.some((each, index) => isHeld(each, index) && headerOf(each)))
    return callOther(frame, slot, fn, receiver, args);
  const callback = args[at];
  const hold = (value: unknown, index: number): Header | undefined =>
    isHeld(value, index) ? retainValue(value) : void escape(value);
  const job = watchJob<Job>({ slots: args.map(hold), done: false });
  const finish = (): void => {
    job.done = true;
    dropAll(job.slots);
  };
  args[at] = function (this: unknown, ...values: unknown[]): void {
    try {
      call([undefined], Reserved.RESULT, callback, this, values);
    } finally {
      finish();
    }
  };
  try {
    return callDirectly(frame, slot, fn, escapeUnlessManaged(receiver), args);
  } catch (error) {
    finish();
    throw error;
  }
}

/** `run(store, callback, …)`. The callback runs during the call, but work that it starts may read the store at any time. */
export function runsWithStore(
  frame: Frame,
  slot: number,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  const [store, callback] = args;
  if (isCompiled(fn) || typeof callback !== "function") return callOther(frame, slot, fn, receiver, args);
  const inner: Frame = [undefined, undefined];
  escape(store);
  args[1] = function (this: unknown, ...values: unknown[]): unknown {
    return call(inner, 1, callback, this, values);
  };
  try {
    const result = fn.apply(escapeUnlessManaged(receiver), args);
    put(frame, slot, take(inner, 1));
    return result;
  } finally {
    dropAll(inner);
  }
}
