// A process beside a debug run, which hears Ctrl-C while the program is too busy to. It ends when the program does.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Milliseconds that the program has to take the note, before another signal ends it by force. */
const PATIENCE = 1000;

const note = process.argv[2];
const program = process.ppid;
let notedAt = 0;

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    if (!existsSync(note)) {
      writeFileSync(note, signal);
      notedAt = performance.now();
    } else if (performance.now() - notedAt > PATIENCE) process.kill(program, "SIGKILL");
  });
}
process.stdin.on("close", () => rmSync(dirname(note), { recursive: true, force: true })).resume();
