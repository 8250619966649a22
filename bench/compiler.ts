// The compiler's rows: a cold check, a repeated run, an edit in watch mode, and growth with a function's length.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { largeProject, untypedProject, writeProject } from "./compiler/large-project.ts";
import { longFunction, SHAPES } from "./compiler/long-functions.ts";
import type { Timings } from "./compiler/measure.ts";
import { scratch, tsarc, usageOf } from "./compiler/usage.ts";
import { atMost, median, root, ROUNDS, type Row } from "./row.ts";

const tsx = join(root, "node_modules/tsx/dist/cli.mjs");
const LINES = 30_000;

async function timed(cwd: string, ...args: string[]): Promise<number> {
  const { cpuMs, wallMs } = await usageOf(cwd, ...args);
  return process.env.CLOCK === "cpu" ? cpuMs : wallMs;
}

async function measured(directory: string, ...edited: string[]): Promise<Timings> {
  const { stdout } = await usageOf(root, "--import=tsx", "bench/compiler/measure.ts", directory, ...edited);
  return JSON.parse(stdout) as Timings;
}

/** `pair` measures our side and then theirs, so that the two alternate. */
async function compare(name: string, against: string, limit: number, pair: () => Promise<number[]>): Promise<Row> {
  const pairs: number[][] = [];
  while (pairs.length < Math.min(ROUNDS, 3)) pairs.push(await pair());
  const [ours, theirs] = [0, 1].map((side) => median(pairs.map((each) => each[side])));
  return atMost(limit, { name, against, ours, theirs, unit: "ms" });
}

function typescript6(): string {
  const cwd = join(root, "bench/compiler/typescript6");
  const tsc = join(cwd, "node_modules/typescript/bin/tsc");
  if (!existsSync(tsc)) execFileSync("npm", ["install", "--no-package-lock"], { cwd, stdio: "pipe" });
  return tsc;
}

function checkRow(kind: string, files: Record<string, string>): Promise<Row> {
  const directory = join(scratch, kind);
  const tsc = typescript6();
  writeProject(directory, files);
  return compare(`Cold check, 30,000 ${kind}`, "TypeScript 6's tsc --noEmit", 0.9, async () => [
    await timed(directory, tsarc, "check"),
    await timed(directory, tsc, "--noEmit"),
  ]);
}

async function runRow(): Promise<Row> {
  const directory = join(root, "test/corpus/programs");
  const pair = async (): Promise<number[]> => [
    await timed(directory, tsarc, "run", "tfjs-image-preprocess.ts"),
    await timed(directory, tsx, "tfjs-image-preprocess.manual.ts"),
  ];
  // Fills both caches.
  await pair();
  return compare("Repeated run", "tsx on the hand-freed twin", 1, pair);
}

function editRow(): Promise<Row> {
  const directory = join(scratch, "edit");
  return compare("One edit in watch mode, 30,000 lines", "the cold build", 0.1, async () => {
    writeProject(directory, largeProject(LINES));
    const { cold, edits } = await measured(directory, "model3.ts", "model100.ts", "model150.ts");
    return [median(edits), cold];
  });
}

export async function* compilerRows(): AsyncGenerator<Row> {
  yield checkRow("typed lines", largeProject(LINES));
  yield checkRow("untyped lines", untypedProject(LINES));
  // Nothing in those can break a rule. With a tag that could, the check has to analyse them.
  const tagged = { "tagged.ts": "/** @consumes value */\nexport function take(value: unknown): void {}\n" };
  yield checkRow("typed lines, analysed", { ...largeProject(LINES), ...tagged });
  yield checkRow("untyped lines, analysed", { ...untypedProject(LINES), ...tagged });
  yield runRow();
  yield editRow();
}

/** Linear growth gives at most ten times the time, and quadratic growth up to a hundred. */
export async function* growthRows(): AsyncGenerator<Row> {
  const directory = join(scratch, "long");
  for (const shape of Object.keys(SHAPES)) {
    const time = async (lines: number): Promise<number> => {
      writeProject(directory, { "long.ts": longFunction(shape, lines) });
      return (await measured(directory)).cold;
    };
    yield compare(`A 10,000-line function: ${shape}`, "1,000 lines", 10, async () => [
      await time(10_000),
      await time(1000),
    ]);
  }
}
