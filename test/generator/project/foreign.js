// The declarations beside this file say what each function does, and keep tsarc from compiling it.
import { Part, see, state, Tile } from "handles";

/** What is kept belongs to a run, and the runner drops it at the run's end. */
function shelves() {
  return (state.foreign ??= { readers: new Set(), slot: undefined, own: [] });
}

function leavesOf(root) {
  const reached = new Set([root]);
  const leaves = [];
  for (const value of reached) {
    if (typeof value !== "object" || value === null) continue;
    if (value.brand !== undefined || value instanceof Part || value instanceof Uint8Array) leaves.push(value);
    else if (value instanceof Map) for (const entry of value) reached.add(entry);
    else for (const inner of value instanceof Set ? value : Object.values(value)) reached.add(inner);
  }
  return leaves;
}

export function keep(value) {
  const found = new Set();
  const read = () => {
    for (const leaf of leavesOf(value)) found.add(leaf instanceof Uint8Array ? (bytes ??= leaf) : leaf);
    see("kept", ...[...found].map((leaf) => leaf.id ?? leaf[0]));
  };
  // A view may arrive as a copy, so how many distinct ones there are must not show.
  let bytes;
  const { readers } = shelves();
  readers.add(read);
  setTimeout(read, 1);
  setTimeout(() => (value = undefined), 2);
  setTimeout(() => readers.delete(read) && read(), 4);
  read();
}

export function review() {
  for (const read of [...shelves().readers]) read();
}

export function pass(value) {
  return value;
}

export function hold(value) {
  return () => value;
}

export function reader(holder, key) {
  let value;
  return () => {
    if (holder !== undefined) [value, holder] = [holder[key], undefined];
    return value;
  };
}

export function assign(holder, key, value) {
  holder[key] = value;
}

export function rearrange(list) {
  keep(list.shift());
  list.reverse();
}

export function destroy(handle) {
  handle.free();
}

export function destroyLater(handle) {
  setTimeout(destroy, 2, handle);
}

/** Only a tile's notes let the collector free one that foreign code made, so the runner frees any other. */
export function fresh() {
  const handle = new state.Handle();
  if (!(handle instanceof Tile)) shelves().own.push(handle);
  return handle;
}

export function raise(value) {
  throw value;
}

export function callNow(fn, ...args) {
  return fn(...args);
}

function attempt(action) {
  try {
    action();
  } catch (error) {
    keep(error);
  }
}

export function callLater(fn, ...args) {
  setTimeout(attempt, 2, () => keep(fn(...args)));
}

export async function defer(fn) {
  await new Promise((resolve) => setTimeout(resolve, 1));
  return fn();
}

export function lagging(fn) {
  const results = [];
  return (...args) => {
    results.push(fn(...args));
    return results.length > 1 ? results.shift() : results[0];
  };
}

function use(value, depth) {
  const later = (action) => depth < 3 && setTimeout(attempt, 1, action);
  const step = (result) => {
    keep(result.value);
    if (!result.done) use(value, depth + 1);
  };
  if (typeof value === "function") later(() => client(value, depth + 1));
  else if (value instanceof Promise) value.then((result) => use(result, depth + 1), keep);
  else if (value?.brand !== undefined && value.id % 2 === 0) destroyLater(value);
  else if (value?.[Symbol.toStringTag] === "Generator") later(() => step(value.next()));
  else if (value?.[Symbol.toStringTag] === "AsyncGenerator") later(() => value.next().then(step, keep));
  else keep(value);
}

export function client(fn, depth = 0) {
  const handle = new state.Handle();
  destroyLater(handle);
  attempt(() => use(fn(handle), depth));
}

export function construct(Class, ...args) {
  return new Class(...args);
}

export function gather(items) {
  return [...items];
}

export function* relay(items) {
  const seen = [];
  for (const item of items) {
    seen.push(item);
    yield seen[0];
  }
}

export function stall() {
  return new Promise(() => {});
}

export function scribble(bytes) {
  bytes[1] = 255;
}

export function keepBytes(bytes) {
  keep(new Uint8Array(bytes.buffer, bytes.byteOffset, 1));
}

export class Shelf {
  constructor(value) {
    this.value = value;
  }
  swap(value) {
    const old = this.value;
    this.value = value;
    return old;
  }
  notify() {
    callLater(() => this.changed(this.value));
  }
  changed() {}
}

export const board = {
  get slot() {
    return shelves().slot;
  },
  set slot(value) {
    shelves().slot = value;
    callLater(() => this.slot);
  },
};
