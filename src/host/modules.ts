// Serves modules one at a time, as a bundler or a test runner asks for them, from one project: what a file compiles to
// depends on the other files.
import { existsSync } from "node:fs";
import { type CompiledFile, type Diagnostic, type ProjectOptions, UsageError } from "../compiler/api.ts";
import type { OnRead } from "../config/packages.ts";
import { isProjectComponent, isProjectFile } from "../project-files.ts";
import { Components, withComponentNames } from "./components/index.ts";
import { ForeignFiles } from "./foreign.ts";
import { neighboursOf, withListed } from "./listed.ts";
import { LiveProject } from "./live.ts";
import { BundledPackages } from "./packages/bundled.ts";
import type { Compiled } from "./strip.ts";

export type ModuleOptions = Pick<ProjectOptions, "tsconfig" | "notes" | "optimise">;

export interface Module extends Compiled {
  /** Whether the host has another text than the one that was compiled. */
  isAltered: boolean;
}

export interface Warnings {
  diagnostics: Diagnostic[];
  /** Why the project had to do without some files. A syntax error stops the build if that file is asked for. */
  unread: string[];
}

/** What only a development server can do. */
export interface Server {
  /** Takes back modules that were handed out and now compile differently. */
  recall(files: string[]): void;
  watch(file: string): void;
}

export class Modules {
  cwd: string = process.cwd();
  server: Server | undefined;

  readonly #options: ModuleOptions;
  readonly #live = new LiveProject((onRead) => this.#projectOptions(onRead));
  readonly #packages = new BundledPackages();
  readonly #components = new Components(this.#live);
  readonly #foreign = new ForeignFiles();
  /** The modules that the host asked for before the project had them. The first one finds the tsconfig. */
  readonly #entries = new Set<string>();
  readonly #expected = new Set<string>();
  /** What each module was last compiled to, errors included. */
  readonly #served = new Map<string, string>();
  /** The outputs that are frozen, because a late module would have changed what is already bundled. */
  readonly #finished = new Map<string, Compiled>();
  /** Whether the host has been given the warnings of the project as it is now. */
  #hasWarned = false;

  constructor(options: ModuleOptions) {
    this.#options = options;
  }

  get watchFiles(): string[] {
    return this.#live.watchFiles;
  }

