// Gives diagnostics to a bundler in the form that it shows best.
import { relative } from "node:path";
import type { PartialMessage } from "esbuild";
import type { UnpluginContext, UnpluginContextMeta, UnpluginMessage } from "unplugin";
import type { Diagnostic } from "../compiler/api.ts";
import type { Warnings } from "../host/modules.ts";

type Framework = UnpluginContextMeta["framework"];

/** Returns whether the module may be bundled. */
export function reportErrors(
  context: UnpluginContext,
  framework: Framework,
  diagnostics: Diagnostic[],
  cwd: string,
): boolean {
  const [first, ...others] = diagnostics.filter(({ severity }) => severity === "error");
  if (first === undefined) return true;
  // webpack takes no position from a loader.
  const texts = [framework === "webpack" ? placed(first, cwd) : describe(first), ...others.map((d) => placed(d, cwd))];
  const { file, line, column, code } = first;
  fail(context, framework, {
    message: texts.join("\n"),
    id: framework === "esbuild" ? code : file,
    pluginCode: code,
    loc: { file, line, column: column - 1 },
  });
  return false;
}

/** They may be about any file of the project, so each names its own place. */
export function reportWarnings(context: UnpluginContext, { diagnostics, syntaxErrors }: Warnings, cwd: string): void {
  for (const message of [...diagnostics.map((d) => placed(d, cwd)), ...syntaxErrors])
    context.warn({ message, stack: "" });
}

/** Stops a module from being bundled, with no stack trace. */
export function fail(context: UnpluginContext, framework: Framework, error: UnpluginMessage): void {
  // An error that a loader only emits would leave the uncompiled module in webpack's bundle.
  if (framework === "webpack") throw Object.assign(new Error(error.message), { stack: "", hideStack: true });
  context.error({ stack: "", ...error });
}

/** esbuild counts columns in bytes, and shows only the line that it is given. */
export function esbuildMessage(
  { file, line, start, end, code, message, fix }: Diagnostic,
  source: string,
): PartialMessage {
  const before = source.slice(source.lastIndexOf("\n", start) + 1, start);
  const after = /.*/.exec(source.slice(start))![0];
  const [column, length] = [before, after.slice(0, end - start)].map((text) => Buffer.byteLength(text));
  return {
    text: `${message} [${code}]`,
    location: { file, line, column, length, lineText: before + after },
    notes: [{ text: `fix: ${fix}` }],
  };
}

function placed(diagnostic: Diagnostic, cwd: string): string {
  return `${relative(cwd, diagnostic.file)}:${diagnostic.line}:${diagnostic.column}: ${describe(diagnostic)}`;
}

function describe({ message, code, fix }: Diagnostic): string {
  return `${message} [${code}]\nfix: ${fix}`;
}
