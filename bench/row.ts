// One line of the benchmark's table, and the means of measuring one.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export interface Row {
  name: string;
  against: string;
  ours: number;
  theirs: number;
  unit: string;
  target: string;
  met: boolean;
}

export const root = join(import.meta.dirname, "..");

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Runs Node in a fresh process. The figures are the lines of its stderr that have a name and a number. */
export function figures(
  args: string[],
  env: Record<string, string> = {},
  node = process.execPath,
): Record<string, number> {
  const { status, stderr } = spawnSync(node, args, { cwd: root, env: { ...process.env, ...env }, encoding: "utf8" });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed:\n${stderr}`);
  return Object.fromEntries(
    [...stderr.matchAll(/^(.+) (-?[\d.]+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
}

/** Takes turns, so that a change in the machine's speed falls on all alike, and gives each one's median. */
export function alternate(rounds: number, ...measures: (() => number)[]): number[] {
  const results = Array.from({ length: rounds }, () => measures.map((measure) => measure()));
  return measures.map((_, index) => median(results.map((round) => round[index])));
}
