// The end of a Managed object.
import { deallocation, type Header } from "./header.ts";
import { bury, markDead, misuse } from "./release.ts";

/** Runs every `dealloc` body, subclass first. */
export function runDealloc(value: object): void {
  let errors: unknown[] | undefined;
  const chain = deallocChain(Object.getPrototypeOf(value) as object);
  if (chain.length === 1) return chain[0].call(value);
  for (const dealloc of chain) {
    try {
      dealloc.call(value);
    } catch (error) {
      (errors ??= []).push(error);
    }
  }
  if (errors !== undefined) throw errors[0];
}

const chains = new WeakMap<object, (() => void)[]>();
let lastPrototype: object | undefined;
let lastChain: (() => void)[] = [];

function deallocChain(prototype: object): (() => void)[] {
  if (prototype === lastPrototype) return lastChain;
  let chain = chains.get(prototype);
  if (chain === undefined) {
    chains.set(prototype, (chain = []));
    for (let level = prototype; level !== null; level = Object.getPrototypeOf(level) as object) {
      if (Object.hasOwn(level, "dealloc")) chain.push((level as { dealloc: () => void }).dealloc);
    }
  }
  lastPrototype = prototype;
  return (lastChain = chain);
}

/** Does all that count zero means for a Managed object, short of releasing its fields. */
export function endManaged(header: Header): void {
  markDead(header);
  // A `dealloc` may lend `this` out, so the object keeps one reference while it runs.
  header.count = 1;
  deallocation.nesting++;
  let survivors: number;
  try {
    runDealloc(header.value!);
  } finally {
    deallocation.nesting--;
    survivors = header.count - 1;
    header.count = 0;
    bury(header);
  }
  if (survivors > 0) throw misuse("was resurrected: its dealloc left a reference to it. Do not keep `this`.", header);
}
