// Asks the checker for the types of all files at once, and only once where many nodes are bound to have the same.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { argumentsOf, calleeOf, type CallNode, isCallee, isFallback, isTarget } from "../syntax.ts";
import type { Types } from "../types/queries.ts";
import type { TypeInfo } from "../types/table.ts";
import { type Binding, type FileScopes, resolveScopes } from "./scopes.ts";

function isPlainMethodCall(node: Node): node is ts.PropertyAccessExpression {
  const { parent } = node;
  if (!ts.isPropertyAccessExpression(node) || !ts.isCallExpression(parent) || parent.expression !== node) return false;
  return (
    !(parent.flags & ts.NodeFlags.OptionalChain) &&
    node.expression.kind !== K.SuperKeyword &&
    ts.isIdentifier(node.name)
  );
}

/** Whether every use of a variable has its declared type, as far as ownership can tell. Any other may be narrowed. */
function hasFixedType(binding: Binding, types: Types): boolean {
  const type = types.typeOf(binding.node);
  return type !== undefined && (type.shape === "primitive" || binding.declaration.kind === K.NamespaceImport);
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
        types.shareType(other, first);
        types.shareSymbol(other.name, first.name);
      }
    }
  }
  types.askTypes(unknown);
}

/**
 * The checker goes over a row of `??` or `||` again for each link. Past this many links, only the row is asked about.
 */
const LONG_ROW = 100;

/** The `a ?? b` and `a ?? b ?? c` of a long `a ?? b ?? c ?? …`. */
function linksOf(row: Node): Node[] {
  if (!isFallback(row) || isFallback(row.parent)) return [];
  const links: Node[] = [];
  const leftOf = (node: Node): Node => (node as ts.BinaryExpression).left;
  for (let link = leftOf(row); isFallback(link); link = leftOf(link)) links.push(link);
  return links.length > LONG_ROW ? links : [];
}

/** Any object that a link gives, the row gives too, so the row's type will do if it says what that object is. */
function askLinks(types: Types, links: Map<Node, Node>): void {
  const unknown: Node[] = [];
  for (const [link, row] of links) {
    const type = types.typeOf(row)!;
    if (type.shape === "any" || type.shape === "unknown") unknown.push(link);
    else types.shareType(link, row);
  }
  types.askTypes(unknown);
}

/** Resolves each file's variables, and asks for the types of its nodes. */
export function askTypes(types: Types, sources: readonly ts.SourceFile[]): FileScopes[] {
  const files: FileScopes[] = [];
  const uses: Node[] = [];
  const used: Binding[] = [];
  const calls: ts.PropertyAccessExpression[] = [];
  const links = new Map<Node, Node>();
  const firstQuestions = ({ units, bindings, declared }: FileScopes): Node[] => {
    const first = declared.filter(({ declaration }) => declaration.kind === K.NamespaceImport).map(({ node }) => node);
    for (const { typed } of units.values()) {
      for (const node of typed) {
        const binding = node.kind === K.Identifier ? bindings.get(node) : undefined;
        if (binding !== undefined && binding.node !== node) {
          uses.push(node);
          used.push(binding);
        } else if (isPlainMethodCall(node)) calls.push(node);
        else if (node.kind !== K.BinaryExpression) first.push(node);
        else if (!links.has(node)) {
          first.push(node);
          for (const link of linksOf(node)) links.set(link, node);
        }
      }
    }
    return first;
  };
  function* fileByFile(): Generator<Node> {
    for (const source of sources) {
      files.push(resolveScopes(source));
      yield* firstQuestions(files.at(-1)!);
    }
  }
  types.askTypes(fileByFile());
  askLinks(types, links);
  const narrowable: Node[] = [];
  uses.forEach((node, index) => {
    if (hasFixedType(used[index], types)) types.shareType(node, used[index].node);
    else narrowable.push(node);
  });
  types.askTypes(narrowable);
  askMethods(types, calls);
  return files;
}

function isLookedUp({ bindings }: FileScopes, node: ts.Identifier): boolean {
  return isCallee(node) || node.parent.kind === K.ExpressionWithTypeArguments || bindings.get(node)?.kind === "import";
}

/** Names with the same key and the same text have the same symbol. Returns nothing if the name may have its own. */
function symbolKey(types: Types, { bindings }: FileScopes, node: Node): TypeInfo | Binding | undefined {
  if (!ts.isPropertyAccessExpression(node))
    return node.parent.kind === K.ShorthandPropertyAssignment ? undefined : bindings.get(node);
  // In JavaScript, a store may declare the property.
  const type = ts.isIdentifier(node.name) && !isTarget(node) ? types.typeOf(node.expression) : undefined;
  return type?.shape === "object" || type?.isThis ? type : undefined;
}

/** Asks what names refer to. Only a project that counts something needs that. */
export function askDeclarations(types: Types, files: readonly FileScopes[]): void {
  const names: Node[] = [];
  const firsts = new Map<TypeInfo | Binding, Map<string, Node>>();
  const repeats: [name: Node, first: Node][] = [];
  for (const file of files) {
    for (const node of file.nodes.keys()) {
      const isAccess = ts.isPropertyAccessExpression(node);
      if (isAccess ? file.isTyped && !types.matters(node) : !ts.isIdentifier(node) || !isLookedUp(file, node)) continue;
      const name = isAccess ? node.name : (node as ts.Identifier);
      const key = symbolKey(types, file, node);
      const first = key && firsts.get(key)?.get(name.text);
      if (first !== undefined) repeats.push([name, first]);
      else {
        names.push(name);
        if (key !== undefined) firsts.set(key, (firsts.get(key) ?? new Map<string, Node>()).set(name.text, name));
      }
    }
  }
  types.askSymbols(names);
  for (const [name, first] of repeats) types.shareSymbol(name, first);
  types.askSignatures(files.flatMap(({ calls }) => calls.flatMap((call) => platformOperands(types, call))));
}

/** The types of what one of the platform's methods is given. Lowering asks whether each can be called. */
function platformOperands(types: Types, call: CallNode): TypeInfo[] {
  const callee = calleeOf(call);
  const receiver = ts.isPropertyAccessExpression(callee) ? types.typeOf(callee.expression) : undefined;
  if (receiver?.declared?.origin.package !== "standard") return [];
  return argumentsOf(call).flatMap((each) => types.typeOf(each) ?? []);
}
