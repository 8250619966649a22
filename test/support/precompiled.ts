// Starting the compiler costs a small program several times what compiling it does, so tests of many programs share one.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { afterAll } from "vitest";
import { SharedTypeScript } from "../../dist/compiler/index.js";
import { tuneForOneRun } from "../../dist/engines.js";
import { readCache } from "../../dist/loader/cache.js";
import { compileAndCache } from "../../dist/loader/compile.js";
import { type Outcome, root, type RunOptions, tsarc } from "./index.ts";

tuneForOneRun();
export const shared = new SharedTypeScript();
afterAll(() => shared.close());

let queue: Promise<unknown> = Promise.resolve();

/** `tsarc run`, after this process has filled the cache for it. The loader's own tests are those that start cold. */
export async function runProgram(file: string, options: RunOptions = {}, flags: string[] = []): Promise<Outcome> {
  const request = { entries: [realpathSync(resolve(options.cwd ?? root, file))], wide: false, colour: false };
  // If it fails here, the command fails too and says why.
  await (queue = queue.then(() => readCache(request) ?? compileAndCache(request, shared)).catch(() => undefined));
  return tsarc(["run", ...flags, file], options);
}
