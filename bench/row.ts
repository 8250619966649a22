// One line of the benchmark's table, and the means of measuring one.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export interface Row {
  name: string;
  against: string;
  ours: number;
  theirs: number;
  unit: string;
  /** A row without one only reports. */
  target?: string;
  met?: boolean;
}

export const root = join(import.meta.dirname, "..");
export const ROUNDS = Number(process.env.ROUNDS ?? 5);

/** A row whose target is a ratio. */
export function atMost(limit: number, row: Row): Row {
  return { ...row, target: `≤ ${limit}`, met: row.ours <= limit * row.theirs };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export interface Run {
  stdout: string;
  /** The lines of stderr that have a name and a number. */
  figures: Record<string, number>;
}

/** Runs Node in a fresh process. */
export function run(args: string[], env: Record<string, string> = {}, node = process.execPath): Run {
  const options = { cwd: root, env: { ...process.env, ...env }, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync(node, args, options);
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed:\n${stderr}`);
  const lines = [...stderr.matchAll(/^(.+) (-?[\d.]+)$/gm)];
  return { stdout, figures: Object.fromEntries(lines.map(([, name, value]) => [name, Number(value)])) };
}

/** Takes turns, so that a change in the machine's speed falls on all alike, and gives each one's median. */
export function alternate(rounds: number, ...measures: (() => number)[]): number[] {
  const results = Array.from({ length: rounds }, () => measures.map((measure) => measure()));
  return measures.map((_, index) => median(results.map((round) => round[index])));
}
