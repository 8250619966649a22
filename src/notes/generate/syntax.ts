import { isComputedPropertyName, type Node } from "typescript/ast";

/** Visits `node` and everything under it, parents first. */
export function walk(node: Node, visit: (node: Node) => void): void {
  visit(node);
  node.forEachChild((child) => walk(child, visit));
}

/** The name of a declaration, unless it is computed or a pattern. */
export function nameOf(node: Node): string | undefined {
  const { name } = node as { name?: Node & { text?: string } };
  return name === undefined || isComputedPropertyName(name) ? undefined : name.text;
}
