// What `--watch` does for any command.
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UsageError } from "../compiler/api.ts";
import { type Watched, watchProject } from "../host/watch.ts";

export const watching = "Watching for changes.";

/** `named` is the tsconfig, its folder or the first file, if the command line gave one. */
export function keepRunning(live: Watched, named: string | undefined, task: () => unknown): Promise<never> {
  const path = resolve(named ?? ".");
  const folder = statSync(path, { throwIfNoEntry: false })?.isFile() ? dirname(path) : path;
  return watchProject(live, folder, async () => {
    try {
      await task();
    } catch (error) {
      // With no tsconfig and no file there is nothing to watch.
      const isWatchable = live.watchFiles.some((file) => /(config|package)\.json$/.test(file) || file === path);
      if (!(error instanceof UsageError) || !isWatchable) throw error;
      console.error(`tsarc: ${error.message}\n${watching}`);
    }
  });
}
