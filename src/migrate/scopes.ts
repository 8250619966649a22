// Unwraps a call that only runs its callback in a scope of frees.
import * as ts from "typescript/ast";
import { isClosure, unwrap } from "../compiler/syntax.ts";
import type { Rewriter } from "./rewriter.ts";
import { canSplice, clashes, descendants, enclosingFunction, fitted } from "./syntax.ts";

/** The call as an expression. */
export function unscopedValue(call: ts.CallExpression, rewriter: Rewriter): string {
  const callback = unwrap(call.arguments.at(-1)!);
  if (!isClosure(callback)) {
    const text = rewriter.text(callback);
    return ts.isLeftHandSideExpression(callback) ? `${text}()` : `(${text})()`;
  }
  const body = plainBody(call, rewriter);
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
  const before = rewriter.layout.text.slice(callback.getStart(), callback.body!.getStart());
  const head =
    callback.parameters.length === 0 ? before : before.replace(/^(async\s*)?(function\s*)?[^]*?(=>\s*)?$/, "$1$2() $3");
  return `(${head}${rewriter.text(callback.body!)})()`;
}

/** The callback's own statements, for a statement that is the call or returns it. Nothing, if they cannot stand there. */
export function unscopedStatements(
  statement: ts.Node,
  call: ts.CallExpression,
  rewriter: Rewriter,
): string[] | undefined {
  const body = plainBody(call, rewriter);
  if (!body || !ts.isBlock(body)) return undefined;
  const inside = descendants(body, true);
  // A `var` would move to the enclosing function.
  if (inside.some((node) => ts.isVariableDeclarationList(node) && !(node.flags & ts.NodeFlags.BlockScoped)))
    return undefined;
  const last = body.statements.at(-1);
  const fits = ts.isReturnStatement(statement)
    ? last !== undefined && (ts.isReturnStatement(last) || ts.isThrowStatement(last))
    : !inside.some(ts.isReturnStatement);
  if (!fits) return undefined;
  const text = rewriter.text(body);
  // Spliced into the module, its constants would never be freed.
  const isSpliced =
    canSplice(body, statement) && !(ts.isSourceFile(enclosingFunction(statement)) && ts.isSourceFile(statement.parent));
  return isSpliced ? rewriter.layout.unwrapped(text, body, statement) : [text];
}

/** The body of a callback that behaves the same when it is written in place. */
function plainBody(call: ts.CallExpression, rewriter: Rewriter): ts.ConciseBody | undefined {
  const callback = unwrap(call.arguments.at(-1)!);
  if (!isClosure(callback) || callback.getModifiers()?.length || rewriter.facts.manualUse(call) !== "runsCallback")
    return undefined;
  if (ts.isArrowFunction(callback)) return callback.body;
  const usesOwn = (node: ts.Node): boolean =>
    node.kind === ts.SyntaxKind.ThisKeyword || (ts.isIdentifier(node) && node.text === "arguments");
  return callback.name || callback.asteriskToken || descendants(callback).some(usesOwn) ? undefined : callback.body;
}
