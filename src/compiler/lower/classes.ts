// Classes. An instance is counted from its first field on; a class that captures variables is also a closure.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { hasForeignRoot, storesArguments } from "../classify/bases.ts";
import { COUNTED, HIDDEN } from "../classify/counted.ts";
import { at, type Code, quote, type Span, span, splice } from "../emit/code.ts";
import * as syntax from "../syntax.ts";

import { edgeKey } from "./access.ts";
import { Builder, uncounted, type Value } from "./builder.ts";
import { lower, twice } from "./expressions.ts";
import { lowerAlone, lowerFunction, withFrame } from "./functions.ts";
import { named } from "./literals.ts";
import { lowerBlock } from "./statements.ts";
import { storeField } from "./stores.ts";
import { captured, capturesAt } from "./variables.ts";

type Children = [Node | Span, Code][];

const THIS = uncounted("this");

/** The code for a member's key. A computed one is evaluated again, so it must be a constant. */
function memberKey(b: Builder, name: Node): string {
  if (syntax.keyOf(name) !== undefined) return quote(edgeKey(name));
  const { expression } = name as ts.ComputedPropertyName;
  if (syntax.contains(expression, (node) => !ts.isIdentifier(node) && !ts.isPropertyAccessExpression(node))) {
    b.file.reporter.report("unsupported", name, {
      construct: "a class member whose name is computed by an expression",
      advice: "Put the key in a constant.",
    });
  }
  return expression.getText();
}

export function isDerived(node: syntax.ClassNode): boolean {
  return node.heritageClauses?.some((clause) => clause.token === K.ExtendsKeyword) ?? false;
}

