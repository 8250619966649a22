// Jest expects its transform to move `jest.mock(…)` above the imports. That is done before compiling, so that the
// compiler sees the statements in the order in which they run.
import { resolve } from "node:path";
import MagicString from "magic-string";
import * as ts from "typescript/ast";
import type { Module, Modules } from "../host/modules.ts";

const mockMethods = new Set(["mock", "unmock", "deepUnmock", "enableAutomock", "disableAutomock"]);

export class MockHoister {
  readonly #modules: Modules;
  /** For each file that has been looked at, the moves that it needs, if any. */
  readonly #moves = new Map<string, MagicString | undefined>();

  constructor(modules: Modules) {
    this.#modules = modules;
  }

  compile(file: string, text: string): { module?: Module; moves?: MagicString } {
    if (this.#moves.get(file)?.original !== text.replace(/^\uFEFF/, "")) {
      this.#moves.delete(file);
      this.#modules.edit(file, undefined);
    }
    const module = this.#modules.compile(file, text);
    if (!module || this.#moves.has(file)) return { module, moves: this.#moves.get(file) };
    // Each round of edits costs an analysis of the project, so all the files are done in one.
    for (const source of [module.source, ...module.program.sources]) {
      const name = resolve(source.fileName);
      if (this.#moves.has(name)) continue;
      this.#moves.set(name, hoistMocks(source));
      this.#modules.edit(name, this.#moves.get(name)?.toString());
    }
    return { module: this.#modules.compile(file, text), moves: this.#moves.get(file) };
  }
}

/** Returns nothing if no statement has to move. */
function hoistMocks({ statements, text }: ts.SourceFile): MagicString | undefined {
  if (!statements.some(isMockCall)) return undefined;
  const goesFirst = (statement: ts.Statement): boolean =>
    isMockCall(statement) || importsJest(statement) || isConstantForMocks(statement);
  const first = statements.find((statement) => !goesFirst(statement) && !isDirective(statement));
  const late = statements.filter((statement) => first && statement.pos > first.pos && goesFirst(statement));
  if (late.length === 0) return undefined;
  const edits = new MagicString(text);
  for (const statement of late) {
    // Neither the statement nor what it leaves behind may run into its new neighbour.
    edits.appendLeft(statement.getStart(), ";").appendLeft(statement.end, ";");
    edits.move(statement.getStart(), statement.end, first!.getStart());
  }
  return edits;
}

function isMockCall(statement: ts.Statement): boolean {
  const isChain = (node: ts.Node): boolean => {
    if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return false;
    const { expression: receiver, name } = node.expression;
    return mockMethods.has(name.text) && ((ts.isIdentifier(receiver) && receiver.text === "jest") || isChain(receiver));
  };
  return ts.isExpressionStatement(statement) && isChain(statement.expression);
}

function importsJest(statement: ts.Statement): boolean {
  return ts.isImportDeclaration(statement) && statement.moduleSpecifier.getText().slice(1, -1) === "@jest/globals";
}

/** By Jest's convention, a mock's factory may read a constant whose name starts with `mock`. */
function isConstantForMocks(statement: ts.Statement): boolean {
  const isConstant = (node: ts.Node): boolean =>
    ts.isLiteralExpression(node) ||
    ts.isArrowFunction(node) ||
    ts.isFunctionExpression(node) ||
    [ts.SyntaxKind.TrueKeyword, ts.SyntaxKind.FalseKeyword, ts.SyntaxKind.NullKeyword].includes(node.kind) ||
    (ts.isArrayLiteralExpression(node) && node.elements.every(isConstant)) ||
    (ts.isObjectLiteralExpression(node) &&
      node.properties.every((property) => ts.isPropertyAssignment(property) && isConstant(property.initializer)));
  return (
    ts.isVariableStatement(statement) &&
    statement.declarationList.declarations.every(
      ({ name, initializer }) => /^mock/i.test(name.getText()) && initializer !== undefined && isConstant(initializer),
    )
  );
}

function isDirective(statement: ts.Statement): boolean {
  return ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression);
}
