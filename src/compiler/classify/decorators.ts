// A decorator is called by the engine, with the member that it may replace.
import type * as ts from "typescript/ast";
import { isFunction } from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import type { Site } from "./flows.ts";

/** The conversions between a method or accessor and the types that its decorator takes and gives. */
export function decoratorSites({ types, conversions }: Analysis, decorator: ts.Decorator): Site[] {
  const member = decorator.parent;
  const type = types.typeOf(decorator.expression);
  const signature = type && types.signatures(type).at(-1);
  if (!isFunction(member) || signature === undefined) return [];
  // The older form of decorator replaces a member through its third parameter, a property descriptor.
  const older = signature.arity > 2;
  if (!older && signature.result.shape === "primitive") return [];

  const sites: Site[] = [];
  const convert = (from: TypeInfo, to: TypeInfo): void =>
    void sites.push({ node: decorator.expression, target: undefined, conversion: conversions.convert(from, to) });
  const actual = types.signatureOf(member);
  const taken = older ? types.member(signature.parameter(2), "value")?.type : signature.parameter(0);
  const seen = taken && signature.origin.kind === "compiled" ? types.signatures(taken).at(-1) : undefined;
  if (seen === undefined) {
    // Whatever it wraps the member in sees results as `unknown`. Foreign code only borrows the arguments.
    convert(actual.result, types.unknown);
    const arity = signature.origin.kind === "compiled" ? actual.arity : 0;
    for (let index = 0; index < arity; index++) convert(actual.parameter(index), types.unknown);
    return sites;
  }
  conversions.convertSignature(actual, seen, convert);
  conversions.convertSignature(
    (older ? undefined : types.signatures(signature.result).at(-1)) ?? seen,
    actual,
    convert,
  );
  return sites;
}
