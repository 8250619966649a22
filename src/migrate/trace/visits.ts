// Decides which passes of an array's callback are traced one by one, so that their objects are not lumped together.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { keyOf, rewrap, unwrap } from "../../compiler/syntax.ts";
import type { Call } from "./calls.ts";
import { isFew, lengthOf } from "./elements.ts";
import type { Arguments } from "./functions.ts";
import { FEW } from "./heap.ts";
import type { Trace } from "./trace.ts";

export interface Visits {
  /** How many of the first passes are traced one by one. */
  count: number;
  /** Whether those are sure to be all the passes. The callback can change that. */
  isExact: () => boolean;
}

export function visitsOf(trace: Trace, call: Call, name: string, { receiver, values }: Arguments): Visits {
  const [, method] = /^(?:Readonly)?Array(?:Constructor)?\.(\w+)$/.exec(name) ?? [];
  const lengthNow = (): number | undefined => {
    if (method === "from") return writtenLength(call.arguments?.[0]);
    // Without a first value, `reduce` skips an element.
    const visitsEach = ["map", "flatMap", "forEach"].includes(method) || (method === "reduce" && values.length > 1);
    return visitsEach ? lengthOf(trace, receiver) : undefined;
  };
  const length = lengthNow();
  if (isFew(trace, length)) return { count: length, isExact: () => lengthNow() === length };
  const { parent } = rewrap(call);
  const names = ts.isVariableDeclaration(parent) && ts.isArrayBindingPattern(parent.name) ? parent.name.elements : [];
  return { count: method === "map" ? Math.min(names.length, FEW) : 0, isExact: () => false };
}

/** The number in `{ length: 3 }`. */
function writtenLength(source: Node | undefined): number | undefined {
  const literal = source && unwrap(source);
  if (!literal || !ts.isObjectLiteralExpression(literal) || literal.properties.length !== 1) return undefined;
  const [property] = literal.properties;
  if (!ts.isPropertyAssignment(property) || keyOf(property.name) !== "length") return undefined;
  return ts.isNumericLiteral(property.initializer) ? Math.trunc(Number(property.initializer.text)) : undefined;
}
