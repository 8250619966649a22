// Lets a debug run finish its work when the program is told to stop, and then stop as it would have.
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;
type Signal = NodeJS.Signals;

/** Milliseconds between looks for the lookout's note. */
const POLL = 50;

/**
 * Calls `conclude` before a signal ends the process. A listener cannot run inside a loop that never yields, so a
 * lookout process, which Ctrl-C reaches too, leaves a note. Call the result often: it looks for that note.
 */
export function beforeSignal(conclude: (signal: Signal) => void): () => void {
  const note = join(mkdtempSync(join(tmpdir(), "tsarc-")), "signal");
  const lookout = spawn(process.execPath, [fileURLToPath(new URL("lookout.js", import.meta.url)), note], {
    stdio: ["pipe", "ignore", "ignore"],
    env: { ...process.env, NODE_OPTIONS: "" },
  });
  lookout.unref();

  const stop = (signal: Signal): void => {
    rmSync(note, { force: true });
    process.off(signal, stop);
    if (process.listenerCount(signal) > 0) {
      // The program's listeners decide. They must not see ours: some end the process only if they are alone.
      return process.nextTick(() => process.prependListener(signal, stop));
    }
    conclude(signal);
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.prependListener(signal, stop);

  const clock = performance.now.bind(performance);
  let next = 0;
  return () => {
    if (clock() < next) return;
    next = clock() + POLL;
    const signal = existsSync(note) && SIGNALS.find((each) => each === readFileSync(note, "utf8"));
    if (signal && process.listenerCount(signal) === 1) stop(signal);
  };
}
