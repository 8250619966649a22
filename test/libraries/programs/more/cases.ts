import assert from "node:assert/strict";
import { run } from "../cases.ts";

/** Cycles are collected when a task ends. */
export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

export async function runAll(live: () => number, cases: (() => void | Promise<void>)[]) {
  for (const each of cases) await run(live, each.name, each);
  console.log("done");
}

/** Runs 10,000 passes, in tasks of 100. After each task, no more may be alive than before the first. */
export async function staysFlatInTasks(live: () => number, pass: (index: number) => void) {
  const before = live();
  for (let index = 1; index <= 10_000; index++) {
    pass(index);
    if (index % 100 !== 0) continue;
    await nextTask();
    assert.equal(live(), before);
  }
}

/** For a library with no WebAssembly memory to measure: no pass may leave more alive than the first did. */
export function countStaysFlat(live: () => number, pass: (index: number) => void) {
  pass(0);
  const first = live();
  for (let index = 1; index <= 10_000; index++) {
    pass(index);
    assert.equal(live(), first);
  }
}
