// Gives the loader to the workers and forked processes of `tsarc run`, which has no `--import` flag for them to inherit.
import { syncBuiltinESMExports } from "node:module";
import threads, { type WorkerOptions } from "node:worker_threads";

const preload = `--import=${new URL("register.js", import.meta.url).href}`;

export function passLoaderOn(): void {
  process.execArgv.push(preload);
  threads.Worker = class Worker extends threads.Worker {
    constructor(file: string | URL, options?: WorkerOptions) {
      super(file, { ...options, execArgv: options?.execArgv ?? [preload] });
    }
  };
  syncBuiltinESMExports();
}
