// What other files can see of a file: all of it but the bodies from which the checker infers nothing.
import * as ts from "typescript/ast";
import type { Node, SourceFile } from "typescript/ast";
import { typescriptName } from "../../file-names.ts";
import { contains, isClass, isFunction, isGenerator, isManualFile, isTarget, walk } from "../syntax.ts";

interface Outline {
  /** Two versions of a file with the same text here give other files the same types. */
  text: string;
  /** Each node outside the hidden bodies, with its place among them. */
  places: Map<Node, number>;
  nodes: Node[];
}

const outlines = new WeakMap<SourceFile, Outline>();

function outlineOf(source: SourceFile): Outline {
  if (!outlines.has(source)) outlines.set(source, makeOutline(source));
  return outlines.get(source)!;
}

export function haveSameOutline(first: SourceFile, second: SourceFile): boolean {
  // In JavaScript, a body can declare a property of its class or an export of its module.
  if (!typescriptName.test(first.fileName) || isManualFile(first)) return false;
  return outlineOf(first).text === outlineOf(second).text;
}

/**
 * The node that stands where `node` does in `version`, which has the same outline. A node in a hidden body has none.
 */
export function counterpartOf(node: Node, version: SourceFile): Node | undefined {
  const place = outlineOf(node.getSourceFile()).places.get(node);
  return place === undefined ? undefined : outlineOf(version).nodes[place];
}

function makeOutline(source: SourceFile): Outline {
  const nodes: Node[] = [];
  const bodies: Node[] = [];
  const variables = new Set<string>();
  walk(source, (node) => {
    if (node !== source && isHiddenBody(node)) return !bodies.push(node);
    nodes.push(node);
    const declares = ts.isVariableDeclaration(node) || ts.isParameterDeclaration(node) || ts.isBindingElement(node);
    if (declares && node.name !== undefined && ts.isIdentifier(node.name)) variables.add(node.name.text);
    return true;
  });
  const between = [undefined, ...bodies].map((body, index) => source.text.slice(body?.end, bodies[index]?.pos));
  const assigned = bodies.map((body) => assignedIn(body, variables));
  return {
    text: JSON.stringify([between, assigned]),
    places: new Map(nodes.map((node, index) => [node, index])),
    nodes,
  };
}

function isHiddenBody(node: Node): boolean {
  const { parent } = node;
  if (!isFunction(parent) || parent.body !== node) return false;
  if (parent.type !== undefined || ts.isSetAccessorDeclaration(parent)) return true;
  if (ts.isConstructorDeclaration(parent))
    return !(parent.parent as ts.ClassLikeDeclaration).members.some(isInferredFromConstructor);
  // These give `void` if they return no value. Other functions may give `never`.
  const isDeclared = ts.isFunctionDeclaration(parent) || (ts.isMethodDeclaration(parent) && isClass(parent.parent));
  return (
    isDeclared && !isGenerator(parent) && !contains(node, (each) => ts.isReturnStatement(each) && !!each.expression)
  );
}

function isInferredFromConstructor(member: Node): boolean {
  return ts.isPropertyDeclaration(member) && member.type === undefined && member.initializer === undefined;
}

/** A variable that some function assigns is no longer narrowed in the others, which may change what those infer. */
function assignedIn(body: Node, variables: ReadonlySet<string>): string[] {
  const names = new Set<string>();
  walk(body, (node) => {
    if (ts.isIdentifier(node) && variables.has(node.text) && isTarget(node)) names.add(node.text);
  });
  return [...names].sort();
}
