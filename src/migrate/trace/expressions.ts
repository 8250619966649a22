// Traces expressions.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import {
  type AccessNode,
  isAccess,
  isAssignment,
  isCall,
  isClass,
  isClosure,
  isErased,
  isFunction,
  isLogical,
  isLogicalAssignment,
  isTarget,
  isTransparent,
  keyOf,
  memberName,
  unwrap,
} from "../../compiler/syntax.ts";
import { traceCall } from "./calls.ts";
import { defineClass } from "./classes.ts";
import { closureOf } from "./functions.ts";
import { collect, isUnpacked } from "./generators.ts";
import { ANY_KEY, CONTENT, isModelled, type Key, PRIMITIVE, union, type Value } from "./heap.ts";
import { notedResult } from "./library.ts";
import { either, step } from "./paths.ts";
import { assign, iterate, runAccessor } from "./patterns.ts";
import { cellsOf, constant, elementOf, load, ofType, readProperty, readVariable } from "./places.ts";
import { together } from "./promises.ts";
import type { Trace } from "./trace.ts";
import { isJoined } from "./waiting.ts";

const COMPARISONS = new Set([
  K.EqualsEqualsEqualsToken,
  K.ExclamationEqualsEqualsToken,
  K.EqualsEqualsToken,
  K.ExclamationEqualsToken,
]);
const KEYWORDS = new Set([K.TrueKeyword, K.FalseKeyword, K.NullKeyword, K.OmittedExpression]);

export function evaluate(trace: Trace, node: Node): Value {
  if (trace.heap.isUnreached) return [];
  const value = step(trace, () => valueOf(trace, node));
  if (!value.some(isModelled)) return value;
  trace.temporaries.push(value);
  if (isCall(node) && trace.facts.mayLast(node)) trace.lasting.add(value);
  return value;
}

/** Takes in that `test` came out as `outcome`: a constant is set, or with `a !== b` it is not the object that `b` is. */
export function assume(trace: Trace, test: Node, outcome: boolean): void {
  const node = unwrap(test);
  const binding = trace.facts.bindingOf(node);
  if (outcome && binding?.kind === "const")
    for (const cell of cellsOf(trace, binding) ?? []) trace.heap.update(cell, { isSet: !cell.isMany });
  if (!ts.isBinaryExpression(node)) return;
  const operator = node.operatorToken.kind;
  if (operator !== (outcome ? K.ExclamationEqualsEqualsToken : K.EqualsEqualsEqualsToken)) return;
  const sides = [node.left, node.right].map((side) => cellsOf(trace, trace.facts.bindingOf(unwrap(side))) ?? []);
  for (const [[cell, ...more], other] of [sides, sides.toReversed()]) {
    const isChosen = other.every((each) => !each.isMany && trace.heap.entry(each).isChosen);
    const [only, ...others] = load(trace, other, CONTENT).filter(({ kind }) => !isChosen || kind !== "primitive");
    if (!cell || cell.isMany || more.length + others.length > 0 || !only || only.isMany || only.kind === "primitive")
      continue;
    trace.heap.setField(
      cell,
      CONTENT,
      trace.heap.field(cell, CONTENT)!.filter((thing) => thing !== only),
    );
  }
}

