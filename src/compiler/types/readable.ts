// Refuses the files that the compiler cannot read.
import { resolve } from "node:path";
import type { SourceFile } from "typescript/ast";
import type { Diagnostic, Program } from "typescript/sync";
import { typescriptName } from "../../file-names.ts";
import { UsageError } from "../api.ts";
import { describeError } from "./tsconfig.ts";

export class UnreadableFiles extends UsageError {
  /** One line for each file, by its absolute path. */
  readonly reasons: ReadonlyMap<string, string>;

  constructor(reasons: ReadonlyMap<string, string>) {
    super([...reasons.values()].join("\n"));
    this.reasons = reasons;
  }
}

/** Octal literals and escapes, and decimals with a leading zero. JavaScript allows them outside strict mode. */
const sloppyCodes = new Set([1121, 1487, 1488, 1489]);

/** Throws `UnreadableFiles`. */
export function checkReadable(program: Program, sources: readonly SourceFile[], cwd: string): void {
  const reasons = new Map<string, string>();
  const errors = sources.length > 0 ? program.getSyntacticDiagnostics(sources.map((source) => source.fileName)) : [];
  for (const error of errors.filter((found) => !isSloppyJavaScript(found))) {
    const file = resolve(error.fileName!);
    // Later errors in a file are mostly echoes of its first.
    if (!reasons.has(file)) reasons.set(file, describeError(error, "syntax error", cwd, cwd));
  }
  if (reasons.size > 0) throw new UnreadableFiles(reasons);
}

function isSloppyJavaScript({ code, fileName }: Diagnostic): boolean {
  return sloppyCodes.has(code) && !typescriptName.test(fileName!);
}
