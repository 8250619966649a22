// What a type argument means inside the generic that is given it.
import { type Node, SyntaxKind as K } from "typescript/ast";
import { type CallNode, calleeOf, unwrap } from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import type { Conversion } from "./conversions.ts";
import { COUNTED, EXPOSES } from "./counted.ts";
import { anyIn, typesOf } from "./erasure.ts";
import type { Site } from "./flows.ts";

export function connectArgument({ types, counted }: Analysis, parameter: TypeInfo, argument: TypeInfo): void {
  if (!parameter.type.isTypeParameter()) return;
  // Behind `(...args: any[]) => any`, what a function takes and gives passes through the generic too.
  const wraps = types
    .signatures(parameter)
    .flatMap(typesOf)
    .some((type) => anyIn(type) !== undefined);
  const inner = wraps ? types.signatures(argument).flatMap(typesOf) : [];
  for (const type of inner) counted.cell(type).feeds(counted.input(parameter));
  for (const type of [argument, ...inner]) {
    if (type.type.isTypeParameter() && !type.isThis) counted.exposed(type).feeds(counted.exposed(parameter));
    else if (counted.bits(type) & EXPOSES) counted.exposed(parameter).add(COUNTED);
  }
}

/** `from[key]` in a generic runs the getters of what it is given. This needs countedness to have settled. */
export function connectGetters(analysis: Analysis): void {
  const { counted } = analysis;
  const getters = (type: TypeInfo): ReturnType<typeof counted.cell> => counted.cell(`getters ${counted.idOf(type)}`);
  for (const [parameter, argument] of counted.instantiations) {
    if (!parameter.type.isTypeParameter() || counted.bits(argument) === 0) continue;
    if (argument.type.isTypeParameter() && !argument.isThis) getters(argument).feeds(getters(parameter));
    else if (analysis.hasGetters(argument)) getters(parameter).add(COUNTED);
  }
}

/** A constraint of the project's can hide that a method is a library's. */
export function constraintSites({ conversions }: Analysis, call: Node, pairs: [TypeInfo, TypeInfo][]): Site[] {
  return pairs.flatMap(([{ parts }, argument]) => {
    const conversion = parts.length > 0 ? conversions.convert(argument, parts[0]) : undefined;
    return conversion?.hiddenMethod === undefined ? [] : [{ node: call, target: undefined, conversion }];
  });
}

/** A generic that keeps its values as `unknown` makes `unknown` counted, as a throw does. */
export function countUnknown({ counted, types }: Analysis, sites: readonly Site[]): void {
  const seen = new Set<Conversion>(sites.flatMap(({ conversion }) => conversion ?? []));
  for (const { source, target, inner } of seen) {
    const isGeneric = [source, ...(source.shape === "union" ? source.parts : [])].some(
      (each) => each.shape === "parameter" && !each.isThis,
    );
    if (target.shape === "unknown" && isGeneric) counted.cell(source).feeds(counted.input(types.unknown));
    for (const each of inner) seen.add(each);
  }
}

/** Whether a wrapper calls what it wraps, or a mixin its base. The `any` of their constraint is not where values go. */
export function callsTypeArgument({ types }: Analysis, call: CallNode): boolean {
  const callee = unwrap(calleeOf(call));
  if (callee.kind === K.SuperKeyword) return types.signatureOf(call).node()?.kind === K.ConstructorType;
  return (
    types.typeOf(callee)?.shape === "parameter" &&
    types.typeOf(callee)!.parts.some((part) =>
      types
        .signatures(part)
        .flatMap(typesOf)
        .some((type) => anyIn(type) !== undefined),
    )
  );
}
