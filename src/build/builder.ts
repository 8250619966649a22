// `tsarc build`: checks the whole project, then writes what changed since the last run.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { type CompiledFile, type Diagnostic, UsageError } from "../compiler/api.ts";
import { declarationName } from "../file-names.ts";
import { LiveProject } from "../host/live.ts";
import { Emitter, type Outputs } from "./emitter.ts";
import type { BuildOptions, Unit } from "./units.ts";

export interface BuildResult {
  diagnostics: Diagnostic[];
  /** The outputs whose text changed. None if there are errors. */
  written: string[];
}

export class Builder {
  readonly live: LiveProject;
  readonly #options: BuildOptions;
  #output: { emitter: Emitter; units: Unit[] } | undefined;
  /** Both last until a run succeeds. */
  readonly #edited = new Set<string>();
  readonly #stale = new Set<string>();

  constructor(options: BuildOptions) {
    this.#options = options;
    this.live = new LiveProject(() => ({ cwd: options.cwd, tsconfig: options.tsconfig, followsAllowJs: true }));
  }

  /** Nothing, if no input has changed since the last run. */
  async run(progress: (step: string) => void): Promise<BuildResult | undefined> {
    const changes = this.live.refresh();
    if (changes === "all") this.#closeOutput();
    else if (changes.edited.length === 0) return undefined;
    else {
      for (const file of changes.edited) this.#edited.add(file);
      for (const file of [...changes.edited, ...changes.affected]) this.#stale.add(file);
    }
    const step = async (text: string): Promise<void> => {
      progress(text);
      await setImmediate();
    };

    await step("Reading types");
    const project = this.live.open();
    if (this.live.syntaxErrors.size > 0) throw new UsageError([...this.live.syntaxErrors.values()].join("\n"));
    const compiled = new Map<string, CompiledFile>();
    for (const [i, file] of project.files.entries()) {
      await step(`Compiling ${i + 1}/${project.files.length} ${relative(this.#options.cwd, file)}`);
      if (project.compile(file).changed) compiled.set(file, project.compile(file));
    }
    const diagnostics = project.diagnostics();
    if (diagnostics.some(({ severity }) => severity === "error")) return { diagnostics, written: [] };

    try {
      return { diagnostics, written: await this.#emit(project.files, compiled, step) };
    } catch (error) {
      this.#closeOutput();
      throw error;
    }
  }

  close(): void {
    this.#closeOutput();
    this.live.close();
  }

  async #emit(
    sources: string[],
    compiled: Map<string, CompiledFile>,
    step: (text: string) => Promise<void>,
  ): Promise<string[]> {
    // An edit may import a file that the tsconfig does not list.
    const planned = new Set(this.#output?.units.flatMap((unit) => unit.files));
    if (sources.some((file) => this.#stale.has(file) && !planned.has(file))) this.#closeOutput();
    let isWhole = !this.#output;
    if (this.#output) this.#output.emitter.update([...this.#edited]);
    else {
      this.#output = { emitter: new Emitter(this.#options), units: [] };
      this.#output.units = this.#output.emitter.plan();
    }
    const { emitter, units } = this.#output;
    const owners = new Map(units.flatMap((unit) => unit.files.map((file) => [file, unit] as const)));
    const written: string[] = [];
    for (const unit of units) {
      await step(`Writing ${relative(this.#options.cwd, unit.config.path)}`);
      const edited = unit.files.filter((file) => this.#edited.has(file));
      // Other files see only a file's declarations: its constants, and which of its exports are types.
      if (!isWhole && edited.length > 0) {
        const changed = [...emitter.declarations(unit, edited, owners)].filter(isNew);
        isWhole = !unit.options.declaration || changed.some(([path]) => declarationName.test(path));
      }
      const files = isWhole ? unit.files : unit.files.filter((file) => this.#stale.has(file));
      const outputs = new Map([
        ...emitter.declarations(unit, files, owners),
        ...emitter.javascript(unit, files, owners, compiled),
      ]);
      const paths = this.#write(outputs);
      if (unit !== units.at(-1)) emitter.update(paths.filter((path) => declarationName.test(path)));
      written.push(...paths);
    }
    this.#edited.clear();
    this.#stale.clear();
    return written;
  }

  #write(outputs: Outputs): string[] {
    const changed = [...outputs].filter(isNew);
    for (const [path, text] of changed) {
      try {
        mkdirSync(dirname(path), { recursive: true });
        writeFileAtomic.sync(path, text, { fsync: false });
      } catch (error) {
        throw new UsageError(`Cannot write ${relative(this.#options.cwd, path)}: ${(error as Error).message}`);
      }
    }
    return changed.map(([path]) => path);
  }

  #closeOutput(): void {
    this.#output?.emitter.close();
    this.#output = undefined;
  }
}

function isNew([path, text]: [string, string]): boolean {
  return !existsSync(path) || readFileSync(path, "utf8") !== text;
}
