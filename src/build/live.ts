// A project that follows the disk, for watch modes and development servers.
import { existsSync, readdirSync, statSync } from "node:fs";
import type { PathUse, ProjectOptions } from "../compiler/api.ts";
import type { Project } from "../compiler/index.ts";
import { openProject } from "../config/open.ts";
import { sourceName } from "../file-names.ts";

export interface Changes {
  /** Source files whose text changed. */
  edited: string[];
  /** Files whose compiled output may differ now. */
  affected: string[];
}

type Stamps = Record<Exclude<PathUse, "target">, Map<string, string>>;

export class LiveProject {
  readonly #options: () => ProjectOptions;
  readonly #stamps: Stamps = { content: new Map(), presence: new Map(), listing: new Map() };
  #project: Promise<Project> | undefined;

  /** `options` is asked again each time that the project is opened. */
  constructor(options: () => ProjectOptions) {
    this.#options = options;
  }

  /** The user's files that the output depends on. A bundler's own graph lacks those imported only for their types. */
  get inputs(): string[] {
    return [...this.#stamps.content].filter(([, stamp]) => stamp !== "").map(([path]) => path);
  }

  /** A failure to open is kept, like a success, until something changes. */
  open(): Promise<Project> {
    return (this.#project ??= this.#open());
  }

  /** Takes in what changed on disk. `"all"`: the set of files or the settings changed, and the project starts afresh. */
  async refresh(): Promise<Changes | "all"> {
    if (!this.#project) return "all";
    const project = await this.#project.catch(() => undefined);
    const edited = this.#changed("content");
    const sources = new Set(project?.files);
    const isReshaped = this.#changed("presence").length > 0 || this.#changed("listing").length > 0;
    if (project && !isReshaped && edited.every((path) => sources.has(path) && existsSync(path))) {
      for (const path of edited) this.#stamps.content.set(path, stampOf(path, "content"));
      try {
        return { edited, affected: edited.length > 0 ? project.update(edited) : [] };
      } catch {
        // Opening it afresh reports the same error, to whoever needs the project next.
      }
    }
    await this.close();
    return "all";
  }

  async close(): Promise<void> {
    const closing = this.#project;
    this.#project = undefined;
    (await closing?.catch(() => undefined))?.close();
  }

  async #open(): Promise<Project> {
    for (const stamps of Object.values(this.#stamps)) stamps.clear();
    return openProject({ ...this.#options(), onRead: (path, use) => this.#record(path, use) });
  }

  #record(path: string, use: PathUse): void {
    if (use === "target" || (use !== "presence" && path.includes("/node_modules/"))) return;
    if (!this.#stamps[use].has(path)) this.#stamps[use].set(path, stampOf(path, use));
  }

  #changed(use: keyof Stamps): string[] {
    return [...this.#stamps[use]].filter(([path, stamp]) => stampOf(path, use) !== stamp).map(([path]) => path);
  }
}

/** Empty if nothing is there. */
function stampOf(path: string, use: keyof Stamps): string {
  if (!existsSync(path)) return "";
  if (use === "presence") return "present";
  if (use === "content") {
    const { mtimeMs, ctimeMs, size } = statSync(path);
    return `${mtimeMs} ${ctimeMs} ${size}`;
  }
  // An editor's temporary files come and go without changing the project.
  const entries = readdirSync(path, { withFileTypes: true });
  return ["", ...entries.filter((e) => e.isDirectory() || sourceName.test(e.name)).map((e) => e.name)].join("/");
}
