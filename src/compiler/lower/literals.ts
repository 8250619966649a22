// New holders: arrays, records and closures.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { COUNTED, FOREIGN } from "../classify/flow/flags.ts";
import { assign, type Code, constant, form, splice } from "../ir/code.ts";
import { type Invocation, owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { type Builder, keepersOfAll, remarked, uncounted, type Value } from "./builder.ts";
import { lower } from "./expressions.ts";
import { isUsedAsValue, lowerFunction } from "./functions.ts";
import { Marks } from "./marks.ts";
import { readEachProperty } from "./patterns.ts";
import { copyOf } from "./stores.ts";
import { captured, capturesAt } from "./variables.ts";

export function lowerSpread(b: Builder, node: ts.SpreadElement): Value {
  const { expression } = node;
  let value = lower(b, expression);
  const bits = b.analysis.bitsOf(expression);
  const simple = b.analysis.isArrayLike(expression);
  if (!simple) b.use([value], true);
  if (bits & COUNTED && !value.isView) {
    const [call, reason] = [owning("spread", value.code), "its values, while they are in use"];
    value = simple
      ? b.wrap(expression, bits, value, call, true, reason)
      : b.own(expression, bits, [value], call, reason);
  }
  return { code: splice(node, [[expression, value.code]]), keepers: value.keepers };
}

/** Each moved element adds an argument to a call, so a longer literal retains all of its elements instead. */
const MAX_MOVED = 32;

/**
 * Lowers a holder that `call` counts, and that owns `parts`. `elements` are the parts that could be moved, in order.
 */
function holder(
  b: Builder,
  node: Node,
  parts: Value[],
  value: Code,
  elements: Value[],
  call: Invocation,
  isRegular: boolean,
): Value {
  const bits = b.analysis.bitsOf(node);
  const uses = keepersOfAll(parts);
  if ((bits & COUNTED) === 0) return { code: value, keepers: uses };
  const counted = b.temporary(node, bits, (into) => ({
    kind: "literal",
    into,
    uses,
    access: "any",
    call,
    value,
    elements: elements.length <= MAX_MOVED ? elements.map(({ slot }) => slot) : [],
    takes: [],
    isRegular: isRegular && uses.length <= MAX_MOVED,
  }));
  return b.after(node, { ...counted, code: withQualifiers(b, node, counted.code) });
}

export function lowerArray(b: Builder, node: ts.ArrayLiteralExpression): Value {
  const elements = node.elements.filter((element) => element.kind !== K.OmittedExpression);
  const values = elements.map((element) => (ts.isSpreadElement(element) ? lowerSpread(b, element) : lower(b, element)));
  const code = splice(
    node,
    elements.map((element, index) => [element, values[index].code]),
  );
  const aligned = elements.length === node.elements.length && !elements.some(ts.isSpreadElement);
  return holder(b, node, values, code, aligned ? values : [], owning("list", code), aligned);
}

/** The code for each computed key, once the literal has evaluated it. */
const computedKeys = new WeakMap<Node, string>();

export function lowerObject(b: Builder, node: ts.ObjectLiteralExpression): Value {
  const { analysis } = b;
  const parts: Value[] = [];
  const children: [Node, Code][] = [];
  const methods: Code[] = [];
  const members = new Marks();
  /** The properties that need an edge. A Managed object's place among them gives its turn to be released. */
  const fields = new Map<string, Value>();
  let regular = true;
  let copies = false;
  for (const property of node.properties) {
    if (ts.isSpreadAssignment(property)) {
      const value = snapshot(b, property.expression);
      parts.push(value);
      children.push([property.expression, value.code]);
      regular = false;
      continue;
    }
    const { name } = property;
    const isMethod = syntax.isFunction(property);
    const captures = isMethod ? capturesAt(b, property).map((binding) => captured(b, binding)) : [];
    const marks = isMethod && analysis.markOf(property) !== undefined;
    const written = syntax.keyOf(name) ?? "";
    let key = constant(written);
    let nameCode: [Node, Code][] = [];
    if (ts.isComputedPropertyName(name)) {
      const initializer = ts.isPropertyAssignment(property) ? syntax.unwrap(property.initializer) : undefined;
      let { code } = lower(b, name.expression);
      if (
        captures.length > 0 ||
        marks ||
        (initializer !== undefined && (analysis.isCounted(initializer) || analysis.isCountingFunction(initializer)))
      ) {
        const stash = b.stash();
        computedKeys.set(property, stash);
        code = assign((key = stash), code);
      }
      nameCode = [[name.expression, code]];
      regular = false;
    }
    if (isMethod) {
      children.push([property, lowerFunction(b.file, property, nameCode)]);
      if (captures.length > 0) methods.push(form("array", [key, ...captures.map(({ code }) => code)]));
      members.add(b, property, key);
      parts.push(...captures);
      regular &&= ts.isMethodDeclaration(property);
      continue;
    }
    const source = ts.isPropertyAssignment(property) ? property.initializer : name;
    const given = lower(b, source);
    const value = analysis.qualifiers.inLiteral(node, syntax.keyOf(name)) === "Copy" ? copyOf(b, source, given) : given;
    copies ||= value !== given;
    parts.push(value);
    if (analysis.isCounted(source) || analysis.usesQualifiers) fields.set(written, value);
    children.push(...nameCode, [source, source === name ? form("shorthand", written, value.code) : value.code]);
    if (written === "__proto__" && typeof key !== "string" && source !== name && analysis.isCounted(source))
      children.at(-1)![1] = runtime("escape", value.code);
  }
  let code: Code = splice(node, children);
  code = members.on(code, "markMembers") ?? code;
  const keys = new Set(node.properties.map((each) => (ts.isSpreadAssignment(each) ? "" : syntax.keyOf(each.name))));
  if (!regular || methods.length > 0 || keys.size < node.properties.length || keys.has("__proto__")) {
    return holder(b, node, parts, code, [], owning("object", code, ...methods), false);
  }
  return holder(
    b,
    node,
    parts,
    code,
    analysis.usesQualifiers ? [] : [...fields.values()],
    owning("record", code, constant([...fields.keys()])),
    !copies && withQualifiers(b, node, code) === code,
  );
}

/** The operand of an object spread, whose values must last until the literal is complete. */
function snapshot(b: Builder, node: Node): Value {
  const source = readEachProperty(b, node, lower(b, node));
  // The spread runs any getter that its operand has.
  b.use([], b.analysis.accessorNames.size > 0);
  const bits = b.analysis.bitsOf(node);
  if ((bits & COUNTED) === 0) return source;
  const copy = owning("object", form("record", [form("spread", source.code)]));
  return b.wrap(node, bits, source, copy, true, "its values, while they are in use");
}

/** The fields of a literal are strong unless the type that it is made for says otherwise. */
function withQualifiers(b: Builder, node: Node, code: Code): Code {
  const { analysis } = b;
  if (!analysis.usesQualifiers || !ts.isObjectLiteralExpression(node)) return code;
  const keys = node.properties.flatMap((property) => {
    if (!ts.isSpreadAssignment(property)) return syntax.keyOf(property.name) ?? [];
    const spread = analysis.types.typeOf(property.expression);
    return spread?.shape === "object" ? [...analysis.types.members(spread).keys()] : [];
  });
  const having = (qualifier: string): string[] =>
    keys.filter((key) => analysis.qualifiers.inLiteral(node, key) === qualifier);
  const lists = [having("Weak"), having("Unretained")];
  return lists.flat().length === 0 ? code : runtime("weaken", code, constant(lists[0]), constant(lists[1]));
}

/** Wrapping an anonymous function would lose the name that it gets from its place, so this gives it that name first. */
export function named(node: Node, code: Code): Code {
  const outer = syntax.rewrap(node);
  const parent = outer.parent as Node & { name?: Node; initializer?: Node; objectAssignmentInitializer?: Node };
  if ((node as ts.FunctionExpression).name !== undefined) return code;
  const computed = computedKeys.get(parent);
  if (computed !== undefined) return form("named", { computed }, code);
  let name: string | undefined;
  if (parent.initializer === outer || parent.objectAssignmentInitializer === outer)
    name = parent.name && syntax.keyOf(parent.name);
  else if (ts.isExportAssignment(parent)) name = "default";
  else if (syntax.isAssignment(parent) && ts.isIdentifier(parent.left)) name = parent.left.text;
  return name === undefined || name === "__proto__" ? code : form("named", name, code);
}

/** Whether something counted is stored in a property of the function, or a static field of the class. */
export function ownsProperties({ analysis }: Builder, node: Node): boolean {
  const shape = analysis.places.shapes.get(node)!;
  const names = shape.fieldNames.filter((name) => !/^(prototype|constructor|call|apply|bind|name|length)$/.test(name));
  return (shape.bitsOf("contents") & COUNTED) !== 0 && names.some((name) => shape.bitsOfField(name) & COUNTED);
}

/** An instance does not own its class. So a local class that is read as an instance's `constructor` is GC-owned. */
export function keptByInstances(b: Builder, node: Node, value: Value): Value {
  if (b.unit.parent === undefined || !b.analysis.isReadFromInstances(node)) return value;
  b.use([value]);
  return {
    ...value,
    code: remarked("retain", node, "GC-owned: its instances lead to it", runtime("escape", value.code)),
  };
}

/** Whether the closure only runs while the call that it is given to does. */
function runsOnlyDuringCall({ analysis }: Builder, closure: Node): boolean {
  if (syntax.isAsync(closure) || syntax.isGenerator(closure)) return false;
  const outer = syntax.rewrap(closure);
  if (syntax.isCallee(closure)) return true;
  const noted = syntax.isCall(outer.parent) ? analysis.notedAt(outer.parent) : undefined;
  const argument = noted?.note.args?.[syntax.argumentsOf(outer.parent as syntax.CallNode).indexOf(outer)];
  if (typeof argument !== "object" || argument.callback === undefined || typeof noted!.note.via === "function")
    return false;
  // What foreign code gives as an array may be something else, which keeps its callback.
  const isSure = !(analysis.bitsOf(syntax.calleeOf(outer.parent as syntax.CallNode)) & FOREIGN);
  return (argument.keep ?? "borrowed") === "borrowed" && isSure;
}

export function lowerClosure(b: Builder, node: ts.ArrowFunction | ts.FunctionExpression): Value {
  const { analysis } = b;
  const captures = capturesAt(b, node).map((binding) => captured(b, binding));
  const written = lowerFunction(b.file, node);
  const mark = isUsedAsValue(b.file, node) ? analysis.markOf(node) : undefined;
  const code = mark && !b.file.unmarked.has(node) ? runtime(mark, named(node, written)) : written;
  if (captures.length === 0 && !ownsProperties(b, node)) return uncounted(code);
  const call = owning("closure", mark ? code : named(node, written), ...captures.map((each) => each.code));
  const [bits, reason] = [analysis.bitsOf(node), "a closure, which owns what it captures"];
  // A closure that only runs during a call could borrow its captures.
  return runsOnlyDuringCall(b, node) && (node as ts.FunctionExpression).name === undefined
    ? b.wrap(node, bits, { code, keepers: keepersOfAll(captures) }, call, false, reason)
    : keptByInstances(b, node, b.own(node, bits, captures, call, reason));
}
