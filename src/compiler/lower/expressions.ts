// Expressions: each gives a value, and says what keeps that value alive.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { COUNTED } from "../classify/flow/flags.ts";
import { assign, type Code, form, sequence, span, splice, stashed } from "../ir/code.ts";
import * as syntax from "../syntax.ts";
import { type Chain, lowerAccess, lowerChain } from "./access.ts";
import { type Builder, keepersOfAll, uncounted, type Value } from "./builder.ts";
import { lowerCall } from "./calls.ts";
import { lowerClass } from "./classes.ts";
import { lowerArray, lowerClosure, lowerObject } from "./literals.ts";
import { lowerJsx } from "./jsx.ts";
import { lent } from "./lent.ts";
import { mayBeObject, spareLent } from "./primitives.ts";
import { lowerAssignment, lowerDelete, lowerUpdate } from "./stores.ts";
import { lowerAwait, lowerYield } from "./suspension.ts";
import { readVariable } from "./variables.ts";

/** `chain` is the optional chain that `node` is a link of, if it is not the last. */
export function lower(b: Builder, node: Node, chain?: Chain): Value {
  if (b.ahead?.node === node) {
    const { value } = b.ahead;
    b.ahead = undefined;
    return value;
  }
  const earlier: Code[] = [];
  for (const start of b.ahead === undefined ? startsOf(node) : []) {
    const value = lowerWhole(b, start);
    // Output nests for each counted call, and engines parse by recursion, so a long chain is cut into a sequence.
    const stash = ts.isCallExpression(start) && value.keepers.length > 0 ? b.stash() : undefined;
    if (stash !== undefined) earlier.push(assign(stash, value.code));
    b.ahead = { node: start, value: { ...value, code: stash ?? value.code } };
  }
  const value = lowerWhole(b, node, chain);
  return earlier.length === 0 ? value : { ...value, code: sequence(earlier, value.code) };
}

/** How many links of a chain are lowered by recursion. */
const STRIDE = 32;

/** Points at which to cut a long `a + b + …` or `a.b().c()…`, innermost first. Each is evaluated first by the next. */
function startsOf(node: Node): Node[] {
  const starts: Node[] = [];
  for (let links = 1; !(node.flags & ts.NodeFlags.OptionalChain); links++) {
    const access = ts.isCallExpression(node) ? node.expression : node;
    if (ts.isBinaryExpression(node) && !ts.isAssignmentOperator(node.operatorToken.kind)) node = node.left;
    else if (syntax.isAccess(access)) node = access.expression;
    else break;
    if (links % STRIDE === 0 && (ts.isBinaryExpression(node) || ts.isCallExpression(node))) starts.push(node);
  }
  return starts.reverse();
}

function lowerWhole(b: Builder, node: Node, chain?: Chain): Value {
  const startsChain = chain === undefined && (node.flags & ts.NodeFlags.OptionalChain) !== 0;
  const lowered = startsChain ? lowerChain(b, node, (inner) => byKind(b, node, inner)) : byKind(b, node, chain);
  while (b.lingering.at(-1)?.until === node) b.use([b.lingering.pop()!.value]);
  return chain === undefined ? spareLent(b, node, lowered) : lowered;
}

/** A full expression whose value needs no owner: it is tested, or thrown away. */
export function lowerFull(b: Builder, node: Node): Code {
  return b.full(node, () => lower(b, node).code);
}

function byKind(b: Builder, node: Node, chain: Chain | undefined): Value {
  switch (node.kind) {
    case K.Identifier:
      return lent(b, node, readVariable(b, node));
    case K.ThisKeyword:
    case K.SuperKeyword:
      return readVariable(b, node);
    case K.PropertyAccessExpression:
    case K.ElementAccessExpression:
      return lent(b, node, lowerAccess(b, node as syntax.AccessNode, chain));
    case K.CallExpression:
    case K.NewExpression:
    case K.TaggedTemplateExpression:
      return lowerCall(b, node as syntax.CallNode, chain);
    case K.BinaryExpression:
      return lowerBinary(b, node as ts.BinaryExpression);
    case K.ConditionalExpression:
      return lowerConditional(b, node as ts.ConditionalExpression);
    case K.ArrayLiteralExpression:
      return lowerArray(b, node as ts.ArrayLiteralExpression);
    case K.ObjectLiteralExpression:
      return lowerObject(b, node as ts.ObjectLiteralExpression);
    case K.ArrowFunction:
    case K.FunctionExpression:
      return lowerClosure(b, node as ts.ArrowFunction);
    case K.ClassExpression:
      return lowerClass(b, node as ts.ClassExpression);
    case K.AwaitExpression:
      return lowerAwait(b, node as ts.AwaitExpression);
    case K.YieldExpression:
      return lowerYield(b, node as ts.YieldExpression);
    case K.DeleteExpression:
      return lowerDelete(b, node as ts.DeleteExpression);
    case K.PrefixUnaryExpression:
    case K.PostfixUnaryExpression:
      return lowerUpdate(b, node as ts.PrefixUnaryExpression);
    case K.JsxElement:
    case K.JsxSelfClosingElement:
    case K.JsxFragment:
      return lowerJsx(b, node);
    case K.MetaProperty:
      return uncounted(span(node));
    default:
      if (!syntax.isTransparent(node) && node.kind !== K.ExpressionWithTypeArguments) return lowerOperands(b, node);
      const { expression } = node as ts.ParenthesizedExpression;
      const inner = lower(b, expression, node.kind === K.NonNullExpression ? chain : undefined);
      return { ...inner, code: splice(node, [[expression, inner.code]]) };
  }
}

