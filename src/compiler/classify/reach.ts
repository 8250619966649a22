// Finds the variables that can be reached other than by the references that their scopes list.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { hasModifier, isCallee, isTarget, keyOf, walk } from "../syntax.ts";
import type { Binding, FileScopes, Scope } from "./scopes.ts";

export function findExported({ source, scopes, declared }: FileScopes): void {
  for (const binding of declared) {
    const { declaration, scope } = binding;
    const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
    binding.exported = scope.isModule && hasModifier(statement, K.ExportKeyword);
  }
  const { bindings } = scopes.get(source)!;
  for (const node of source.statements) {
    if (!ts.isExportDeclaration(node) || node.moduleSpecifier !== undefined) continue;
    for (const { name, propertyName = name } of (node.exportClause as ts.NamedExports).elements) {
      const binding = bindings.get(keyOf(propertyName)!);
      if (binding !== undefined) binding.exported = true;
    }
  }
}

/** The file names of components. Their top level runs once for each instance, and the template uses its variables. */
const COMPONENT = /\.(vue|svelte)\b[^/]*$/;

/** Sets `unseen` on the variables that need it. `globals` are the names that no scope around them declares. */
export function findUnseen(file: FileScopes, globals: readonly { node: ts.Identifier; scope: Scope }[]): void {
  const names = new Set<string>();
  for (const { node, scope } of globals) {
    names.add(node.text);
    if (node.text !== "eval" || !isCallee(node)) continue;
    for (let each: Scope | undefined = scope; each !== undefined; each = each.parent)
      for (const binding of each.bindings.values()) binding.unseen = binding.reassigned = true;
  }
  for (const node of file.nodes.keys()) {
    if (node.kind !== K.WithStatement) continue;
    walk(node, (each) => {
      const binding = file.bindings.get(each);
      if (binding !== undefined) binding.unseen = true;
    });
  }
  const isComponent = COMPONENT.test(file.source.fileName);
  for (const binding of file.declared) {
    // Outside strict mode, a function that a block declares is also a variable of the function around it.
    const leavesBlock = binding.kind === "function" && names.has(binding.name);
    binding.unseen ||= leavesBlock || (isComponent && binding.scope.isModule) || isSharedInHead(file, binding);
    if (binding.kind === "import") binding.unseen = false;
  }
}

/** Whether a parameter list, or the start of a `for`, sets one of its own variables or shares it with a closure. */
function isSharedInHead({ nodes }: FileScopes, binding: Binding): boolean {
  const { kind, scope, references, reassigned, capturedEarly } = binding;
  const { parameters, initializer } = scope.node as { parameters?: { end: number }; initializer?: Node };
  const head = kind === "parameter" ? parameters : scope.node.kind === K.ForStatement ? initializer : undefined;
  if (head === undefined || !(reassigned || capturedEarly) || kind === "const") return false;
  return references.some(
    (each) => each.end <= head.end && (nodes.get(each) !== scope.unit || (kind === "parameter" && isTarget(each))),
  );
}