function valueOf(trace: Trace, node: Node): Value {
  if (isTransparent(node) || ts.isExpressionWithTypeArguments(node))
    return ofType(trace, evaluate(trace, node.expression), node);
  if (ts.isIdentifier(node) || node.kind === K.ThisKeyword) return readVariable(trace, node);
  if (ts.isLiteralExpression(node) || KEYWORDS.has(node.kind)) return PRIMITIVE;
  if (isAccess(node)) return ofType(trace, readAccess(trace, node, evaluate(trace, node.expression)), node);
  if (ts.isCallExpression(node) || ts.isNewExpression(node))
    return ofType(trace, isUnpacked(node) ? collect(trace, node) : traceCall(trace, node), node);
  if (isClosure(node)) return closureOf(trace, node);
  if (isClass(node)) return defineClass(trace, node);
  if (ts.isArrayLiteralExpression(node)) {
    const build = (): Value => arrayOf(trace, node);
    return isJoined(trace.facts, trace.frame, node) ? together(trace, node, build) : build();
  }
  if (ts.isObjectLiteralExpression(node)) return recordOf(trace, node);
  if (ts.isBinaryExpression(node)) return binary(trace, node);
  if (ts.isConditionalExpression(node)) {
    evaluate(trace, node.condition);
    return either(trace, [() => evaluate(trace, node.whenTrue), () => evaluate(trace, node.whenFalse)]);
  }
  // A promise is modelled as its result, which it owns.
  if (ts.isAwaitExpression(node)) {
    const value = evaluate(trace, node.expression);
    trace.pass();
    return value;
  }
  if (ts.isYieldExpression(node)) {
    const { consumer } = trace.frame;
    if (consumer) {
      consumer.take(node.expression ? evaluate(trace, node.expression) : PRIMITIVE, node);
      return PRIMITIVE;
    }
    if (node.expression) trace.escape(evaluate(trace, node.expression), { kind: "handedOut", at: node });
    return trace.runUnknown([], node);
  }
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) {
    const value = evaluate(trace, node.operand);
    if (node.operator !== K.ExclamationToken) convert(trace, value, node);
    return isTarget(node.operand) ? assign(trace, node.operand, () => PRIMITIVE) : PRIMITIVE;
  }
  if (ts.isDeleteExpression(node) && isAccess(unwrap(node.expression)))
    return assign(trace, node.expression, () => PRIMITIVE);
  if (ts.isTypeOfExpression(node) || ts.isVoidExpression(node)) {
    evaluate(trace, node.expression);
    return PRIMITIVE;
  }
  if (ts.isTemplateExpression(node)) {
    for (const { expression } of node.templateSpans) convert(trace, evaluate(trace, expression), expression);
    return PRIMITIVE;
  }
  return traceUnknownSyntax(trace, node);
}

/** What has no rule here, such as JSX or `super`, may keep all that it mentions. */
export function traceUnknownSyntax(trace: Trace, node: Node): Value {
  let operands: Value = node.kind === K.SuperKeyword ? readVariable(trace, node) : [];
  const visit = (child: Node): void => {
    if (isErased(child) || (ts.isIdentifier(child) && !trace.facts.bindingOf(child))) return;
    if (isFunction(child) || trace.facts.isUnit(child)) operands = union(operands, closureOf(trace, child));
    else if (ts.isExpression(child)) operands = union(operands, evaluate(trace, child));
    else child.forEachChild(visit);
  };
  node.forEachChild(visit);
  return trace.runUnknown(operands, node);
}

/** `holders` is the value of the access's object. */
export function readAccess(trace: Trace, node: AccessNode, holders: Value): Value {
  if (ts.isElementAccessExpression(node)) convert(trace, evaluate(trace, node.argumentExpression), node);
  const definition = trace.facts.definitions.constantAt(node);
  if (definition) return constant(trace, definition);
  const name = memberName(node);
  if (trace.facts.takesAddress(node)) trace.escape(holders, { kind: "addressed", at: node });
  const noted = trace.facts.libraryRead(node, holders);
  if (noted) {
    trace.use(holders, node);
    if (noted.note.manual) trace.escape(holders, { kind: "counted", at: node });
    if (noted.note.observes) trace.runUnknown([], node);
    // A path on which there is no object to read from has thrown.
    const objects = noted.isOnObject ? holders.filter(({ kind }) => kind !== "primitive") : holders;
    const exposed = objects.map((holder) => (trace.doubt(holder) ? undefined : trace.heap.field(holder, name!)));
    if (exposed.every((value) => value?.every(({ kind }) => kind === "handle")))
      return union(PRIMITIVE, exposed.flat() as Value);
    return notedResult(trace, node, noted, holders, []);
  }
  const value = readProperty(trace, holders, name, node);
  runAccessor(trace, holders, name, node);
  return trace.facts.sortOf(node) === "primitive" ? PRIMITIVE : value;
}

