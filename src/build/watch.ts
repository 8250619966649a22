// Runs a build again whenever something changes near its inputs. The builder decides whether that mattered.
import { once } from "node:events";
import { basename, dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { watch } from "chokidar";
import type { Builder } from "./builder.ts";

/** One save can be several events, and one checkout many saves. */
const settleMilliseconds = 50;

export async function watchBuild(builder: Builder, folder: string, build: () => Promise<unknown>): Promise<never> {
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
    await build();
    // Referenced projects and extended tsconfig files can be anywhere.
    for (const input of builder.inputs) {
      if (input.startsWith(`${folder}/`)) continue;
      const path = input.endsWith(".json") ? input : dirname(input);
      if (!watched.has(path)) watcher.add(path);
      watched.add(path);
    }
    if (!isDirty) await once(watcher, "all");
    await setTimeout(settleMilliseconds);
  }
}
