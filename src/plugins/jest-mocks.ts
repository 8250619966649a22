// Jest expects its transform to move `jest.mock(…)` above the imports. That is done before compiling, so that the
// compiler sees the statements in the order in which they run.
import MagicString from "magic-string";
import * as ts from "typescript/ast";

const mockMethods = new Set(["mock", "unmock", "deepUnmock", "enableAutomock", "disableAutomock"]);

/** Nothing, if no statement has to move. */
export function hoistMocks({ statements, text }: ts.SourceFile): MagicString | undefined {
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
