// `tsarc check`
import { formatDiagnostic } from "../../compiler/check/format.ts";
import { unnotedWarnings } from "../../compiler/check/unnoted.ts";
import { openProject } from "../../config/open.ts";
import { tuneForOneRun } from "../../engines.ts";
import { count, exitCodes, hasColour } from "../output.ts";

export interface CheckOptions {
  project?: string;
  format: "text" | "json";
}

export function check(files: string[], options: CheckOptions): void {
  tuneForOneRun();
  const project = openProject({
    tsconfig: options.project,
    files: files.length > 0 ? files : undefined,
    checkOnly: true,
  });
  const diagnostics = [...project.diagnostics(), ...unnotedWarnings(project.program, project.analysis)];
  const checked = project.files.length;
  project.close();

  const errors = diagnostics.filter((diagnostic) => diagnostic.severity === "error").length;
  process.exitCode = errors > 0 ? exitCodes.errors : exitCodes.clean;
  if (options.format === "json") return console.log(JSON.stringify(diagnostics, undefined, 2));

  const colour = hasColour(process.stdout);
  for (const diagnostic of diagnostics) console.log(`${formatDiagnostic(diagnostic, { colour })}\n`);
  const warnings = diagnostics.length > errors ? `, ${count(diagnostics.length - errors, "warning")}` : "";
  console.log(`Checked ${count(checked, "file")}: ${errors > 0 ? count(errors, "error") : "no errors"}${warnings}.`);
}
