// Finds the `any` and `unknown` parameters that a function only looks at, as a guard, an assertion or a logger does.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";

/** Whether the call that `argument` is given to is sure not to keep it, or anything in it, untyped. */
export function isOnlyInspected(analysis: Analysis, argument: Node, seen = new Set<Node>()): boolean {
  const outer = ts.isSpreadElement(argument.parent) ? argument.parent : syntax.rewrap(argument);
  const call = outer.parent;
  const index = syntax.isCall(call) ? syntax.argumentsOf(call).indexOf(outer) : -1;
  if (index < 0) return false;
  const callee = analysis.members.callee(call as syntax.CallNode);
  if (callee.kind === "noted") {
    const { via, result, args, rest } = callee.note;
    return (
      callee.notes.name === "standard" &&
      via === undefined &&
      result === undefined &&
      (args?.[index] ?? rest ?? "borrowed") === "borrowed"
    );
  }
  const definition = callee.kind === "project" && callee.exact ? callee.definition : undefined;
  if (definition === undefined) return false;
  if (ts.isSpreadElement(outer) && !syntax.parametersOf(definition).at(index)?.dotDotDotToken) return false;
  return inspects(analysis, definition, index, seen);
}

/** Whether the function only looks at the argument in this position. */
export function inspects(
  analysis: Analysis,
  definition: syntax.FunctionNode,
  index: number,
  seen = new Set<Node>(),
): boolean {
  if (syntax.isAsync(definition) || syntax.isGenerator(definition)) return false;
  const parameters = syntax.parametersOf(definition);
  const parameter =
    parameters.at(-1)?.dotDotDotToken && index >= parameters.length ? parameters.at(-1) : parameters.at(index);
  if (parameter === undefined) return false;
  if (seen.has(parameter)) return true;
  seen.add(parameter);
  const binding = analysis.bindingOf(parameter.name);
  return (
    binding !== undefined &&
    !binding.captured &&
    !binding.reassigned &&
    binding.references.every((each) => isLookedAt(analysis, each, definition, seen))
  );
}

function isLookedAt(analysis: Analysis, node: Node, fn: syntax.FunctionNode, seen: Set<Node>): boolean {
  const { types } = analysis;
  const { parent } = node;
  const type = types.typeOf(node);
  // Once it is narrowed to a counted type, it is counted as any other value of that type is.
  if (type?.shape === "primitive" || (type?.shape !== "unknown" && analysis.isCounted(node))) return true;
  if (syntax.isAssignment(parent) || syntax.isTarget(node)) return false;
  if (syntax.isCallee(node)) return type?.shape !== "any" && isLookedAt(analysis, syntax.rewrap(node).parent, fn, seen);
  if (syntax.branchesOf(parent)?.includes(node) || (syntax.isAccess(parent) && parent.expression === node))
    return isLookedAt(analysis, parent, fn, seen);
  if (syntax.isCall(parent) || ts.isSpreadElement(parent)) return isOnlyInspected(analysis, node, seen);
  if (ts.isReturnStatement(parent) || parent === fn) return types.signatureOf(fn).result.shape === "primitive";
  return ts.isTemplateSpan(parent) ? !ts.isTaggedTemplateExpression(parent.parent.parent) : LOOKS.has(parent.kind);
}

/** The kinds of node that only look at an operand, unless they assign it or give it as their own value. */
export const LOOKS = new Set([
  K.BinaryExpression,
  K.ConditionalExpression,
  K.ExpressionStatement,
  K.IfStatement,
  K.PrefixUnaryExpression,
  K.SwitchStatement,
  K.TypeOfExpression,
  K.VoidExpression,
  K.WhileStatement,
]);
