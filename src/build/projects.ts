// One project for each tsconfig of a build, so that a package's output does not depend on which of its users is built.
import { dirname } from "node:path";
import type { ProjectOptions } from "../compiler/api.ts";
import type { Tsconfig } from "../compiler/types/tsconfig.ts";
import { nearestManifest, type OnRead } from "../config/packages.ts";
import { typescriptName } from "../file-names.ts";
import { findTsconfigs } from "../host/listed.ts";
import { type Changes, LiveProject } from "../host/live.ts";
import { type BuildOptions, inBuildOrder } from "./units.ts";

export class Projects {
  readonly #build: BuildOptions;
  /** The project of the tsconfig that was named. Opening it finds the others. */
  readonly #named = new LiveProject((onRead) => this.#findOthers(onRead));
  #referenced: LiveProject[] = [];

  constructor(build: BuildOptions) {
    this.#build = build;
  }

  get watchFiles(): string[] {
    return [this.#named, ...this.#referenced].flatMap((live) => live.watchFiles);
  }

  /** Referenced projects come first. */
  open(): LiveProject[] {
    this.#named.open();
    return [...this.#referenced, this.#named];
  }

  refresh(): Changes | "all" {
    const all: Changes = { edited: [], affected: [] };
    for (const live of [this.#named, ...this.#referenced]) {
      const changes = live.refresh();
      if (changes === "all") return (this.close(), "all");
      all.edited.push(...changes.edited);
      all.affected.push(...changes.affected);
    }
    return all;
  }

  close(): void {
    for (const live of [this.#named, ...this.#referenced.splice(0)]) live.close();
  }

  #findOthers(onRead: OnRead): ProjectOptions {
    const { cwd, tsconfig } = this.#build;
    const configs = findTsconfigs({ tsconfig, onRead }, cwd);
    if (configs.length === 0) return { cwd };
    const earlier: LiveProject[] = (this.#referenced = []);
    for (const config of inBuildOrder(configs, cwd).slice(0, -1)) {
      const before = [...earlier];
      earlier.push(
        new LiveProject((read) => ({ cwd, tsconfig: config.path, ...shareOf(config, configs, before, read) })),
      );
    }
    return { cwd, tsconfig, ...shareOf(configs[0], configs, earlier, onRead) };
  }
}

/** A tsconfig compiles what it writes: the files that it lists, and those that only its files import. */
function shareOf(config: Tsconfig, configs: Tsconfig[], earlier: LiveProject[], onRead: OnRead): ProjectOptions {
  const { main, exports } = nearestManifest(dirname(config.path), onRead) ?? {};
  return {
    open: config.options.composite === true || main !== undefined || exports !== undefined,
    isFinished(file) {
      if (config.listed.has(file)) return false;
      if (!typescriptName.test(file) && !config.options.allowJs) return true;
      return configs.some(({ listed }) => listed.has(file)) || earlier.some((live) => live.sourceOf(file));
    },
  };
}
