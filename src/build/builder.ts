// `tsarc build`: checks the whole project, then writes what changed since the last run.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { type Diagnostic, UsageError } from "../compiler/api.ts";
import { declarationName } from "../file-names.ts";
import type { Compiled } from "../host/strip.ts";
import { Emitter, type Outputs } from "./emitter.ts";
import { Projects } from "./projects.ts";
import type { BuildOptions, Share } from "./units.ts";

export interface BuildResult {
  diagnostics: Diagnostic[];
  /** The outputs whose text changed. None if there are errors. */
  written: string[];
}

export class Builder {
  readonly projects: Projects;
  readonly #options: BuildOptions;
  #output: { emitter: Emitter; units: Share[] } | undefined;
  /** The files that were edited, and those whose output may have changed. Both sets last until a run succeeds. */
  readonly #edited = new Set<string>();
  readonly #stale = new Set<string>();

  constructor(options: BuildOptions) {
    this.#options = options;
    this.projects = new Projects(options);
  }

  /** Returns nothing if no input has changed since the last run. */
  async run(progress: (step: string) => void): Promise<BuildResult | undefined> {
    const changes = this.projects.refresh();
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
    const projects = this.projects.open();
    const files = projects.flatMap((live) => live.open().files.map((file) => ({ live, file })));
    const syntaxErrors = projects.flatMap((live) => [...live.syntaxErrors.values()]);
    if (syntaxErrors.length > 0) throw new UsageError(syntaxErrors.join("\n"));
    const changed = new Map<string, Compiled>();
    for (const [i, { live, file }] of files.entries()) {
      await step(`Compiling ${i + 1}/${files.length} ${relative(this.#options.cwd, file)}`);
      const one = live.compile(file)!;
      if (one.compiled.changed) changed.set(file, one);
    }
    const diagnostics = projects.flatMap((live) => live.diagnostics());
    if (diagnostics.some(({ severity }) => severity === "error")) return { diagnostics, written: [] };

    try {
      return {
        diagnostics,
        written: await this.#emit(
          files.map(({ file }) => file),
          changed,
          step,
        ),
      };
    } catch (error) {
      this.#closeOutput();
      throw error;
    }
  }

  close(): void {
    this.#closeOutput();
    this.projects.close();
  }

  async #emit(
    sources: string[],
    compiled: Map<string, Compiled>,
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