  /** Undefined before the first of the project's modules, and while the project does not open. */
  get packages(): BundledPackages | undefined {
    if (this.#entries.size === 0 || !this.#live.opens()) return undefined;
    return this.#packages.follow(this.#live.open());
  }

  /** Names modules that are likely to be asked for, so that the project need not be opened again for each. */
  expect(files: readonly string[]): void {
    for (const file of files) if (isProjectFile(file)) this.#expected.add(file);
  }

  /** Returns nothing if `file` is not the project's. `given` is the host's text of the file. */
  compile(file: string, given: string): Module | undefined {
    if (!isProjectFile(file)) return this.#foreign.add(file, given);
    return this.#serve(file, this.#live.editOf(file) ?? given.replace(/^\uFEFF/, ""));
  }

  /** From now on, `text` is compiled in place of the file. With no text, the file itself is compiled again. */
  edit(file: string, text: string | undefined): void {
    this.#live.edit(file, text);
  }

  /** A Vue or Svelte file with its scripts compiled, on their own lines and with their types. */
  compileComponent(file: string, given: string): CompiledFile {
    this.#components.read(file, given.replace(/^\uFEFF/, ""));
    const outputs = new Map<string, CompiledFile>();
    for (const name of this.#components.modules(file)) this.#served.delete(name);
    try {
      for (const name of this.#components.modules(file))
        outputs.set(name, this.#serve(name, this.#live.editOf(name)!)!.compiled);
    } catch (error) {
      throw error instanceof UsageError ? new UsageError(withComponentNames(error.message)) : error;
    }
    return this.#components.assemble(file, outputs);
  }

  #serve(file: string, text: string): Module | undefined {
    const finished = this.#finished.get(file);
    if (finished?.source.text === text) {
      this.#served.set(file, outcomeOf(finished.compiled));
      return { ...finished, program: this.#live.open().program, isAltered: false };
    }
    this.#finished.delete(file);
    const known = this.#entries.size > 0 ? this.#live.sourceOf(file) : undefined;
    if (!known && this.#foreign.has(file, this.cwd)) return this.#foreign.add(file, text);
    if (known?.text !== text || this.#live.syntaxErrors.has(file)) this.#takeIn(file, known !== undefined);
    const module = this.#live.compile(file);
    if (module === undefined) return undefined;
    this.#served.set(file, outcomeOf(module.compiled));
    return { ...module, isAltered: module.source.text !== text };
  }

  /** The warnings of the whole project. They are given once for each change. */
  takeWarnings(): Warnings {
    if (this.#hasWarned || this.#entries.size === 0) return { diagnostics: [], unread: [] };
    this.#hasWarned = true;
    const diagnostics = this.#live.diagnostics();
    return {
      diagnostics: diagnostics
        .filter(({ severity }) => severity === "warning")
        .map((found) => this.#components.place(found)),
      unread: [
        ...[...this.#live.syntaxErrors.values()].map(withComponentNames),
        ...this.#components.failures(this.cwd),
      ],
    };
  }

  /** Takes in what changed on disk. Returns the modules that were handed out and now compile differently. */
  refresh(): string[] {
    if (this.#entries.size === 0) return [];
    for (const file of this.#components.files) this.#components.read(file);
    const changes = this.#live.refresh();
    if (changes !== "all" && changes.edited.length === 0) return [];
    this.#hasWarned = false;
    this.#thaw();
    try {
      return this.#takeStale();
    } catch (error) {
      // A project that does not open says why when its modules are asked for again.
      if (error instanceof UsageError) return [];
      throw error;
    }
  }

  /** The host has dropped the modules that it was given, as a test runner does between files. */
  startOver(): void {
    this.#served.clear();
    this.#thaw();
    this.refresh();
  }

  #thaw(): void {
    if (this.#finished.size > 0) this.#live.close();
    this.#finished.clear();
  }

  /** Whether what the host last got for `file` still stands. */
  isCurrent(file: string): boolean {
    return (isProjectComponent(file) ? this.#components.modules(file) : [file]).every((name) => this.#served.has(name));
  }

  /** Ends TypeScript's process. The next module opens the project again. */
  close(): void {
    this.#live.close();
    this.#components.close();
  }

  /** Takes in a file that is new to the project, or that was saved before its watcher said so. */
  #takeIn(file: string, isKnown: boolean): void {
    this.#served.delete(file);
    if (isKnown) this.#live.refresh();
    else this.#add(file);
    const stale = this.#takeStale();
    if (stale.length > 0) this.server?.recall(stale);
  }

  #add(file: string): void {
    const isFinal = this.server === undefined && this.#served.size > 0;
    const sound = isFinal ? this.#live.open().files.filter((name) => !this.#live.syntaxErrors.has(name)) : [];
    const before = sound.map((name) => this.#live.compile(name)!);
    this.#entries.add(file);
    for (const neighbour of neighboursOf(file).filter(isProjectComponent)) this.#components.read(neighbour);
    this.#live.close();
    if (!isFinal || this.#findStale().length === 0) return;
    // What is bundled cannot change any more, so the new files are compiled as the users of a built package are.
    for (const old of before) this.#finished.set(old.file, old);
    this.#live.close();
  }

  #findStale(): string[] {
    this.#live.open();
    const isStale = (file: string, served: string): boolean => {
      const now = this.#live.syntaxErrors.has(file)
        ? undefined
        : (this.#finished.get(file) ?? this.#live.compile(file));
      return now === undefined || outcomeOf(now.compiled) !== served;
    };
    return [...this.#served].filter(([file, served]) => isStale(file, served)).map(([file]) => file);
  }

  #takeStale(): string[] {
    const stale = this.#findStale();
    for (const file of stale) this.#served.delete(file);
    return stale.map(withComponentNames);
  }

  #projectOptions(onRead: OnRead): ProjectOptions {
    const saved = [...this.#entries, ...this.#expected].filter((file) => existsSync(file));
    const entries = [...saved, ...this.#components.modules()];
    const share = { open: this.#finished.size > 0, isFinished: (file: string): boolean => this.#finished.has(file) };
    return withListed({ ...this.#options, ...share, cwd: this.cwd, onRead }, entries);
  }
}

function outcomeOf({ code, diagnostics }: CompiledFile): string {
  return [code, ...diagnostics.map(({ code, start }) => `${code} ${start}`)].join("\n");
}
