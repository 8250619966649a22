// `tsarc run --leaks` and `--report`: debug mode in the program's process, and what it says at exit.
import { mkdirSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { collectGarbage } from "./collect.ts";
import { findLeaks, formatCycles, formatLeaks, type Leak, settle } from "./leaks.ts";
import { renderReport } from "./report/page.ts";
import { startTracking, type Tracker } from "./tracker.ts";

export interface DebugRunOptions {
  leaks: boolean;
  /** Where to write the HTML report. */
  report: string | undefined;
}

function fail(): void {
  process.exitCode ||= 1;
}

function writeReport(path: string, program: string, tracker: Tracker, leaks: Leak[]): void {
  const page = renderReport(program, tracker, leaks);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, page);
  } catch (error) {
    console.error(`tsarc: cannot write the report to ${path} (${(error as Error).message}). Choose another path.`);
    return fail();
  }
  console.error(`tsarc: wrote ${relative(".", path)}`);
}

/** Call before the program loads. */
export function startDebugRun(options: DebugRunOptions): void {
  process.setSourceMapsEnabled(true);
  const tracker = startTracking();
  // The program may change directory.
  const report = options.report === undefined ? undefined : resolve(options.report);

  const conclude = (): void => {
    settle();
    const leaks = findLeaks(tracker.live);
    if (options.leaks) {
      const { cycles } = tracker.cycleLog;
      if (cycles.length > 0) console.error(`${formatCycles(cycles)}\n`);
      console.error(leaks.length > 0 ? formatLeaks(leaks) : "tsarc: no leaks");
      if (leaks.length > 0) fail();
    }
    if (report !== undefined) writeReport(report, relative(".", process.argv[1] ?? ""), tracker, leaks);
  };

  process.once("beforeExit", () => void collectGarbage(tracker));
  process.once("exit", conclude);
}
