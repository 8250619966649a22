// Declarations for a wasm-bindgen package that ships none. Its glue shows the members, and all else is taken to be `any`.
import * as ts from "typescript/ast";
import { type Declarations, type DeclaredMember, readDeclarations } from "./declarations.ts";
import { bindingOf, exportedNames, methodsCalledBy } from "./glue.ts";
import { nameOf, walk } from "./syntax.ts";

/** A result that the glue does not wrap may be any value, such as a promise or a view of Rust's memory. */
const UNKNOWN = ["any", "Promise", "Uint8Array"];

const isClass = (node: ts.Node): node is ts.ClassDeclaration | ts.ClassExpression =>
  ts.isClassDeclaration(node) || ts.isClassExpression(node);

const isFunction = (node: ts.Node): boolean =>
  ts.isFunctionDeclaration(node) || ts.isFunctionExpression(node) || ts.isArrowFunction(node);

/** The classes and functions that the scripts export, each under its public name. */
function exportsOf(scripts: readonly ts.SourceFile[]): [string, ts.Node][] {
  const found: [string, ts.Node][] = [];
  for (const script of scripts) {
    const exported = exportedNames(script);
    walk(script, (node) => {
      const binding = isClass(node) || isFunction(node) ? bindingOf(node) : undefined;
      for (const name of exported.get(binding ?? "") ?? []) found.push([name, node]);
    });
  }
  return found;
}

function memberOf(owner: string | undefined, name: string, node: ts.Node, classes: string[]): DeclaredMember {
  const { parameters = [], modifiers = [] } = node as { parameters?: ts.Node[]; modifiers?: ts.Node[] };
  const isNew = name === "constructor" || methodsCalledBy(node).some((method) => method.name.text === "__wrap");
  return {
    key: owner === undefined ? name : `${owner}.${name}`,
    owner,
    name,
    isProperty: ts.isAccessorDeclaration(node),
    isStatic: name === "constructor" || modifiers.some(({ kind }) => kind === ts.SyntaxKind.StaticKeyword),
    parameters: [...parameters].map(() => new Set(["any"])),
    result: new Set(isNew ? classes : UNKNOWN),
  };
}

export function declarationsFromGlue(scripts: readonly ts.SourceFile[]): Declarations {
  const declarations = readDeclarations([]);
  const exported = exportsOf(scripts);
  const classes = exported.flatMap(([name, node]) => (isClass(node) ? name : []));
  const add = (member: DeclaredMember): void => {
    // A setter shows nothing of what its getter gives.
    const known = declarations.members.get(member.key);
    if (known === undefined || known.result.has("any")) declarations.members.set(member.key, member);
  };
  for (const [name, node] of exported) {
    if (!isClass(node)) add(memberOf(undefined, name, node, classes));
    for (const each of isClass(node) ? node.members : []) {
      const member = ts.isConstructorDeclaration(each) ? "constructor" : nameOf(each);
      if (member !== undefined && !member.startsWith("__") && "parameters" in each)
        add(memberOf(name, member, each, classes));
    }
  }
  return declarations;
}
