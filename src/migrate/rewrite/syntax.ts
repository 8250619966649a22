// Questions that syntax alone answers, beyond those that the compiler asks.
import * as ts from "typescript/ast";
import { boundNames, isAccess, isTransparent, walk } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";

const { SyntaxKind: Kind } = ts;

export type StatementList = ts.Node & { statements: readonly ts.Statement[] };

export function isStatementList(node: ts.Node): node is StatementList {
  return "statements" in node && node.statements !== undefined;
}

export function isOperator(node: ts.Node, ...kinds: ts.SyntaxKind[]): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && kinds.includes(node.operatorToken.kind);
}

export function childrenOf(node: ts.Node): ts.Node[] {
  const children: ts.Node[] = [];
  // A JavaScript file's JSDoc types are children that stand outside their parent's text.
  node.forEachChild((child) => {
    if (!(child.flags & ts.NodeFlags.Reparsed)) children.push(child);
  });
  return children;
}

/** `node` and everything in it, in source order. With `ownFunction`, nested functions are left out. */
export function descendants(node: ts.Node, ownFunction = false): ts.Node[] {
  const found: ts.Node[] = [];
  walk(node, (each) => {
    const isSkipped = each.flags & ts.NodeFlags.Reparsed || (ownFunction && each !== node && ts.isFunctionLike(each));
    return !isSkipped && found.push(each) > 0;
  });
  return found;
}

/** Whether the statements of `block` can stand in place of `statement`, with every name keeping its meaning and its lifetime. */
export function canSplice(block: ts.Block, statement: ts.Node, facts: Facts): boolean {
  const list = statement.parent;
  if (!isStatementList(list)) return false;
  const variables = facts.variablesOf(block);
  // A module's variables are never released, and some others only at the end of their block.
  if (variables.length > 0 && (ts.isSourceFile(list) || ts.isModuleBlock(list))) return false;
  const lasts = variables.some(
    (binding) => binding.kind === "using" || facts.lastsToEnd(binding) || facts.isUnsure(binding),
  );
  return !(lasts && list.statements.at(-1) !== statement) && !clashes(block, list);
}

/** Whether a name that `block` declares at its top level occurs elsewhere in `scope` or in the parameters of `scope`. */
export function clashes(block: ts.Block, scope: ts.Node): boolean {
  const declared = new Set(
    block.statements
      .flatMap((statement) => {
        if (ts.isVariableStatement(statement))
          return statement.declarationList.declarations.flatMap((d) => boundNames(d.name));
        const name = ts.isDeclarationStatement(statement) && ts.getNameOfDeclaration(statement);
        return name ? boundNames(name) : [];
      })
      .map(({ text }) => text),
  );
  const owner =
    scope.parent && (ts.isFunctionLike(scope.parent) || ts.isCatchClause(scope.parent) || ts.isCaseBlock(scope.parent));
  return descendants(owner ? scope.parent : scope).some(
    (node) =>
      ts.isIdentifier(node) &&
      declared.has(node.text) &&
      (node.pos < block.pos || node.end > block.end) &&
      !(ts.isPropertyAccessExpression(node.parent) && node.parent.name === node),
  );
}

/** `text`, which is the expression `inner`, with the parentheses that it needs to stand where `replaced` does. */
export function fitted(text: string, inner: ts.Node, replaced: ts.Node): string {
  const { parent } = replaced;
  if (/^(\{|function\b|class\b|async function\b)/.test(text) || isOperator(inner, Kind.CommaToken)) {
    const isArgument = ts.isCallExpression(parent) && parent.expression !== replaced;
    const isSafe =
      !isOperator(inner, Kind.CommaToken) &&
      (isArgument || ts.isReturnStatement(parent) || ts.isVariableDeclaration(parent));
    return isSafe ? text : `(${text})`;
  }
  const isOperand =
    ((isAccess(parent) || ts.isCallExpression(parent) || ts.isNewExpression(parent)) &&
      parent.expression === replaced) ||
    ts.isExpressionWithTypeArguments(parent) ||
    (ts.isBinaryExpression(parent) && parent.operatorToken.kind !== Kind.EqualsToken) ||
    (ts.isConditionalExpression(parent) && parent.condition === replaced) ||
    (isTransparent(parent) && !ts.isParenthesizedExpression(parent)) ||
    ts.isTaggedTemplateExpression(parent) ||
    (ts.isUnaryExpression(parent) && !ts.isLeftHandSideExpression(parent));
  const isTight =
    ts.isLeftHandSideExpression(inner) &&
    !ts.isNumericLiteral(inner) &&
    !(ts.isNewExpression(inner) && !inner.arguments);
  return isOperand && !isTight ? `(${text})` : text;
}
