// Says what code is worth keeping once the frees in it have gone.
import * as ts from "typescript/ast";
import { SyntaxKind as K } from "typescript/ast";
import { parseFlow } from "../../compiler/classify/flow/platform.ts";
import { contains, isAccess, isAssignment, isClosure, memberName, unwrap } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";
import { notedArguments } from "../trace/library.ts";

const ACTING = new Set([
  K.NewExpression,
  K.TaggedTemplateExpression,
  K.AwaitExpression,
  K.YieldExpression,
  K.DeleteExpression,
  K.PostfixUnaryExpression,
  K.ClassExpression,
  K.JsxElement,
  K.JsxSelfClosingElement,
  K.JsxFragment,
]);

/** `for (const x of source) body`, or `source.forEach((x) => body)`. */
export interface Loop {
  source: ts.Node;
  body: ts.Node;
}

export function isPure(node: ts.Node, facts: Facts): boolean {
  return !contains(node, (part) => actsItself(part, facts));
}

/** Whether evaluating `node`, apart from its operands, can change anything. */
export function actsItself(node: ts.Node, facts: Facts): boolean {
  if (ts.isCallExpression(node)) return !onlyReads(node, facts);
  if (isAccess(node)) return facts.mayBeAccessor(memberName(node), node);
  if (ts.isBindingElement(node)) return facts.mayBeAccessor((node.propertyName ?? node.name)?.getText(), node);
  if (ts.isSpreadElement(node)) return !isInert(node.expression, facts);
  if (ts.isArrayBindingPattern(node)) return !facts.isCollection(node);
  if (ts.isPrefixUnaryExpression(node)) return node.operator === K.PlusPlusToken || node.operator === K.MinusMinusToken;
  return isAssignment(node) || ACTING.has(node.kind);
}

/** A loop that does nothing but run its body. */
export function asLoop(node: ts.Node, facts: Facts): Loop | undefined {
  if (ts.isForOfStatement(node)) {
    const { awaitModifier, initializer, expression, statement } = node;
    const declares =
      ts.isVariableDeclarationList(initializer) &&
      (initializer.flags & ts.NodeFlags.BlockScoped) < ts.NodeFlags.Using &&
      initializer.flags & ts.NodeFlags.BlockScoped;
    const isIdle = !awaitModifier && declares && isPure(initializer, facts) && isInert(expression, facts);
    return isIdle ? { source: expression, body: statement } : undefined;
  }
  if (!ts.isCallExpression(node) || node.arguments.length !== 1) return undefined;
  const [callee, callback] = [unwrap(node.expression), unwrap(node.arguments[0])];
  const note = facts.isPlatform(node) ? facts.notedAt(node)?.note : undefined;
  if (!note || note.via || !isAccess(callee) || !facts.isCollection(callee.expression) || !isClosure(callback))
    return undefined;
  const [[, { callback: visits }]] = notedArguments(note, { receiver: [], values: [[]] });
  const isIdle =
    visits &&
    visits.result !== "latest" &&
    !callback.getModifiers()?.length &&
    callback.parameters.every((each) => isPure(each, facts));
  return isIdle ? { source: callee.expression, body: callback.body! } : undefined;
}

/** Whether a `for` statement's head changes nothing but its own counter. */
export function onlyCounts({ initializer, condition, incrementor }: ts.ForStatement, facts: Facts): boolean {
  if (!initializer || !condition || !incrementor || !(initializer.flags & ts.NodeFlags.Let)) return false;
  const counter = (initializer as ts.VariableDeclarationList).declarations[0].name.getText();
  const isStep = ts.isPostfixUnaryExpression(incrementor) || ts.isPrefixUnaryExpression(incrementor);
  return isStep && incrementor.operand.getText() === counter && isPure(initializer, facts) && isPure(condition, facts);
}

/** Whether going through `source` only reads it. A generator runs code, and an iterator is used up. */
function isInert(source: ts.Node, facts: Facts): boolean {
  const node = unwrap(source);
  return facts.isCollection(source) || (ts.isCallExpression(node) && onlyReads(node, facts));
}

/** Whether the call is a method of a collection that neither changes it nor calls back. */
function onlyReads(call: ts.CallExpression, facts: Facts): boolean {
  const callee = unwrap(call.expression);
  const note = facts.isPlatform(call) ? facts.notedAt(call)?.note : undefined;
  if (!note || !isAccess(callee) || !facts.isHolder(callee.expression) || facts.takesFunction(call)) return false;
  return !note.via || parseFlow(note.flow ?? "").kind === "iterator";
}
