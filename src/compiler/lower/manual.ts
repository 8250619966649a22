// A manual file gets nothing but the setters that its fields' qualifiers ask for.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Qualifiers } from "../classify/qualifiers.ts";
import { at, type Code, constant, form, span, type Span, splice } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import type { FileCode } from "../ir/units.ts";
import { isClass, isCommonJs, isParameterProperty, isStatic, keyOf } from "../syntax.ts";
import { edgeKey } from "./access.ts";
import { afterDirectives } from "./functions.ts";
import { prefixFor } from "./file.ts";

type Described = [holder: Code, key: Code, qualifier: Code];

export function lowerManualFile(source: ts.SourceFile, qualifiers: Qualifiers): FileCode {
  const prefix = prefixFor(source.text, /(\$+)arc/g);
  const children: [Span, Code][] = [];
  const hiddenName = (): string => `#${prefix}arc${children.length}`;

  /** The operands that name a field to the runtime, if it needs a setter. */
  const describe = (field: ts.PropertyDeclaration | ts.ParameterDeclaration): Described | undefined => {
    const qualifier = qualifiers.of(field);
    if (qualifier !== "Strong" && qualifier !== "Copy" && qualifier !== "Weak") return undefined;
    const { name } = field;
    const computed = ts.isComputedPropertyName(name) && keyOf(name) === undefined;
    return ["this", computed ? form("copy", name.expression) : constant(edgeKey(name)), constant(qualifier)];
  };

  const lowerField = (node: ts.PropertyDeclaration, operands: Described): void => {
    const separator = source.text[node.end - 1] === ";" ? "" : form("semicolon");
    if (!ts.isPrivateIdentifier(node.name)) {
      node.forEachChild(visit);
      children.push([
        at(node.end),
        [separator, form("field", isStatic(node), hiddenName(), runtime("property", ...operands))],
      ]);
      return;
    }
    // A private field cannot be redefined, so it is renamed, and accessors take its name.
    const initial = hiddenName();
    children.push([span(node.name), initial]);
    node.forEachChild(visit);
    const place = hiddenName();
    const accessors = runtime("accessors", ...operands, form("member", "this", initial));
    const members = [
      form("field", isStatic(node), place, accessors),
      form("accessors", isStatic(node), node.name.text, place),
    ];
    children.push([at(node.end), [separator, members]]);
  };

  const visit = (node: Node): void => {
    const operands = ts.isPropertyDeclaration(node) ? describe(node) : undefined;
    if (operands !== undefined) return lowerField(node as ts.PropertyDeclaration, operands);
    if (isClass(node)) {
      // Parameter properties come before every field.
      const parameters = node.members.filter(ts.isConstructorDeclaration).flatMap((each) => [...each.parameters]);
      for (const each of parameters.filter(isParameterProperty).map(describe))
        if (each !== undefined)
          children.push([at(node.members.pos), form("field", false, hiddenName(), runtime("property", ...each))]);
    }
    node.forEachChild(visit);
  };
  visit(source);

  const [, start, followsDirective] = afterDirectives(source.statements, source.statements[0]?.getStart() ?? 0);
  const body = splice(
    { start, end: source.text.length },
    children.sort(([a], [b]) => a.start - b.start),
  );
  const code = form("module", { source, isCommonJs: isCommonJs(source), start, followsDirective, body });
  return { code, graphs: [], prefix, libraries: [] };
}
