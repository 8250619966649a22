// The engine calls an iterator's `next` itself, so compiled code gives it a cursor that claims each step.
import { accumulate, addEdge } from "../core/edges.ts";
import { type Frame, replace, Reserved, take } from "../core/frame.ts";
import { Flag, type Header, headerOf, isObject } from "../core/header.ts";
import { adopt } from "../core/holders.ts";
import { hooks } from "../core/hooks.ts";
import { type Callable, markOf } from "../core/marks.ts";
import { dropAll, retainValue } from "../core/release.ts";
import { callStep } from "./calls.ts";
import { read } from "./reads.ts";
import { catchValue, consume } from "./exceptions.ts";
import { countPending, stepTaken } from "./generators.ts";

export type Outcome = IteratorResult<unknown, unknown>;
export type Methods = Record<PropertyKey, Callable | undefined>;

/** Given each value of a cursor with one reference to it, and whether it comes from `return`. */
export interface Sink {
  (value: unknown, reference: Header | undefined, closing?: boolean): void;
  /** Runs before an awaiting cursor asks for a step. */
  resumes?: () => void;
}

/** Keeps what the engine awaits for `frame`. A closing loop may be unwinding a rejection, so that is kept as well. */
function setAwaited(frame: Frame, reference: Header | undefined, closing: boolean | undefined): void {
  if (closing) accumulate(frame, Reserved.AWAITED, reference);
  else replace(frame, Reserved.AWAITED, reference);
}

/** An iterator that stands between the engine and another. */
export class Cursor {
  /** Owns the other iterator. */
  readonly #keeper: Header;
  readonly #iterator: Methods;
  readonly #next: Callable;
  readonly #header: Header | undefined;
  readonly #flags: number;
  readonly #sink: Sink;
  /** The frame that awaits each step, if the steps are promises. */
  readonly #awaiting: Frame | undefined;
  #closing = false;

  constructor(keeper: Header, iterator: Methods, pairs: boolean, sink: Sink, awaiting?: Frame) {
    this.#keeper = keeper;
    this.#iterator = iterator;
    this.#next = iterator.next!;
    this.#header = headerOf(iterator);
    this.#flags = (this.#header?.flags ?? 0) | (pairs ? Flag.PAIRS : 0);
    this.#sink = sink;
    this.#awaiting = awaiting;
  }

  next(...args: unknown[]): unknown {
    // A generator's steps are the engine's own records, with nothing to claim.
    const direct = this.#flags & Flag.GENERATOR && this.#awaiting === undefined;
    return direct ? this.#accept(this.#next.call(this.#iterator, args[0]) as Outcome) : this.#forward(this.#next, args);
  }

  get return(): Callable | undefined {
    const method = this.#iterator.return;
    return method && ((...args) => ((this.#closing = true), this.#forward(method, args)));
  }

  get throw(): Callable | undefined {
    const method = this.#iterator.throw;
    return method && ((...args) => this.#forward(method, args));
  }

  #accept(step: Outcome): Outcome {
    if (!isObject(step)) return step;
    const { done } = step;
    let value: unknown;
    let reference: Header | undefined;
    if (this.#header === undefined || this.#flags & Flag.GENERATOR) reference = retainValue((value = step.value));
    else {
      const frame: Frame = [undefined, undefined];
      value = read(frame, 1, step, "value");
      reference = frame[1];
    }
    if (this.#flags & Flag.PAIRS && !done && !(this.#flags & Flag.EXPOSED)) reference ??= adopt(value);
    stepTaken(this.#header, done === true);
    this.#sink(value, reference, this.#closing);
    return { done, value } as Outcome;
  }

  #forward(method: Callable, args: unknown[]): unknown {
    this.#sink.resumes?.();
    const frame: Frame = [undefined, undefined];
    try {
      const step = callStep(frame, 1, method, this.#iterator, args);
      if (this.#awaiting === undefined || !(step instanceof Promise)) return this.#accept(step as Outcome);
      this.#watch(step as Promise<Outcome>, [take(frame, 1)], this.#awaiting);
      return step;
    } finally {
      dropAll(frame);
    }
  }

  /** The engine awaits this promise at once, so attaching to it first changes nothing. */
  #watch(step: Promise<Outcome>, held: Frame, awaiting: Frame): void {
    if (this.#header !== undefined) countPending(this.#header, step);
    step.then(
      (settled) => {
        if (this.#keeper.count > 0) this.#accept(settled);
        dropAll(held);
      },
      (error: unknown) => {
        // The loop throws this on, unless it is closing because of another error. Then nothing would catch it.
        setAwaited(awaiting, (this.#closing ? catchValue : retainValue)(error), this.#closing);
        stepTaken(this.#header, true);
        dropAll(held);
      },
    );
  }
}

class Source {
  readonly start: () => Cursor;

  constructor(start: () => Cursor) {
    this.start = start;
  }
}

class SyncSource extends Source {
  [Symbol.iterator](): Cursor {
    return this.start();
  }
}

class AsyncSource extends Source {
  [Symbol.asyncIterator](): Cursor {
    return this.start();
  }
}

/** An iterable over `source`. With `awaiting`, it is for `for await` or an async generator's `yield*` in that frame. */
export function open(keeper: Header, source: unknown, sink: Sink, awaiting?: Frame): unknown {
  if (!isObject(source)) return source;
  const isAsync = awaiting !== undefined && (source as Methods)[Symbol.asyncIterator] != null;
  const method = isAsync ? (source as Methods)[Symbol.asyncIterator] : (source as Methods)[Symbol.iterator];
  if (typeof method !== "function") return source;
  const elements = hooks.elements(source);
  if (elements !== undefined) {
    addEdge(keeper, elements[1]);
    return open(keeper, elements[0], sink, awaiting);
  }
  const mark = markOf(method) ?? hooks.method(method, source, isAsync ? Symbol.asyncIterator : Symbol.iterator);
  // What foreign code gives out of its own collection is GC-owned already.
  if (mark === undefined && headerOf(source) === undefined) return source;
  // A promise among the values of a synchronous source is awaited. If it rejects, it must outlast the loop.
  const hold: Sink =
    awaiting === undefined || isAsync
      ? sink
      : (value, reference, closing) => {
          consume(value, reference);
          // The engine awaits it at once, so attaching to it first changes nothing.
          if (reference !== undefined && reference.flags & Flag.PROMISE)
            void (value as Promise<unknown>).then(undefined, () => setAwaited(awaiting, retainValue(value), closing));
          sink(value, reference);
        };
  const start = (): Cursor => {
    const frame: Frame = [undefined, undefined];
    const iterator = callStep(frame, 1, method, source, []) as Methods;
    addEdge(keeper, frame[1]);
    return new Cursor(keeper, iterator, method === Map.prototype.entries, hold, isAsync ? awaiting : undefined);
  };
  return isAsync ? new AsyncSource(start) : new SyncSource(start);
}
