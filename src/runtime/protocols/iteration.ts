// Iteration: `for…of`, spread, `yield*`, and the standard library's iterators.
import { escape } from "../core/escape.ts";
import { accumulate, addEdge, setEdgeAt, show } from "../core/edges.ts";
import { type Frame, put } from "../core/frame.ts";
import { createBare, Flag, type Header, headerOf, isObject, recreate } from "../core/header.ts";
import { adopt, list } from "../core/holders.ts";
import { type Callable, isCompiled } from "../core/marks.ts";
import { drop, retainValue } from "../core/release.ts";
import { call, callStep } from "./calls.ts";
import { Cursor, type Methods, open, type Sink, type Outcome } from "./cursor.ts";
import { thrown } from "./exceptions.ts";
import { countPending, type GeneratorJob, pause, stepTaken, yielded } from "./generators.ts";
import { watch } from "./promises.ts";

/**
 * Whether iterating `source` runs no compiled code and makes no holders. With `unpacked`, pairs do not count as
 * holders.
 */
export function isSimple(source: unknown, unpacked?: boolean): boolean {
  const method: unknown = (source as Methods | undefined)?.[Symbol.iterator];
  if (method === Array.prototype.values || method === Set.prototype.values) return true;
  if (!isObject(source) || ArrayBuffer.isView(source)) return true;
  if (method === Map.prototype.entries) return unpacked === true;
  return ((headerOf(source)?.flags ?? 0) & (unpacked ? Flag.READER : Flag.READER | Flag.PAIRS)) === Flag.READER;
}

/** A box whose first edge is the latest value. */
function latestKeeper(): Header {
  const keeper = createBare(Flag.BOX);
  keeper.edges = [undefined];
  return keeper;
}

/**
 * The source of a `for…of` or, with `awaits`, a `for await`. Each value lasts for its pass. With `unpacked`, the
 * loop keeps only the elements of each value.
 */
export function iterate(frame: Frame, slot: number, source: unknown, awaits?: boolean, unpacked?: boolean): unknown {
  if (!awaits) {
    if (isSimple(source, unpacked)) return source;
    // A generator keeps its own latest value.
    const header = headerOf(source);
    if (header !== undefined && header.flags & Flag.GENERATOR) {
      header.flags |= Flag.LOOPED;
      return source;
    }
  }
  const keeper = (frame[slot] = latestKeeper());
  const sink: Sink = (_, reference) => setEdgeAt(keeper, 0, reference);
  // The next value may be a long time coming, and the loop is done with this one.
  if (awaits) sink.resumes = () => setEdgeAt(keeper, 0, undefined);
  return open(keeper, source, sink, awaits ? frame : undefined);
}

/** The operand of `yield*`: each value goes the way of the generator's own yields. */
export function delegate(frame: Frame, slot: number, source: unknown, job: GeneratorJob, awaits?: boolean): unknown {
  const keeper = (frame[slot] = latestKeeper());
  const sink: Sink = (value, reference) => {
    yielded(job, value);
    drop(reference);
    pause(job);
  };
  return open(keeper, source, sink, awaits ? frame : undefined);
}

/** An iterable over `source` whose values all last as long as `keeper`. */
export function each(keeper: Header, source: unknown): Iterable<unknown> {
  return open(keeper, source, (_, reference) => addEdge(keeper, reference)) as Iterable<unknown>;
}

/** As `each`, for a library to read. A source that keeps its own values alive needs no cursor. */
export function iterateInto(keeper: Header, source: unknown): unknown {
  return isSimple(source) ? source : each(keeper, source);
}

/** The operand of `...`: its values, in an array that owns them. */
export function spread(frame: Frame, slot: number, source: Iterable<unknown>): unknown[] {
  if (isSimple(source)) return list(frame, slot, [...source]);
  return [...each((frame[slot] = createBare(Flag.BOX)), source)];
}

/** `iterator.next()`, `return()` or `throw()`, synchronous or not. */
export function step(frame: Frame, slot: number, method: Callable, iterator: object, ...args: unknown[]): unknown {
  return takeStep(frame, slot, iterator, method, args, false);
}

export function stepAwaited(
  frame: Frame,
  slot: number,
  method: Callable,
  iterator: object,
  ...args: unknown[]
): unknown {
  return takeStep(frame, slot, iterator, method, args, true);
}

function takeStep(
  frame: Frame,
  slot: number,
  iterator: object,
  method: Callable,
  args: unknown[],
  awaited: boolean,
): unknown {
  const header = headerOf(iterator);
  const own: Frame = [undefined, undefined];
  let result: unknown;
  try {
    result = callStep(own, 1, method, iterator, header === undefined ? args.map(escape) : args);
  } catch (error) {
    // The argument of `throw` comes back out with no `throw` statement to give it a reference.
    throw error === args[0] ? thrown(error, true) : error;
  }
  const count = (value: unknown): Header | undefined => {
    const { done, value: inner } = value as Outcome;
    // A `finally` has yielded, and the generator will give what it was told to return in some later step.
    if (!done && args.length > 0 && method.name === "return") escape(args[0]);
    const pair = header !== undefined && header.flags & Flag.PAIRS && !done ? adopt(inner) : undefined;
    const reference = adopt(value);
    drop(pair);
    stepTaken(header, done === true);
    return reference;
  };
  if (own[1] !== undefined || header === undefined || !isObject(result)) put(frame, slot, own[1]);
  else if (!(result instanceof Promise)) put(frame, slot, count(result));
  else {
    countPending(header, result);
    return watch(frame, slot, result, [retainValue(iterator), ...args.map(retainValue)], awaited, count);
  }
  return result;
}

