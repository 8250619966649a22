// Ownership that users write down: qualifiers in types, JSDoc tags, and the naming families.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isClosure, keyOf, rewrap } from "../syntax.ts";
import type { Declared } from "../types/table.ts";

const QUALIFIERS = ["Strong", "Weak", "Unretained", "Autoreleasing", "Copy"] as const;
export type Qualifier = (typeof QUALIFIERS)[number];

const imports = new WeakMap<Node, Map<string, string>>();

/** The file's names for what it imports from tsarc. A namespace import is `*`. */
function tsarcImports(source: ts.SourceFile): Map<string, string> {
  let names = imports.get(source);
  if (names !== undefined) return names;
  imports.set(source, (names = new Map<string, string>()));
  for (const statement of source.statements) {
    if (!ts.isImportDeclaration(statement) || keyOf(statement.moduleSpecifier) !== "tsarc") continue;
    const bindings = statement.importClause?.namedBindings;
    if (bindings === undefined) continue;
    if (ts.isNamespaceImport(bindings)) names.set(bindings.name.text, "*");
    else for (const { name, propertyName } of bindings.elements) names.set(name.text, (propertyName ?? name).text);
  }
  return names;
}

/** The qualifiers at the top of a type annotation, outermost first. */
export function qualifiersIn(type: Node | undefined): Qualifier[] {
  if (type === undefined) return [];
  if (ts.isUnionTypeNode(type)) return type.types.flatMap(qualifiersIn);
  if (ts.isParenthesizedTypeNode(type)) return qualifiersIn(type.type);
  if (!ts.isTypeReferenceNode(type) || type.typeArguments?.length !== 1) return [];
  const names = tsarcImports(type.getSourceFile());
  const { typeName } = type;
  const name = ts.isIdentifier(typeName)
    ? names.get(typeName.text)
    : names.get(keyOf(typeName.left) ?? "") === "*"
      ? typeName.right.text
      : undefined;
  const qualifier = QUALIFIERS.find((each) => each === name);
  return qualifier === undefined ? [] : [qualifier, ...qualifiersIn(type.typeArguments[0])];
}

/** The qualifier of a variable, parameter or field declaration. */
export function qualifierOf(declaration: Node): Qualifier | undefined {
  return qualifiersIn((declaration as { type?: Node }).type).at(0);
}

export function fieldQualifier(declared: Declared | undefined): Qualifier | undefined {
  if (declared?.origin.package === "tsarc") return declared.name === "value" ? "Autoreleasing" : undefined;
  if (declared === undefined || declared.origin.kind === "outside" || declared.isAccessor) return undefined;
  return declared.nodes().map(qualifierOf).find(Boolean);
}

/** Whether the name's first word is `alloc`, `new`, `copy` or `mutableCopy`. */
export function isOwningName(name: string): boolean {
  return /^[#_]*(alloc|new|copy|mutableCopy)(?![a-z])/.test(name);
}

/** The declaration that carries a function's name and comments. */
function carrierOf(node: Node): Node {
  return isClosure(node) && (node as ts.FunctionExpression).name === undefined ? rewrap(node).parent : node;
}

function commentsOf(node: Node): string {
  const carrier = carrierOf(node);
  const commented = ts.isVariableDeclaration(carrier) ? carrier.parent.parent : carrier;
  return commented.getSourceFile().text.slice(commented.pos, commented.getStart());
}

/** What a function's tags, or else its name, say of its result. `undefined`: they say nothing. */
export function returnsRetained(node: Node): boolean | undefined {
  const comments = commentsOf(node);
  if (/@returnsRetained\b/.test(comments)) return true;
  if (/@returnsNotRetained\b/.test(comments)) return false;
  const { name } = carrierOf(node) as { name?: Node };
  return isOwningName((name && keyOf(name)) ?? "") || undefined;
}

/** The positions of the parameters that a function's `@consumes` tags name. */
export function taggedConsumes(node: Node): number[] {
  const names = [...commentsOf(node).matchAll(/@consumes\s+([\p{ID_Continue}$]+)/gu)].map((match) => match[1]);
  if (names.length === 0) return [];
  const parameters = [...((node as { parameters?: readonly ts.ParameterDeclaration[] }).parameters ?? [])].filter(
    ({ name }) => keyOf(name) !== "this",
  );
  return parameters.flatMap(({ name }, index) => (names.includes(keyOf(name) ?? "") ? [index] : []));
}
