// One project for all the modules of a bundle: what a file compiles to depends on the other files.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { listedFiles } from "../build/listed.ts";
import { LiveProject } from "../build/live.ts";
import { type CompiledFile, type ProjectOptions, UsageError } from "../compiler/api.ts";
import type { Project } from "../compiler/index.ts";
import { typescriptName } from "../file-names.ts";
import type { Options } from "./options.ts";

export interface Module {
  project: Project;
  /** The text that was compiled. */
  source: string;
  /** Whether the bundler has another text. */
  isAltered: boolean;
  compiled: CompiledFile;
}

/** What only a development server can do. */
export interface Server {
  /** Takes back modules that were handed out and now compile differently. */
  recall(files: string[]): void;
  watch(file: string): void;
}

/** Packages, and files that are imported as text or as an address. */
export const notSource: RegExp = /[\\/]node_modules[\\/]|[?&](raw|url|worker|sharedworker)(&|$)/;

export class Session {
  cwd: string = process.cwd();
  server: Server | undefined;
  /** Modules that are likely to be asked for, so that the project need not be reopened for each. */
  expected: (() => Promise<string[]>) | undefined;

  readonly #options: Options;
  readonly #live = new LiveProject(() => this.#projectOptions());
  /** The modules that the bundler asked for before the project had them. The first one finds the tsconfig. */
  readonly #entries = new Set<string>();
  /** What each module was last compiled to, errors included. */
  readonly #served = new Map<string, string>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: Options) {
    this.#options = options;
  }

  get inputs(): string[] {
    return this.#live.inputs;
  }

  /** Nothing, if `file` is no part of the project. */
  compile(file: string, given: string): Promise<Module | undefined> {
    const text = given.replace(/^\uFEFF/, "");
    return this.#inTurn(async () => {
      const isTypeScript = typescriptName.test(file);
      if (this.#entries.size === 0) {
        if (!isTypeScript && !listedFiles(this.#options, this.cwd, [file]).files.includes(file)) return undefined;
        for (const entry of [file, ...((await this.expected?.()) ?? [])]) this.#entries.add(entry);
      }
      let project = await this.#live.open();
      let source = sourceOf(project, file);
      if (source === undefined && !isTypeScript) return undefined;
      if (source !== text) {
        // The file is new to the project, or was saved before its watcher said so.
        if (source === undefined) {
          this.#entries.add(file);
          await this.#live.close();
        } else await this.#live.refresh();
        project = await this.#live.open();
        source = sourceOf(project, file);
        this.#served.delete(file);
        this.#reconcile(file, this.#takeStale(project));
      }
      if (source === undefined) return undefined;
      const compiled = project.compile(file);
      this.#served.set(file, fingerprint(compiled));
      return { project, source, isAltered: source !== text, compiled };
    });
  }

  /** Takes in what changed on disk. Returns the modules that were handed out and now compile differently. */
  refresh(): Promise<string[]> {
    return this.#inTurn(async () => {
      if (this.#entries.size === 0) return [];
      const changes = await this.#live.refresh();
      if (changes !== "all" && changes.edited.length === 0) return [];
      // A project that does not open says why when its modules are asked for again.
      const project = await this.#live.open().catch(() => undefined);
      return project ? this.#takeStale(project) : [];
    });
  }

  /** Whether what the bundler last got for `file` still stands. */
  isCurrent(file: string): boolean {
    return this.#served.has(file);
  }

  /** Ends TypeScript's process. The next module opens the project again. */
  close(): Promise<void> {
    return this.#inTurn(() => this.#live.close());
  }

  /** Bundlers ask for many modules at once, and any of them may reopen the project. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  #takeStale(project: Project): string[] {
    const files = new Set(project.files);
    const stale = [...this.#served]
      .filter(([file, served]) => !files.has(file) || fingerprint(project.compile(file)) !== served)
      .map(([file]) => file);
    for (const file of stale) this.#served.delete(file);
    return stale;
  }

  #reconcile(file: string, stale: string[]): void {
    if (stale.length === 0) return;
    if (this.server) return this.server.recall(stale);
    throw new UsageError(
      `${relative(this.cwd, file)} changes what is counted in ${relative(this.cwd, stale[0])}, which is bundled already. ` +
        `Add it to the "include" of your tsconfig, so that the two are compiled together.`,
    );
  }

  #projectOptions(): ProjectOptions {
    const entries = [...this.#entries].filter((file) => existsSync(file));
    const { tsconfig, files } = listedFiles(this.#options, this.cwd, entries);
    return { ...this.#options, cwd: this.cwd, tsconfig, files: [...new Set([...entries, ...files])] };
  }
}

function sourceOf(project: Project, file: string): string | undefined {
  return project.program.sources.find((source) => source.fileName === file)?.text;
}

function fingerprint({ code, diagnostics }: CompiledFile): string {
  return [code, ...diagnostics.map(({ code, start }) => `${code} ${start}`)].join("\n");
}
