// An open project. It runs the types and classify passes on the whole, and the rest on each file as it is asked for.
import { resolve } from "node:path";
import type { SourceFile } from "typescript/ast";
import { builtinNotes } from "../notes/builtin.ts";
import type { Notes } from "../notes/define.ts";
import { standardNotes } from "../notes/standard/index.ts";
import { type CompiledFile, type Diagnostic, type ProjectOptions, UsageError } from "./api.ts";
import { mayBreakRules } from "./check/at-stake.ts";
import { checkNotes } from "./check/notes.ts";
import type { Analysis } from "./classify/analysis.ts";
import { unchangedFiles } from "./classify/changes.ts";
import { classify } from "./classify/index.ts";
import { Typing } from "./classify/typing.ts";
import { textForm } from "./ir/text-form.ts";
import { check, type Checked, emit, lower, optimise } from "./pipeline.ts";
import { type OpenProgram, openProgram } from "./types/program.ts";

export class Project {
  readonly program: OpenProgram;
  #options: ProjectOptions;
  readonly #notes: Notes[];
  readonly #checked = new Map<SourceFile, Checked>();
  readonly #compiled = new Map<SourceFile, CompiledFile>();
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
    if (this.#analysis === undefined && !mayBreakRules(this.program, this.#notes)) return [];
    return this.program.sources.flatMap((source) => this.#check(source).diagnostics);
  }

  compile(file: string): CompiledFile {
    return this.#print(this.#sourceOf(file));
  }

  /** The text form of a file's IR, as it is lowered and once it is optimised. */
  ir(file: string): [naive: string, optimised: string] {
    const source = this.#sourceOf(file);
    const lowered = lower(this.analysis, source);
    const naive = textForm(lowered.graphs, source.text);
    optimise(lowered, this.#options);
    return [naive, textForm(lowered.graphs, source.text)];
  }

  #sourceOf(file: string): SourceFile {
    const source = this.program.sourceAt(resolve(this.#options.cwd ?? ".", file));
    if (source === undefined) throw new UsageError(`${file} is not one of the project's files.`);
    return source;
  }

  #check(source: SourceFile): Checked {
    if (!this.#checked.has(source)) this.#checked.set(source, check(this.analysis, source));
    return this.#checked.get(source)!;
  }

  #print(source: SourceFile): CompiledFile {
    if (!this.#compiled.has(source)) {
      const { diagnostics, lowered = lower(this.analysis, source) } = this.#check(source);
      // The optimiser rewrites the IR in place, so it can be used only once.
      this.#checked.set(source, { diagnostics });
      optimise(lowered, this.#options);
      this.#compiled.set(source, { ...emit(this.analysis, source, lowered, this.#options), diagnostics });
    }
    return this.#compiled.get(source)!;
  }

  /** Takes in files that changed on disk. Returns the files whose output or diagnostics are different now. */
  update(paths: string[]): string[] {
    if (this.#analysis === undefined) {
      this.program.update(paths, undefined);
      return this.files;
    }
    // Printing needs the checker that is about to be replaced.
    const before = new Map(this.program.sources.map((source) => [source.fileName, this.#print(source)]));
    const unchanged = this.#reanalyse(this.#analysis, paths);
    for (const known of [this.#checked, this.#compiled])
      for (const source of known.keys()) if (!unchanged.has(source)) known.delete(source);
    const text = (file?: CompiledFile): string => JSON.stringify([file?.code, file?.diagnostics]);
    return this.program.sources.flatMap((source) => {
      const [old, now] = [before.get(source.fileName), this.#print(source)];
      return old === now || text(old) === text(now) ? [] : [resolve(source.fileName)];
    });
  }

  /** Returns the files whose output still stands. */
  #reanalyse(before: Analysis, paths: string[]): Set<SourceFile> {
    const edits = this.program.update(paths, before.types.inUse);
    this.#analysis = undefined;
    if (edits === undefined) return new Set();
    before.typing.update(edits);
    this.#analysis = classify(this.program, before.typing, this.#options);
    return unchangedFiles(this.program, before, this.#analysis, edits);
  }

  /** Compiles with or without the optimiser from now on. What is known about types is kept. */
  setOptimise(optimise: boolean): void {
    this.#options = { ...this.#options, optimise };
    this.#compiled.clear();
  }

  close(): void {
    this.program.close();
  }
}
