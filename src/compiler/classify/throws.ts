// Finds the `throw` statements whose values a piece of code may throw, or its promise may reject with.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";

/** Their operands, or nothing if the code may run any of the project's functions. */
export function throwsIn(analysis: Analysis, code: Node): Node[] | undefined {
  const { types, members, accessorNames } = analysis;
  const operands: Node[] = [];
  const bodies = new Set([code]);
  const isUnknown = (node: Node): boolean => {
    if (ts.isThrowStatement(node)) operands.push(node.expression);
    if (syntax.isAccess(node) && accessorNames.has(syntax.memberName(node) ?? "")) return true;
    if (!syntax.isCall(node)) {
      const isValue = ts.isIdentifier(node) || syntax.isAccess(node);
      return (
        isValue && /^(Promise|PromiseLike|.*Generator|.*Itera(ble|tor))$/.test(types.typeOf(node)?.declared?.name ?? "")
      );
    }
    const callee = members.callee(node);
    if (callee.kind === "project") {
      if (callee.exact) bodies.add(callee.definition!);
      return !callee.exact;
    }
    if (callee.kind === "noted" && /\.(reject|throw|call|apply|emit)$/.test(callee.name)) return true;
    // A callback that is written in place is part of the code.
    return syntax.argumentsOf(node).some((each) => {
      const type = syntax.isClosure(each) ? undefined : types.typeOf(each);
      return type?.declared?.origin.kind === "compiled" && types.signatures(type).length > 0;
    });
  };
  for (const body of bodies) {
    const { nodes } = analysis.fileOf(body);
    let unknown = false;
    syntax.walk(body, (node) => !syntax.isErased(node) && !(unknown ||= nodes.has(node) && isUnknown(node)));
    if (unknown) return undefined;
  }
  return operands;
}
