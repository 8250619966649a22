// `tsarc run --leaks` and `--report`: debug mode in the program's process, and what it says at exit.
import { mkdirSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { inspect } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { collectGarbage } from "./collect.ts";
import { type Leak, settle } from "./leaks.ts";
import { PeakWatch } from "./peak.ts";
import { type Ending, renderReport } from "./report/page.ts";
import { beforeSignal } from "./signals.ts";
import { startTracking } from "./tracker.ts";
import { formatVerdict, hasFailed, judge, startOf } from "./verdict.ts";
import { formatCycles } from "./words.ts";

export interface DebugRunOptions {
  leaks: boolean;
  /** Where to write the HTML report. */
  report: string | undefined;
}

function fail(): void {
  process.exitCode ||= 1;
}

function writeReport(path: string, page: string): void {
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
  const start = startOf(tracker);
  // The program may change directory.
  const report = options.report === undefined ? undefined : resolve(options.report);
  if (report !== undefined) tracker.peak = new PeakWatch(tracker.live, tracker.timeline);
  let crash: Ending | undefined;
  /** What was waiting for the collector when the program had nothing more to do. */
  let waited: Leak[] | undefined;
  /** The tracker's serial when the collector had finished. */
  let collectedAt: number | undefined;

  const conclude = (ending: Ending | undefined): void => {
    tracker.afterCreation = undefined;
    const verdict = judge(tracker, start, collectedAt === tracker.serial);
    if (options.leaks) {
      const { cycles } = tracker.cycleLog;
      if (cycles.length > 0) console.error(`${formatCycles(cycles)}\n`);
      console.error(formatVerdict(verdict) || "tsarc: no leaks");
      if (hasFailed(verdict)) fail();
    }
    if (report === undefined) return;
    const program = relative(".", process.argv[1] ?? "");
    const waiting = verdict.waiting.length > 0 ? verdict.waiting : (waited ?? []);
    writeReport(report, renderReport({ program, tracker, verdict, waiting, ending }));
  };

  process.on("uncaughtExceptionMonitor", (error) => {
    if (process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback()) return;
    crash = { summary: "The program crashed.", detail: inspect(error) };
  });
  process.once("beforeExit", () => {
    settle();
    if (report !== undefined) waited = judge(tracker, start, false).waiting;
    void collectGarbage(tracker, start).then(() => (collectedAt = tracker.serial));
  });
  process.once("exit", (code) => {
    settle();
    conclude(crash ?? (code === 0 ? undefined : { summary: `The program ended with exit code ${code}.` }));
  });
  tracker.afterCreation = beforeSignal((signal) => {
    settle();
    const summary = `The program was stopped by ${signal}, so what its unfinished functions held counts as leaked.`;
    if (options.leaks) console.error(`tsarc: ${summary}\n`);
    conclude({ summary });
  });
}
