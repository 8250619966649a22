// Questions about syntax that every pass asks.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";

export type FunctionNode =
  | ts.FunctionDeclaration
  | ts.FunctionExpression
  | ts.ArrowFunction
  | ts.MethodDeclaration
  | ts.ConstructorDeclaration
  | ts.GetAccessorDeclaration
  | ts.SetAccessorDeclaration;
export type ClassNode = ts.ClassDeclaration | ts.ClassExpression;
export type CallNode = ts.CallExpression | ts.NewExpression | ts.TaggedTemplateExpression;
export type AccessNode = ts.PropertyAccessExpression | ts.ElementAccessExpression;

const FUNCTIONS = new Set([
  K.FunctionDeclaration,
  K.FunctionExpression,
  K.ArrowFunction,
  K.MethodDeclaration,
  K.Constructor,
  K.GetAccessor,
  K.SetAccessor,
]);
const TRANSPARENT = new Set([
  K.ParenthesizedExpression,
  K.AsExpression,
  K.TypeAssertionExpression,
  K.SatisfiesExpression,
  K.NonNullExpression,
]);
const TYPE_ONLY = new Set([
  K.InterfaceDeclaration,
  K.TypeAliasDeclaration,
  K.TypeParameter,
  K.IndexSignature,
  K.ImportDeclaration,
  K.ExportDeclaration,
  K.ImportEqualsDeclaration,
]);
const LOGICAL = new Set([K.AmpersandAmpersandToken, K.BarBarToken, K.QuestionQuestionToken]);
const LOGICAL_ASSIGNMENT = new Set([
  K.AmpersandAmpersandEqualsToken,
  K.BarBarEqualsToken,
  K.QuestionQuestionEqualsToken,
]);

export const isFunction = (node: Node): node is FunctionNode => FUNCTIONS.has(node.kind);
export const isClosure = (node: Node): node is ts.ArrowFunction | ts.FunctionExpression =>
  node.kind === K.ArrowFunction || node.kind === K.FunctionExpression;
export const isClass = (node: Node): node is ClassNode =>
  node.kind === K.ClassDeclaration || node.kind === K.ClassExpression;
export const isCall = (node: Node): node is CallNode =>
  node.kind === K.CallExpression || node.kind === K.NewExpression || node.kind === K.TaggedTemplateExpression;
export const isAccess = (node: Node): node is AccessNode =>
  node.kind === K.PropertyAccessExpression || node.kind === K.ElementAccessExpression;
export const isPattern = (node: Node): node is ts.BindingPattern =>
  node.kind === K.ObjectBindingPattern || node.kind === K.ArrayBindingPattern;
export const isLiteralHolder = (node: Node): node is ts.ArrayLiteralExpression | ts.ObjectLiteralExpression =>
  node.kind === K.ArrayLiteralExpression || node.kind === K.ObjectLiteralExpression;
/** Parentheses and type assertions, which leave a value as it is. */
export const isTransparent = (node: Node): node is ts.ParenthesizedExpression => TRANSPARENT.has(node.kind);
export const isLogical = (node: ts.BinaryExpression): boolean => LOGICAL.has(node.operatorToken.kind);
export const isLogicalAssignment = (node: ts.BinaryExpression): boolean =>
  LOGICAL_ASSIGNMENT.has(node.operatorToken.kind);

/** `a ?? b` or `a || b`. */
export function isFallback(node: Node): boolean {
  return ts.isBinaryExpression(node) && isLogical(node) && node.operatorToken.kind !== K.AmpersandAmpersandToken;
}

export function isAssignment(node: Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && ts.isAssignmentOperator(node.operatorToken.kind);
}

export function hasModifier(node: Node, kind: K): boolean {
  return (node as { modifiers?: readonly Node[] }).modifiers?.some((each) => each.kind === kind) ?? false;
}

export const isAsync = (node: Node): boolean => hasModifier(node, K.AsyncKeyword);
export const isStatic = (node: Node): boolean => hasModifier(node, K.StaticKeyword);
export const isGenerator = (node: Node): boolean =>
  isFunction(node) && (node as ts.FunctionDeclaration).asteriskToken !== undefined;

export function isParameterProperty(node: ts.ParameterDeclaration): boolean {
  return node.modifiers?.some((each) => each.kind !== K.Decorator) ?? false;
}

/** Whether the node leaves nothing behind at run time, or nothing that owns anything. */
export function isErased(node: Node): boolean {
  const { kind } = node;
  if (kind >= K.FirstTypeNode && kind <= K.LastTypeNode) return true;
  if (TYPE_ONLY.has(kind) || node.flags & (ts.NodeFlags.Ambient | ts.NodeFlags.Reparsed)) return true;
  if (kind === K.HeritageClause) return (node as ts.HeritageClause).token === K.ImplementsKeyword;
  return FUNCTIONS.has(kind) && (node as FunctionNode).body === undefined;
}

