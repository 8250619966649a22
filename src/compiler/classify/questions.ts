// Asks the checker for the types of all files at once, and only once where many nodes are bound to have the same.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Types } from "../types/queries.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Binding, FileScopes } from "./scopes.ts";

function isPlainMethodCall(node: Node): node is ts.PropertyAccessExpression {
  const { parent } = node;
  if (!ts.isPropertyAccessExpression(node) || !ts.isCallExpression(parent) || parent.expression !== node) return false;
  return (
    !(parent.flags & ts.NodeFlags.OptionalChain) &&
    node.expression.kind !== K.SuperKeyword &&
    ts.isIdentifier(node.name)
  );
}

/** The type that every use of a variable has, as far as ownership can tell. Anything else may be narrowed. */
function fixedType(binding: Binding, types: Types): TypeInfo | undefined {
  const type = types.typeOf(binding.node);
  return type?.shape === "primitive" || binding.declaration.kind === K.NamespaceImport ? type : undefined;
}

/** A method has one symbol and one type on all receivers of a type. */
function askMethods(types: Types, calls: ts.PropertyAccessExpression[]): void {
  const byReceiver = new Map<TypeInfo | Node, Map<string, ts.PropertyAccessExpression[]>>();
  for (const call of calls) {
    const receiver = types.typeOf(call.expression) ?? call;
    if (!byReceiver.has(receiver)) byReceiver.set(receiver, new Map());
    const byName = byReceiver.get(receiver)!;
    const { text } = call.name;
    if (byName.get(text)?.push(call) === undefined) byName.set(text, [call]);
  }
  const groups = [...byReceiver.values()].flatMap((byName) => [...byName.values()]);
  types.askTypes(groups.map(([first]) => first));
  const repeated = groups.filter((group) => group.length > 1);
  types.askSymbols(repeated.map(([first]) => first.name));
  const unknown: Node[] = [];
  for (const [first, ...others] of repeated) {
    const [type, symbol] = [types.typeOf(first)!, types.symbolOf(first.name)];
    const isFixed = type.shape === "object" && (symbol?.isMethod || (symbol?.isStandalone && type.declared?.isMethod));
    for (const other of others) {
      if (!isFixed) unknown.push(other);
      else {
        types.setType(other, type);
        types.setSymbol(other.name, symbol);
      }
    }
  }
  types.askTypes(unknown);
}

export function askTypes(types: Types, files: readonly FileScopes[]): void {
  const first: Node[] = [];
  const uses: [Node, Binding][] = [];
  const calls: ts.PropertyAccessExpression[] = [];
  for (const { units, bindings, declared } of files) {
    for (const { node, declaration } of declared) if (declaration.kind === K.NamespaceImport) first.push(node);
    for (const { typed } of units.values()) {
      for (const node of typed) {
        const binding = node.kind === K.Identifier ? bindings.get(node) : undefined;
        if (binding !== undefined && binding.node !== node) uses.push([node, binding]);
        else if (isPlainMethodCall(node)) calls.push(node);
        else first.push(node);
      }
    }
  }
  types.askTypes(first);
  const narrowable: Node[] = [];
  for (const [node, binding] of uses) {
    const type = fixedType(binding, types);
    if (type === undefined) narrowable.push(node);
    else types.setType(node, type);
  }
  types.askTypes(narrowable);
  askMethods(types, calls);
}
