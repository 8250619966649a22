// A freed object can still be compared, or asked its shape, and an empty place cannot. So before a place is cleared,
// this looks at what the code after the free does with it.
import * as ts from "typescript/ast";
import { isAccess, isClosure, unwrap } from "../compiler/syntax.ts";
import { descendants, isOperator, isStatementList, placeKey } from "./syntax.ts";

export type LaterUse =
  /** The next statements store into it or empty it, which releases the old value. */
  "overwritten" | "read" | "none";

const emptiers = new Set(["clear", "delete", "pop", "set", "shift", "splice"]);

/** `element`: only that element of the array `place` is freed. */
export function laterUse(place: string, free: ts.Node, element?: string): LaterUse {
  let isNext = true;
  for (let node = free; node.parent; node = node.parent) {
    const { parent } = node;
    // A callback may run before the statements that follow its call.
    if (ts.isFunctionLike(parent) && !(isClosure(parent) && ts.isCallExpression(parent.parent))) break;
    if (ts.isFunctionLike(parent) || ts.isIterationStatement(parent, false)) isNext = false;
    for (const later of successors(node)) {
      const nodes = descendants(later);
      const mentions = nodes.filter((found) => isMention(found, place, element));
      if (mentions.some((mention) => !isWrite(mention))) return "read";
      isNext &&=
        ts.isExpressionStatement(later) && !nodes.some((n) => ts.isAwaitExpression(n) || ts.isYieldExpression(n));
      if (mentions.length > 0)
        return isNext && mentions.every((m) => isUnconditional(m, later)) ? "overwritten" : "none";
    }
  }
  return "none";
}

/** What runs after `node` within its parent. */
function successors(node: ts.Node): ts.Node[] {
  const { parent } = node;
  if (isStatementList(parent))
    return parent.statements.filter((s) => s.pos >= node.end && !ts.isDeclarationStatement(s));
  if (ts.isTryStatement(parent))
    return [parent.catchClause ?? [], parent.finallyBlock ?? []].flat().filter((p) => p.pos >= node.end);
  return ts.isBinaryExpression(parent) && parent.left === node ? [parent.right] : [];
}

function isMention(node: ts.Node, place: string, element: string | undefined): boolean {
  if (!isAccess(node) && !ts.isIdentifier(node)) return false;
  const { parent } = node;
  if (ts.isPropertyAccessExpression(parent) && parent.name === node) return false;
  if (ts.isPropertyAssignment(parent) && parent.name === node) return false;
  const key = placeKey(node);
  if (key !== place) return isAssigned(node) && (place.startsWith(`${key}.`) || place.startsWith(`${key}[`));
  if (element === undefined) return true;
  if (ts.isElementAccessExpression(parent)) return placeKey(parent) === element;
  return !ts.isPropertyAccessExpression(parent) || parent.name.text !== "length" || isAssigned(parent);
}

function isAssigned(node: ts.Node): boolean {
  return isOperator(node.parent, ts.SyntaxKind.EqualsToken) && unwrap(node.parent.left) === node;
}

function isWrite(mention: ts.Node): boolean {
  const { parent } = mention;
  if (isAssigned(mention) || ts.isDeleteExpression(parent)) return true;
  if (ts.isElementAccessExpression(parent)) return isAssigned(parent) || ts.isDeleteExpression(parent.parent);
  if (!ts.isPropertyAccessExpression(parent)) return false;
  return parent.name.text === "length"
    ? isAssigned(parent)
    : emptiers.has(parent.name.text) && ts.isCallExpression(parent.parent);
}

function isUnconditional(mention: ts.Node, statement: ts.Node): boolean {
  const isStraight = (node: ts.Node): boolean =>
    isAccess(node) ||
    ts.isCallExpression(node) ||
    ts.isDeleteExpression(node) ||
    isOperator(node, ts.SyntaxKind.EqualsToken);
  return ts.findAncestor(mention.parent, (node) => !isStraight(node)) === statement;
}
