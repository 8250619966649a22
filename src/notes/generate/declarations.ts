// What a package declares, by name alone: notes name types and members in the same way.
import * as ts from "typescript/ast";
import { nameOf, walk } from "./syntax.ts";

export interface DeclaredMember {
  /** As a note names it: `function`, `Type.member` or `Type.constructor`. */
  key: string;
  owner: string | undefined;
  name: string;
  isProperty: boolean;
  isStatic: boolean;
  /** The type names that each parameter mentions. An array adds `Array`, a function type `Function`, and a type that any object may have `any`. */
  parameters: Set<string>[];
  result: Set<string>;
}

export interface Declarations {
  /** Each type, with the types that it extends or is an alias of. */
  bases: Map<string, string[]>;
  /** Enums, and aliases that mention nothing but primitives. */
  primitives: Set<string>;
  /** Overloads, and the same member in several builds, are merged. */
  members: Map<string, DeclaredMember>;
}

function lastName(node: ts.Node): string {
  if (ts.isQualifiedName(node)) return node.right.text;
  if (ts.isPropertyAccessExpression(node)) return node.name.text;
  return ts.isIdentifier(node) ? node.text : "";
}

const { AnyKeyword, ObjectKeyword, TypeLiteral, UnknownKeyword } = ts.SyntaxKind;
const ANY_OBJECT = new Set([AnyKeyword, ObjectKeyword, TypeLiteral, UnknownKeyword]);

function addMentions(type: ts.Node | undefined, names: Set<string>): void {
  if (type === undefined) return;
  walk(type, (node) => {
    if (ts.isTypeReferenceNode(node)) names.add(lastName(node.typeName));
    else if (ts.isArrayTypeNode(node)) names.add("Array");
    else if (ts.isFunctionTypeNode(node)) names.add("Function");
    else if (ANY_OBJECT.has(node.kind)) names.add("any");
  });
}

interface Signature extends ts.Node {
  parameters?: readonly ts.ParameterDeclaration[];
  type?: ts.Node;
  modifiers?: readonly ts.Node[];
}

export function readDeclarations(files: readonly ts.SourceFile[]): Declarations {
  const bases = new Map<string, string[]>();
  const primitives = new Set<string>();
  const members = new Map<string, DeclaredMember>();

  const addMember = (owner: string | undefined, node: Signature): void => {
    const name = ts.isConstructorDeclaration(node) ? "constructor" : nameOf(node);
    const has = (kind: ts.SyntaxKind): boolean => node.modifiers?.some((each) => each.kind === kind) === true;
    if (name === undefined || has(ts.SyntaxKind.PrivateKeyword) || has(ts.SyntaxKind.ProtectedKeyword)) return;
    const key = owner === undefined ? name : `${owner}.${name}`;
    // A property of function type is a method.
    const signature: Signature =
      node.parameters === undefined && node.type && ts.isFunctionTypeNode(node.type) ? node.type : node;
    const isAccessor = ts.isGetAccessorDeclaration(node) || ts.isSetAccessorDeclaration(node);
    const member: DeclaredMember = members.get(key) ?? {
      key,
      owner,
      name,
      isProperty: isAccessor || signature.parameters === undefined,
      isStatic: has(ts.SyntaxKind.StaticKeyword) || name === "constructor",
      parameters: [],
      result: new Set(),
    };
    members.set(key, member);
    signature.parameters?.forEach((each, index) => addMentions(each.type, (member.parameters[index] ??= new Set())));
    addMentions(signature.type, member.result);
  };

  const addType = (name: string, from: string[], body: readonly ts.Node[]): void => {
    bases.set(name, [...(bases.get(name) ?? []), ...from]);
    for (const member of body) addMember(name, member);
  };

  const visit = (node: ts.Node): void => {
    const name = nameOf(node);
    if (name === undefined) return;
    if (ts.isFunctionDeclaration(node)) addMember(undefined, node);
    else if (ts.isEnumDeclaration(node)) primitives.add(name);
    else if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) {
      const extended = [...(node.heritageClauses ?? [])]
        .filter((clause) => clause.token === ts.SyntaxKind.ExtendsKeyword)
        .flatMap((clause) => [...clause.types])
        .map((type: ts.Node) =>
          lastName(ts.isTypeReferenceNode(type) ? type.typeName : (type as ts.ExpressionWithTypeArguments).expression),
        );
      addType(name, extended, [...node.members]);
    } else if (ts.isTypeAliasDeclaration(node)) {
      const mentions = new Set<string>();
      addMentions(node.type, mentions);
      if (mentions.size === 0) primitives.add(name);
      else if (ts.isTypeLiteralNode(node.type)) addType(name, [], [...node.type.members]);
      else if (ts.isTypeReferenceNode(node.type)) addType(name, [lastName(node.type.typeName)], []);
    } else if (ts.isVariableDeclaration(node) && node.type !== undefined) {
      if (ts.isFunctionTypeNode(node.type)) addMember(undefined, node);
      // A class expression is declared as `const Name: { new (): { … } }`.
      for (const member of ts.isTypeLiteralNode(node.type) ? node.type.members : []) {
        if (ts.isConstructSignatureDeclaration(member) && member.type && ts.isTypeLiteralNode(member.type)) {
          addType(name, [], [...member.type.members]);
        }
      }
    }
  };

  for (const file of files) walk(file, visit);
  return { bases, primitives, members };
}

/** The types that themselves declare `method()`. */
export function typesWith({ members }: Declarations, method: string): string[] {
  return [...members.values()]
    .filter((each) => each.name === method && !each.isProperty && !each.isStatic && each.parameters.length === 0)
    .flatMap((each) => each.owner ?? []);
}

/** `roots`, and every type that inherits from one of them. */
export function withSubtypes({ bases }: Declarations, roots: readonly string[]): Set<string> {
  const types = new Set(roots);
  for (const type of types) for (const [name, from] of bases) if (from.includes(type)) types.add(name);
  return types;
}

export function mentionsAny(mentions: ReadonlySet<string>, types: ReadonlySet<string>): boolean {
  return [...mentions].some((name) => types.has(name));
}
