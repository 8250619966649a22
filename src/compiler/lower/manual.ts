// A manual file gets nothing but the setters that its fields' qualifiers ask for.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Qualifiers } from "../classify/qualifiers.ts";
import { at, type Code, quote, type Span, span, splice } from "../emit/code.ts";
import { isClass, isParameterProperty, isStatic, keyOf } from "../syntax.ts";
import { edgeKey } from "./access.ts";
import { afterDirectives } from "./functions.ts";
import { importOf } from "./module.ts";

export function lowerManualFile(source: ts.SourceFile, qualifiers: Qualifiers, runtime: string): Code {
  const taken = [...source.text.matchAll(/(\$+)arc/g)].map((match) => match[1].length);
  const arc = `${"$".repeat(1 + Math.max(0, ...taken))}arc`;
  const children: [Span, Code][] = [];
  const hiddenName = (): string => `#${arc}${children.length}`;

  /** The operands that name a field to the runtime, if it needs a setter. */
  const describe = (field: ts.PropertyDeclaration | ts.ParameterDeclaration): string | undefined => {
    const qualifier = qualifiers.of(field);
    if (qualifier !== "Strong" && qualifier !== "Copy" && qualifier !== "Weak") return undefined;
    const { name } = field;
    const computed = ts.isComputedPropertyName(name) && keyOf(name) === undefined;
    return `this, ${computed ? name.expression.getText() : quote(edgeKey(name))}, ${quote(qualifier)}`;
  };

  const lowerField = (node: ts.PropertyDeclaration, operands: string): void => {
    const prefix = isStatic(node) ? " static" : "";
    const separator = source.text[node.end - 1] === ";" ? "" : ";";
    if (!ts.isPrivateIdentifier(node.name)) {
      node.forEachChild(visit);
      children.push([at(node.end), `${separator}${prefix} ${hiddenName()} = ${arc}.property(${operands});`]);
      return;
    }
    // A private field cannot be redefined, so it is renamed, and accessors take its name.
    const initial = hiddenName();
    children.push([span(node.name), initial]);
    node.forEachChild(visit);
    const place = hiddenName();
    const members = [
      `${place} = ${arc}.accessors(${operands}, this.${initial});`,
      `get ${node.name.text}() { return this.${place}.get(); }`,
      `set ${node.name.text}(value) { this.${place}.set(value); }`,
    ];
    children.push([at(node.end), [separator, members.map((member) => `${prefix} ${member}`)]]);
  };

  const visit = (node: Node): void => {
    const operands = ts.isPropertyDeclaration(node) ? describe(node) : undefined;
    if (operands !== undefined) return lowerField(node as ts.PropertyDeclaration, operands);
    if (isClass(node)) {
      // Parameter properties come before every field.
      const parameters = node.members.filter(ts.isConstructorDeclaration).flatMap((each) => [...each.parameters]);
      for (const each of parameters.filter(isParameterProperty).flatMap((parameter) => describe(parameter) ?? []))
        children.push([at(node.members.pos), ` ${hiddenName()} = ${arc}.property(${each});`]);
    }
    node.forEachChild(visit);
  };
  visit(source);

  const [, start, separator] = afterDirectives(source.statements, source.statements[0]?.getStart() ?? 0);
  if (children.length > 0) children.unshift([at(start), separator + importOf(source, arc, runtime)]);
  return splice(
    { start: 0, end: source.text.length },
    children.sort(([a], [b]) => a.start - b.start),
  );
}
