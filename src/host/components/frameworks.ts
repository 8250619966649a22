// The syntax that a framework's own compiler must find as it was written.
import * as ts from "typescript/ast";

export interface Framework {
  /** A call that stays whole, because the framework reads its arguments or moves them elsewhere. */
  isOpaque(node: ts.Node): boolean;
  /** Makes a test for the nodes that must keep their form, though their operands may be compiled. */
  fixedIn(script: ts.SourceFile, topLevelNames: ReadonlySet<string>): (node: ts.Node) => boolean;
}

/** `defineProps` and the other macros of Vue and of the tools built on it. */
const vueMacro = /^(withDefaults|define(?!Component$|AsyncComponent$|NuxtComponent$|CustomElement$|Store$)[A-Z]\w*)$/;

export const vue: Framework = {
  isOpaque: (node) =>
    ts.isCallExpression(node) && ts.isIdentifier(node.expression) && vueMacro.test(node.expression.text),
  fixedIn: () => (node) => vue.isOpaque(node),
};

const rune = /^\$(state|derived|effect|props|bindable|inspect|host)$/;

export const svelte: Framework = {
  isOpaque: () => false,
  fixedIn(script, topLevelNames) {
    const isRuneCall = (node: ts.Node): boolean => ts.isCallExpression(node) && rune.test(rootName(node.expression));
    const usesRunes = (node: ts.Node): boolean => isRuneCall(node) || node.forEachChild(usesRunes) === true;
    const hasRunes = usesRunes(script);
    // Svelte sees a change to a store, or without runes to a variable, only in an assignment that it can read.
    const isWatched = (name: string): boolean => name.startsWith("$") || (!hasRunes && topLevelNames.has(name));
    return (node) =>
      isRuneCall(node) ||
      isReactiveAssignment(node) ||
      (isMember(node) && isAssigned(node) && isWatched(rootName(node)));
  },
};

/** Svelte declares and orders the variables that a `$:` statement assigns. */
function isReactiveAssignment(node: ts.Node): boolean {
  if (!ts.isBinaryExpression(node) || !isAssigned(node.left)) return false;
  let outer: ts.Node = node;
  while (!ts.isSourceFile(outer.parent) && !ts.isFunctionLikeDeclaration(outer)) outer = outer.parent;
  return ts.isLabeledStatement(outer) && outer.label.text === "$";
}

type Member = ts.PropertyAccessExpression | ts.ElementAccessExpression;

export function isMember(node: ts.Node): node is Member {
  return ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
}

/** Parentheses, and what only says something about a type. */
export function isTransparent(node: ts.Node): node is ts.ParenthesizedExpression {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAsExpression(node) ||
    ts.isSatisfiesExpression(node)
  );
}

/** `a` for `a.b[c].d`, and empty if the chain starts with no name. */
function rootName(node: ts.Node): string {
  if (isMember(node) || isTransparent(node)) return rootName(node.expression);
  return ts.isIdentifier(node) ? node.text : "";
}

/** Whether `node` is the target of an assignment, an update or a `delete`, or is part of a pattern that is one. */
export function isAssigned(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) return parent.left === node && ts.isAssignmentOperator(parent.operatorToken.kind);
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent)) {
    return parent.operator === ts.SyntaxKind.PlusPlusToken || parent.operator === ts.SyntaxKind.MinusMinusToken;
  }
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  if (ts.isPropertyAssignment(parent)) return parent.initializer === node && isAssigned(parent.parent);
  const isPattern =
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isSpreadAssignment(parent);
  return ts.isDeleteExpression(parent) || ((isPattern || isTransparent(parent)) && isAssigned(parent));
}
