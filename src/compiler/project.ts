// The pipeline: types → classify → lower → check → optimise → verify → emit.
import { resolve } from "node:path";
import type { CallExpression, SourceFile } from "typescript/ast";
import { builtinNotes } from "../notes/builtin.ts";
import type { Notes } from "../notes/define.ts";
import { standardNotes } from "../notes/standard/index.ts";
import { type CompiledFile, type Diagnostic, type ProjectOptions, UsageError } from "./api.ts";
import { checkNotes } from "./check/notes.ts";
import { checkArcRules } from "./check/arc-rules.ts";
import { checkMoves, checkOwnership } from "./check/ownership.ts";
import { Reporter } from "./check/report.ts";
import type { Analysis } from "./classify/analysis.ts";
import { unchangedFiles } from "./classify/changes.ts";
import { classify } from "./classify/index.ts";
import { Typing } from "./classify/typing.ts";
import type { Code } from "./emit/code.ts";
import { print } from "./emit/print.ts";
import { type Graph, keepToEnd } from "./ir.ts";
import { FileLowering } from "./lower/file.ts";
import { lowerManualFile } from "./lower/manual.ts";
import { lowerModule } from "./lower/module.ts";
import { optimise } from "./optimise/index.ts";
import { type OpenProgram, openProgram } from "./types/program.ts";
import { verify } from "./verify.ts";

interface Checked {
  code: Code;
  graphs: Graph[];
  reporter: Reporter;
}

/** A file that has been checked, and is ready to emit. */
interface Lowered {
  code: Code;
  diagnostics: Diagnostic[];
  compiled?: CompiledFile;
}

export class Project {
  readonly program: OpenProgram;
  #options: ProjectOptions;
  readonly #notes: Notes[];
  readonly #lowered = new Map<SourceFile, Lowered>();
  #analysis: Analysis | undefined;

  constructor(options: ProjectOptions = {}) {
    this.#options = options;
    this.#notes = [...standardNotes, ...builtinNotes, ...(options.notes ?? [])].filter(
      (notes) => !options.unfit?.includes(notes.package),
    );
    this.program = openProgram(options);
    try {
      checkNotes(this.program, options.notes ?? [], builtinNotes);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** The absolute paths of the project's own files. */
  get files(): string[] {
    return this.program.sources.map((source) => resolve(source.fileName));
  }

  /** The names of the packages that have notes. */
  get notedPackages(): string[] {
    return this.#notes.flatMap((notes) => [notes.package, ...(notes.also ?? [])]);
  }

  get analysis(): Analysis {
    return (this.#analysis ??= classify(this.program, new Typing(this.program, this.#notes), this.#options));
  }

  diagnostics(): Diagnostic[] {
    return this.program.sources.flatMap((source) =>
      this.#options.checkOnly ? this.#check(source).reporter.diagnostics : this.#lower(source).diagnostics,
    );
  }

  compile(file: string): CompiledFile {
    const source = this.program.sourceAt(resolve(this.#options.cwd ?? ".", file));
    if (source === undefined) throw new UsageError(`${file} is not one of the project's files.`);
    return this.#print(source);
  }

  #print(source: SourceFile): CompiledFile {
    const lowered = this.#lower(source);
    lowered.compiled ??= {
      ...print(lowered.code, source.text, source.fileName, this.#guardsIn(source)),
      diagnostics: lowered.diagnostics,
    };
    // The code refers to the whole analysis, which the output may outlast.
    lowered.code = "";
    return lowered.compiled;
  }

  #guardsIn(source: SourceFile): number[] {
    if (!source.text.includes("assertCompiled")) return [];
    const calls = this.analysis.scopes
      .get(source)!
      .calls.filter((call) => this.analysis.isCallOf("assertCompiled", call));
    return calls.flatMap((call) => ((call as CallExpression).arguments.length === 0 ? [call.end - 1] : []));
  }

  /** Takes in files that changed on disk. Returns the files whose output or diagnostics are different now. */
  update(paths: string[]): string[] {
    // Printing needs the checker that is about to be replaced.
    const printed = this.#analysis === undefined ? [] : this.program.sources;
    const before = new Map(printed.map((source) => [source.fileName, this.#print(source)]));
    const unchanged = this.#reanalyse(paths);
    for (const source of this.#lowered.keys()) if (!unchanged.has(source)) this.#lowered.delete(source);
    const text = (file?: CompiledFile): string => JSON.stringify([file?.code, file?.diagnostics]);
    return this.program.sources.flatMap((source) => {
      const [old, now] = [before.get(source.fileName), this.#print(source)];
      return old === now || text(old) === text(now) ? [] : [resolve(source.fileName)];
    });
  }

  /** Returns the files whose output still stands. */
  #reanalyse(paths: string[]): Set<SourceFile> {
    const before = this.#analysis;
    const edits = this.program.update(paths, before?.types.inUse);
    this.#analysis = undefined;
    if (before === undefined || edits === undefined) return new Set();
    before.typing.update(edits);
    this.#analysis = classify(this.program, before.typing, this.#options);
    return unchangedFiles(this.program, before, this.#analysis, edits);
  }

  /** Compiles with or without the optimiser from now on. What is known about types is kept. */
  setOptimise(optimise: boolean): void {
    this.#options = { ...this.#options, optimise };
    this.#lowered.clear();
  }

  close(): void {
    this.program.close();
  }

  #lower(source: SourceFile): Lowered {
    let lowered = this.#lowered.get(source);
    if (lowered === undefined) {
      const { code, graphs, reporter } = this.#check(source);
      const counting = graphs.filter((graph) => graph.slots.length > 1);
      for (const graph of counting) {
        const { aliases } = this.analysis.fileOf(graph.node).units.get(graph.node)!;
        if (aliases || this.analysis.seesReleases(graph.node)) graph.slots.forEach(keepToEnd);
      }
      optimise(graphs, this.#options.optimise !== false);
      for (const graph of counting) {
        const fault = verify(graph);
        if (fault !== undefined) reporter.report("internal", graph.node, { fault });
      }
      this.#lowered.set(source, (lowered = { code, diagnostics: reporter.diagnostics }));
    }
    return lowered;
  }

  /** The passes that can find fault with a user's code. */
  #check(source: SourceFile): Checked {
    const { analysis } = this;
    const reporter = new Reporter(source);
    const runtime = this.#options.runtime ?? "tsarc/runtime";
    checkArcRules(analysis, source, reporter);
    const scopes = analysis.files.get(source);
    if (scopes === undefined)
      return { code: lowerManualFile(source, analysis.qualifiers, runtime), graphs: [], reporter };
    if (!analysis.near.has(source)) return { code: { start: 0, end: source.text.length }, graphs: [], reporter };

    const file = new FileLowering(analysis, scopes, reporter);
    const code = lowerModule(file, runtime);
    checkOwnership(analysis, scopes, reporter);
    for (const graph of file.graphs) if (graph.slots.length > 1) checkMoves(graph, reporter);
    return { code, graphs: file.graphs, reporter };
  }
}