export function unwrap(node: Node): Node {
  while (isTransparent(node)) node = node.expression;
  return node;
}

/** The outermost parenthesis or assertion around `node`. */
export function rewrap(node: Node): Node {
  while (isTransparent(node.parent)) node = node.parent;
  return node;
}

/** The operands whose value an expression may take, or nothing if it makes its own. */
export function branchesOf(node: Node): Node[] | undefined {
  if (isTransparent(node)) return [node.expression];
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
  if (!ts.isBinaryExpression(node)) return undefined;
  if (isLogical(node) || isLogicalAssignment(node)) return [node.left, node.right];
  const operator = node.operatorToken.kind;
  return operator === K.CommaToken || operator === K.EqualsToken ? [node.right] : undefined;
}

export function leavesOf(node: Node): Node[] {
  const leaves: Node[] = [];
  for (const stack = [node]; stack.length > 0;) {
    const next = stack.pop()!;
    const branches = branchesOf(next);
    if (branches === undefined) leaves.push(next);
    else stack.push(...branches.reverse());
  }
  return leaves;
}

export function calleeOf(call: CallNode): Node {
  return ts.isTaggedTemplateExpression(call) ? call.tag : call.expression;
}

export function argumentsOf(call: CallNode): Node[] {
  if (!ts.isTaggedTemplateExpression(call)) return [...(call.arguments ?? [])];
  return ts.isTemplateExpression(call.template) ? call.template.templateSpans.map((span) => span.expression) : [];
}

/** A function's parameters, without the `this` that only gives a type. */
export function parametersOf(node: FunctionNode): ts.ParameterDeclaration[] {
  return [...node.parameters].filter(({ name }) => !ts.isIdentifier(name) || name.text !== "this");
}

export function isCallee(node: Node): boolean {
  const outer = rewrap(node);
  return isCall(outer.parent) && calleeOf(outer.parent) === outer;
}

/** The key that a property name stands for, if it is known without running anything. */
export function keyOf(name: Node): string | undefined {
  if (ts.isComputedPropertyName(name)) return ts.isIdentifier(name.expression) ? undefined : keyOf(name.expression);
  if (ts.isIdentifier(name) || ts.isPrivateIdentifier(name) || ts.isStringLiteral(name)) return name.text;
  if (ts.isNoSubstitutionTemplateLiteral(name)) return name.text;
  return ts.isNumericLiteral(name) ? String(Number(name.text)) : undefined;
}

/** The member that an access names. A well-known symbol is written as `[iterator]`. */
export function memberName(node: AccessNode): string | undefined {
  if (ts.isPropertyAccessExpression(node)) return node.name.text;
  const key = node.argumentExpression;
  if (ts.isPropertyAccessExpression(key) && keyOf(key.expression) === "Symbol") return `[${key.name.text}]`;
  return ts.isIdentifier(key) ? undefined : keyOf(key);
}

/** Whether the node is being assigned to, alone or as part of a pattern. */
export function isTarget(node: Node): boolean {
  const outer = rewrap(node);
  const { parent } = outer;
  switch (parent.kind) {
    case K.BinaryExpression:
      return isAssignment(parent) && parent.left === outer;
    case K.PrefixUnaryExpression:
    case K.PostfixUnaryExpression: {
      const { operator } = parent as ts.PrefixUnaryExpression;
      return operator === K.PlusPlusToken || operator === K.MinusMinusToken;
    }
    case K.ForOfStatement:
    case K.ForInStatement:
      return (parent as ts.ForOfStatement).initializer === outer;
    case K.ArrayLiteralExpression:
      return isTarget(parent);
    case K.SpreadElement:
    case K.SpreadAssignment:
      return isLiteralHolder(parent.parent) && isTarget(parent.parent);
    case K.ShorthandPropertyAssignment:
      return (parent as ts.ShorthandPropertyAssignment).name === outer && isTarget(parent.parent);
    case K.PropertyAssignment:
      return (parent as ts.PropertyAssignment).initializer === outer && isTarget(parent.parent);
    default:
      return false;
  }
}

/** The identifiers that a binding name declares. */
export function boundNames(name: Node | undefined): ts.Identifier[] {
  if (name === undefined) return [];
  if (ts.isIdentifier(name)) return [name];
  return isPattern(name) ? name.elements.flatMap((element) => boundNames((element as ts.BindingElement).name)) : [];
}

/** One element of a binding pattern or of an assignment pattern. */
export interface Element {
  node: Node;
  key?: Node;
  /** Absent for a hole. */
  target?: Node;
  fallback?: Node;
  rest?: boolean;
}

export const isAnyPattern = (node: Node | undefined): node is Node =>
  node !== undefined && (isPattern(node) || isLiteralHolder(node));
export const isArrayPattern = (node: Node): boolean =>
  node.kind === K.ArrayBindingPattern || node.kind === K.ArrayLiteralExpression;

