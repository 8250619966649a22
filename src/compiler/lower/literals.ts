// New holders: arrays, records and closures.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { COUNTED, FOREIGN } from "../classify/flow/graph.ts";
import { type Code, join, quote, settled, splice } from "../emit/code.ts";
import * as syntax from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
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
    const source = value;
    value = b.own(
      expression,
      bits,
      [source],
      (frame, slot) => b.runtime("spread", frame, slot, source.code),
      "its values, while they are in use",
    );
    if (simple) value = b.droppable(value, "effects", source.code);
  }
  return { code: splice(node, [[expression, value.code]]), keepers: value.keepers };
}

/** Each is an argument of a call. */
const MAX_MOVED = 32;

/**
 * A holder that owns `parts`, and that can take over the references of `movable`, given their slots in order.
 */
function holder(
  b: Builder,
  node: Node,
  parts: Value[],
  code: Code,
  movable: Value[],
  print: (frame: Code, slot: Code, sources: string[]) => Code,
  regular: boolean,
): Value {
  const bits = b.analysis.bitsOf(node);
  if ((bits & COUNTED) === 0) return { code, keepers: parts.flatMap((part) => part.keepers) };
  const value = b.own(
    node,
    bits,
    parts,
    (frame, slot, { gives, dropped }) => {
      if (dropped) return code;
      const sources = movable.map((part) =>
        part.slot !== undefined && gives?.includes(part.slot) ? part.slot.index : 0,
      );
      return print(frame, slot, sources.slice(0, sources.findLastIndex(Boolean) + 1).map(String));
    },
    "a new holder",
  );
  const [step] = b.ends;
  if (movable.length <= MAX_MOVED) step.offers = movable.flatMap((part) => part.slot ?? []);
  step.literal = regular && step.reads.length <= MAX_MOVED;
  step.placesLast = b.keptLiteral === node;
  return b.after(node, value);
}

export function lowerArray(b: Builder, node: ts.ArrayLiteralExpression): Value {
  const elements = node.elements.filter((element) => element.kind !== K.OmittedExpression);
  const values = elements.map((element) => (ts.isSpreadElement(element) ? lowerSpread(b, element) : lower(b, element)));
  const code = splice(
    node,
    elements.map((element, index) => [element, values[index].code]),
  );
  const aligned = elements.length === node.elements.length && !elements.some(ts.isSpreadElement);
  return holder(
    b,
    node,
    values,
    code,
    aligned ? values : [],
    (frame, slot, sources) => b.runtime("list", frame, slot, code, ...sources),
    aligned,
  );
}

/** The code for each computed key, once the literal has evaluated it. */
const computedKeys = new WeakMap<Node, string>();

export function lowerObject(b: Builder, node: ts.ObjectLiteralExpression): Value {
  const { analysis } = b;
  const parts: Value[] = [];
  const children: [Node, Code][] = [];
  const methods: Code[] = [];
  const marked = new Marks();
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
    let key = quote(syntax.keyOf(name) ?? "");
    let nameCode: [Node, Code][] = [];
    if (ts.isComputedPropertyName(name)) {
      const initializer = ts.isPropertyAssignment(property) ? syntax.unwrap(property.initializer) : undefined;
      let { code } = lower(b, name.expression);
      if (
        captures.length > 0 ||
        marks ||
        (initializer !== undefined && (analysis.isCounted(initializer) || analysis.isCountingFunction(initializer)))
      ) {
        computedKeys.set(property, (key = b.stash()));
        code = [key, " = ", code];
      }
      nameCode = [[name.expression, code]];
      regular = false;
    }
    if (isMethod) {
      children.push([property, lowerFunction(b.file, property, nameCode)]);
      if (captures.length > 0) methods.push(["[", join([key, ...captures.map(({ code }) => code)]), "]"]);
      marked.add(b, property, key);
      parts.push(...captures);
      regular &&= ts.isMethodDeclaration(property);
      continue;
    }
    const source = ts.isPropertyAssignment(property) ? property.initializer : name;
    const given = lower(b, source);
    const value = analysis.qualifiers.inLiteral(node, syntax.keyOf(name)) === "Copy" ? copyOf(b, source, given) : given;
    copies ||= value !== given;
    parts.push(value);
    if (analysis.isCounted(source) || analysis.usesQualifiers) fields.set(key, value);
    children.push(...nameCode, [source, source === name ? shorthand(name, value.code) : value.code]);
    if (key === '"__proto__"' && source !== name && analysis.isCounted(source))
      children.at(-1)![1] = b.runtime("escape", value.code);
  }
  let code = splice(node, children);
  code = marked.on(b, code) ?? code;
  const keys = new Set(node.properties.map((each) => (ts.isSpreadAssignment(each) ? "" : syntax.keyOf(each.name))));
  if (!regular || methods.length > 0 || keys.size < node.properties.length || keys.has("__proto__")) {
    return holder(
      b,
      node,
      parts,
      code,
      [],
      (frame, slot) => withQualifiers(b, node, b.runtime("object", frame, slot, code, ...methods)),
      false,
    );
  }
  return holder(
    b,
    node,
    parts,
    code,
    analysis.usesQualifiers ? [] : [...fields.values()],
    (frame, slot, sources) =>
      withQualifiers(b, node, b.runtime("record", frame, slot, code, `[${[...fields.keys()].join(", ")}]`, ...sources)),
    !copies && withQualifiers(b, node, code) === code,
  );
}

