// `tsc` drops the types from an export list, and loads no module for them. Stripping one file at a time does not.
import MagicString from "magic-string";
import type * as ts from "typescript/ast";
import { exportedTypes, exportSpecifiers } from "../compiler/types/exported-types.ts";
import type { OpenProgram } from "../compiler/types/program.ts";

/** `code` is what `source` compiled to. What goes becomes spaces, so that source maps stay right. */
export function withoutTypeExports(program: OpenProgram, source: ts.SourceFile, code: string): string {
  const types = exportedTypes(program, source);
  if (types.size === 0) return code;
  const body = code.replace(/^\uFEFF/, "");
  const edits = new MagicString(body);
  const blank = (start: number, end: number): void =>
    void edits.update(start, end, body.slice(start, end).replaceAll(/[^\r\n]/g, " "));
  const isType = ({ isTypeOnly, name }: ts.ExportSpecifier): boolean => isTypeOnly || types.has(name.text);
  program.typescript.withTree(source.fileName, body, (tree) => {
    for (const specifier of exportSpecifiers(tree).filter(isType)) {
      const list = specifier.parent as ts.NamedExports;
      const next = list.elements.at(list.elements.indexOf(specifier) + 1);
      blank(specifier.getStart(), next?.getStart() ?? list.end - 1);
      const { moduleSpecifier } = list.parent as ts.ExportDeclaration;
      if (moduleSpecifier && list.elements.every(isType)) blank(list.end, moduleSpecifier.end);
    }
  });
  return code.slice(0, code.length - body.length) + edits.toString();
}
