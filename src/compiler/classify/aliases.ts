// Outside strict mode, a function's parameters and the elements of its `arguments` are the same variables.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { FileScopes } from "./scopes.ts";

function writesElements(reference: Node): boolean {
  const { parent } = syntax.rewrap(reference);
  if (ts.isElementAccessExpression(parent)) return syntax.isTarget(parent);
  const callee = ts.isCallExpression(parent) ? syntax.unwrap(parent.expression) : undefined;
  const method = callee !== undefined && syntax.isAccess(callee) ? syntax.unwrap(callee.expression) : undefined;
  return (
    method !== undefined && syntax.isAccess(method) && /^(shift|unshift|splice)$/.test(syntax.memberName(method) ?? "")
  );
}

function readsLength(reference: Node): boolean {
  const { parent } = syntax.rewrap(reference);
  return syntax.isAccess(parent) && syntax.memberName(parent) === "length";
}

function isUsedInPlace(reference: Node): boolean {
  const { parent } = syntax.rewrap(reference);
  const isApplied = ts.isCallExpression(parent) && /\.(call|apply|from)$/.test(parent.expression.getText());
  return isApplied || syntax.isAccess(parent) || ts.isSpreadElement(parent);
}

/**
 * Finds such functions. A stored value is owned under only one of its names, so both names last to the function's end,
 * and each read retains.
 */
export function findAliases({ units, bindings }: FileScopes): void {
  for (const unit of units.values()) {
    const { node, args } = unit;
    if (args === undefined || !syntax.isFunction(node) || !syntax.isSloppy(node.body!)) continue;
    if (node.parameters.some((each) => each.initializer ?? each.dotDotDotToken ?? syntax.isPattern(each.name)))
      continue;
    const parameters = node.parameters.map(({ name }) => bindings.get(name)!);
    const isWritten = parameters.length > 0 && args.references.some(writesElements);
    const assigned = args.references.every(readsLength) ? [] : parameters.filter((each) => each.reassigned);
    if (!isWritten && assigned.length === 0) continue;
    unit.aliases = true;
    // Where the other name may outlast the call, the value has to be GC-owned.
    if (args.captured || !args.references.every(isUsedInPlace)) for (const each of assigned) each.unseen = true;
    args.unseen ||= isWritten && parameters.some((each) => each.captured);
    if (isWritten) for (const each of parameters) each.captured = each.reassigned = true;
  }
}
