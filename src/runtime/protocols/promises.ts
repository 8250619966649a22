// Promises. A promise owns its outcome. Nothing here attaches to one in a way that hides a rejection or reorders jobs.
import { addEdge, addShown } from "../core/edges.ts";
import { escape } from "../core/escape.ts";
import { type Frame, given, persist, put, release, replace, Reserved, take } from "../core/frame.ts";
import { type Job, watchJob } from "../core/gc-owned.ts";
import { handOver } from "../core/hand-over.ts";
import { attach, createBare, Flag, type Header, isObject, type Slots } from "../core/header.ts";
import { hooks } from "../core/hooks.ts";
import { borrows, type Callable } from "../core/marks.ts";
import { drop, dropAll, dropRange, retainValue, suspectIfMarked } from "../core/release.ts";
import { call, callOther, dropQuietly, enter } from "./calls.ts";
import { catchValue, consume, handled, rejection, thrown } from "./exceptions.ts";
import { type GeneratorJob, linkFrame } from "./generators.ts";

export function promiseHeader(): Header {
  return createBare(Flag.PROMISE | Flag.UNATTACHED);
}

/** The engine calls a thenable's `then` in a later job, whatever has become of the promise that it resolves. */
export function escapeIfThenable(value: unknown, header: Header | undefined): void {
  if (header !== undefined && header.flags & (Flag.OPAQUE | Flag.COLLECTION) && "then" in (value as object))
    escape(value);
}

/** Gives a promise the reference to its result or rejection. Whatever settles a promise does not own it. */
export function settle(promise: Header, value: unknown, reference: Header | undefined): void {
  if (reference === undefined) return;
  escapeIfThenable(value, reference);
  consume(value, reference);
  if (promise.flags & Flag.EXPOSED) handOver(value, reference);
  else if (promise.count === 0) drop(reference);
  else {
    if ((promise.flags & Flag.AWAITED) === 0) addShown(promise, value);
    keepOutcome(promise, reference);
  }
}

/** The reference may be the last one from outside to a cycle that it closes, as in `this.ready = this.load()`. */
function keepOutcome(promise: Header, reference: Header | undefined): void {
  addEdge(promise, reference);
  suspectIfMarked(promise);
}

/** Ends a job, then settles its promise. The job lets go first, so that a value with no other owner is seen as such. */
export function finish(job: Job, promise: Header, value: unknown, reference: Header | undefined): void {
  job.done = true;
  try {
    dropAll(job.slots);
  } catch (error) {
    dropQuietly(reference);
    throw error;
  }
  settle(promise, value, reference);
}

export function deliver<T extends object>(frame: Frame, slot: number, promise: T, header: Header): T {
  attach(promise, header);
  put(frame, slot, header);
  return promise;
}

/** A call of an async function. */
interface AsyncJob extends Job {
  promise: Header | undefined;
  suspended: boolean;
  /** Only a generator's job has one. */
  header: undefined;
}

/** The first act of an async function. With `counted`, it makes its own promise's header, for its caller to attach. */
export function begin(frame: Frame, counted?: boolean): AsyncJob {
  const promise = counted ? promiseHeader() : undefined;
  if (promise !== undefined) {
    const caller = enter();
    if (caller !== undefined) caller[Reserved.RESULT] = promise;
    else {
      promise.flags |= Flag.EXPOSED;
      drop(promise);
    }
  }
  return { slots: frame, done: false, promise, suspended: false, header: undefined };
}

/** The last act of an async function. `frame[Reserved.RESULT]` owns `value`, which it returned or threw. */
export function end(job: AsyncJob, value?: unknown): void {
  if (job.promise !== undefined) return finish(job, job.promise, value, take(job.slots, Reserved.RESULT));
  job.done = true;
  dropRange(job.slots, 0, job.slots.length);
}

/** Wraps the operand of an `await`. */
export function suspend<T>(job: AsyncJob | GeneratorJob, operand: T): T {
  if (job.header !== undefined) linkFrame(job);
  else if (!job.suspended) {
    job.suspended = true;
    persist(job.slots);
    watchJob(job);
  }
  return operand;
}

