// A project as every host sees it: it follows the disk, takes edited texts, and outlasts a file with a syntax error.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { SourceFile } from "typescript/ast";
import { type Diagnostic, type PathUse, type ProjectOptions, UsageError } from "../compiler/api.ts";
import type { Project } from "../compiler/index.ts";
import { UnreadableFiles } from "../compiler/types/readable.ts";
import { openProject } from "../config/open.ts";
import type { OnRead } from "../config/packages.ts";
import { installedPath } from "../project-files.ts";
import { hasChanged, type Input, Inputs } from "./inputs.ts";
import type { Compiled } from "./strip.ts";

export interface Changes {
  /** Source files whose text changed. */
  edited: string[];
  /** Files whose compiled output may differ now. */
  affected: string[];
}

export interface LiveOptions {
  /** Also follows the contents of installed packages. A cache needs that, and a watcher cannot afford it. */
  followsPackages?: boolean;
}

export class LiveProject {
  /** The reason for each file that cannot be parsed. Other files are compiled against that file's last good text. */
  readonly syntaxErrors: Map<string, string> = new Map();

  readonly #options: (onRead: OnRead) => ProjectOptions;
  readonly #followsPackages: boolean;
  #inputs = new Inputs();
  #state: { project: Project } | { failure: unknown } | undefined;
  #sources = new Map<string, SourceFile>();
  /** The texts that the host gave. */
  readonly #edits = new Map<string, string>();
  /** The files whose edits the project has not taken in yet. */
  readonly #pending = new Set<string>();
  /** What the compiler reads in place of the disk: the edits, and a stand-in for each file with a syntax error. */
  #overlay = new Map<string, string>();

  /** `options` is asked again each time that the project is opened. */
  constructor(options: (onRead: OnRead) => ProjectOptions, { followsPackages = false }: LiveOptions = {}) {
    this.#options = options;
    this.#followsPackages = followsPackages;
  }

  /** Every path that the output depends on. */
  get inputs(): Input[] {
    return this.#inputs.list();
  }

  /**
   * The files to watch, including those imported only for their types, which a bundler's own graph lacks. This is the
   * same array until it grows.
   */
  get watchFiles(): string[] {
    return this.#inputs.files;
  }

  /** A failure to open is kept, like a success, until something changes. */
  open(): Project {
    this.#state ??= this.#open();
    if ("failure" in this.#state) throw this.#state.failure;
    return this.#state.project;
  }

  opens(): boolean {
    return "project" in (this.#state ??= this.#open());
  }

  /** Returns nothing if `file` is not part of the project. */
  sourceOf(file: string): SourceFile | undefined {
    this.open();
    return this.#sources.get(file);
  }

  /** Returns nothing if `file` is not part of the project. Throws the file's syntax error, if it has one. */
  compile(file: string): Compiled | undefined {
    const [project, source] = [this.open(), this.sourceOf(file)];
    if (this.syntaxErrors.has(file)) throw new UsageError(this.syntaxErrors.get(file));
    return source && { program: project.program, file, source, compiled: project.compile(file) };
  }

  /** Leaves out the diagnostics of a file with a syntax error: they are about a text that is gone. */
  diagnostics(): Diagnostic[] {
    return this.open()
      .diagnostics()
      .filter(({ file }) => !this.syntaxErrors.has(resolve(file)));
  }

  /**
   * From the next `refresh`, `text` stands for the file, which need not exist. With no text, the disk is read again.
   */
  edit(file: string, text: string | undefined): void {
    if (this.#edits.get(file) === text) return;
    if (text === undefined) this.#edits.delete(file);
    else this.#edits.set(file, text);
    this.#pending.add(file);
  }

  editOf(file: string): string | undefined {
    return this.#edits.get(file);
  }

  /** Takes in edits and what changed on disk. Returns `"all"` if the set of files or the settings changed. */
  refresh(): Changes | "all" {
    if (!this.#state) return "all";
    const changed = this.inputs.filter(hasChanged);
    const edited = [...new Set([...changed.map(({ path }) => path), ...this.#pending])];
    const isEditOnly =
      changed.every(({ use }) => use === "content") &&
      edited.every((path) => this.#sources.has(path) && (this.#edits.has(path) || existsSync(path)));
    if ("project" in this.#state && isEditOnly) {
      try {
        return { edited, affected: edited.length > 0 ? this.#update(this.#state.project, edited) : [] };
      } catch {
        // Opening it afresh reports the same error, to whoever needs the project next.
      }
    }
    this.close();
    return "all";
  }

  /** Ends TypeScript's process. The next use opens the project again. */
  close(): void {
    if (this.#state && "project" in this.#state) this.#state.project.close();
    this.#state = undefined;
  }

  #open(): { project: Project } | { failure: unknown } {
    this.#inputs = new Inputs();
    this.#sources.clear();
    this.#pending.clear();
    this.syntaxErrors.clear();
    try {
      const onRead = (path: string, use: PathUse): void => this.#record(path, use);
      const options = this.#options(onRead);
      const overlay = (this.#overlay = new Map([...(options.overlay ?? []), ...this.#edits]));
      const project = this.#tolerantly(() => openProject({ ...options, overlay, onRead }));
      this.#index(project);
      return { project };
    } catch (failure) {
      return { failure };
    }
  }

  #update(project: Project, edited: string[]): string[] {
    for (const path of edited) {
      this.#inputs.renew(path, "content");
      this.syntaxErrors.delete(path);
      if (this.#edits.has(path)) this.#overlay.set(path, this.#edits.get(path)!);
      else this.#overlay.delete(path);
    }
    this.#pending.clear();
    const affected = this.#tolerantly((standIns) => project.update([...edited, ...standIns]));
    this.#index(project);
    for (const path of this.syntaxErrors.keys()) if (!this.#sources.has(path)) this.syntaxErrors.delete(path);
    return affected;
  }

  /** Tries `read` until it succeeds, each time with stand-ins for the files that it could not parse. */
  #tolerantly<Result>(read: (standIns: string[]) => Result): Result {
    const standIns: string[] = [];
    for (;;) {
      try {
        return read(standIns);
      } catch (error) {
        if (!(error instanceof UnreadableFiles)) throw error;
        for (const [file, reason] of error.reasons) {
          if (standIns.includes(file)) throw error;
          standIns.push(file);
          this.syntaxErrors.set(file, reason);
          this.#overlay.set(file, this.#sources.get(file)?.text ?? "export {};");
        }
      }
    }
  }

  #index({ program }: Project): void {
    this.#sources = new Map(program.sources.map((source) => [resolve(source.fileName), source]));
  }

  #record(path: string, use: PathUse): void {
    const isFollowed = this.#followsPackages || use === "presence" || (use !== "target" && !installedPath.test(path));
    if (isFollowed) this.#inputs.record(path, use);
  }
}
