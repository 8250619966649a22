// TypeScript keeps a narrowing across calls that undo it, so a place that it reads as empty may hold a counted value.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isAccess, isAssignment, isTarget, isTransparent, memberName } from "../syntax.ts";
import type { Types } from "../types/queries.ts";
import type { TypeInfo } from "../types/table.ts";
import type { FileScopes } from "./scopes.ts";

/** Gives each such read the type that its place was declared with. */
export function undoEmptyNarrowing(types: Types, file: FileScopes): void {
  const declaredType = (node: Node): TypeInfo | undefined => {
    if (isAccess(node)) {
      const holder = types.typeOf(node.expression);
      return holder && (types.member(holder, memberName(node) ?? "")?.type ?? holder.index[0]);
    }
    const binding = file.bindings.get(node);
    const shared = binding?.reassigned && (binding.captured || binding.scope.isModule);
    return shared || binding?.kind === "import" ? types.typeOfAny(binding.node) : undefined;
  };
  const widen = (node: Node, type: TypeInfo): void => {
    if (types.typeOf(node)?.isEmpty !== true) return;
    types.setType(node, type);
    const { parent } = node;
    if (isTransparent(parent)) widen(parent, type);
    // A variable that is given the value is narrowed in turn.
    const declares = ts.isVariableDeclaration(parent) && parent.initializer === node;
    const target = declares ? parent.name : isAssignment(parent) && parent.right === node ? parent.left : undefined;
    const binding = target && file.bindings.get(target);
    if (binding !== undefined) for (const each of [binding.node, ...binding.references]) widen(each, type);
  };
  for (const node of file.nodes.keys()) {
    if (types.typeOf(node)?.isEmpty !== true || isTarget(node)) continue;
    const type = declaredType(node);
    if (type?.shape === "union") widen(node, type);
  }
}
