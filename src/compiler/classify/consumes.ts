// Finds the operands that a call moves, and infers `@consumes` for the parameters that reach one.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { MemberNote } from "../../notes/define.ts";
import {
  argumentsOf,
  type CallNode,
  calleeOf,
  contains,
  isAccess,
  isFunction,
  parametersOf,
  unwrap,
} from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import type { Binding } from "./scopes.ts";

const hasOperandNotes = ({ receiver, args, rest }: MemberNote): boolean => (receiver ?? args ?? rest) !== undefined;

/** The operands that the call frees and that their library cannot duplicate. */
export function movedOperands(analysis: Analysis, call: CallNode): Node[] {
  // An edit asks this of every call in the project, and for most of them the note that types give settles it.
  const typed = analysis.consumes.size === 0 ? analysis.members.noteOfNode(call) : undefined;
  if (typed !== undefined && !hasOperandNotes(typed.note)) return [];
  const callee = analysis.calleeOf(call);
  if (callee.kind !== "noted") {
    const isOwn = callee.kind === "exact" || (callee.definitions.length > 0 && !analysis.isOpaque(calleeOf(call)));
    const definitions = callee.kind === "exact" ? [callee.definition] : callee.definitions;
    if (!isOwn || analysis.consumes.size === 0) return [];
    return argumentsOf(call).filter((_, index) => definitions.every((each) => analysis.consumes.get(each)?.has(index)));
  }
  if (!hasOperandNotes(callee.note)) return [];
  const { receiver, args, rest } = callee.note;
  const access = unwrap(calleeOf(call));
  const operands = argumentsOf(call).filter((_, index) => {
    const argument = args?.[index] ?? rest;
    return (typeof argument === "object" ? argument.keep : argument) === "consumed";
  });
  if (receiver === "consumed" && isAccess(access)) operands.unshift(access.expression);
  const handles = [...callee.notes.handles.values()];
  return handles.some(({ note }) => note.duplicate !== undefined)
    ? []
    : operands.filter((each) => analysis.isCounted(each));
}

/** The variable that a moved operand names, followed by the locals for which that variable is just another name. */
export function movedVariables(analysis: Analysis, leaf: Node): Binding[] {
  const first = analysis.bindingOf(leaf);
  const variables = new Set(first === undefined ? [] : [first]);
  for (const { declaration, node, reassigned } of variables) {
    if (reassigned || !ts.isVariableDeclaration(declaration) || declaration.name !== node) break;
    const source = declaration.initializer && analysis.bindingOf(unwrap(declaration.initializer));
    if (source === undefined || source.reassigned || source.captured || source.scope.isModule) break;
    if (source.kind !== "this") variables.add(source);
  }
  return [...variables];
}

export function inferConsumes(analysis: Analysis): void {
  const calls = [...analysis.near].flatMap((source) => analysis.scopes.get(source)!.calls);
  for (let changed = true; changed;) {
    changed = false;
    for (const leaf of calls.flatMap((call) => movedOperands(analysis, call)).map(unwrap)) {
      const binding = movedVariables(analysis, leaf).at(-1);
      const parameter = binding?.declaration;
      if (
        parameter === undefined ||
        !ts.isParameterDeclaration(parameter) ||
        !isFunction(parameter.parent) ||
        parameter.name !== binding!.node ||
        binding!.reassigned ||
        !alwaysRuns(leaf, parameter.parent)
      )
        continue;
      const consumed = analysis.consumes.get(parameter.parent) ?? new Set<number>();
      const { size } = consumed;
      analysis.consumes.set(parameter.parent, consumed.add(parametersOf(parameter.parent).indexOf(parameter)));
      changed ||= consumed.size > size;
    }
  }
}

const UNCONDITIONAL = new Set([
  K.Block,
  K.ExpressionStatement,
  K.ReturnStatement,
  K.VariableStatement,
  K.VariableDeclarationList,
  K.VariableDeclaration,
  K.CallExpression,
  K.NewExpression,
  K.PropertyAccessExpression,
  K.ParenthesizedExpression,
  K.AwaitExpression,
]);

/** Whether every call of `fn` that returns has evaluated `node`. A use after a move that may not happen is no fault. */
function alwaysRuns(node: Node, fn: Node): boolean {
  for (let outer = node.parent; outer !== fn; outer = outer.parent) if (!UNCONDITIONAL.has(outer.kind)) return false;
  return !contains((fn as ts.FunctionDeclaration).body!, (each) => ts.isReturnStatement(each) && each.end < node.end);
}
