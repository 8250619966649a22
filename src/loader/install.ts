// Puts the loader into this thread.
import { createRequire, register } from "node:module";
import { MessageChannel } from "node:worker_threads";
import { exitCodes } from "../host/output.ts";
import { UsageError } from "../compiler/api.ts";
import { requireNode } from "../engines.ts";
import { installedPath } from "../project-files.ts";
import { installRequireHooks } from "./require-hooks.ts";
import { CompileError, needsCompiler, type Session } from "./session.ts";
import { hasSyncHooks, installSyncHooks } from "./sync-hooks.ts";

export function install(session: Session): void {
  process.setSourceMapsEnabled(true);
  if (hasSyncHooks) return installSyncHooks(session);
  // Once the hooks are in place, each of the runtime's modules would cost two round trips to their thread.
  if (session.usesRuntime && process.features.require_module) createRequire(import.meta.url)("../runtime/index.js");
  const { port1, port2 } = new MessageChannel();
  session.connect(port1);
  register("./async-hooks.js", import.meta.url, { data: port2, transferList: [port2] });
  installRequireHooks(session);
}

/** Compiles the program if it is the project's, or says why it cannot and ends the process. */
export function prepareEntry(session: Session, entry: string | undefined): void {
  try {
    requireNode();
    // A test runner or another installed command goes as it is. The project's files are compiled when it loads them.
    if (entry !== undefined && (needsCompiler(entry) || !installedPath.test(entry))) session.start(entry);
  } catch (error) {
    if (!(error instanceof CompileError || error instanceof UsageError)) throw error;
    const isMisuse = error instanceof UsageError;
    console.error(isMisuse ? `tsarc: ${error.message}` : error.message);
    process.exit(isMisuse ? exitCodes.misuse : exitCodes.errors);
  }
}
