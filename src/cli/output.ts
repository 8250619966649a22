// What the commands' output has in common.
import type { Diagnostic } from "../compiler/api.ts";
import { formatDiagnostic } from "../compiler/check/format.ts";
import { hasColour } from "../host/output.ts";

export { exitCodes, hasColour } from "../host/output.ts";

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function printDiagnostics(diagnostics: readonly Diagnostic[], stream: NodeJS.WriteStream): void {
  const colour = hasColour(stream);
  for (const diagnostic of diagnostics) stream.write(`${formatDiagnostic(diagnostic, { colour })}\n\n`);
}
