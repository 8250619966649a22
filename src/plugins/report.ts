// Gives diagnostics to a bundler in the form that it shows best.
import { relative } from "node:path";
import type { PartialMessage } from "esbuild";
import type { UnpluginContext, UnpluginContextMeta, UnpluginMessage } from "unplugin";
import { type CompiledFile, type Diagnostic, UsageError } from "../compiler/api.ts";
import type { Modules } from "../host/modules.ts";

type Framework = UnpluginContextMeta["framework"];

/** Returns whether the module may be bundled. */
export function reportErrors(
  context: UnpluginContext,
  framework: Framework,
  compiled: CompiledFile,
  cwd: string,
): boolean {
  if (usesLoaders(framework)) throwErrors(compiled, cwd);
  const [first, ...others] = errorsOf(compiled);
  if (first === undefined) return true;
  const texts = [describe(first), ...others.map((other) => placed(other, cwd))];
  const { file, line, column, code } = first;
  fail(context, framework, {
    message: texts.join("\n"),
    id: framework === "esbuild" ? code : file,
    pluginCode: code,
    loc: { file, line, column: column - 1 },
  });
  return false;
}

/** For a host that takes no position with an error. */
export function throwErrors(compiled: CompiledFile, cwd: string): void {
  const errors = errorsOf(compiled);
  if (errors.length > 0) throw plainError(errors.map((error) => placed(error, cwd)).join("\n"));
}

/** The project's warnings. They may be about any file, so each names its own place. */
export function warningTexts(modules: Modules): string[] {
  const { diagnostics, unread } = modules.takeWarnings();
  return [...diagnostics.map((warning) => placed(warning, modules.cwd)), ...unread];
}

/** An error that is shown with no stack trace. */
export function plainError(message: string): Error {
  return Object.assign(new Error(message), { stack: "", hideStack: true });
}

export function withPlainErrors<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof UsageError ? plainError(error.message) : error;
  }
}

/** Stops a module from being bundled, with no stack trace. */
export function fail(context: UnpluginContext, framework: Framework, error: UnpluginMessage): void {
  // An error that a loader only emits would leave the uncompiled module in the bundle.
  if (usesLoaders(framework)) throw plainError(error.message);
  context.error({ stack: "", ...error });
}

export function usesLoaders(framework: Framework): boolean {
  return framework === "webpack" || framework === "rspack";
}

export function errorsOf(compiled: CompiledFile): Diagnostic[] {
  return compiled.diagnostics.filter(({ severity }) => severity === "error");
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
