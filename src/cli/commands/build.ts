// `tsarc build`
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Builder } from "../../build/builder.ts";
import { watchBuild } from "../../build/watch.ts";
import { UsageError } from "../../compiler/api.ts";
import { formatDiagnostic } from "../../compiler/check/format.ts";
import { tuneForOneRun } from "../../engines.ts";
import { count, exitCodes, hasColour } from "../output.ts";

export interface BuildCommandOptions {
  project?: string;
  outDir?: string;
  watch?: boolean;
}

export async function build({ project, outDir, watch }: BuildCommandOptions): Promise<void> {
  if (!watch) tuneForOneRun();
  const builder = new Builder({ cwd: process.cwd(), tsconfig: project, outDir });
  try {
    if (!watch) return await buildOnce(builder, "");
    const named = resolve(project ?? ".");
    await watchBuild(
      builder,
      statSync(named, { throwIfNoEntry: false })?.isFile() ? dirname(named) : named,
      async () => {
        try {
          await buildOnce(builder, " Watching for changes.");
        } catch (error) {
          // With no tsconfig there is nothing to watch.
          if (
            !(error instanceof UsageError) ||
            !builder.inputs.some((input) => input.endsWith("config.json") || input === named)
          )
            throw error;
          console.error(`tsarc: ${error.message}\nWatching for changes.`);
        }
      },
    );
  } finally {
    await builder.close();
  }
}

async function buildOnce(builder: Builder, suffix: string): Promise<void> {
  const result = await builder.run(showProgress).finally(() => showProgress(""));
  if (!result) return;

  const colour = hasColour(process.stdout);
  for (const diagnostic of result.diagnostics) console.log(`${formatDiagnostic(diagnostic, { colour })}\n`);
  const errors = result.diagnostics.filter(({ severity }) => severity === "error").length;
  process.exitCode = errors > 0 ? exitCodes.errors : exitCodes.clean;
  const summary =
    errors > 0
      ? `Found ${count(errors, "error")}, and wrote nothing.`
      : `Wrote ${count(result.written.length, "file")}.`;
  console.log(summary + suffix);
}

/** One line that is written over, so it must not wrap. */
function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY) return;
  stderr.cursorTo(0);
  stderr.write(text.slice(0, (stderr.columns || 80) - 1));
  stderr.clearLine(1);
}
