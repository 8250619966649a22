// Timers and queued callbacks: each owns its callback and arguments until it has run or is cancelled.
import { call, type Callable } from "./calls.ts";
import { type Frame, Slot } from "./frame.ts";
import { isObject, type Slots } from "./header.ts";
import { dropAll, retainValue } from "./release.ts";
import { shared } from "./shared.ts";

/** By the scheduler's handle. Browsers number each kind of timer apart, so the kind is part of the key. */
const pending = shared("timers", new Map<unknown, Slots>());

function keyOf(fn: Callable, handle: unknown): unknown {
  // Node accepts a timer's number for the timer itself.
  if (isObject(handle) && !(Symbol.toPrimitive in handle)) return handle;
  return `${/Frame|Idle/.exec(fn.name)?.[0] ?? "Timer"} ${Number(handle)}`;
}

function schedule(receiver: unknown, fn: Callable, args: unknown[], repeats: boolean): unknown {
  const [callback] = args;
  if (typeof callback !== "function") return fn.apply(receiver, args);
  const held = args.map(retainValue);
  let key: unknown;
  const run = function (this: unknown, ...values: unknown[]): void {
    // The callback may cancel its own timer.
    const frame: Frame = [undefined, ...args.map(retainValue)];
    if (!repeats) cancel(key, held);
    try {
      call(frame, Slot.RESULT, callback, this, values);
    } finally {
      dropAll(frame);
    }
  };
  const handle = fn.call(receiver, run, ...args.slice(1));
  if (handle !== undefined) pending.set((key = keyOf(fn, handle)), held);
  return handle;
}

function cancel(key: unknown, held: Slots | undefined): void {
  pending.delete(key);
  dropAll(held);
}

export function timer(_frame: Frame, _slot: number, fn: Callable, receiver: unknown, ...args: unknown[]): unknown {
  // A test's fake clock need not give its functions their names.
  return schedule(receiver, fn, args, fn.name === "setInterval" || fn === (globalThis.setInterval as unknown));
}

/** In a program that calls `refresh`, a timeout that has run may run again until it is cleared or collected. */
export function refreshableTimer(
  frame: Frame,
  slot: number,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  if (fn.name !== "setTimeout") return timer(frame, slot, fn, receiver, ...args);
  const handle = schedule(receiver, fn, args, true);
  if (isObject(handle)) abandoned.register(handle, keyOf(fn, handle));
  return handle;
}

const abandoned = new FinalizationRegistry<unknown>((key) => cancel(key, pending.get(key)));

export function cancelTimer(
  _frame: Frame,
  _slot: number,
  fn: Callable,
  receiver: unknown,
  ...args: unknown[]
): unknown {
  const result = fn.apply(receiver, args);
  // With no argument it is a method of the timer itself.
  const key = keyOf(fn, args.length > 0 ? args[0] : receiver);
  cancel(key, pending.get(key));
  return result;
}
