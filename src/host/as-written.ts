// TypeScript 7 always writes strict mode and its import helpers. This takes them out again where they would change what
// a program does. Each becomes spaces, so that source maps stay right.
import MagicString from "magic-string";
import * as ts from "typescript/ast";
import { walk } from "../compiler/syntax.ts";
import type { CompiledFile } from "../compiler/api.ts";
import type { TypeScript } from "../compiler/types/process.ts";
import { typescriptName } from "../file-names.ts";
import type { EmitOptions } from "./options.ts";

/** How compiled code gets the runtime, and under what name. Its two forms have the same length. */
export const runtimeImport: RegExp = /(?:import \* as|const) (\$+arc) (?:from |= require\()"tsarc\/runtime"\)?;/;

const importHelper = /^(tslib_\d+\.)?__import(Star|Default)$/;

/** `text` is what TypeScript emitted for `source` under `options`. */
export function asWritten(typescript: TypeScript, text: string, source: ts.SourceFile, options: EmitOptions): string {
  const isTypeScript = typescriptName.test(source.fileName);
  const isSloppy = (!isTypeScript || options.alwaysStrict === false) && !hasModuleSyntax(source) && !saysStrict(source);
  const result = isSloppy ? text.replace(/(?<=^\uFEFF?(#!.*\s+)?)"use strict";/, blank) : text;
  if (!isTypeScript || options.esModuleInterop === true) return result;
  // Where the option is in doubt, both ways of importing a function work: `import * as f` and `import f`.
  const namespaces = new Set(source.statements.flatMap(namespaceOf));
  return withoutImportHelpers(
    typescript,
    result,
    ({ parent }) =>
      options.esModuleInterop === false || (ts.isVariableDeclaration(parent) && namespaces.has(parent.name.getText())),
  );
}

/** For a script that runs as CommonJS, where an `import` would turn on strict mode. The source map stays right. */
export function withRequire(source: ts.SourceFile, compiled: CompiledFile): CompiledFile {
  if (typescriptName.test(source.fileName) || hasModuleSyntax(source)) return compiled;
  const code = compiled.code.replace(runtimeImport, (_, name: string) => `const ${name} = require("tsarc/runtime");`);
  return { ...compiled, code };
}

/** Whether the file imports or exports in the syntax of ES modules or of TypeScript. */
export function hasModuleSyntax({ statements }: ts.SourceFile): boolean {
  return statements.some(
    (statement) =>
      ts.isImportDeclaration(statement) ||
      ts.isExportDeclaration(statement) ||
      ts.isExportAssignment(statement) ||
      (ts.isImportEqualsDeclaration(statement) && ts.isExternalModuleReference(statement.moduleReference)) ||
      (statement as { modifiers?: readonly ts.Node[] }).modifiers?.some(
        ({ kind }) => kind === ts.SyntaxKind.ExportKeyword,
      ),
  );
}

function saysStrict({ statements }: ts.SourceFile): boolean {
  for (const statement of statements) {
    if (!ts.isExpressionStatement(statement) || !ts.isStringLiteral(statement.expression)) break;
    if (statement.expression.text === "use strict") return true;
  }
  return false;
}

function namespaceOf(statement: ts.Statement): string[] {
  const bindings = ts.isImportDeclaration(statement) ? statement.importClause?.namedBindings : undefined;
  return bindings && ts.isNamespaceImport(bindings) ? [bindings.name.text] : [];
}

function withoutImportHelpers(typescript: TypeScript, text: string, isUnwanted: (call: ts.Node) => boolean): string {
  if (!text.includes("__import")) return text;
  const body = text.replace(/^\uFEFF/, "");
  const edits = new MagicString(body);
  const visit = (node: ts.Node): void => {
    const callee = ts.isCallExpression(node) && !ts.isParenthesizedExpression(node.expression) && node.expression;
    if (callee && importHelper.test(callee.getText()) && isUnwanted(node))
      edits.update(callee.getStart(), callee.end, blank(callee.getText()));
  };
  typescript.withTree("output.js", body, (tree) => walk(tree, visit));
  return text.slice(0, text.length - body.length) + edits.toString();
}

function blank(text: string): string {
  return " ".repeat(text.length);
}
