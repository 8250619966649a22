// `tsarc run`. The program runs in this process, so its streams, signals and exit code are its own.
import { realpathSync } from "node:fs";
import Module from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { install, prepareEntry } from "../../loader/install.ts";
import { findSource } from "../../loader/resolve.ts";
import { Session } from "../../loader/session.ts";
import { hasSyncHooks } from "../../loader/sync-hooks.ts";
import { passLoaderOn } from "../../loader/threads.ts";

export interface RunOptions {
  leaks?: boolean;
  report?: string;
}

export async function run(file: string, args: string[], { leaks = false, report }: RunOptions): Promise<void> {
  const found = findSource(resolve(file));
  const entry = found === undefined ? resolve(file) : realpathSync(found);
  const session = new Session();
  prepareEntry(session, entry);
  if (leaks || report !== undefined) (await import("../../debug/run.ts")).startDebugRun({ leaks, report });

  install(session);
  passLoaderOn();
  process.argv.splice(1, Infinity, entry, ...args);
  if (hasSyncHooks || session.load(entry)?.format !== "module") {
    // Out of this promise job, or the program's own would run ahead of its `nextTick` callbacks.
    process.nextTick(() => Module.runMain(entry));
  } else {
    await import(pathToFileURL(entry).href);
  }
}