/** `{ name }` has to be spelled out if anything is inserted around its value. */
function shorthand(name: Node, code: Code): Code {
  return () => {
    const printed = settled(code);
    return typeof printed === "object" && "start" in printed ? printed : [syntax.keyOf(name)!, ": ", code];
  };
}

/** The operand of an object spread, whose values must last until the literal is complete. */
function snapshot(b: Builder, node: Node): Value {
  const source = readEachProperty(b, node, lower(b, node));
  // Any getter that it has runs.
  b.use([], b.analysis.accessorNames.size > 0);
  const bits = b.analysis.bitsOf(node);
  if ((bits & COUNTED) === 0) return source;
  const copy = b.own(
    node,
    bits,
    [source],
    (frame, slot) => b.runtime("object", frame, slot, ["{ ...", source.code, " }"]),
    "its values, while they are in use",
  );
  return b.droppable(copy, "effects", source.code);
}

/** The fields of a literal are strong unless the type that it is made for says otherwise. */
function withQualifiers(b: Builder, node: ts.ObjectLiteralExpression, code: Code): Code {
  const { analysis } = b;
  if (!analysis.usesQualifiers) return code;
  const keys = node.properties.flatMap((property) => {
    if (!ts.isSpreadAssignment(property)) return syntax.keyOf(property.name) ?? [];
    const spread = analysis.types.typeOf(property.expression);
    return spread?.shape === "object" ? [...analysis.types.members(spread).keys()] : [];
  });
  const having = (qualifier: string): string[] =>
    keys.filter((key) => analysis.qualifiers.inLiteral(node, key) === qualifier);
  const lists = [having("Weak"), having("Unretained")];
  return lists.flat().length === 0 ? code : b.runtime("weaken", code, ...lists.map((list) => JSON.stringify(list)));
}

/** Wrapping an anonymous function would lose the name that it gets from its place, so this gives it that name first. */
export function named(node: Node, code: Code): Code {
  const outer = syntax.rewrap(node);
  const parent = outer.parent as Node & { name?: Node; initializer?: Node; objectAssignmentInitializer?: Node };
  if ((node as ts.FunctionExpression).name !== undefined) return code;
  const computed = computedKeys.get(parent);
  if (computed !== undefined) return [`{ [${computed}]: `, code, ` }[${computed}]`];
  let name: string | undefined;
  if (parent.initializer === outer || parent.objectAssignmentInitializer === outer)
    name = parent.name && syntax.keyOf(parent.name);
  else if (ts.isExportAssignment(parent)) name = "default";
  else if (syntax.isAssignment(parent) && ts.isIdentifier(parent.left)) name = parent.left.text;
  if (name === undefined || name === "__proto__") return code;
  return /^[a-z_$][\w$]*$/i.test(name)
    ? [`{ ${name}: `, code, ` }.${name}`]
    : [`{ ${quote(name)}: `, code, ` }[${quote(name)}]`];
}

/** Whether something counted is stored in a property of the function, or a static field of the class. */
export function ownsProperties({ analysis }: Builder, node: Node): boolean {
  const shape = analysis.places.shapes.get(node)!;
  const names = shape.fieldNames.filter((name) => !/^(prototype|constructor|call|apply|bind|name|length)$/.test(name));
  return (shape.bitsOf("contents") & COUNTED) !== 0 && names.some((name) => shape.bitsOfField(name) & COUNTED);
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
  const code: Code = mark
    ? () => (b.file.unmarked.has(node) ? written : b.runtime(mark, named(node, written)))
    : written;
  if (captures.length === 0 && !ownsProperties(b, node)) return uncounted(code);
  const operands = [mark ? code : named(node, written), ...captures.map((each) => each.code)];
  const value = b.own(
    node,
    analysis.bitsOf(node),
    captures,
    (frame, slot) => b.runtime("closure", frame, slot, ...operands),
    "a closure, which owns what it captures",
  );
  // One that only runs during a call can borrow its captures.
  return runsOnlyDuringCall(b, node) && (node as ts.FunctionExpression).name === undefined
    ? b.droppable(value, "none", code)
    : value;
}
