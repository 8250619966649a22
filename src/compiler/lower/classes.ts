// Classes. An instance is counted from its first field on; a class that captures variables is also a closure.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { mayKeepInstances } from "../classify/decorated.ts";
import { COUNTED, LASTING } from "../classify/flow/flags.ts";
import { definitionOf } from "../classify/scopes.ts";
import {
  assign,
  at,
  type Code,
  constant,
  form,
  NOTHING,
  sequence,
  span,
  type Span,
  splice,
  statements,
} from "../ir/code.ts";
import { keepToEnd } from "../ir/graph.ts";
import { owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { edgeKey, keyFieldOf } from "./access.ts";
import { Builder, uncounted, type Value } from "./builder.ts";
import { lower, twice } from "./expressions.ts";
import { lowerAlone, lowerFunction } from "./functions.ts";
import { keptByInstances, named, ownsProperties } from "./literals.ts";
import { Marks } from "./marks.ts";
import { lowerBlock } from "./statements.ts";
import { storeField } from "./stores.ts";
import { captured, capturesAt } from "./variables.ts";

type Children = [Node | Span, Code][];

const THIS = uncounted("this");

/** The code for a member's key. A computed key would be evaluated again, so there is none unless it is a constant. */
function memberKey(name: Node): Code | undefined {
  if (syntax.keyOf(name) !== undefined) return constant(edgeKey(name));
  const { expression } = name as ts.ComputedPropertyName;
  const isConstant = !syntax.contains(
    expression,
    (node) => !ts.isIdentifier(node) && !ts.isPropertyAccessExpression(node),
  );
  return isConstant ? form("copy", expression) : undefined;
}

/** Whether anything counted is stored in a field of the class's instances. */
function isCountedField({ analysis }: Builder, owner: syntax.ClassNode, name: Node): boolean {
  const key = syntax.keyOf(name);
  return key !== undefined && (analysis.places.instances.get(owner)!.shapes![0].bitsOfField(key) & COUNTED) !== 0;
}

export function isDerived(node: syntax.ClassNode): boolean {
  return syntax.baseOf(node) !== undefined;
}

/** Makes `this` own its parameter properties: now, or for a derived class after `super(…)`. */
export function storeParameterProperties(b: Builder, node: ts.ConstructorDeclaration): Code {
  const stores = node.parameters.filter(syntax.isParameterProperty).flatMap((parameter): Code[] => {
    const binding = b.analysis.bindingOf(parameter.name)!;
    if (!b.analysis.holds(binding)) return [];
    const slot = b.variables.get(binding);
    // The store may come after `super(…)`, which is not known yet, so the argument stays to the end.
    if (slot !== undefined) keepToEnd(slot);
    const assignment = (code: Code): Code =>
      b.analysis.qualifiers.of(parameter) === undefined ? code : assign(form("member", "this", binding.name), code);
    return [
      statements(
        b.full(parameter, () =>
          storeField(
            b,
            parameter,
            b.analysis.qualifiers.of(parameter),
            THIS,
            parameter.name,
            uncounted(binding.name),
            assignment,
          ),
        ),
      ),
    ];
  });
  if (!isDerived(node.parent as syntax.ClassNode)) return stores;
  b.afterSuper = stores;
  return "";
}

/** `return value` in a constructor: the caller gets that, and the constructor's frame takes over `this`. */
export function lowerSubstitute(b: Builder, node: ts.ConstructorDeclaration, expression: Node, value: Value): Code {
  const isSuperCall = (each: Node): boolean => ts.isCallExpression(each) && each.expression.kind === K.SuperKeyword;
  const earlier = (node.body as ts.Block).statements.filter((each) => each.pos < expression.pos);
  const hasThis =
    !isDerived(node.parent as syntax.ClassNode) ||
    earlier.some((each) => ts.isExpressionStatement(each) && isSuperCall(each.expression));
  if (b.jumps.returnIsDelayed || (!hasThis && earlier.some((each) => syntax.contains(each, isSuperCall))))
    return runtime("escape", value.code);
  const call = owning("substitute", value.code, form("newTarget"), hasThis ? "this" : NOTHING);
  return b.own(expression, LASTING, [value], call, "the instance that the result replaces").code;
}

function lowerField(b: Builder, node: ts.PropertyDeclaration, before: Children): Code {
  const { initializer, name } = node;
  if (initializer === undefined) return splice(node, before);
  const code = lowerAlone(b.file, b.file.scopes.units.get(node)!, initializer, false, (inner) => {
    const value = lower(inner, initializer);
    const redeclares =
      isDerived(node.parent as syntax.ClassNode) &&
      isCountedField(b, node.parent as syntax.ClassNode, name) &&
      !syntax.isClosure(syntax.unwrap(initializer));
    if (!b.analysis.isCounted(initializer) && !redeclares) return value.code;
    if (memberKey(name) === undefined) return inner.escaping(initializer, value).code;
    return storeField(
      inner,
      initializer,
      b.analysis.qualifiers.of(node),
      THIS,
      name,
      value,
      (given) => given,
      memberKey(name),
    );
  });
  const statement = splice(node, [...before, [initializer, code]]);
  return form("statement", statement, node.getSourceFile().text[node.end - 1] === ";");
}

export function lowerClass(b: Builder, node: syntax.ClassNode): Value {
  const { analysis, file } = b;
  const outside = (owner: Node): Children => {
    const { modifiers, name } = owner as { modifiers?: readonly Node[]; name?: Node };
    const parts = [
      ...(modifiers ?? []).filter(ts.isDecorator),
      ...(name !== undefined && ts.isComputedPropertyName(name) ? [name] : []),
    ];
    return parts.map(({ expression }) => [expression, lowerKept(b, expression)]);
  };
  const heritage = (node.heritageClauses ?? [])
    .filter((clause) => clause.token === K.ExtendsKeyword)
    .map((clause) => clause.types[0] as ts.ExpressionWithTypeArguments);
  const children = outside(node);
  const bases = heritage.flatMap(({ expression }): Value[] => {
    const value = lower(b, expression);
    if (!analysis.isCounted(expression)) return (children.push([expression, value.code]), []);
    const [first, second] = twice(b, expression, value);
    children.push([expression, first]);
    return [{ ...value, code: second }];
  });
  const header = children.length;
  const fields: Code[] = [];
  const keyFields: Code[] = [];
  const marks = { instance: new Marks(), static: new Marks() };

  for (const member of node.members) {
    if (
      syntax.isErased(member) ||
      syntax.hasModifier(member, K.DeclareKeyword) ||
      syntax.hasModifier(member, K.AbstractKeyword)
    )
      continue;
    const before = outside(member);
    if (ts.isPropertyDeclaration(member)) {
      const keyField = keyFieldOf(b, member.name);
      if (keyField !== undefined)
        keyFields.push(
          form("field", syntax.isStatic(member), keyField, form("call", "Symbol", [constant(member.name.getText())])),
        );
      if (!syntax.isStatic(member) && isCountedField(b, node, member.name)) fields.push(memberKey(member.name)!);
      children.push([member, lowerField(b, member, before)]);
    } else if (ts.isClassStaticBlockDeclaration(member)) {
      const inner = new Builder(file, file.scopes.units.get(member)!, false);
      const block = lowerBlock(inner, member.body, false, [member]);
      children.push([member.body, form("unitBlock", inner.graph, block)]);
    } else if (syntax.isFunction(member)) {
      if (ts.isConstructorDeclaration(member)) {
        const properties = member.parameters.filter(
          (each) => syntax.isParameterProperty(each) && analysis.holds(analysis.bindingOf(each.name)!),
        );
        fields.unshift(...properties.map((each) => memberKey(each.name)!));
      } else if (analysis.markOf(member) !== undefined) {
        const decorator = member.modifiers?.findLast(ts.isDecorator);
        // A decorator may replace the method, so the mark goes on before any of them sees it.
        if (decorator !== undefined)
          before.splice(member.modifiers!.filter(ts.isDecorator).length, 0, [
            at(decorator.end),
            form("decorator", runtime("markDecorated", form("entry", analysis.markOf(member)!))),
          ]);
        else if (!ts.isPrivateIdentifier(member.name!) && memberKey(member.name!) !== undefined)
          marks[syntax.isStatic(member) ? "static" : "instance"].add(b, member, memberKey(member.name!)!);
      }
      children.push([member, lowerFunction(file, member, before)]);
    }
  }

  // A class's static fields and blocks run as it is defined.
  b.use(
    [],
    node.members.some(
      (member) =>
        ts.isClassStaticBlockDeclaration(member) || (ts.isPropertyDeclaration(member) && syntax.isStatic(member)),
    ),
  );
  const shape = analysis.places.shapes.get(node)!;
  const forwards = isDerived(node) && !node.members.some(ts.isConstructorDeclaration);
  const mark = shape.bitsOf("traffic") & COUNTED ? runtime(forwards ? "forwards" : "borrows", "this") : undefined;
  const statics = [mark, marks.instance.on(form("member", "this", "prototype")), marks.static.on("this")];
  const captures = capturesAt(b, node, [...node.members]).map((binding) => captured(b, binding));
  const owned = [...bases, ...captures];
  const methods = node.members.filter((each) => syntax.isFunction(each) && each.kind !== K.Constructor);
  // A method that names its class needs the static fields. That makes a cycle, so it is done only if there are some.
  const needsClass = (bases.length > 0 || ownsProperties(b, node)) && methods.some((each) => names(b, each, node));
  const captureCode = (Class: Code): Code[] => [...captures.map(({ code }) => code), ...(needsClass ? [Class] : [])];
  const hasCaptures = captures.length > 0 || needsClass;
  const owns = owning("closure", "this", ...owned.map(({ code }) => code));
  const closure =
    owned.length > 0 || ownsProperties(b, node)
      ? keptByInstances(b, node, b.own(node, LASTING, owned, owns, "a class, which owns what it captures"))
      : undefined;
  const base = syntax.baseOf(node);
  const isManaged = base !== undefined && analysis.facts.isManaged(analysis.types.typeOf(base.parent));
  let born: Code = "";
  // A base class's constructor may pass `this` on before the subclass has started.
  const needsCount = shape.bitsOf("self") & COUNTED && (!isManaged || fields.length > 0 || hasCaptures);
  // An object cannot be given the hidden field twice. The base has started its count.
  if (needsCount && (hasCaptures || !analysis.mayConstructAgain(node))) {
    born = runtime("born", "this", form("array", fields), ...captureCode(form("member", "this", "constructor")));
    if (base !== undefined && !isManaged && analysis.isOpaque(base))
      born = sequence([runtime("bornOver", "this")], born);
    if (!isManaged && mayKeepInstances(analysis, node)) born = sequence([born], runtime("escape", "this"));
    if (analysis.mayRunPlain(node) && !hasCaptures) born = form("binary", runtime("isBornCounted", "this"), "&&", born);
    born = form("field", false, `#${b.name("arc")}`, born);
  }
  const methodsCapture = needsClass || capturesAt(b, node, methods).length > 0;
  const counted = methodsCapture ? runtime("countMethods", "this", ...captureCode("this")) : undefined;
  const setUp = [...statics, closure && keptIfNameless(b, node, closure.code), counted].filter(
    (each) => each !== undefined,
  );
  const block = setUp.length > 0 ? form("staticBlock", setUp) : "";
  children.splice(header, 0, [at(node.members.pos), [block, born, keyFields]]);
  const code =
    children.length > 1 || born !== "" || block !== "" || keyFields.length > 0 ? splice(node, children) : span(node);
  if (closure === undefined) return uncounted(code);
  return { ...closure, code: node.kind === K.ClassExpression ? named(node, code) : code };
}

/** Whether a method of a local class names that class. */
function names({ file }: Builder, method: Node, owner: syntax.ClassNode): boolean {
  return [...(file.scopes.units.get(method)?.captures ?? [])].some((binding) => definitionOf(binding) === owner);
}

/** A default export with no name has no variable to own it. */
function keptIfNameless(b: Builder, node: syntax.ClassNode, code: Code): Code {
  if (node.kind !== K.ClassDeclaration || node.name !== undefined) return code;
  const kept = runtime("assignBox", runtime("moduleBox"), code);
  return b.analysis.isPublic(node.getSourceFile()) ? runtime("published", kept) : kept;
}

/** Lowers a decorator or a computed key. The class needs its value for as long as it exists, so the value escapes. */
function lowerKept(b: Builder, node: Node): Code {
  const { code } = lower(b, node);
  return b.analysis.isCounted(node) ? form("group", runtime("escape", code)) : code;
}
