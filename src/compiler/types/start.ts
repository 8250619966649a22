// Starts TypeScript's process so that it cannot outlive this one.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { API } from "typescript/sync";
import { requireNode } from "../../engines.ts";

/** Waits for the end of its input, which comes when this process ends in any way, and then ends the process `$0`. */
const watchdog = `trap '' HUP INT TERM; read -r _; kill -KILL "$0"`;

/**
 * A busy checker does not notice that its client has gone, and a client that is waiting for it can run no signal
 * handler. So a third process watches. Windows needs none, because it ends a process's children with it.
 */
export function startTypeScript(options: ConstructorParameters<typeof API>[0]): API {
  requireNode();
  const api = new API(options);
  if (process.platform === "win32") return api;
  // The client does not give out its process. Its version is pinned, and a test guards this.
  const { child } = (api as unknown as { client: { channel: { child: ChildProcess } } }).client.channel;
  const watcher = spawn("sh", ["-c", watchdog, String(child.pid)], { stdio: ["pipe", "ignore", "ignore"] });
  // A system with no shell does without.
  watcher.on("error", () => undefined).unref();
  (watcher.stdin as Socket).unref();
  // From then on, the number may be another process's.
  child.once("exit", () => watcher.kill("SIGKILL"));
  return api;
}
