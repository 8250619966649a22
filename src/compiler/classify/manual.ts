// Reads a manual file's source, to see whether one of its functions only borrows an argument.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { LIBRARY, UNSURE } from "./flow/flags.ts";
import type { Binding } from "./scopes.ts";

/** Whether the function is sure to be done with its argument at `position` when it returns. */
export function onlyBorrows(
  analysis: Analysis,
  definition: Node,
  position: number,
  seen = new Set<Binding>(),
): boolean {
  const fn = syntax.isClass(definition) ? definition.members.find(ts.isConstructorDeclaration) : definition;
  if (fn === undefined || !syntax.isFunction(fn) || syntax.isAsync(fn) || syntax.isGenerator(fn)) return false;
  const parameters = syntax.parametersOf(fn);
  const parameter = parameters.at(position) ?? parameters.find((each) => each.dotDotDotToken);
  if (analysis.fileOf(fn).units.get(fn)?.args !== undefined) return false;
  return (
    parameter === undefined ||
    (!syntax.isParameterProperty(parameter) && namesOnlyBorrow(analysis, parameter.name, seen))
  );
}

function namesOnlyBorrow(analysis: Analysis, name: Node, seen: Set<Binding>): boolean {
  return syntax.boundNames(name).every((each) => {
    const binding = analysis.bindingOf(each)!;
    if (seen.size === seen.add(binding).size || !mayNeedCollector(analysis, each)) return true;
    return (
      !binding.captured && !binding.scope.isModule && binding.references.every((use) => isBrief(analysis, use, seen))
    );
  });
}

/** Manual code retains a Managed object that it keeps, and has no such way to keep anything else. */
function mayNeedCollector({ facts, types }: Analysis, node: Node): boolean {
  const type = types.typeOf(node);
  const parts = type?.shape === "union" ? type.parts : [type];
  return !parts.every((part) => part?.shape === "primitive" || facts.isManaged(part));
}

/** Whether the code around `use` is done with the value, and with all that it reads out of it, at once. */
function isBrief(analysis: Analysis, use: Node, seen: Set<Binding>): boolean {
  if (!analysis.isCounted(use) || !mayNeedCollector(analysis, use) || syntax.isTarget(use)) return true;
  const outer = syntax.rewrap(use);
  const { parent } = outer;
  if (syntax.isAccess(parent))
    return syntax.isCallee(parent)
      ? isBriefCall(analysis, syntax.rewrap(parent).parent, outer, seen)
      : isBrief(analysis, parent, seen);
  if (syntax.isCall(parent))
    return syntax.isCallee(use) ? isBrief(analysis, parent, seen) : isBriefCall(analysis, parent, outer, seen);
  if (ts.isVariableDeclaration(parent)) return namesOnlyBorrow(analysis, parent.name, seen);
  if (ts.isForOfStatement(parent))
    return (
      ts.isVariableDeclarationList(parent.initializer) &&
      namesOnlyBorrow(analysis, parent.initializer.declarations[0].name, seen)
    );
  if (ts.isBinaryExpression(parent) && syntax.isAssignment(parent)) return false;
  if (syntax.branchesOf(parent)?.includes(outer)) return isBrief(analysis, parent, seen);
  // The caller retains a result before it lets go of the arguments.
  return LOOKS.has(parent.kind);
}

const LOOKS = new Set([
  K.BinaryExpression,
  K.PrefixUnaryExpression,
  K.TypeOfExpression,
  K.ConditionalExpression,
  K.IfStatement,
  K.TemplateSpan,
  K.ExpressionStatement,
  K.ReturnStatement,
  K.ArrowFunction,
]);

function isBriefCall(analysis: Analysis, node: Node, operand: Node, seen: Set<Binding>): boolean {
  const call = node as syntax.CallNode;
  const callee = analysis.calleeOf(call);
  const position = syntax.argumentsOf(call).indexOf(operand);
  if (callee.kind === "exact")
    return position >= 0 && onlyBorrows(analysis, callee.definition, position, seen) && isBrief(analysis, call, seen);
  if (callee.kind === "dynamic") return false;
  const { receiver, args, rest, via, result } = callee.note;
  const word = position < 0 ? receiver : (args?.[position] ?? rest);
  const isNew =
    result === "owned" &&
    (analysis.bitsOf(call) & (LIBRARY | UNSURE)) === LIBRARY &&
    analysis.facts.isHandle(analysis.types.typeOf(call));
  const callsBack = args?.some((each) => typeof each === "object" && each.callback !== undefined) === true;
  const callbacks = callsBack ? syntax.argumentsOf(call).slice(0, 1) : [];
  const visitsBriefly = callbacks.every(
    (each) => syntax.isClosure(each) && [0, 1, 2, 3].every((at) => onlyBorrows(analysis, each, at, seen)),
  );
  return (
    (word ?? "borrowed") === "borrowed" &&
    via === undefined &&
    visitsBriefly &&
    (isNew || isBrief(analysis, call, seen))
  );
}