/** Makes `this` own its parameter properties: now, or for a derived class after `super(…)`. */
export function storeParameterProperties(b: Builder, node: ts.ConstructorDeclaration): Code {
  const stores = node.parameters.filter(syntax.isParameterProperty).flatMap((parameter): Code[] => {
    const binding = b.analysis.bindingOf(parameter.name)!;
    if (!b.analysis.holds(binding)) return [];
    const slot = b.variables.get(binding);
    // The store may come after `super(…)`, which is not known yet, so the argument stays to the end.
    if (slot !== undefined) slot.plain = false;
    const assignment = (code: Code): Code =>
      b.analysis.qualifiers.of(parameter) === undefined ? code : [`this.${binding.name} = `, code];
    return [
      [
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
        "; ",
      ],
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
    b.file.reporter.report("unsupported", expression, {
      construct: "a constructor that returns another object from a `try`, or after a conditional `super()`",
      advice: "Use a static method.",
    });
  const print = (frame: Code, slot: Code): Code =>
    b.runtime("substitute", frame, slot, value.code, "new.target", hasThis ? "this" : "void 0");
  return b.own(expression, HIDDEN, [value], print, "the instance that the result replaces").code;
}

function lowerField(b: Builder, node: ts.PropertyDeclaration, before: Children): Code {
  const { initializer, name } = node;
  if (initializer === undefined) return splice(node, before);
  const { code, isFunction } = lowerAlone(b.file, b.file.scopes.units.get(node)!, initializer, (inner) => {
    const value = lower(inner, initializer);
    const redeclares =
      isDerived(node.parent as syntax.ClassNode) &&
      b.analysis.isCounted(node) &&
      !syntax.isClosure(syntax.unwrap(initializer));
    if (!b.analysis.isCounted(initializer) && !redeclares) return value.code;
    return storeField(
      inner,
      initializer,
      b.analysis.qualifiers.of(node),
      THIS,
      name,
      value,
      (given) => given,
      memberKey(b, name),
    );
  });
  const statement = splice(node, [...before, [initializer, () => (isFunction() ? ["(", code, ")()"] : code)]]);
  return { statement, ended: node.getSourceFile().text[node.end - 1] === ";" };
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
  const fields: string[] = [];
  const marked = { instance: [] as string[], static: [] as string[] };

  for (const member of node.members) {
    if (
      syntax.isErased(member) ||
      syntax.hasModifier(member, K.DeclareKeyword) ||
      syntax.hasModifier(member, K.AbstractKeyword)
    )
      continue;
    const before = outside(member);
    if (ts.isPropertyDeclaration(member)) {
      if (!syntax.isStatic(member) && analysis.isCounted(member) && syntax.keyOf(member.name) !== undefined)
        fields.push(memberKey(b, member.name));
      children.push([member, lowerField(b, member, before)]);
    } else if (ts.isClassStaticBlockDeclaration(member)) {
      const inner = new Builder(file, file.scopes.units.get(member)!, false);
      const block = lowerBlock(inner, member.body, false, [member]);
      children.push([
        member.body,
        () => (inner.frameSize() > 0 || inner.stashes.length > 0 ? ["{ ", withFrame(inner, block), " }"] : block),
      ]);
    } else if (syntax.isFunction(member)) {
      if (ts.isConstructorDeclaration(member)) {
        const properties = member.parameters.filter(
          (each) => syntax.isParameterProperty(each) && analysis.holds(analysis.bindingOf(each.name)!),
        );
        fields.unshift(...properties.map((each) => memberKey(b, each.name)));
      } else if (analysis.returnsCounted(member)) {
        const decorator = member.modifiers?.findLast(ts.isDecorator);
        // A decorator may replace the method, so the mark goes on before any of them sees it.
        if (decorator !== undefined)
          before.splice(member.modifiers!.filter(ts.isDecorator).length, 0, [
            at(decorator.end),
            [" @(", b.runtime("markDecorated"), ")"],
          ]);
        else if (!ts.isPrivateIdentifier(member.name!))
          marked[syntax.isStatic(member) ? "static" : "instance"].push(memberKey(b, member.name!));
      }
      children.push([member, lowerFunction(file, member, before)]);
    }
  }

  // Its static fields and blocks run as it is defined.
  b.use(
    [],
    node.members.some(
      (member) =>
        ts.isClassStaticBlockDeclaration(member) || (ts.isPropertyDeclaration(member) && syntax.isStatic(member)),
    ),
  );
  const statics = [["this.prototype", marked.instance] as const, ["this", marked.static] as const].flatMap(
    ([owner, keys]) => (keys.length > 0 ? [[b.runtime("compiledMembers", owner, ...keys), "; "]] : []),
  );
  const captures = capturesAt(b, node, [...node.members]).map((binding) => captured(b, binding));
  const captureCode = captures.map(({ code }) => code);
  const owned = [...bases, ...captures];
  const closure =
    owned.length > 0
      ? b.own(
          node,
          HIDDEN,
          owned,
          (frame, slot) => b.runtime("closure", frame, slot, "this", ...owned.map(({ code }) => code)),
          "a class, which owns what it captures",
        )
      : undefined;
  const instance = analysis.instanceOf(node);
  const inherits = (instance.target ?? instance).bases.some(
    (base) =>
      (base.declared?.origin.kind === "compiled" && analysis.counted.bits(base) & COUNTED) ||
      analysis.counted.isManaged(base),
  );
  const counted = (analysis.counted.bits(instance) & COUNTED) !== 0;
  let born: Code = "";
  const handle = analysis.notebook.handleOf(instance);
  if (counted && (!inherits || handle !== undefined || fields.length > 0 || captures.length > 0)) {
    born = b.runtime("born", "this", `[${fields.join(", ")}]`, ...captureCode);
    if ((instance.target ?? instance).bases.some(storesArguments))
      born = ["(", born, ", ", b.runtime("inherited", "this"), ")"];
    if (handle !== undefined) {
      const kinds = file.kinds([...new Set([handle, ...handle.notes.handles.values()])]);
      born = ["(", b.runtime("bornAs", "this", kinds), ", ", born, ")"];
    }
    born = [
      ` #${b.name("arc")} = `,
      hasForeignRoot(analysis, instance) ? ["(", born, ", ", b.runtime("gcOwn", "this"), ")"] : born,
      ";",
    ];
  }
  const block =
    statics.length > 0 || closure !== undefined
      ? [" static { ", statics, closure === undefined ? "" : [closure.code, "; "], "}"]
      : "";
  children.splice(header, 0, [at(node.members.pos), [block, born]]);
  const code = children.length > 1 || born !== "" || block !== "" ? splice(node, children) : span(node);
  if (closure === undefined) return uncounted(code);
  return { ...closure, code: node.kind === K.ClassExpression ? named(node, code) : code };
}

/** A decorator or a key: the class needs it for as long as it exists. */
function lowerKept(b: Builder, node: Node): Code {
  const { code } = lower(b, node);
  return b.analysis.isCounted(node) ? ["(", b.runtime("gcOwn", code), ")"] : code;
}