export function elementsOf(pattern: Node): Element[] {
  const withFallback = (node: Node): Pick<Element, "target" | "fallback"> =>
    isAssignment(node) ? { target: node.left, fallback: node.right } : { target: node };
  const nodes: readonly Node[] = ts.isObjectLiteralExpression(pattern)
    ? pattern.properties
    : (pattern as ts.ArrayBindingPattern).elements;
  return nodes.map((node): Element => {
    if (ts.isBindingElement(node))
      return {
        node,
        key: node.propertyName,
        target: node.name,
        fallback: node.initializer,
        rest: node.dotDotDotToken !== undefined,
      };
    if (ts.isSpreadElement(node) || ts.isSpreadAssignment(node)) return { node, target: node.expression, rest: true };
    if (ts.isShorthandPropertyAssignment(node))
      return { node, target: node.name, fallback: node.objectAssignmentInitializer };
    if (ts.isPropertyAssignment(node)) return { node, key: node.name, ...withFallback(node.initializer) };
    return node.kind === K.OmittedExpression ? { node } : { node, ...withFallback(node) };
  });
}

/** The class that a node is in. */
export function enclosingClass(node: Node): ClassNode {
  let owner = node.parent;
  while (!isClass(owner)) owner = owner.parent;
  return owner;
}

/** The expression after `extends`. */
export function baseOf(node: ClassNode): Node | undefined {
  const clause = node.heritageClauses?.find(({ token }) => token === K.ExtendsKeyword);
  return (clause?.types[0] as ts.ExpressionWithTypeArguments | undefined)?.expression;
}

/** What a chain of property reads starts from. */
export function rootOf(node: Node): Node {
  let root = unwrap(node);
  while (isAccess(root)) root = unwrap(root.expression);
  return root;
}

/** Whether nothing looks at the expression's value. */
export function isDiscarded(node: Node): boolean {
  const { parent } = rewrap(node);
  return ts.isExpressionStatement(parent) || parent.kind === K.VoidExpression;
}

/** Whether `test` holds for `node` or something inside it, outside nested functions. */
export function contains(node: Node, test: (node: Node) => boolean): boolean {
  let found = false;
  walk(node, (each) => !(found ||= test(each)) && !isFunction(each));
  return found;
}

/** The last link of the chain of calls and reads that goes through `link`, or the `await` of that. */
export function endOfChain(link: Node): Node {
  const outer = rewrap(link);
  const { parent } = outer;
  if (isCallee(link) || (isAccess(parent) && parent.expression === outer)) return endOfChain(parent);
  return parent.kind === K.AwaitExpression ? parent : link;
}

/** Whether `test` holds for `root` or for anything inside it. */
export function someNode(root: Node, test: (node: Node) => boolean): boolean {
  let found = false;
  walk(root, (each) => !(found ||= test(each)));
  return found;
}

/**
 * Visits `root` and what is inside it in source order, with no recursion: a long sum or method chain is a deep tree.
 * `visit` returns false to skip a node's children.
 */
export function walk(root: Node, visit: (node: Node) => boolean | void): void {
  const stack = [root];
  const push = (child: Node): void => void stack.push(child);
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (visit(node) === false) continue;
    const first = stack.length;
    node.forEachChild(push);
    for (let low = first, high = stack.length - 1; low < high; low++, high--) {
      const child = stack[low];
      stack[low] = stack[high];
      stack[high] = child;
    }
  }
}

export function isManualFile(source: ts.SourceFile): boolean {
  return /^(#!.*)?\s*\/\/\s*@tsarc manual\b/.test(source.text);
}

/** Whether the node is code, and not a declaration that TypeScript has made out of a JSDoc comment. */
export function isWritten(node: Node): boolean {
  return (node.flags & ts.NodeFlags.Reparsed) === 0;
}

/** TypeScript marks a file as a module for its extension or an option too, and then gives `true` and not a node. */
export function isCommonJs({ fileName, externalModuleIndicator, commonJsModuleIndicator }: ts.SourceFile): boolean {
  return (
    fileName.endsWith(".cjs") || (typeof externalModuleIndicator !== "object" && commonJsModuleIndicator !== undefined)
  );
}

function saysUseStrict(statements: readonly Node[]): boolean {
  for (const each of statements) {
    if (!ts.isExpressionStatement(each) || !ts.isStringLiteral(each.expression)) break;
    if (each.expression.text === "use strict") return true;
  }
  return false;
}

/** Whether the node is JavaScript that runs outside strict mode. */
export function isSloppy(node: Node): boolean {
  const { fileName, externalModuleIndicator, statements } = node.getSourceFile();
  const isScript = fileName.endsWith(".cjs") || (/\.jsx?$/.test(fileName) && externalModuleIndicator === undefined);
  if (!isScript || saysUseStrict(statements)) return false;
  for (let each = node; each.parent !== undefined; each = each.parent)
    if (isClass(each) || (ts.isBlock(each) && isFunction(each.parent) && saysUseStrict(each.statements))) return false;
  return true;
}
