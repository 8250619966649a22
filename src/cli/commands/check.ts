// `tsarc check`
import type { Diagnostic, ProjectOptions } from "../../compiler/api.ts";
import { openProject } from "../../config/open.ts";
import { tuneForOneRun } from "../../engines.ts";
import { LiveProject } from "../../host/live.ts";
import { count, exitCodes, printDiagnostics } from "../output.ts";

export interface CheckOptions {
  project?: string;
  format: "text" | "json";
  watch?: boolean;
}

export async function check(files: string[], { project: tsconfig, format, watch }: CheckOptions): Promise<void> {
  const options: ProjectOptions = { tsconfig, files: files.length > 0 ? files : undefined };
  if (watch) return checkOnEachChange(options, format);
  tuneForOneRun();
  const project = openProject(options);
  const diagnostics = project.diagnostics();
  const checked = project.files.length;
  project.close();

  process.exitCode = diagnostics.some(({ severity }) => severity === "error") ? exitCodes.errors : exitCodes.clean;
  if (format === "json") return console.log(JSON.stringify(diagnostics, undefined, 2));
  printDiagnostics(diagnostics, process.stdout);
  console.log(summary(checked, diagnostics, 0));
}

async function checkOnEachChange(options: ProjectOptions, format: CheckOptions["format"]): Promise<never> {
  const { keepRunning, watching } = await import("../watch.ts");
  const live = new LiveProject(() => options);
  return keepRunning(live, options.tsconfig ?? options.files?.[0], () => {
    const changes = live.refresh();
    if (changes !== "all" && changes.edited.length === 0) return;
    const diagnostics = live.diagnostics();
    for (const reason of live.syntaxErrors.values()) console.error(reason);
    if (format === "json") return console.log(JSON.stringify(diagnostics));
    printDiagnostics(diagnostics, process.stdout);
    console.log(`${summary(live.open().files.length, diagnostics, live.syntaxErrors.size)} ${watching}`);
  });
}

function summary(files: number, diagnostics: readonly Diagnostic[], syntaxErrors: number): string {
  const warnings = diagnostics.filter(({ severity }) => severity === "warning").length;
  const errors = diagnostics.length - warnings + syntaxErrors;
  const found = errors > 0 ? count(errors, "error") : "no errors";
  return `Checked ${count(files, "file")}: ${found}${warnings > 0 ? `, ${count(warnings, "warning")}` : ""}.`;
}