/** `values()`, `keys()` and the like: an iterator that owns its collection. */
export function iteratorOf(frame: Frame, slot: number, method: Callable, collection: object): unknown {
  const own: Frame = [undefined, undefined];
  const iterator = callStep(own, 1, method, collection, []) as object;
  if (own[1] === undefined && headerOf(collection) !== undefined && isObject(iterator) && !isCompiled(method)) {
    const reads = Array.isArray(collection) || collection instanceof Map || collection instanceof Set;
    own[1] = recreate(iterator, Flag.OPAQUE | (reads ? Flag.READER : 0) | (method.name === "entries" ? Flag.PAIRS : 0));
    show(own[1], collection);
  }
  put(frame, slot, own[1]);
  return iterator;
}

/** What takes an iterator's values. An `unpacking` loop keeps only the elements of each. */
export type ReaderUse = "loop" | "unpacking" | "pattern";

/** As `iteratorOf`, for an iterator that is used on the spot, while its collection is kept alive. Gives what to iterate. */
export function reader(frame: Frame, slot: number, method: Callable, collection: object, use: ReaderUse): unknown {
  const [array, map, set] = [Array.prototype, Map.prototype, Set.prototype];
  const givesValues = method === map.keys || method === map.values || method === array.values || method === set.values;
  if (givesValues || (use === "unpacking" && (method === map.entries || method === array.entries)))
    return method.call(collection);
  const iterator = iteratorOf(frame, slot, method, collection);
  const own: Frame = [undefined];
  const source =
    use === "pattern"
      ? each((own[0] = createBare(Flag.BOX)), iterator)
      : iterate(own, 0, iterator, false, use === "unpacking");
  accumulate(frame, slot, own[0]);
  return source;
}

/** An iterator helper, or `Iterator.from`. A lazy one owns its source, its callback and its latest value. */
export function iteratorHelper(
  frame: Frame,
  slot: number,
  method: Callable,
  source: object,
  ...args: unknown[]
): unknown {
  const keeper = latestKeeper();
  keeper.edges!.push(undefined, undefined);
  const { name } = method;
  const [callback] = args;
  let header: Header | undefined;
  const isExposed = (): boolean => ((header?.flags ?? 0) & Flag.EXPOSED) !== 0;
  try {
    addEdge(keeper, retainValue(source));
    for (const arg of args) addEdge(keeper, retainValue(arg));
    const sink: Sink = (_, reference) => {
      if (name === "toArray") addEdge(keeper, reference);
      // `find` closes its source before it gives the value that it found.
      else if (reference !== undefined || name !== "find") setEdgeAt(keeper, 0, reference);
    };
    if (name === "from") args[0] = wrapIterable(keeper, callback, sink);
    else if (typeof callback === "function") {
      args[0] = (...values: unknown[]): unknown => {
        const own: Frame = [undefined, undefined];
        const result = call(own, 1, callback, undefined, values);
        setEdgeAt(keeper, 1, own[1]);
        if (isExposed()) escape(result);
        // `find` closes its source, which is one more step, before it gives what it found.
        if (name === "find") setEdgeAt(keeper, 2, retainValue(values[0]));
        return name === "flatMap"
          ? wrapIterable(keeper, result, (_, reference) => setEdgeAt(keeper, 2, reference))
          : result;
      };
    }
    // With no initial value, `reduce` starts from the first one, which must outlast the second.
    let first = name === "reduce";
    const keepFirst: Sink = (value, reference) => {
      if (first) addEdge(keeper, retainValue(value));
      first = false;
      sink(value, reference);
    };
    const result = method.apply(
      name === "from" ? source : new Cursor(keeper, source as Methods, false, keepFirst),
      args,
    );
    const lazy = ["map", "filter", "take", "drop", "flatMap", "from"].includes(name);
    header = lazy ? recreate(result as object, Flag.OPAQUE) : name === "toArray" ? adopt(result) : retainValue(result);
    if (lazy) {
      addEdge(header!, (keeper.count++, keeper));
      show(header!, name === "from" ? callback : source);
    }
    put(frame, slot, header);
    return result;
  } finally {
    drop(keeper);
  }
}

function wrapIterable(keeper: Header, source: unknown, sink: Sink): unknown {
  if (!isObject(source)) return source;
  return Symbol.iterator in source ? open(keeper, source, sink) : new Cursor(keeper, source as Methods, false, sink);
}

/** `Array.fromAsync`. */
export function fromAsync(frame: Frame, slot: number, method: Callable, Class: unknown, ...args: unknown[]): unknown {
  return collectAsync(frame, slot, method, Class, args, false);
}

export function fromAsyncAwaited(
  frame: Frame,
  slot: number,
  method: Callable,
  Class: unknown,
  ...args: unknown[]
): unknown {
  return collectAsync(frame, slot, method, Class, args, true);
}

function collectAsync(
  frame: Frame,
  slot: number,
  method: Callable,
  Class: unknown,
  [source, map, self]: unknown[],
  awaited: boolean,
): unknown {
  const keeper = createBare(Flag.BOX);
  const held: Frame = [undefined, undefined, keeper, retainValue(source), retainValue(map), retainValue(self)];
  const mapper = (...values: unknown[]): unknown => {
    const own: Frame = [undefined, undefined];
    const result = call(own, 1, map, self, values);
    addEdge(keeper, own[1]);
    return result;
  };
  const values = open(keeper, source, (_, reference) => addEdge(keeper, reference), held);
  const promise = method.call(Class, values, typeof map === "function" ? mapper : map) as Promise<unknown>;
  return watch(frame, slot, promise, held, awaited, adopt);
}
