// Runs a task again whenever something changes near its project. The task decides whether that mattered.
import { once } from "node:events";
import { basename, dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { watch } from "chokidar";

export interface Watched {
  readonly watchFiles: readonly string[];
}

/** One save can be several events, and one checkout many saves. */
const settleMilliseconds = 50;

export async function watchProject(live: Watched, folder: string, task: () => unknown): Promise<never> {
  const watcher = watch(folder, {
    ignoreInitial: true,
    ignored: (path) => ["node_modules", ".git"].includes(basename(path)),
  });
  await once(watcher, "ready");
  const watched = new Set([folder]);
  let isDirty = false;
  watcher.on("all", () => (isDirty = true));
  for (;;) {
    isDirty = false;
    await task();
    // Referenced projects and extended tsconfig files can be anywhere.
    for (const input of live.watchFiles) {
      if (input.startsWith(`${folder}/`)) continue;
      const path = input.endsWith(".json") ? input : dirname(input);
      if (!watched.has(path)) watcher.add(path);
      watched.add(path);
    }
    if (!isDirty) await once(watcher, "all");
    await setTimeout(settleMilliseconds);
  }
}
