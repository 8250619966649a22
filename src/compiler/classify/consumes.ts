// Finds the operands that a call moves, and infers `@consumes` for the parameters that reach one.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import {
  argumentsOf,
  type CallNode,
  calleeOf,
  isAccess,
  isCall,
  isClosure,
  isFunction,
  leavesOf,
  parametersOf,
  rewrap,
  unwrap,
} from "../syntax.ts";
import type { SignatureInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import { taggedConsumes } from "./annotations.ts";
import type { Conversion } from "./conversions.ts";
import type { Flows } from "./flows.ts";
import type { Binding } from "./scopes.ts";

/** The operands that the call frees and that their library cannot duplicate. */
export function movedOperands(analysis: Analysis, call: CallNode): Node[] {
  const callee = analysis.members.callee(call);
  if (callee.kind === "foreign") return [];
  if (callee.kind === "project") {
    const consumed = callee.definition && analysis.consumes.get(callee.definition);
    return consumed === undefined ? [] : argumentsOf(call).filter((_, index) => consumed.has(index));
  }
  const { receiver, args, rest, via } = callee.note;
  if (via === "promiseThen") return movedPromise(analysis, call);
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

/** A promise goes with its result, if its `then` callback moves that. */
function movedPromise({ consumes }: Analysis, call: CallNode): Node[] {
  const [access, callback] = [unwrap(calleeOf(call)), argumentsOf(call).at(0)];
  return isAccess(access) && callback && consumes.get(unwrap(callback))?.has(0) ? [access.expression] : [];
}

/** The variable that a moved operand names, then each local that it is just another name for. */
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
  const calls = [...analysis.files.values()].flatMap((file) => file.calls);
  for (let changed = true; changed;) {
    changed = false;
    for (const leaf of calls.flatMap((call) => movedOperands(analysis, call)).flatMap(leavesOf)) {
      const binding = movedVariables(analysis, leaf).at(-1);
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

/** Whether a caller that sees only `declared` would get wrong what `actual` consumes. */
export function hidesConsumption({ consumes }: Analysis, actual: readonly Node[], declared: readonly Node[]): boolean {
  const tags = (nodes: readonly Node[]): string => [...new Set(nodes.flatMap(taggedConsumes))].join();
  const moved = (nodes: readonly Node[]): number[] => nodes.flatMap((node) => [...(consumes.get(node) ?? [])]);
  return tags(actual) !== tags(declared) || moved(actual).some((index) => !moved(declared).includes(index));
}

/** A callback may move what a promise or a library gives it, but not what a collection still holds. */
function isGivenItsArguments(analysis: Analysis, node: Node): boolean {
  const { parent } = rewrap(node);
  const noted = isClosure(node) && isCall(parent) ? analysis.notedAt(parent) : undefined;
  return noted !== undefined && (noted.notes.name !== "standard" || noted.note.via === "promiseThen");
}

export function findHiddenConsumers(analysis: Analysis, { converted, sites }: Flows): void {
  if (!analysis.tagsConsumes && analysis.consumes.size === 0) return;
  const nodesOf = (signature: SignatureInfo): Node[] =>
    analysis.notebook.packageOf(signature) === undefined ? [signature.node() ?? []].flat() : [];
  const hides = ({ signatures }: Conversion): boolean =>
    signatures !== undefined && hidesConsumption(analysis, nodesOf(signatures[0]), nodesOf(signatures[1]));
  const sound = new Set<Conversion>();
  for (const [node, conversion] of [...converted, ...sites.map((site) => [site.node, site.conversion] as const)]) {
    if (conversion === undefined || sound.has(conversion) || isGivenItsArguments(analysis, node)) continue;
    const reached = new Set([conversion]);
    for (const each of reached) for (const inner of each.inner) if (!sound.has(inner)) reached.add(inner);
    const hiding = [...reached].find(hides);
    if (hiding === undefined) reached.forEach((each) => sound.add(each));
    else {
      const name = hiding.source.declared?.name.replace(/^__.*/, "") || "This function";
      analysis.hiddenConsumers.set(node, { name, target: analysis.types.text(conversion.target) });
    }
  }
}