/** As `suspend`, for a counted operand, which the frame owns while it waits. */
export function awaiting<T>(job: AsyncJob | GeneratorJob, operand: T, frame?: Frame, from?: number): T {
  const reference = given(operand, frame, from);
  consume(operand, reference);
  replace(job.slots, Reserved.AWAITED, reference);
  return suspend(job, operand);
}

/** Wraps an `await`. */
export function resume<T>(frame: Frame, slot: number, value: T): T {
  const awaited = frame[Reserved.AWAITED];
  if (isObject(value))
    put(frame, slot, awaited ? (takeResult(awaited, value) ?? retainValue(value)) : retainOrWelcome(value));
  return release(frame, Reserved.AWAITED, value)!;
}

function retainOrWelcome(value: object): Header | undefined {
  return retainValue(value) ?? hooks.welcome(value);
}

/** Takes the reference to its result out of a promise that has no other owner. */
function takeResult(promise: Header, result: object): Header | undefined {
  const { flags, edges, extra } = promise;
  if (promise.count > 1 || (flags & (Flag.PROMISE | Flag.EXPOSED)) !== Flag.PROMISE || edges?.length !== 1)
    return undefined;
  const edge = edges[0];
  // The promise may own another promise, or a thenable, whose result it has followed.
  const isResult = flags & Flag.AWAITED ? edge !== undefined && isResultOf(edge, result) : extra?.shows?.[0] === result;
  if (!isResult) return undefined;
  promise.edges = undefined;
  return edge;
}

/** Whether what an async function returned is also its result. A holder that is a thenable has escaped by now. */
function isResultOf(returned: Header, result: object): boolean {
  if (returned.value !== undefined) return returned.value === result;
  return (returned.flags & (Flag.PROMISE | Flag.EXPOSED | Flag.LIBRARY)) === 0 && returned.extra === undefined;
}

/**
 * Keeps `held` until a foreign promise settles, and lets `count` count its result. Unless the promise is awaited at
 * once, attaching to it would hide an unhandled rejection, so a derived promise takes its place.
 */
export function watch<T>(
  frame: Frame,
  slot: number,
  source: Promise<T>,
  held: Slots,
  awaited: boolean,
  count: (value: T) => Header | undefined,
): Promise<T> {
  const header = promiseHeader();
  persist(held);
  const job = watchJob({ slots: held, done: false });
  const derived = source.then(
    (value) => {
      finish(job, header, value, count(value));
      return value;
    },
    (error: unknown) => {
      finish(job, header, error, rejection(error));
      if (awaited) return undefined as T;
      throw error;
    },
  );
  return deliver(frame, slot, awaited ? source : derived, header);
}

function react(frame: Frame, slot: number, source: PromiseLike<unknown>, onValue: unknown, onError: unknown): unknown {
  const header = promiseHeader();
  const sourceHeader = retainValue(source);
  consume(source, sourceHeader);
  const slots: Frame = [undefined, undefined, sourceHeader, retainValue(onValue), retainValue(onError)];
  const job = watchJob({ slots, done: false });
  const reaction = (callback: unknown, fulfilled: boolean) => (input: unknown) => {
    if (sourceHeader === undefined && isObject(input)) slots.push(retainOrWelcome(input));
    if (!fulfilled) handled(input);
    let outcome = input;
    let reference: Header | undefined;
    try {
      if (typeof callback === "function") outcome = call(slots, 1, callback, undefined, [input]);
      else if (fulfilled) slots[1] = retainValue(input);
      else throw thrown(input);
      reference = take(slots, 1);
      return outcome;
    } catch (error) {
      reference = rejection((outcome = error));
      throw error;
    } finally {
      finish(job, header, outcome, reference);
    }
  };
  return deliver(frame, slot, source.then(reaction(onValue, true), reaction(onError, false)), header);
}

/** A subclass of Promise makes its derived promises with a constructor of its own, which sees their values. */
function isNative(source: unknown, name: "then" | "catch" | "finally", fn: unknown): boolean {
  return fn === Promise.prototype[name] && source instanceof Promise && source.constructor === Promise;
}

// The entry points below stand in for calls of the standard library, and take the called function and then its receiver.

