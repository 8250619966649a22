// Compiles in a process of its own, so that a program never shares its heap or its modules with the compiler.
import { readFileSync, writeFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { tuneForOneRun } from "../engines.ts";
import { SharedTypeScript, UsageError } from "../compiler/index.ts";
import type { BuildReply, BuildRequest } from "./build.ts";
import { compileAndCache } from "./compile.ts";

/** Stdout is not used for the reply, because a project's `tsarc.config.ts` may print. */
const replyDescriptor = 3;

const request = JSON.parse(readFileSync(0, "utf8")) as BuildRequest;
tuneForOneRun();
// This thread is too busy to notice that the program has been ended, so another one watches for a change of parent.
const watch = `setInterval(() => process.ppid !== ${Number(process.argv[2])} && process.kill(process.pid, "SIGKILL"), 200);`;
new Worker(watch, { eval: true }).unref();
// A project is opened again if it has derived notes or a computed import.
const shared = new SharedTypeScript();
let reply: BuildReply;
try {
  reply = { build: await compileAndCache(request, shared) };
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  reply = { misuse: error.message };
} finally {
  shared.close();
}
writeFileSync(replyDescriptor, JSON.stringify(reply));
