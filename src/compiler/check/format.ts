// How a diagnostic is shown to a person.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { relative } from "node:path";
import picocolors from "picocolors";
import type { Diagnostic } from "../api.ts";

export interface FormatOptions {
  /** Paths are shown relative to this folder. */
  cwd?: string;
  colour?: boolean;
}

/** The place, the word code, the cause, a code frame and the fix. */
export function formatDiagnostic(diagnostic: Diagnostic, options: FormatOptions = {}): string {
  const { severity, code, file, line, column, message, fix } = diagnostic;
  const { bold, cyan, red, yellow } = picocolors.createColors(options.colour ?? false);
  const place = `${relative(options.cwd ?? process.cwd(), file)}:${line}:${column}`;
  const label = (severity === "error" ? red : yellow)(`${severity} ${code}`);
  return [
    `${bold(place)}: ${label}: ${message}`,
    frame(diagnostic, options.colour ?? false),
    `  ${cyan("fix:")} ${fix}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function frame({ file, line, column, start, end }: Diagnostic, colour: boolean): string {
  if (!existsSync(file)) return "";
  // Loaded here because a clean run has no use for it.
  const { codeFrameColumns } = createRequire(import.meta.url)(
    "@babel/code-frame",
  ) as typeof import("@babel/code-frame");
  const text = readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  const width = text.slice(start, end).split(/[\r\n]/, 1)[0].length;
  const location = { start: { line, column }, end: { line, column: column + width } };
  return codeFrameColumns(text, location, { linesAbove: 1, linesBelow: 1, forceColor: colour });
}