export function promiseThen(
  frame: Frame,
  slot: number,
  fn: unknown,
  source: Promise<unknown>,
  ...args: unknown[]
): unknown {
  if (!isNative(source, "then", fn)) return callOther(frame, slot, fn, source, args);
  const [onValue, onError] = args;
  return react(frame, slot, source, onValue, onError);
}

export function promiseCatch(
  frame: Frame,
  slot: number,
  fn: unknown,
  source: Promise<unknown>,
  onError?: unknown,
): unknown {
  if (!isNative(source, "catch", fn)) return callOther(frame, slot, fn, source, [onError]);
  return react(frame, slot, source, undefined, onError);
}

export function promiseFinally(
  frame: Frame,
  slot: number,
  fn: unknown,
  source: Promise<unknown>,
  callback?: unknown,
): unknown {
  if (!isNative(source, "finally", fn)) return callOther(frame, slot, fn, source, [callback]);
  const header = promiseHeader();
  settle(header, source, retainValue(source));
  const slots: Frame = [undefined, undefined, retainValue(callback), retainValue(source)];
  const job = watchJob({ slots, done: false });
  // If the callback fails, its error takes the place of the source's, which then reaches no handler.
  const supersede = (): void => void source.catch(handled);
  const wrapper = (): unknown => {
    try {
      const result = typeof callback === "function" ? call(slots, 1, callback, undefined, []) : undefined;
      escapeIfThenable(result, slots[1]);
      consume(result, slots[1]);
      // A promise that the callback returns may yet reject in the source's place.
      if (result instanceof Promise && result.constructor === Promise) result.then(undefined, supersede);
      if (result instanceof Promise && header.count > 0) keepOutcome(header, take(slots, 1));
      return result;
    } catch (error) {
      settle(header, error, rejection(error));
      supersede();
      throw error;
    } finally {
      finish(job, header, undefined, undefined);
    }
  };
  return deliver(frame, slot, source.finally(wrapper), header);
}

/** `Promise.resolve` and `Promise.reject`. */
export function promiseOf(frame: Frame, slot: number, fn: Callable, receiver: unknown, value?: unknown): unknown {
  if (receiver !== Promise) return callOther(frame, slot, fn, receiver, [value]);
  const promise = fn.call(receiver, value) as object;
  if (promise === value) {
    put(frame, slot, retainValue(promise));
    return promise;
  }
  const header = promiseHeader();
  settle(header, value, retainValue(fn.name === "reject" ? thrown(value) : value));
  return deliver(frame, slot, promise, header);
}

type Resolver = (value?: unknown) => void;

/** A promise's `resolve` and `reject`, which record the first outcome in its header. */
function resolvers(header: Header, resolve: Resolver, reject: Resolver): Resolver[] {
  let settled = false;
  return [resolve, reject].map((native) =>
    borrows((value) => {
      if (!settled) settle(header, value, retainValue(native === reject ? thrown(value) : value));
      settled = true;
      native(value);
    }),
  );
}

export function promiseNew(
  frame: Frame,
  slot: number,
  Class: PromiseConstructor,
  _: unknown,
  executor: unknown,
): unknown {
  if (typeof executor !== "function") return new Class(executor as never);
  const header = promiseHeader();
  const promise = new Class((...natives) => {
    const [resolve, reject] = resolvers(header, ...natives);
    try {
      call([undefined], Reserved.RESULT, executor, undefined, [resolve, reject]);
    } catch (error) {
      const reference = catchValue(error);
      reject(error);
      drop(reference);
    }
  });
  return deliver(frame, slot, promise, header);
}

export function withResolvers(header: Header, native: PromiseWithResolvers<unknown>): PromiseWithResolvers<unknown> {
  const [resolve, reject] = resolvers(header, native.resolve, native.reject);
  attach(native.promise, header);
  return { promise: native.promise, resolve, reject };
}

export function promiseTry(
  frame: Frame,
  slot: number,
  _: unknown,
  Class: PromiseConstructor,
  fn: unknown,
  ...args: unknown[]
): unknown {
  return promiseNew(
    frame,
    slot,
    Class,
    undefined,
    borrows((resolve: Resolver) => {
      const slots: Frame = [undefined, undefined];
      resolve(call(slots, 1, fn, undefined, args));
      dropAll(slots);
    }),
  );
}
