// Runs named cases and prints one line of JSON for each: its error, and the handles that it left behind.
import assert from "node:assert/strict";
import { heapBytes } from "./heap.mjs";

const settle = () => new Promise((resolve) => setTimeout(resolve));

/** The beginnings of the names of cases that the installed version of the library cannot run. */
const skipped: string[] = JSON.parse(process.env.SKIPPED_CASES ?? "[]");

/** `lost` is how many handles the library itself loses, even in a program that is freed by hand. */
export async function run(live: () => number, name: string, body: () => void | Promise<void>, lost = 0) {
  if (skipped.some((start) => name.startsWith(start))) return;
  const before = live();
  let error: string | undefined;
  try {
    await body();
  } catch (thrown) {
    error = thrown instanceof Error ? thrown.stack : String(thrown);
  }
  await settle();
  console.log(JSON.stringify({ name, error, leaked: live() - before - lost }));
}

/** A pass must allocate enough that 10,000 leaks would outgrow the library's first heap. */
export function staysFlat(live: () => number, pass: (index: number) => void) {
  for (let i = 0; i < 100; i++) pass(i);
  const before = [live(), heapBytes()];
  for (let i = 0; i < 10_000; i++) pass(i);
  assert.deepEqual([live(), heapBytes()], before);
}
