// The `byteOffset` of a view on a library's heap is an address. It is only a number, so it cannot keep its owner.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { nameOf } from "./members.ts";
import type { FileScopes } from "./scopes.ts";

/** Whether the node reads an address. One that goes with the same view's `buffer` is none: that keeps the owner. */
export function takesAddress(analysis: Analysis, node: Node): node is ts.PropertyAccessExpression {
  if (!ts.isPropertyAccessExpression(node) || node.name.text !== "byteOffset" || syntax.isTarget(node)) return false;
  const { expression } = node;
  if (!analysis.isCounted(expression) || !analysis.isOpaque(expression)) return false;
  const readsBuffer = (each: Node): boolean =>
    ts.isPropertyAccessExpression(each)
      ? each.name.text === "buffer" && isSame(each.expression, expression)
      : ts.isVariableDeclaration(each) &&
        isSame(each.initializer, expression) &&
        /\bbuffer\b/.test(each.name.getText());
  return !syntax.someNode(analysis.fileOf(node).nodes.get(node)!.node, readsBuffer);
}

function isSame(one: Node | undefined, other: Node): boolean {
  return one !== undefined && syntax.unwrap(one).getText() === syntax.unwrap(other).getText();
}

/** The units that take an address, and so must keep their values to the ends of their scopes. */
export function unitsWithAddresses(analysis: Analysis, { source, nodes }: FileScopes): Set<Node> {
  const reads = source.text.includes("byteOffset") ? nodes.keys().filter((node) => takesAddress(analysis, node)) : [];
  return new Set(reads.map((node) => nodes.get(node)!.node));
}

/** Whether the node reads an address that may be used once its owner's scope has ended. */
export function keepsAddress(analysis: Analysis, node: Node): boolean {
  if (!takesAddress(analysis, node)) return false;
  // The view is a variable, or is read from one, as `mat.data` and `mat.ptr(0)` are.
  let owner = syntax.unwrap(node.expression);
  if (ts.isCallExpression(owner)) owner = syntax.unwrap(owner.expression);
  if (syntax.isAccess(owner)) owner = syntax.unwrap(owner.expression);
  const binding = analysis.bindingOf(owner);
  const lasts = binding !== undefined && binding.kind !== "this" && !binding.reassigned;
  // An async function gives up a parameter that it does not mention after an `await`.
  const isLent = binding?.kind === "parameter" && syntax.isAsync(binding.scope.node);
  return !isUsedUp(analysis, node, lasts && !isLent);
}

/** Whether the address in `node` goes no further than its expression or, if the owner `lasts`, than local variables. */
function isUsedUp(analysis: Analysis, node: Node, lasts: boolean): boolean {
  const outer = syntax.rewrap(node);
  const { parent } = outer;
  const goesOn = (next: Node): boolean => isUsedUp(analysis, next, lasts);
  if (ts.isBinaryExpression(parent))
    return COMPARISONS.has(parent.operatorToken.kind) || (!syntax.isAssignment(parent) && goesOn(parent));
  if (syntax.isCall(parent)) {
    const callee = syntax.unwrap(syntax.calleeOf(parent));
    const operands = syntax.isAccess(callee) ? [callee, callee.expression] : [callee];
    if (operands.some((each) => analysis.shapesOf(each).length > 0)) return false;
    // A view of the heap at that address stands for it.
    return (parent.kind !== K.NewExpression && !MAKES_VIEW.test(nameOf(callee))) || goesOn(parent);
  }
  if (syntax.isAccess(parent))
    return !syntax.isCallee(parent) || !MAKES_VIEW.test(nameOf(parent)) || goesOn(syntax.rewrap(parent).parent);
  if (ts.isVariableDeclaration(parent)) {
    const binding = lasts ? analysis.bindingOf(parent.name) : undefined;
    const isLocal = (binding?.kind === "const" || binding?.kind === "let") && !binding.captured && !binding.exported;
    return isLocal && binding.references.every((each) => each === parent.name || syntax.isTarget(each) || goesOn(each));
  }
  return USES_UP.has(parent.kind);
}

const MAKES_VIEW = /^(subarray|from)$/;
/** These give a boolean or a remainder, which is no address. */
const COMPARISONS = new Set([
  K.LessThanToken,
  K.LessThanEqualsToken,
  K.GreaterThanToken,
  K.GreaterThanEqualsToken,
  K.EqualsEqualsToken,
  K.EqualsEqualsEqualsToken,
  K.ExclamationEqualsToken,
  K.ExclamationEqualsEqualsToken,
  K.PercentToken,
]);
const USES_UP = new Set([K.ExpressionStatement, K.IfStatement, K.TemplateSpan, K.SpreadElement, K.ForOfStatement]);
