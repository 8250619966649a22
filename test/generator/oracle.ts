// Compiles a batch of programs, runs each build, and judges what it did.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../dist/compiler/index.js";
import { type Build, execute, type Run } from "./execute.ts";
import { notes, twigNotes } from "./notes.ts";
import type { Expected, Program } from "./program.ts";
import { runnable, runnablePath } from "./styles.ts";
import { createWorkspace, programAt, write, type Workspace } from "./workspace.ts";

export interface Verdict {
  /** `ill-typed` blames the grammar, not the compiler: narrowing sometimes leaves a variable no type. */
  kind: "pass" | "ill-typed" | "refused" | "crash" | "use after free" | "double free" | "leak" | "differs";
  detail: string;
}

export interface OracleOptions {
  /** Both, by default. */
  builds?: Exclude<Build, "source">[];
  perFile?: number;
  /** The programs call the same helpers, as the parts of a large project do. By default each has its own. */
  sharesHelpers?: boolean;
  /** Sets aside the programs that do not type-check. Without it, they must behave like any other. */
  checkTypes?: boolean;
  /** Changes compiled output, to show that the oracle notices. */
  tamper?: (code: string) => string;
}

type Verdicts = (Verdict | undefined)[];

function emit({ root }: Workspace, build: Build, path: string, code: string): void {
  write(join(root, build, runnablePath(path)), runnable(path, code));
}

/** Writes the compiled builds, and returns the files whose output cannot be run. */
function compile(
  workspace: Workspace,
  builds: Build[],
  verdicts: Verdicts,
  options: OracleOptions,
): Map<string, string> {
  const { root, sources } = workspace;
  const broken = new Map<string, string>();
  const all = workspace.texts.some((text) => text.includes(".twigs(")) ? [notes, twigNotes] : [notes];
  const project = new Project({ cwd: root, tsconfig: "tsconfig.json", notes: all });
  const blame = (path: string, offset: number, verdict: Verdict): void => {
    const index = programAt(sources.get(path)!, offset);
    if (index === undefined) broken.set(path, verdict.detail);
    else verdicts[index] ??= verdict;
  };
  try {
    for (const path of options.checkTypes ? sources.keys() : []) {
      for (const { pos, text } of project.program.project.program.getSemanticDiagnostics(join(root, "src", path))) {
        blame(path, pos, { kind: "ill-typed", detail: text });
      }
    }
    for (const build of builds) {
      project.setOptimise(build === "optimised");
      for (const [path, source] of sources) {
        try {
          const { code, diagnostics } = project.compile(join("src", path));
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

/** Leaves no verdict for a program that a neighbour may have kept from running. */
async function attempt(programs: Program[], options: OracleOptions): Promise<Verdicts> {
  const workspace = createWorkspace(programs, options.perFile ?? 40, options.sharesHelpers);
  const { builds = ["naive", "optimised"] } = options;
  const verdicts: Verdicts = programs.map(() => undefined);
  try {
    for (const build of ["source", ...builds])
      cpSync(join(workspace.root, "src/foreign.js"), join(workspace.root, build, "foreign.js"));
    for (const [path, source] of workspace.sources) emit(workspace, "source", path, source);
    const broken = compile(workspace, builds, verdicts, options);
    for (const [path, detail] of broken) if (!/\d\.\w+$/.test(path)) throw new Error(`${path}: ${detail}`);
    const groups = workspace.groups.filter(({ main, other, indices }) => {
      const detail = broken.get(main) ?? broken.get(other);
      if (detail && indices.length === 1) verdicts[indices[0]] ??= { kind: "crash", detail };
      return !detail;
    });
    const ready = groups.flatMap(({ indices }) => indices).filter((index) => !verdicts[index]);
    const unmodelled = ready.filter((index) => !programs[index].expected);
    const reference = await execute(workspace, "source", programs, unmodelled);
    for (const build of builds) {
      for (const [index, runs] of await execute(workspace, build, programs, ready)) {
        const expected = programs[index].expected ?? reference.get(index)!;
        if (typeof expected === "string") verdicts[index] = { kind: "crash", detail: `source: ${expected}` };
        else verdicts[index] ??= judge(build, runs, expected);
      }
    }
    for (const index of ready) verdicts[index] ??= { kind: "pass", detail: "" };
    return verdicts;
  } finally {
    rmSync(workspace.root, { recursive: true });
  }
}

export async function check(programs: Program[], options: OracleOptions = {}): Promise<Verdict[]> {
  const verdicts = await attempt(programs, options);
  const left = programs.filter((_, index) => !verdicts[index]);
  if (left.length === 0) return verdicts as Verdict[];
  const retried = await check(left, { ...options, perFile: 1 });
  return verdicts.map((verdict) => verdict ?? retried.shift()!);
}
