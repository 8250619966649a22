// Destructuring. The engine does it; compiled code keeps what it reads alive, and then makes each name own its value.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { COUNTED, LASTING } from "../classify/flow/flags.ts";
import { assign, type Code, constant, flag, form, sequence, span, splice, statements, ZERO } from "../ir/code.ts";
import { type Invocation, owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { type Element, elementsOf, isAnyPattern, isArrayPattern } from "../syntax.ts";
import { mayHaveNotes } from "./access.ts";
import { type Builder, type Value } from "./builder.ts";
import { lower } from "./expressions.ts";
import { isCountedPlace, storeInto } from "./stores.ts";
import { isInitialised, writeVariable } from "./variables.ts";

export function allElements(pattern: Node): Element[] {
  return elementsOf(pattern).flatMap((element) => [
    element,
    ...(isAnyPattern(element.target) ? allElements(element.target) : []),
  ]);
}

function shapeOf(pattern: Node): Code {
  const inner = elementsOf(pattern).map(({ target, rest }) => (isAnyPattern(target) && !rest ? shapeOf(target) : ZERO));
  while (inner.at(-1) === ZERO) inner.pop();
  return form("array", [constant(isArrayPattern(pattern) ? "array" : "object"), ...inner]);
}

/** Whether the engine runs compiled code as it reads the pattern's source: an iterator, or a getter. */
function readsThroughCode(b: Builder, pattern: Node): boolean {
  const { analysis } = b;
  return [pattern, ...allElements(pattern).map(({ target }) => target)].some((each) => {
    if (each === undefined || !syntax.isPattern(each)) return false;
    if (isArrayPattern(each)) return analysis.isCounted(each) && !analysis.isArrayLike(each);
    // The runtime can look up a property afterwards only if it can name the object and the key again.
    const isNamed =
      each === pattern && elementsOf(each).every(({ key }) => key === undefined || syntax.keyOf(key) !== undefined);
    return analysis.hasGetters(each) || (!isNamed && readsLibraryObject(b, each));
  });
}

/** Whether the pattern names a getter of the project's, and only the run time can tell if its source has that getter. */
function mayReadGetter(b: Builder, pattern: Node): boolean {
  return (
    ts.isObjectBindingPattern(pattern) &&
    b.analysis.isOpaque(pattern) &&
    readRunsCode(b, pattern) &&
    bindsCounted(b, pattern)
  );
}

/** Whether a loop's head declares an array pattern that takes all it needs of its source before anything else runs. */
export function onlyUnpacks(head: Node): boolean {
  const name = ts.isVariableDeclarationList(head) ? head.declarations[0].name : head;
  if (!ts.isArrayBindingPattern(name) || head.flags & ts.NodeFlags.Using) return false;
  return elementsOf(name).every(({ target, fallback }) => fallback === undefined && !isAnyPattern(target));
}

/** Whether a default or a computed key may run code. */
function hasCode(pattern: Node): boolean {
  const runs = (node: Node | undefined): boolean =>
    node !== undefined &&
    syntax.contains(
      node,
      (each) =>
        syntax.isCall(each) ||
        syntax.isAssignment(each) ||
        syntax.isClosure(each) ||
        syntax.isLiteralHolder(each) ||
        syntax.isAccess(each) ||
        ts.isAwaitExpression(each) ||
        ts.isYieldExpression(each),
    );
  return allElements(pattern).some(({ key, fallback }) => runs(key) || runs(fallback));
}

/** Whether a default or a computed key needs lowering, which a pattern in the head of a loop or a `catch` cannot have. */
export function evaluatesCounted(b: Builder, pattern: Node): boolean {
  if (hasCode(pattern)) return mentionsCounted(b, pattern);
  return allElements(pattern).some(({ key, fallback }) =>
    [key, fallback].some((each) => each !== undefined && mentionsCounted(b, each)),
  );
}

export function bindsCounted(b: Builder, pattern: Node): boolean {
  return syntax.boundNames(pattern).some((name) => b.analysis.holds(b.analysis.bindingOf(name)!));
}

/** A stand-in for `source`, from which everything that `shape` reads lasts to the end of the expression. */
function standIn(b: Builder, node: Node, source: Value, shape: Code, quiet = false): Value {
  return ownStandIn(b, node, source, owning("destructure", source.code, shape, flag(quiet)));
}

function ownStandIn(b: Builder, node: Node, source: Value, call: Invocation): Value {
  b.use([source], true);
  const value = b.own(node, b.analysis.bitsOf(node) | COUNTED, [source], call, "what the pattern reads");
  return { code: value.code, keepers: [...source.keepers, ...value.keepers] };
}

/** The operand of something that reads all of its properties. */
export function readEachProperty(b: Builder, node: Node, value: Value): Value {
  return b.analysis.hasGetters(node) ? standIn(b, node, value, constant(["object"])) : value;
}

/** Whether reading the pattern's own parts may run an accessor or an iterator of the project's, whatever its type. */
function readRunsCode({ analysis }: Builder, pattern: Node): boolean {
  const { accessorNames } = analysis;
  if (isArrayPattern(pattern)) return syntax.isPattern(pattern) && !analysis.isArrayLike(pattern);
  if (accessorNames.size === 0) return false;
  return elementsOf(pattern).some(({ key, target, rest }) => {
    const name = rest ? undefined : syntax.keyOf(key ?? target!);
    return name === undefined || accessorNames.has(name);
  });
}

/** Records what the head of a loop or a `catch` may do when it runs as it is written, with nothing in it lowered. */
export function runAsWritten(b: Builder, head: Node): void {
  const runsCode = (node: Node): boolean =>
    syntax.isPattern(node)
      ? readRunsCode(b, node)
      : syntax.isCall(node) || syntax.isAccess(node) || syntax.isLiteralHolder(node) || ts.isYieldExpression(node);
  if (syntax.contains(head, ts.isAwaitExpression)) b.awaits([]);
  else b.use([], syntax.contains(head, runsCode));
}

/** The pattern's own code. `lowerInner` lowers each computed key and default. Their values are added to `values`. */
export function patternCode(
  b: Builder,
  pattern: Node,
  values: Value[],
  lowerInner: (node: Node, target?: Node) => Value,
): Code {
  const children: [Node, Code][] = [];
  const isAssigned = syntax.isLiteralHolder(pattern);
  b.use([], readRunsCode(b, pattern));
  for (const { node, key, target, fallback, rest } of elementsOf(pattern)) {
    if (key !== undefined && ts.isComputedPropertyName(key))
      children.push([key.expression, lowerInner(key.expression).code]);
    if (target === undefined) continue;
    // The default is evaluated before its target is given a value, though it is written after.
    const value = fallback && b.maybe(() => lowerInner(fallback, target));
    if (value !== undefined) values.push(value);
    if (isAnyPattern(target)) children.push([target, patternCode(b, target, values, lowerInner)]);
    else if (isAssigned && isCountedPlace(b, target)) {
      const given = b.name("value");
      const keepers = values.flatMap((each) => each.keepers);
      const held = rest ? b.own(node, LASTING, [], owning("fresh", given), "the rest") : undefined;
      const code = b.maybe(() =>
        storeInto(b, target, given, false, [...keepers, ...(held?.keepers ?? [])], held?.code),
      );
      children.push([
        target,
        ts.isShorthandPropertyAssignment(node) ? form("property", syntax.keyOf(target)!, code) : code,
      ]);
    } else if (isAssigned && !ts.isIdentifier(target)) children.push([target, lower(b, target).code]);
    if (value !== undefined) children.push([fallback!, value.code]);
  }
  return splice(pattern, children);
}

/** Lowers a pattern that is given `source`. Returns its code, the source's, and what keeps all that it reads alive. */
function destructure(b: Builder, pattern: Node, node: Node, source: Value, careful: boolean): [Code, Value] {
  const given = careful
    ? standIn(b, node, source, shapeOf(pattern), syntax.isPattern(pattern) && !hasCode(pattern))
    : mayReadGetter(b, pattern)
      ? ownStandIn(b, node, source, owning("destructureOpaque", source.code))
      : source;
  const values = [given];
  const code = patternCode(b, pattern, values, (inner, target) => {
    const value = lower(b, inner);
    return careful && isAnyPattern(target) && b.analysis.isCounted(inner)
      ? standIn(b, inner, value, shapeOf(target))
      : value;
  });
  return [code, { code: given.code, keepers: values.flatMap((value) => value.keepers) }];
}

/** `pattern = source`, where `node` is the source's expression. */
export function assignPattern(b: Builder, pattern: Node, node: Node, source: Value, counted: boolean): Value {
  const isUsed = node !== pattern && !ts.isExpressionStatement(syntax.rewrap(pattern.parent).parent);
  const stash = counted && isUsed ? b.stash() : undefined;
  const [left, given] = destructure(
    b,
    pattern,
    node,
    stash === undefined ? source : { ...source, code: assign(stash, source.code) },
    counted,
  );
  b.use([given], true);
  const code =
    node === pattern
      ? assign(left, given.code)
      : splice(pattern.parent, [
          [pattern, left],
          [node, given.code],
        ]);
  return { code: stash === undefined ? code : sequence([code], stash), keepers: source.keepers };
}

/** Whether anything in `node` is counted, the code in its functions included. */
export function mentionsCounted(b: Builder, node: Node): boolean {
  const binding = b.analysis.bindingOf(node);
  return (
    b.analysis.isCounted(node) ||
    (binding !== undefined && b.analysis.holds(binding)) ||
    (node.forEachChild((child) => mentionsCounted(b, child)) ?? false)
  );
}

/** Whether the pattern may read a property of a library's object. */
function readsLibraryObject(b: Builder, pattern: Node): boolean {
  if (pattern.kind !== K.ObjectBindingPattern) return false;
  const keys = elementsOf(pattern).map(({ key, target }) => syntax.keyOf(key ?? target!));
  const readsNumber = elementsOf(pattern).some(({ node }) => b.analysis.numbers.has(node));
  return readsNumber || (mayHaveNotes(b, pattern, keys) && bindsCounted(b, pattern));
}

/** Whether counting a pattern's names needs the object that they are read from. */
export function needsSource(b: Builder, pattern: Node): boolean {
  return readsThroughCode(b, pattern) || mayReadGetter(b, pattern) || readsLibraryObject(b, pattern);
}

/**
 * Operations that make each name of a binding pattern own its value, which `source.keepers` keep alive for now.
 * `source.code`, unless it is empty, gives the destructured object again.
 */
export function bindNames(b: Builder, name: Node, source: Value): Code[] {
  const { analysis } = b;
  const elements: Element[] = syntax.isPattern(name) ? allElements(name) : [{ node: name, target: name }];
  // A default's value is not read out of anything: it is itself what a name gets.
  const fallbacks = elements.filter(({ fallback }) => fallback !== undefined).length;
  return elements.flatMap(({ node, key, target, rest }): Code[] => {
    const binding = target && ts.isIdentifier(target) ? analysis.bindingOf(target) : undefined;
    if (binding === undefined) return [];
    if (!analysis.holds(binding)) {
      if (!analysis.numbers.has(node)) return [];
      b.use([source]);
      return [runtime("gotNumber", binding.name, source.code, constant(syntax.keyOf(key ?? target!)!))];
    }
    const bits = analysis.variableBits(binding);
    let value: Value = { code: binding.name, keepers: source.keepers };
    const property =
      node.parent === name && !rest && source.code !== "" && readsLibraryObject(b, name)
        ? syntax.keyOf(key ?? target!)
        : undefined;
    if (rest) value = b.own(node, bits, [source], owning("fresh", binding.name), "the rest");
    else if (property !== undefined) {
      const call = owning("got", binding.name, source.code, constant(property));
      value = b.own(node, bits, [source], call, "whatever it turns out to be");
    } else if (isInitialised(binding) && b.variables.has(binding) && !analysis.isBoxed(binding)) {
      const isPart = node.parent === name && fallbacks === 0 && source.reader?.steady === "parts";
      value.isSteady = isPart || (node === name && source.isSteady);
      return [b.load(node, b.variables.get(binding)!, value, true, fallbacks === 0 ? "reads" : "any").code];
    }
    return [writeVariable(b, node, binding, value, value.code, isInitialised(binding) && value.slot !== undefined)];
  });
}

/** The two sides of a declarator `pattern = source`, and the counting that must follow it in the same full expression. */
export function declarePattern(
  b: Builder,
  pattern: ts.BindingPattern,
  node: Node,
  source: Value,
): [pattern: Code, source: Code, counting: Code | undefined] {
  const counted = bindsCounted(b, pattern);
  const careful =
    (readsThroughCode(b, pattern) && source.reader === undefined) ||
    (counted && hasCode(pattern) && source.code !== "" && b.analysis.isCounted(pattern));
  const readsLibrary = readsLibraryObject(b, pattern);
  const stash = readsLibrary ? b.stash() : "";
  const count = b.graph.slots.length;
  const [code, given] = destructure(
    b,
    pattern,
    node,
    readsLibrary ? { ...source, code: assign(stash, source.code) } : source,
    careful,
  );
  const iterates = isArrayPattern(pattern) && !b.analysis.isArrayLike(pattern);
  b.use([given], iterates, iterates ? "any" : "reads");
  const bound = bindNames(b, pattern, { code: stash, keepers: given.keepers });
  const needed = bound.length > 0 || given.keepers.length > 0 || b.graph.slots.length > count;
  return [code, given.code, needed ? form("sequence", bound, ZERO) : undefined];
}

/** `keyword pattern = source;`, for a pattern that has moved from a head into its body. */
export function movedDeclaration(b: Builder, keyword: string, pattern: ts.BindingPattern, source: Value): Code {
  let declarator: Code = span(pattern);
  const counting = b.full(pattern, () => {
    const [code, given, after] = declarePattern(b, pattern, pattern, source);
    declarator = assign(code, given);
    return after ?? ZERO;
  });
  return statements(form("declare", keyword, declarator), counting);
}
