// Compiles a batch of programs with and without the optimiser, runs each build, and judges what it did.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { transformSync } from "esbuild";
import { Project } from "../../dist/compiler/index.js";
import { notes } from "./notes.ts";
import type { Expected, Program } from "./program.ts";
import { createWorkspace, programAt, write, type Workspace } from "./workspace.ts";

export interface Verdict {
  /** `ill-typed` blames the grammar, not the compiler: narrowing sometimes leaves a variable no type. */
  kind: "pass" | "ill-typed" | "refused" | "crash" | "use after free" | "double free" | "leak" | "differs";
  detail: string;
}

export interface OracleOptions {
  perFile?: number;
  /** Changes compiled output, to show that the oracle notices. */
  tamper?: (code: string) => string;
}

interface Run {
  throwAt: number;
  steps: number;
  log: string[];
  faults: string[];
  live: number[];
}

type Build = "source" | "naive" | "optimised";
type Verdicts = (Verdict | undefined)[];

/** A worker that reports nothing for this long is in an endless loop. */
const PATIENCE = 60_000;

function emit({ root }: Workspace, build: Build, path: string, code: string): void {
  // The target lowers only what the oldest supported Node lacks: `using`, decorators and `accessor`.
  const stripped = transformSync(code, { loader: "ts", target: "node20" }).code;
  write(join(root, build, path.replace(/\.ts$/, ".js")), stripped.replaceAll('.ts";', '.js";'));
}

/** Writes both compiled builds, and returns the files whose output cannot be run. */
function compile(workspace: Workspace, verdicts: Verdicts, options: OracleOptions): Map<string, string> {
  const { root, sources } = workspace;
  const broken = new Map<string, string>();
  const project = new Project({ cwd: root, tsconfig: "tsconfig.json", notes: [notes] });
  const blame = (path: string, offset: number, verdict: Verdict): void => {
    const index = programAt(sources.get(path)!, offset);
    if (index === undefined) throw new Error(`${path}: ${verdict.detail}`);
    verdicts[index] ??= verdict;
  };
  try {
    for (const path of sources.keys()) {
      for (const { pos, text } of project.program.project.program.getSemanticDiagnostics(join(root, path))) {
        blame(path, pos, { kind: "ill-typed", detail: text });
      }
    }
    for (const build of ["naive", "optimised"] as const) {
      project.setOptimise(build === "optimised");
      for (const [path, source] of sources) {
        try {
          const { code, diagnostics } = project.compile(path);
          for (const { severity, start, end, code: word, message } of diagnostics) {
            const detail = `${word}: ${message}\nat ${source.slice(start, end)}`;
            if (severity === "error") blame(path, start, { kind: "refused", detail });
          }
          emit(workspace, build, path, options.tamper?.(code) ?? code);
        } catch (error) {
          broken.set(path, (error as Error).stack!);
        }
      }
    }
  } finally {
    project.close();
  }
  return broken;
}

/** Stops at a program that kills the worker, and gives the reason in place of its runs. */
function execute(
  workspace: Workspace,
  build: Build,
  programs: Program[],
  verdicts: Verdicts,
): Promise<Map<number, Run[] | string>> {
  const url = (path: string): string => `./${build}/${path.replace(/\.ts$/, ".js")}`;
  const jobs = workspace.groups.flatMap(({ main, other, indices, topLevel }) =>
    indices
      .filter((index) => !verdicts[index] && !(build === "source" && programs[index].expected))
      .map((index) => ({ index, main: url(main), other: url(other), topLevel, throws: programs[index].throws })),
  );
  const results = new Map<number, Run[] | string>();
  const workerData = { jobs, compiled: build !== "source" };
  const worker = new Worker(join(workspace.root, "runner.js"), { workerData, execArgv: [] });
  let reason = "the worker stopped";
  const watchdog = setTimeout(() => void worker.terminate(), PATIENCE);
  worker.on("error", (error) => (reason = String(error)));
  worker.on("message", (message: "done" | { index: number; runs: Run[] }) => {
    watchdog.refresh();
    if (message === "done") void worker.terminate();
    else results.set(message.index, message.runs);
  });
  return new Promise((resolve) => {
    worker.on("exit", () => {
      clearTimeout(watchdog);
      if (results.size < jobs.length) results.set(jobs[results.size].index, reason);
      resolve(results);
    });
  });
}

