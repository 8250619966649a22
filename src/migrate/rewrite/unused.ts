// Removes the constants and imports that only the frees used: under `noUnusedLocals` they would be errors.
import * as ts from "typescript/ast";
import { boundNames } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";
import { isPure } from "./effects.ts";
import type { StatementList } from "./syntax.ts";

/** Changes `code`, the new text of each of the statements of `list`. */
export function dropUnused(list: StatementList, code: (string[] | undefined)[], facts: Facts): void {
  const { statements } = list;
  // Other scripts see a script's names, and other cases a case's.
  if (ts.isSourceFile(list) ? !ts.isExternalModule(list) : !ts.isBlock(list)) return;
  if (code.every((replacement) => replacement === undefined)) return;
  const old = statements.map((statement) => statement.getText());
  for (let i = statements.length - 1; i >= 0; i--) {
    const statement = statements[i];
    const occurs = (name: string, textOf: (j: number) => string): boolean => {
      const word = new RegExp(
        `(?<![\\p{ID_Continue}$]|[^.]\\.)${name.replaceAll("$", "\\$")}(?![\\p{ID_Continue}$])`,
        "u",
      );
      return statements.some((_, j) => j !== i && word.test(textOf(j)));
    };
    const fellOutOfUse = (name: string): boolean =>
      !occurs(name, (j) => code[j]?.join("\n") ?? old[j]) && occurs(name, (j) => old[j]);
    if (ts.isImportDeclaration(statement)) code[i] = withoutSpecifiers(statement, fellOutOfUse);
    if (!ts.isVariableStatement(statement) || statement.getModifiers()?.length) continue;
    const { declarations, flags } = statement.declarationList;
    const isDead = ({ name, initializer }: ts.VariableDeclaration): boolean =>
      !ts.isArrayBindingPattern(name) &&
      boundNames(name).every(({ text }) => fellOutOfUse(text)) &&
      !!initializer &&
      isPure(name, facts) &&
      isPure(initializer, facts);
    if ((flags & ts.NodeFlags.BlockScoped) === ts.NodeFlags.Const && declarations.every(isDead)) code[i] = [];
  }
}

function withoutSpecifiers(statement: ts.ImportDeclaration, isUnused: (name: string) => boolean): string[] | undefined {
  const named = statement.importClause?.namedBindings;
  // Loading a library may set it up.
  const bare = [`import ${statement.getSourceFile().text.slice(statement.moduleSpecifier.getStart(), statement.end)}`];
  if (!named || !ts.isNamedImports(named)) return undefined;
  const { elements } = named;
  const kept = elements.filter(({ name }) => !isUnused(name.text));
  if (kept.length === elements.length) return undefined;
  const { text } = statement.getSourceFile();
  if (kept.length === 0 && !statement.importClause!.name) return bare;
  const list = kept.map((element, i) => text.slice(i === 0 ? element.getStart() : element.pos, element.end)).join(",");
  return [
    text.slice(statement.getStart(), elements[0].getStart()) + list + text.slice(elements.at(-1)!.end, statement.end),
  ];
}
