// Finds the operands that a call moves, and infers `@consumes` for the parameters that reach one.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import {
  argumentsOf,
  type CallNode,
  calleeOf,
  isAccess,
  isCall,
  isFunction,
  leavesOf,
  parametersOf,
  unwrap,
} from "../syntax.ts";
import type { Analysis } from "./analysis.ts";

/** The operands that the call frees and that their library cannot duplicate. */
export function movedOperands(analysis: Analysis, call: CallNode): Node[] {
  const callee = analysis.members.callee(call);
  if (callee.kind === "foreign") return [];
  if (callee.kind === "project") {
    const consumed = callee.definition && analysis.consumes.get(callee.definition);
    return consumed === undefined ? [] : argumentsOf(call).filter((_, index) => consumed.has(index));
  }
  const { receiver, args, rest } = callee.note;
  if (receiver === undefined && args === undefined && rest === undefined) return [];
  const access = unwrap(calleeOf(call));
  const operands = argumentsOf(call).filter((_, index) => {
    const argument = args?.[index] ?? rest;
    return (typeof argument === "object" ? argument.keep : argument) === "consumed";
  });
  if (receiver === "consumed" && isAccess(access)) operands.unshift(access.expression);
  return operands.filter((operand) =>
    analysis.counted.handlesIn(analysis.types.typeOf(operand)).some((handle) => handle.note.duplicate === undefined),
  );
}

export function inferConsumes(analysis: Analysis): void {
  const calls = [...analysis.files.values()].flatMap((file) => [...file.nodes.keys()].filter(isCall));
  for (let changed = true; changed;) {
    changed = false;
    for (const leaf of calls.flatMap((call) => movedOperands(analysis, call)).flatMap(leavesOf)) {
      const binding = analysis.bindingOf(leaf);
      const parameter = binding?.declaration;
      if (
        parameter === undefined ||
        !ts.isParameterDeclaration(parameter) ||
        !isFunction(parameter.parent) ||
        parameter.name !== binding!.node
      )
        continue;
      const consumed = analysis.consumes.get(parameter.parent) ?? new Set<number>();
      const { size } = consumed;
      analysis.consumes.set(parameter.parent, consumed.add(parametersOf(parameter.parent).indexOf(parameter)));
      changed ||= consumed.size > size;
    }
  }
}
