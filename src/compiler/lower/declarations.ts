// Declarations of variables and classes.
import * as ts from "typescript/ast";
import { type Node } from "typescript/ast";
import { at, type Code, form, span, splice, statements, ZERO } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { lowerClass } from "./classes.ts";
import { lower } from "./expressions.ts";
import { declarePattern } from "./patterns.ts";
import { isInitialised, writeVariable } from "./variables.ts";

export function lowerDeclarations(b: Builder, list: ts.VariableDeclarationList, before: readonly Code[] = []): Code {
  const children = list.declarations.map((declaration): [Node, Code] => [
    declaration,
    lowerDeclaration(b, declaration),
  ]);
  return splice(list, [[at(list.declarations[0].getStart()), form("leading", before)], ...children]);
}

function lowerDeclaration(b: Builder, node: ts.VariableDeclaration): Code {
  const { name, initializer } = node;
  if (initializer === undefined) return span(node);
  if (syntax.isPattern(name)) {
    let declarator: Code = "";
    let counts = false;
    const counting = b.full(initializer, () => {
      const count = b.graph.slots.length;
      const [pattern, source, after] = declarePattern(b, name, initializer, lower(b, initializer));
      declarator = splice(node, [
        [name, pattern],
        [initializer, source],
      ]);
      counts = after !== undefined || b.graph.slots.length > count;
      return after ?? ZERO;
    });
    return counts ? form("declarators", declarator, counting) : declarator;
  }
  const binding = b.analysis.bindingOf(name)!;
  const code = b.full(initializer, () => {
    const value = lower(b, initializer);
    if (b.analysis.holds(binding) && b.analysis.qualifier(binding) === "Weak")
      value.code = runtime("loadWeak", value.code);
    if (binding.kind === "using" && b.analysis.isCounted(initializer)) value.code = runtime("freeing", value.code);
    if (isInitialised(binding) && !b.analysis.isCounted(initializer)) return value.code;
    return writeVariable(b, initializer, binding, value, value.code, isInitialised(binding));
  });
  return splice(node, [[initializer, code]]);
}

export function lowerClassDeclaration(b: Builder, node: ts.ClassDeclaration): Code {
  let declaration: Value = uncounted("");
  const binding = node.name && b.analysis.bindingOf(node.name);
  const store = b.full(node, () => {
    declaration = lowerClass(b, node);
    return declaration.slot === undefined || binding === undefined
      ? ZERO
      : writeVariable(b, node, binding, declaration, binding.name, true);
  });
  return [declaration.code, statements(store)];
}