/** Turns `value` into a primitive, which runs its methods if it has any of its own. */
export function convert(trace: Trace, value: Value, at: Node): void {
  trace.use(value, at, true);
  const active = value.filter(
    ({ kind, handle }) => kind === "instance" || kind === "record" || handle?.note.consumedByConversion,
  );
  if (active.length > 0) trace.runUnknown(active, at);
}

function binary(trace: Trace, node: ts.BinaryExpression): Value {
  const { left, right } = node;
  const operator = node.operatorToken.kind;
  if (operator === K.EqualsToken) return assign(trace, left, () => evaluate(trace, right));
  const first = evaluate(trace, left);
  if (isLogicalAssignment(node))
    return either(trace, [() => first, () => assign(trace, left, () => evaluate(trace, right))]);
  if (isLogical(node)) {
    const cells = cellsOf(trace, trace.facts.bindingOf(unwrap(left)));
    if (operator !== K.AmpersandAmpersandToken && cells?.every((cell) => trace.heap.entry(cell).isSet)) return first;
    const early = operator === K.AmpersandAmpersandToken ? PRIMITIVE : first;
    return either(trace, [() => early, () => evaluate(trace, right)]);
  }
  const second = evaluate(trace, right);
  if (operator === K.CommaToken) return second;
  if (operator === K.InstanceOfKeyword || operator === K.InKeyword) trace.use([...first, ...second], node);
  else if (COMPARISONS.has(operator)) trace.hold(first, node);
  else convert(trace, union(first, second), node);
  return isAssignment(node) ? assign(trace, left, () => PRIMITIVE) : PRIMITIVE;
}

function arrayOf(trace: Trace, node: ts.ArrayLiteralExpression): Value {
  const fields = new Map<Key, Value>();
  node.elements.forEach((element, index) => {
    const value = ts.isSpreadElement(element) ? spread(trace, element) : evaluate(trace, element);
    const key = fields.has(ANY_KEY) || ts.isSpreadElement(element) ? ANY_KEY : String(index);
    if (key === ANY_KEY || value !== PRIMITIVE) fields.set(key, union(fields.get(key) ?? [], value));
  });
  const array = trace.make(node, "literal", { kind: "array", shape: "array" }, fields);
  if (!fields.has(ANY_KEY) && !node.elements.some(ts.isOmittedExpression))
    trace.heap.update(array, { length: node.elements.length });
  const objects = [...fields.values()].flat().filter(isModelled);
  const isDistinct = new Set(objects).size === objects.length && !objects.some(({ isMany }) => isMany);
  trace.heap.update(array, { isDistinct: isDistinct && !fields.has(ANY_KEY) });
  return [array];
}

/** Any one of the values that a spread gives. */
export function spread(trace: Trace, node: ts.SpreadElement): Value {
  const value = elementOf(trace, iterate(trace, evaluate(trace, node.expression), node.expression), node);
  trace.temporaries.push(value);
  return value;
}

function recordOf(trace: Trace, node: ts.ObjectLiteralExpression): Value {
  const fields = new Map<Key, Value>();
  let isOrdinary = true;
  for (const property of node.properties) {
    let key: Key = ANY_KEY;
    let value: Value;
    if (ts.isSpreadAssignment(property)) {
      value = readProperty(trace, evaluate(trace, property.expression), undefined, property);
    } else {
      if (ts.isComputedPropertyName(property.name)) evaluate(trace, property.name.expression);
      key = keyOf(property.name) ?? ANY_KEY;
      isOrdinary &&= !ts.isAccessorDeclaration(property) && key !== "__proto__" && key !== "then";
      if (isFunction(property)) value = closureOf(trace, property);
      else value = evaluate(trace, ts.isPropertyAssignment(property) ? property.initializer : property.name);
    }
    trace.temporaries.push(value);
    fields.set(key, union(fields.get(key) ?? [], value));
  }
  const record = [trace.make(node, "literal", { kind: "record" }, fields)];
  if (isOrdinary) return record;
  trace.escape(record, { kind: "stored", at: node });
  return trace.unknown({ kind: "opaqueResult", at: node });
}
