// Assigns to names, properties and patterns.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { isAccess, isAssignment, keyOf, memberName, unwrap } from "../../compiler/syntax.ts";
import { empty, findByKey, mapOfEntry } from "./elements.ts";
import { evaluate } from "./expressions.ts";
import { ANY_KEY, isForeign, isList, isModelled, PRIMITIVE, shapeOf, type Thing, union, type Value } from "./heap.ts";
import { either } from "./paths.ts";
import { elementOf, ofType, readProperty, writeProperty, writeVariable } from "./places.ts";
import type { Trace } from "./trace.ts";

/** `give` evaluates the value, after the operands of the target. */
export function assign(trace: Trace, place: Node, give: () => Value): Value {
  const target = unwrap(place);
  if (isAccess(target)) {
    const holders = evaluate(trace, target.expression);
    if (ts.isElementAccessExpression(target)) evaluate(trace, target.argumentExpression);
    const value = give();
    writeProperty(trace, holders, memberName(target), value, target);
    const { parent } = place;
    const isZeroed =
      isAssignment(parent) && parent.operatorToken.kind === K.EqualsToken && parent.right.getText() === "0";
    if (isZeroed && memberName(target) === "length" && shapeOf(holders) === "array") empty(trace, holders);
    runAccessor(trace, holders, memberName(target), target);
    return value;
  }
  const value = give();
  trace.temporaries.push(value);
  if (ts.isIdentifier(target)) writeVariable(trace, target, value);
  else if (ts.isArrayBindingPattern(target) || ts.isArrayLiteralExpression(target))
    assignElements(trace, target, value);
  else if (ts.isObjectBindingPattern(target)) for (const part of target.elements) assignProperty(trace, part, value);
  else if (ts.isObjectLiteralExpression(target))
    for (const part of target.properties) assignProperty(trace, part, value);
  else trace.escape(value, { kind: "stored", at: target });
  return value;
}

export function assignWithDefault(trace: Trace, target: Node, value: Value, fallback: Node | undefined): void {
  const mayBeMissing = value.some(({ kind }) => kind === "primitive" || kind === "unknown" || kind === "dependent");
  assign(trace, target, () =>
    fallback && mayBeMissing ? either(trace, [() => value, () => evaluate(trace, fallback)]) : value,
  );
}

/** Starts to go through `value`, the value of `source`. Gives the lists whose elements that yields. */
export function iterate(trace: Trace, value: Value, source: Node): Value {
  trace.use(value, source);
  trace.mayBeMissing(value);
  // A record needs a computed key to have an iterator.
  const isArrayLike = (thing: Thing): boolean =>
    thing.kind === "record" && !trace.heap.field(thing, ANY_KEY) && !trace.doubt(thing);
  const others = value.filter((thing) => !isList(thing) && !isArrayLike(thing) && thing.kind !== "primitive");
  const isInert =
    trace.facts.isCollection(source) && others.every(({ kind }) => kind === "unknown" || kind === "dependent");
  return others.every(({ isData }) => isData) || isInert
    ? value
    : [...value.filter(isList), ...trace.runUnknown(others, source)];
}

/** An object from outside the trace may have a getter or a setter of the project's. */
export function runAccessor(trace: Trace, holders: Value, name: string | undefined, at: Node): void {
  if (holders.some(isForeign) && trace.facts.mayBeAccessor(name, at)) trace.runUnknown([], at);
}

function assignElements(trace: Trace, pattern: ts.ArrayBindingPattern | ts.ArrayLiteralExpression, value: Value): void {
  const lists = iterate(trace, ts.isArrayBindingPattern(pattern) ? ofType(trace, value, pattern) : value, pattern);
  pattern.elements.forEach((element: Node, index) => {
    const { target, fallback, isRest } = partsOf(element);
    if (!target) return;
    let item = elementOf(trace, lists, element, isRest ? ANY_KEY : String(index));
    // Only a Map whose keys are none of the model's objects is known to have no object twice.
    const map = isRest ? undefined : mapOfEntry(trace, lists);
    if (map && index === 0)
      item = union(
        PRIMITIVE,
        item.filter((thing) => !isModelled(thing)),
      );
    if (map && index === 1) item = findByKey(trace, map, item, partsOf(pattern.elements[0]).target, element);
    const given = isRest ? [trace.make(element, "rest", { kind: "array" }, [[ANY_KEY, item]])] : item;
    assignWithDefault(trace, target, given, fallback);
  });
}

function assignProperty(trace: Trace, part: Node, value: Value): void {
  const { target, fallback, isRest } = partsOf(ts.isPropertyAssignment(part) ? part.initializer : part);
  const { propertyName, name = part } = part as { propertyName?: Node; name?: Node };
  const label = propertyName ?? name;
  if (ts.isComputedPropertyName(label)) evaluate(trace, label.expression);
  const key = isRest ? undefined : keyOf(label);
  const item = readProperty(trace, value, key, part);
  runAccessor(trace, value, key, part);
  const given = isRest ? [trace.make(part, "rest", { kind: "record" }, [[ANY_KEY, item]])] : item;
  assignWithDefault(trace, target!, given, fallback);
}

/** The same parts, whether the pattern declares or assigns. A hole has no target. */
function partsOf(element: Node): { target?: Node; fallback?: Node; isRest?: boolean } {
  if (ts.isBindingElement(element))
    return { target: element.name, fallback: element.initializer, isRest: element.dotDotDotToken !== undefined };
  if (ts.isSpreadElement(element) || ts.isSpreadAssignment(element))
    return { target: element.expression, isRest: true };
  if (ts.isShorthandPropertyAssignment(element))
    return { target: element.name, fallback: element.objectAssignmentInitializer };
  if (ts.isOmittedExpression(element)) return {};
  return isAssignment(element) ? { target: element.left, fallback: element.right } : { target: element };
}
