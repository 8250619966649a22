// Compiles in a process of its own, so that a program never shares its heap or its modules with the compiler.
import { readFileSync, writeFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { tuneForOneRun } from "../engines.ts";
import { UsageError } from "../compiler/api.ts";
import type { BuildReply, BuildRequest } from "./build.ts";
import { writeCache } from "./cache.ts";
import { compileBuild } from "./compile.ts";

/** Stdout is not used for the reply, because a project's `tsarc.config.ts` may print. */
const replyDescriptor = 3;

const request = JSON.parse(readFileSync(0, "utf8")) as BuildRequest;
tuneForOneRun();
// This thread is too busy to notice that the program has been ended, so another one watches for a change of parent.
const watch = `setInterval(() => process.ppid !== ${Number(process.argv[2])} && process.kill(process.pid, "SIGKILL"), 200);`;
new Worker(watch, { eval: true }).unref();
let reply: BuildReply;
try {
  const { build, inputs } = await compileBuild(request);
  if (Object.keys(build.errors).length === 0) writeCache(request, build, inputs);
  reply = { build };
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  reply = { misuse: error.message };
}
writeFileSync(replyDescriptor, JSON.stringify(reply));