function difference(expected: string[], actual: string[]): string | undefined {
  const length = Math.max(expected.length, actual.length);
  for (let line = 0; line < length; line++) {
    if (expected[line] === actual[line]) continue;
    const near = (log: string[]): string => log.slice(Math.max(0, line - 2), line + 4).join(" | ");
    return `line ${line}\nexpected ${near(expected)}\nprinted  ${near(actual)}`;
  }
  return undefined;
}

function differenceFromModel({ ordered, collected }: Expected, log: string[]): string | undefined {
  const lines = log.map((line) => line.replace(/ @\d+$/, ""));
  // What a collected object's weak field reads depends on the collector's order.
  const rest = lines.splice(ordered.length).map((line) => line.replace(/ sees .*/, ""));
  return difference([...ordered, ...collected.toSorted()], [...lines, ...rest.toSorted()]);
}

function judge(build: Build, runs: Run[] | string, reference: Run[] | Expected): Verdict | undefined {
  if (typeof runs === "string") return { kind: "crash", detail: `${build}: ${runs}` };
  for (const [i, { throwAt, log, faults, live }] of runs.entries()) {
    const where = throwAt ? `${build}, step ${throwAt} throws` : build;
    if (faults.length > 0)
      return { kind: faults[0].split(":")[0] as Verdict["kind"], detail: `${where}: ${faults[0]}` };
    const change = Array.isArray(reference)
      ? difference(reference[i]?.log ?? [], log)
      : differenceFromModel(reference, log);
    if (change) return { kind: "differs", detail: `${where}: ${change}` };
    if (live.length > 0) return { kind: "leak", detail: `${where}: ${live.join()}` };
  }
  return undefined;
}

/** Leaves no verdict for a program that a neighbour kept from running. */
async function attempt(programs: Program[], options: OracleOptions): Promise<Verdicts> {
  const workspace = createWorkspace(programs, options.perFile ?? 40);
  const verdicts: Verdicts = programs.map(() => undefined);
  try {
    for (const [path, source] of workspace.sources) emit(workspace, "source", path, source);
    const broken = compile(workspace, verdicts, options);
    for (const [path, detail] of broken) if (!/\d\.ts$/.test(path)) throw new Error(`${path}: ${detail}`);
    workspace.groups = workspace.groups.filter(({ main, other, indices }) => {
      const detail = broken.get(main) ?? broken.get(other);
      if (detail && indices.length === 1) verdicts[indices[0]] ??= { kind: "crash", detail };
      return !detail;
    });
    const reference = await execute(workspace, "source", programs, verdicts);
    const naive = await execute(workspace, "naive", programs, verdicts);
    const optimised = await execute(workspace, "optimised", programs, verdicts);
    for (const [index, program] of programs.entries()) {
      const expected = program.expected ?? reference.get(index);
      if (typeof expected === "string") verdicts[index] = { kind: "crash", detail: `source: ${expected}` };
      else if (expected && naive.has(index)) {
        verdicts[index] = judge("naive", naive.get(index)!, expected);
        if (!optimised.has(index)) continue;
        verdicts[index] ??= judge("optimised", optimised.get(index)!, expected) ?? { kind: "pass", detail: "" };
      }
    }
    return verdicts;
  } finally {
    rmSync(workspace.root, { recursive: true });
  }
}

export async function check(programs: Program[], options: OracleOptions = {}): Promise<Verdict[]> {
  const verdicts = await attempt(programs, options);
  const left = programs.filter((_, index) => !verdicts[index]);
  if (left.length === 0) return verdicts as Verdict[];
  if (left.length === programs.length && options.perFile === 1) throw new Error("No program of the batch ran.");
  const retried = await check(left, { ...options, perFile: 1 });
  return verdicts.map((verdict) => verdict ?? retried.shift()!);
}
