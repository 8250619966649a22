// Timers and queued callbacks: each owns its callback and arguments until it has run or is cancelled.
import { type Frame, Reserved } from "../core/frame.ts";
import { headerOf, isObject, type Slots } from "../core/header.ts";
import { type Callable, markOf } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { shared } from "../core/shared.ts";
import { call, callOther } from "../protocols/calls.ts";

/** By the scheduler's handle. Browsers number each kind of timer apart, so the kind is part of the key. */
const pending = shared("timers", new Map<unknown, Slots>());

function keyOf(fn: Callable, handle: unknown): unknown {
  // Node accepts a timer's number for the timer itself.
  if (isObject(handle) && !(Symbol.toPrimitive in handle)) return handle;
  return `${/Frame|Idle/.exec(fn.name)?.[0] ?? "Timer"} ${Number(handle)}`;
}

function schedule(receiver: unknown, fn: Callable, args: unknown[], repeats: boolean): unknown {
  const [callback] = args;
  const isPlain = markOf(callback) === undefined && args.every((each) => headerOf(each) === undefined);
  if (typeof callback !== "function" || isPlain) return fn.apply(receiver, args);
  const held = args.map(retainValue);
  let key: unknown;
  const run = function (this: unknown, ...values: unknown[]): void {
    // The callback may cancel its own timer.
    const frame: Frame = [undefined, ...args.map(retainValue)];
    if (!repeats) cancel(key, held);
    try {
      call(frame, Reserved.RESULT, callback, this, values);
    } finally {
      dropAll(frame);
    }
  };
  const handle = fn.call(receiver, run, ...args.slice(1));
  if (handle !== undefined) pending.set((key = keyOf(fn, handle)), held);
  if (isObject(handle) && held.some(Boolean)) afterDisposal(handle, () => cancel(key, held));
  return handle;
}

/** The engine disposes of a `using` variable, so no compiled call shows that. The added method does not print. */
function afterDisposal(timer: object, then: () => void): void {
  const dispose: unknown = Reflect.get(timer, Symbol.dispose);
  if (typeof dispose !== "function") return;
  const value = (): void => {
    dispose.call(timer);
    then();
  };
  Reflect.defineProperty(timer, Symbol.dispose, { value, writable: true, configurable: true });
}

function cancel(key: unknown, held: Slots | undefined): void {
  pending.delete(key);
  dropAll(held);
}

export function timer(frame: Frame, slot: number, fn: Callable, receiver: unknown, ...args: unknown[]): unknown {
  // A test's stand-in may run the callback twice, or use its result.
  if (typeof markOf(fn) !== "object") return callOther(frame, slot, fn, receiver, args);
  // A fake clock that was there before the runtime need not give its functions their names.
  const repeats = fn.name === "setInterval" || fn === (globalThis.setInterval as unknown);
  if (!settings.refreshes || fn.name !== "setTimeout") return schedule(receiver, fn, args, repeats);
  const handle = schedule(receiver, fn, args, true);
  if (isObject(handle)) abandoned.register(handle, keyOf(fn, handle));
  return handle;
}

const settings = shared("timer-settings", { refreshes: false });

/** In a program that calls `refresh`, a timeout that has run may run again until it is cleared or collected. */
export function timersRefresh(): void {
  settings.refreshes = true;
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
  const handle = args.length > 0 ? args[0] : receiver;
  const key = typeof handle === "symbol" ? handle : keyOf(fn, handle);
  cancel(key, pending.get(key));
  return result;
}
