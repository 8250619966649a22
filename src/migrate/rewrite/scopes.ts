// Unwraps a call that only runs its callback in a scope of frees.
import * as ts from "typescript/ast";
import { isClosure, unwrap } from "../../compiler/syntax.ts";
import type { Rewriter } from "./rewriter.ts";
import { canSplice, clashes, descendants, fitted } from "./syntax.ts";

/** Whether the callback takes no scope, and the call has no other operand with an effect. */
export function canUnscope(call: ts.CallExpression): boolean {
  const callback = call.arguments.at(-1);
  if (!callback || ts.isSpreadElement(callback) || !call.arguments.slice(0, -1).every(isName)) return false;
  const inner = unwrap(callback);
  return isClosure(inner) ? inner.parameters.length === 0 : ts.isIdentifier(inner);
}

const isName = (node: ts.Node): boolean => ts.isStringLiteral(node) || ts.isNoSubstitutionTemplateLiteral(node);

/** The call as an expression. */
export function unscopedValue(call: ts.CallExpression, rewriter: Rewriter): string {
  const callback = unwrap(call.arguments.at(-1)!);
  if (!isClosure(callback)) return `${rewriter.text(callback)}()`;
  const body = plainBody(call);
  if (body && !ts.isBlock(body)) {
    const inner = ts.isParenthesizedExpression(body) ? body.expression : body;
    return fitted(rewriter.text(inner), inner, call);
  }
  const isWholeArrow = ts.isArrowFunction(call.parent) && call.parent.body === call;
  if (body && isWholeArrow && !clashes(body, call.parent)) return rewriter.text(body);
  const [only] = body?.statements ?? [];
  if (body?.statements.length === 1 && ts.isReturnStatement(only) && only.expression) {
    return fitted(rewriter.text(only.expression), only.expression, call);
  }
  return `(${rewriter.text(callback)})()`;
}

/** The callback's own statements, for a statement that is the call or returns it, if they can stand there. */
export function unscopedStatements(
  statement: ts.Node,
  call: ts.CallExpression,
  rewriter: Rewriter,
): string[] | undefined {
  const body = plainBody(call);
  if (!body || !ts.isBlock(body)) return undefined;
  const inside = descendants(body, true);
  // A `var` would move to the enclosing function.
  if (inside.some((node) => ts.isVariableDeclarationList(node) && !(node.flags & ts.NodeFlags.BlockScoped)))
    return undefined;
  const last = body.statements.at(-1);
  const list = statement.parent;
  const isLastOfFunction = ts.isBlock(list) && ts.isFunctionLike(list.parent) && list.statements.at(-1) === statement;
  const fits = ts.isReturnStatement(statement)
    ? isLastOfFunction || (last !== undefined && (ts.isReturnStatement(last) || ts.isThrowStatement(last)))
    : !inside.some(ts.isReturnStatement);
  if (!fits) return undefined;
  const text = rewriter.text(body);
  return canSplice(body, statement, rewriter.facts) ? rewriter.layout.unwrapped(text, body, statement) : [text];
}

/** The body of a callback that behaves the same when it is written in place. */
function plainBody(call: ts.CallExpression): ts.ConciseBody | undefined {
  const callback = unwrap(call.arguments.at(-1)!);
  if (!isClosure(callback) || callback.getModifiers()?.length || callback.type || call.typeArguments) return undefined;
  if (ts.isArrowFunction(callback)) return callback.body;
  const usesOwn = (node: ts.Node): boolean =>
    node.kind === ts.SyntaxKind.ThisKeyword || (ts.isIdentifier(node) && node.text === "arguments");
  return callback.name || callback.asteriskToken || descendants(callback).some(usesOwn) ? undefined : callback.body;
}
