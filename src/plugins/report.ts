// Gives diagnostics to a bundler in the form that it shows best.
import { relative } from "node:path";
import type { PartialMessage } from "esbuild";
import type { UnpluginContext, UnpluginContextMeta, UnpluginMessage } from "unplugin";
import type { Diagnostic } from "../compiler/api.ts";

type Framework = UnpluginContextMeta["framework"];

/** Returns whether the module may be bundled. */
export function report(
  context: UnpluginContext,
  framework: Framework,
  diagnostics: Diagnostic[],
  cwd: string,
): boolean {
  const placed = (d: Diagnostic): string => `${relative(cwd, d.file)}:${d.line}:${d.column}: ${describe(d)}`;
  const message = (d: Diagnostic, text: string): UnpluginMessage => ({
    message: text,
    id: framework === "esbuild" ? d.code : d.file,
    pluginCode: d.code,
    loc: { file: d.file, line: d.line, column: d.column - 1 },
    stack: "",
  });
  // webpack takes no position from a loader.
  const single = (d: Diagnostic): UnpluginMessage => message(d, framework === "webpack" ? placed(d) : describe(d));

  const errors = diagnostics.filter(({ severity }) => severity === "error");
  for (const warning of diagnostics) if (warning.severity === "warning") context.warn(single(warning));
  if (errors.length === 0) return true;
  const text = [single(errors[0]).message, ...errors.slice(1).map(placed)].join("\n");
  fail(context, framework, message(errors[0], text));
  return false;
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

function describe({ message, code, fix }: Diagnostic): string {
  return `${message} [${code}]\nfix: ${fix}`;
}
