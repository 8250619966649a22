// The lower pass, for one file: its top level, and the import and declarations that the output adds.
import { initSync, parse } from "cjs-module-lexer";
import type * as ts from "typescript/ast";
import { type Code, quote } from "../emit/code.ts";
import { isCommonJs, isWritten } from "../syntax.ts";
import { Builder } from "./builder.ts";
import type { FileLowering } from "./file.ts";
import { afterDirectives } from "./functions.ts";
import { lowerStatements } from "./statements.ts";

export function importOf(source: ts.SourceFile, name: string, runtime: string): string {
  return isCommonJs(source)
    ? `const ${name} = require(${quote(runtime)}); `
    : `import * as ${name} from ${quote(runtime)}; `;
}

/** Tells the runtime which libraries the project may meet, before any of the module's own code runs. */
function setUp({ analysis, notes, prefix, scopes }: FileLowering): string {
  const libraries = new Set([analysis.notebook.named("standard")!, ...analysis.libraries]);
  const refreshes = scopes.calls.some((call) => analysis.calleeOf(call).name.split(".").at(-1) === "refresh");
  const names = [...libraries].map((each) => notes.library(each));
  return `${prefix}arc.recognise(${names.join(", ")}); ${refreshes ? `${prefix}arc.timersRefresh(); ` : ""}`;
}

/** Node finds the names that a CommonJS module exports by the look of its text, which counting changes. */
function exportHints(source: ts.SourceFile): string {
  if (!isCommonJs(source) || !/\.c?js$/.test(source.fileName)) return "";
  initSync();
  const { exports, reexports } = parse(source.text);
  const hints = [
    ...exports.map((name) => `exports[${quote(name)}] = 0`),
    ...(reexports.length > 0
      ? [`module.exports = { ${reexports.map((name) => `...require(${quote(name)})`).join(", ")} }`]
      : []),
  ];
  return hints.length === 0 ? "" : `\n;0 && (${hints.join(", ")});`;
}

export function lowerModule(file: FileLowering, runtime: string): Code {
  const { source } = file.scopes;
  const b = new Builder(file, file.scopes.units.get(source)!, true);
  const first = source.statements.find(isWritten);
  const [statements, start, separator] = afterDirectives(source.statements, first?.getStart() ?? 0);
  const body = lowerStatements(b, statements, start, source.text.length);
  const preamble = (): string => {
    file.usesRuntime ||=
      b.frameSize() > 0 || (/\.refresh\(/.test(source.text) && file.analysis.usesEntryPoint("timer"));
    // A leak check fails if the runtime was never loaded, which it takes to mean that the compiler was left out.
    file.usesRuntime ||= /["']tsarc\/testing["']/.test(source.text);
    const frame =
      b.frameSize() > 0
        ? [
            `${b.frame} = ${b.name("arc")}.frame(${b.frameSize()})`,
            `${b.name("job")} = { slots: ${b.frame}, suspended: true }`,
          ]
        : [];
    const variables = [...frame, ...b.stashes, ...file.moduleBoxes];
    const text =
      (file.usesRuntime ? importOf(source, b.name("arc"), runtime) + setUp(file) : "") +
      (variables.length > 0 ? `var ${variables.join(", ")}; ` : "");
    return text === "" ? "" : separator + text;
  };
  return [
    { start: 0, end: start },
    { last: preamble },
    body,
    { last: () => file.notes.declarations + (file.usesRuntime ? exportHints(source) : "") },
  ];
}
