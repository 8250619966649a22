// Datasets. Each stage frees the elements that it reads, so it is given duplicates of all that the program owns.
import type { Argument, CallbackNote, Handle, MemberNote, TypeNote } from "../../define.ts";
import { has, type Test } from "../recognise.ts";
import { untilSettled } from "./core.ts";
import { isTensor } from "./engine.ts";

export const classes: Record<string, Test> = {
  CSVDataset: has("columnNames", "forEachAsync"),
  MicrophoneIterator: has("getAudioData", "resolveFully"),
  WebcamIterator: has("cropAndResizeFrame", "resolveFully"),
};

export const types: Record<string, TypeNote> = {
  Dataset: {
    is: (value) => typeof value.iterator === "function" && typeof value.forEachAsync === "function",
    // See `readsAhead`.
    free: (value) => {
      const free = (element: Handle): void => {
        if (isTensor(element)) element.dispose();
        else if (Array.isArray(element) || element?.constructor === Object) Object.values(element).forEach(free);
      };
      value[Symbol.for("tsarc.unread")]?.forEach(free);
    },
  },
  LazyIterator: {
    is: (value) => typeof value.next === "function" && typeof value.resolveFully === "function",
  },
};

const stage: MemberNote = { receiver: "keptByResult", rest: "keptByResult" };
const calls = (result: CallbackNote["result"]): Argument => ({
  keep: "keptByResult",
  callback: { args: "duplicated", result },
});
const filter: MemberNote = { ...stage, args: [calls("ignored")] };
const map: MemberNote = { ...stage, args: [calls("consumed")] };
const forEach: MemberNote = {
  receiver: "untilSettled",
  args: [{ keep: "untilSettled", callback: { args: "duplicated", result: "ignored" } }],
};

/** A reader may stop while these still read. Each read keeps the dataset, which frees the elements that nobody took. */
const readsAhead: MemberNote = {
  ...stage,
  via: (call) => {
    const dataset = call.invoke();
    if (typeof dataset?.iterator !== "function") return dataset;
    const unread = new Set<unknown>();
    const watch = (iterator: Handle, settled: (step?: unknown) => void): void => {
      const next = iterator.next.bind(iterator);
      iterator.next = (): unknown => {
        const release = call.hold(dataset);
        const step = next();
        void step.then(settled, () => {}).then(release);
        return step;
      };
    };
    const open = dataset.iterator.bind(dataset);
    const iterator = async (): Promise<unknown> => {
      const buffered = await open();
      if (buffered?.upstream === undefined) return buffered;
      watch(buffered.upstream, (step) => unread.add(step));
      watch(buffered, (step) => unread.delete(step));
      return buffered;
    };
    return Object.defineProperties(dataset, {
      iterator: { value: iterator, writable: true, configurable: true },
      [Symbol.for("tsarc.unread")]: { value: unread, configurable: true },
    });
  },
};

/** The library would clone the iterators of the two sources, and leak the tensors in them. */
const concatenate: MemberNote = {
  ...stage,
  via: (call) => {
    const dataset = call.invoke();
    if (typeof dataset?.iterator !== "function") return dataset;
    const open = dataset.iterator.bind(dataset);
    const iterator = async (): Promise<unknown> => {
      const chain = await open();
      if (!Array.isArray(chain?.moreIterators?.items)) return chain;
      const sources = chain.moreIterators.items.values();
      chain.moreIterators.next = (): unknown => Promise.resolve(sources.next());
      return chain;
    };
    return Object.defineProperty(dataset, "iterator", { value: iterator, writable: true, configurable: true });
  },
};

export const members: Record<string, MemberNote> = {
  // It yields clones.
  array: { rest: "keptByResult" },
  zip: { rest: "keptByResult" },
  func: { args: [{ keep: "keptByResult", callback: { result: "consumed" } }] },
  generator: { args: [{ keep: "keptByResult", callback: { result: "iterated" } }] },

  "Dataset.batch": stage,
  "Dataset.concatenate": concatenate,
  "Dataset.repeat": stage,
  "Dataset.skip": stage,
  "Dataset.take": stage,
  "Dataset.iterator": stage,
  "Dataset.prefetch": readsAhead,
  "Dataset.shuffle": readsAhead,
  "Dataset.filter": filter,
  "Dataset.map": map,
  "Dataset.mapAsync": map,
  "Dataset.forEachAsync": forEach,
  "Dataset.toArray*": untilSettled,
  "CSVDataset.columnNames": untilSettled,

  "LazyIterator.next": untilSettled,
  "LazyIterator.toArray*": untilSettled,
  "LazyIterator.resolve*": untilSettled,
  "LazyIterator.forEachAsync": forEach,
  "LazyIterator.serialForEach": forEach,
  "LazyIterator.filter": filter,
  "LazyIterator.map*": map,
  "LazyIterator.flatmap": map,
  "LazyIterator.serialMapAsync": map,
  "LazyIterator.concatenate": stage,
  "LazyIterator.handleErrors": stage,
  "LazyIterator.rowMajorBatch": stage,
  "LazyIterator.columnMajorBatch": stage,
  "LazyIterator.prefetch": stage,
  "LazyIterator.serial": stage,
  "LazyIterator.shuffle": stage,
  "LazyIterator.skip": stage,
  "LazyIterator.take": stage,
  "MicrophoneIterator.start": untilSettled,
  "WebcamIterator.start": untilSettled,
  "MicrophoneIterator.capture": untilSettled,
  "WebcamIterator.capture": untilSettled,
};
