// Which names in a file's export lists are only types. No file can tell that alone.
import * as ts from "typescript/ast";
import { SymbolFlags } from "typescript/sync";
import type { OpenProgram } from "./program.ts";

/** The specifiers of the file's export lists that do not say `type`. */
export function exportSpecifiers({ statements }: ts.SourceFile): ts.ExportSpecifier[] {
  return statements
    .filter(ts.isExportDeclaration)
    .flatMap(({ isTypeOnly, exportClause }) =>
      !isTypeOnly && exportClause && ts.isNamedExports(exportClause) ? exportClause.elements : [],
    )
    .filter(({ isTypeOnly }) => !isTypeOnly);
}

export function exportedTypes({ project: { checker } }: OpenProgram, source: ts.SourceFile): Set<string> {
  const names = exportSpecifiers(source).map(({ name }) => name);
  const symbols = names.length === 0 ? [] : checker.getSymbolAtLocation(names);
  const isType = (index: number): boolean => {
    const symbol = symbols[index];
    const { flags = 0 } =
      (symbol && symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol) ?? {};
    return (flags & (SymbolFlags.Type | SymbolFlags.Namespace)) !== 0 && (flags & SymbolFlags.Value) === 0;
  };
  return new Set(names.filter((_, index) => isType(index)).map(({ text }) => text));
}