/** Any other operator: it looks at its operands and makes something uncounted. */
export function lowerOperands(b: Builder, node: Node): Value {
  const children: [Node, Code][] = [];
  const values: Value[] = [];
  let converts = false;
  node.forEachChild((child) => {
    if (!b.file.scopes.nodes.has(child)) return;
    const value = lower(b, child);
    children.push([child, value.code]);
    values.push(value);
    converts ||= mayBeObject(b, child);
  });
  const code = splice(node, children);
  if (isTest(node)) return uncounted(code);
  // These have no value of their own: their operands are needed until the whole is done.
  const isPart = node.kind === K.SpreadElement || node.kind === K.ComputedPropertyName;
  if (isPart) return { code, keepers: values.flatMap((value) => value.keepers) };
  // Converting an object to a primitive runs its code.
  b.use(values, converts);
  return uncounted(code);
}

/** Whether the operator needs no more of an object than its identity, which outlasts it. */
function isTest(node: Node): boolean {
  if (node.kind === K.TypeOfExpression || node.kind === K.VoidExpression) return true;
  if (ts.isPrefixUnaryExpression(node)) return node.operator === K.ExclamationToken;
  const operator = ts.isBinaryExpression(node) ? node.operatorToken.kind : undefined;
  return operator === K.EqualsEqualsEqualsToken || operator === K.ExclamationEqualsEqualsToken;
}

function lowerBinary(b: Builder, node: ts.BinaryExpression): Value {
  const operator = node.operatorToken.kind;
  if (ts.isAssignmentOperator(operator)) return lowerAssignment(b, node);
  if (operator !== K.CommaToken && !syntax.isLogical(node)) return lowerOperands(b, node);
  // An object is never the value of `&&`'s left side.
  const mayGiveLeft = operator !== K.CommaToken && operator !== K.AmpersandAmpersandToken;
  const left = mayGiveLeft ? b.branch(node, node.left, lower(b, node.left)) : lower(b, node.left);
  const right =
    operator === K.CommaToken ? lower(b, node.right) : b.maybe(() => b.branch(node, node.right, lower(b, node.right)));
  const code = splice(node, [
    [node.left, left.code],
    [node.right, right.code],
  ]);
  if (operator === K.CommaToken) return { ...right, code: form("comma", code) };
  const branches = mayGiveLeft ? [left, right] : [right];
  return b.either(code, b.analysis.bitsOf(node) & COUNTED ? keepersOfAll(branches) : [], branches);
}

function lowerConditional(b: Builder, node: ts.ConditionalExpression): Value {
  const condition = lower(b, node.condition);
  const branching = b.ends;
  const whenTrue = b.branch(node, node.whenTrue, lower(b, node.whenTrue));
  const ends = b.ends;
  b.ends = branching;
  const whenFalse = b.branch(node, node.whenFalse, lower(b, node.whenFalse));
  b.merge(ends);
  const code = splice(node, [
    [node.condition, condition.code],
    [node.whenTrue, whenTrue.code],
    [node.whenFalse, whenFalse.code],
  ]);
  return b.either(code, [...new Set([...whenTrue.keepers, ...whenFalse.keepers])], [whenTrue, whenFalse]);
}

/** A value that is needed twice: its code for the first time, and for later ones. */
export function twice(b: Builder, node: Node, value: Value, stable = true): [Code, Code] {
  const inner = syntax.unwrap(node);
  if (inner.kind === K.ThisKeyword || inner.kind === K.SuperKeyword) return [value.code, "this"];
  if (ts.isNumericLiteral(inner) || ts.isStringLiteral(inner)) return [value.code, form("copy", inner)];
  const binding = b.analysis.bindingOf(inner);
  const unchanging =
    binding !== undefined &&
    binding.kind !== "import" &&
    !binding.unseen &&
    (!binding.reassigned || (stable && !binding.captured && !binding.scope.isModule));
  if (unchanging && b.analysis.qualifier(binding) !== "Weak") return [value.code, binding.name];
  const stash = b.stash();
  return [stashed(stash, value.code), stash];
}

/** Whether evaluating `node` can assign to a local variable. */
export function assigns(node: Node): boolean {
  return syntax.contains(node, syntax.isAssignment);
}
