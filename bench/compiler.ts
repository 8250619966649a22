// The compiler's rows: a cold check, a repeated run, an edit in watch mode, and growth with a function's length.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { largeProject, writeProject } from "./compiler/large-project.ts";
import { longFunction, SHAPES } from "./compiler/long-functions.ts";
import type { Timings } from "./compiler/measure.ts";
import { median, root, type Row } from "./row.ts";

/** Inside the checkout, so that the generated projects find its packages. */
const scratch = join(root, ".scratch/bench-compiler");
const tsarc = join(root, "dist/cli/main.js");
const tsx = join(root, "node_modules/tsx/dist/cli.mjs");
const RUNS = 5;
const LINES = 30_000;

function node(cwd: string, ...args: string[]): string {
  const env = { ...process.env, PROBE: "0", TSARC_CACHE_DIR: join(scratch, "cache") };
  return execFileSync(process.execPath, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

function timed(cwd: string, ...args: string[]): number {
  const start = performance.now();
  node(cwd, ...args);
  return performance.now() - start;
}

function measured(directory: string, ...edited: string[]): Timings {
  return JSON.parse(node(root, "--import=tsx", "bench/compiler/measure.ts", directory, ...edited)) as Timings;
}

/** `pair` measures our side and then theirs, so that the two alternate. */
function compare(name: string, against: string, limit: number, pair: () => [number, number], runs = RUNS): Row {
  const pairs = Array.from({ length: runs }, pair);
  const [ours, theirs] = [0, 1].map((side) => median(pairs.map((each) => each[side])));
  return { name, against, ours, theirs, unit: "ms", target: `at most ${limit}x`, met: ours <= theirs * limit };
}

function typescript6(): string {
  const cwd = join(root, "bench/compiler/typescript6");
  const tsc = join(cwd, "node_modules/typescript/bin/tsc");
  if (!existsSync(tsc)) execFileSync("npm", ["install", "--no-package-lock"], { cwd, stdio: "pipe" });
  return tsc;
}

function checkRow(name: string, files: Record<string, string>): Row {
  const directory = join(scratch, "check");
  const tsc = typescript6();
  writeProject(directory, files);
  return compare(`Cold check, ${name}`, "TypeScript 6's tsc --noEmit", 0.5, () => [
    timed(directory, tsarc, "check"),
    timed(directory, tsc, "--noEmit"),
  ]);
}

function runRow(): Row {
  const directory = join(root, "test/corpus/programs");
  const pair = (): [number, number] => [
    timed(directory, tsarc, "run", "tfjs-image-preprocess.ts"),
    timed(directory, tsx, "tfjs-image-preprocess.manual.ts"),
  ];
  // Fills both caches.
  pair();
  return compare("Repeated run", "tsx on the hand-freed twin", 1.1, pair);
}

function editRow(): Row {
  const directory = join(scratch, "edit");
  return compare("One edit in watch mode, 30,000 lines", "the cold build", 0.1, () => {
    writeProject(directory, largeProject(LINES));
    const { cold, edits } = measured(directory, "model3.ts", "model100.ts", "model190.ts");
    return [median(edits), cold];
  });
}

/** Linear growth gives at most ten times the time, and quadratic growth up to a hundred. */
function growthRow(shape: string): Row {
  const directory = join(scratch, "long");
  const time = (lines: number): number => {
    writeProject(directory, { "long.ts": longFunction(shape, lines) });
    return measured(directory).cold;
  };
  return compare(`A 10,000-line function: ${shape}`, "1,000 lines", 10, () => [time(10_000), time(1000)], 3);
}

export async function compilerRows(): Promise<Row[]> {
  return [
    checkRow("a small program", largeProject(1)),
    checkRow("30,000 lines", largeProject(LINES)),
    runRow(),
    editRow(),
    ...Object.keys(SHAPES).map(growthRow),
  ];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { name, against, ours, theirs, target, met } of await compilerRows()) {
    const figures = `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms for ${against}`;
    console.log(`${name}: ${figures}: ${(ours / theirs).toFixed(2)}x, ${target}, ${met ? "met" : "missed"}`);
  }
}
