// `tsarc build`
import { Builder } from "../../build/builder.ts";
import { tuneForOneRun } from "../../engines.ts";
import { count, exitCodes, printDiagnostics } from "../output.ts";
import { keepRunning, watching } from "../watch.ts";

export interface BuildCommandOptions {
  project?: string;
  outDir?: string;
  watch?: boolean;
}

export async function build({ project, outDir, watch }: BuildCommandOptions): Promise<void> {
  if (!watch) tuneForOneRun();
  const builder = new Builder({ cwd: process.cwd(), tsconfig: project, outDir });
  try {
    if (watch) await keepRunning(builder.projects, project, () => buildOnce(builder, ` ${watching}`));
    else await buildOnce(builder, "");
  } finally {
    builder.close();
  }
}

async function buildOnce(builder: Builder, suffix: string): Promise<void> {
  const result = await builder.run(showProgress).finally(() => showProgress(""));
  if (!result) return;

  printDiagnostics(result.diagnostics, process.stdout);
  const errors = result.diagnostics.filter(({ severity }) => severity === "error").length;
  process.exitCode = errors > 0 ? exitCodes.errors : exitCodes.clean;
  const summary =
    errors > 0
      ? `Found ${count(errors, "error")}, and wrote nothing.`
      : `Wrote ${count(result.written.length, "file")}.`;
  console.log(summary + suffix);
}

/** Shows one line that is written over each time, so it must not wrap. */
function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY) return;
  stderr.cursorTo(0);
  stderr.write(text.slice(0, (stderr.columns || 80) - 1));
  stderr.clearLine(1);
}
