// Declarations of variables and classes.
import * as ts from "typescript/ast";
import { type Node } from "typescript/ast";
import type { Binding } from "../classify/scopes.ts";
import { at, type Code, settled, span, splice } from "../emit/code.ts";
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
  return splice(list, [[at(list.declarations[0].getStart()), before.map((code) => [code, ", "])], ...children]);
}

/** A first guess, which saves places in the frame. The optimiser decides. */
function isOnlyRead({ kind, reassigned, captured, references }: Binding): boolean {
  const reads = (reference: Node): boolean => {
    const { parent } = syntax.rewrap(reference);
    if (syntax.isAccess(parent)) return !syntax.isTarget(parent) && !syntax.isCallee(parent);
    return syntax.isCall(parent) || ts.isForOfStatement(parent) || ts.isVariableDeclaration(parent);
  };
  return (kind === "const" || kind === "let") && !reassigned && !captured && references.every(reads);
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
      return after ?? "0";
    });
    return counts ? [declarator, ", {} = ", counting] : declarator;
  }
  const binding = b.analysis.bindingOf(name)!;
  const lowerIt = (): Code =>
    b.full(initializer, () => {
      const value = lower(b, initializer);
      if (b.analysis.holds(binding) && b.analysis.qualifier(binding) === "Weak")
        value.code = b.runtime("loadWeak", value.code);
      if (binding.kind === "using" && b.analysis.isCounted(initializer)) value.code = b.runtime("freeing", value.code);
      if (isInitialised(binding) && !b.analysis.isCounted(initializer)) return value.code;
      return writeVariable(b, initializer, binding, value, value.code, isInitialised(binding));
    });
  const literal = syntax.unwrap(initializer);
  const isLocal = syntax.isLiteralHolder(literal) && b.variables.has(binding) && isOnlyRead(binding);
  return splice(node, [[initializer, isLocal ? b.keepingPlaces(literal, lowerIt) : lowerIt()]]);
}

export function lowerClassDeclaration(b: Builder, node: ts.ClassDeclaration): Code {
  let declaration: Value = uncounted("");
  const binding = node.name && b.analysis.bindingOf(node.name);
  const store = b.full(node, () => {
    declaration = lowerClass(b, node);
    return declaration.slot === undefined || binding === undefined
      ? "0"
      : writeVariable(b, node, binding, declaration, binding.name, true);
  });
  return [
    declaration.code,
    () => (settled(store) === "0" || settled(store) === binding?.name ? "" : [" ", store, ";"]),
  ];
}
