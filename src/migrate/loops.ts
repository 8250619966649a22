// Recognises a loop that frees every element of something.
import * as ts from "typescript/ast";
import { isClosure, unwrap } from "../compiler/syntax.ts";
import type { Facts } from "./facts.ts";
import { descendants, methodCall } from "./syntax.ts";

/** `for (const x of source) body`, or `source.forEach((x) => body)`. */
export interface Loop {
  source: ts.Expression;
  binding: ts.Node | undefined;
  body: ts.Node;
}

export function asLoop(node: ts.Node, facts: Facts): Loop | undefined {
  if (ts.isForOfStatement(node) && !node.awaitModifier && ts.isVariableDeclarationList(node.initializer)) {
    return { source: node.expression, binding: node.initializer.declarations[0].name, body: node.statement };
  }
  const callback = eachCall(node, facts)?.callback;
  if (!callback || !isClosure(callback) || callback.getModifiers()?.length || !callback.body) return undefined;
  return { source: methodCall(node)!.receiver, binding: callback.parameters[0]?.name, body: callback.body };
}

/** The parts of a standard `forEach`, or of a `map` used as one. */
export function eachCall(
  node: ts.Node,
  facts: Facts,
): { source: ts.Expression; name: string; callback: ts.Node } | undefined {
  const method = methodCall(node);
  if (!method || !["forEach", "map"].includes(method.name) || method.call.arguments.length !== 1) return undefined;
  return facts.isStandard(method.call)
    ? { source: method.receiver, name: method.name, callback: unwrap(method.call.arguments[0]) }
    : undefined;
}

export function freesEach({ source, binding, body }: Loop, facts: Facts): boolean {
  const isMap = facts.standardName(facts.typeOf(source)) === "Map";
  const element = binding && isMap && ts.isArrayBindingPattern(binding) ? binding.elements[1]?.name : binding;
  if (!element || !ts.isIdentifier(element)) return false;
  const leaves = (node: ts.Node): boolean => ts.isBreakOrContinueStatement(node) || ts.isReturnStatement(node);
  const isElement = (node: ts.Node): boolean => unwrap(node).getText() === element.text;
  const frees = (node: ts.Node): boolean => {
    if (ts.isBlock(node)) return node.statements.some(frees);
    if (ts.isExpressionStatement(node) || ts.isVoidExpression(node)) return frees(node.expression);
    if (ts.isIfStatement(node)) return isElement(node.expression) && frees(node.thenStatement);
    return facts.freedBy(unwrap(node))?.some(isElement) ?? false;
  };
  return frees(body) && !descendants(body, true).some(leaves);
}

/** Whether going through `source` does nothing but read it. A generator runs code. */
export function isInert(source: ts.Node, facts: Facts): boolean {
  const type = facts.typeOf(source);
  return (
    facts.checker.isTupleType(type) || /^(Readonly)?(Array|Map|Set)(Iterator)?$/.test(facts.standardName(type) ?? "")
  );
}
