// Puts the loader into this thread.
import { register } from "node:module";
import { MessageChannel } from "node:worker_threads";
import { exitCodes } from "../host/output.ts";
import { UsageError } from "../compiler/api.ts";
import { installRequireHooks } from "./require-hooks.ts";
import { CompileError, type Session } from "./session.ts";
import { registerHooks, syncHooks } from "./sync-hooks.ts";

export const hasSyncHooks: boolean = registerHooks !== undefined;

export function install(session: Session): void {
  process.setSourceMapsEnabled(true);
  if (registerHooks) return registerHooks(syncHooks(session));
  const { port1, port2 } = new MessageChannel();
  session.connect(port1);
  register("./async-hooks.js", import.meta.url, { data: port2, transferList: [port2] });
  installRequireHooks(session);
}

/** Compiles the program, or says why not and ends the process. */
export function prepareEntry(session: Session, entry: string): void {
  try {
    session.start(entry);
  } catch (error) {
    if (!(error instanceof CompileError || error instanceof UsageError)) throw error;
    const isMisuse = error instanceof UsageError;
    console.error(isMisuse ? `tsarc: ${error.message}` : error.message);
    process.exit(isMisuse ? exitCodes.misuse : exitCodes.errors);
  }
}
