// A field's decorator sees every store to it, and may keep the values, as one that records changes does.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isStatic, keyOf } from "../syntax.ts";
import type { Analysis } from "./analysis.ts";

/** Whether the field may have a decorator. `name` is in the field's declaration, or in an access. */
export function mayBeDecorated(analysis: Analysis, name: Node): boolean {
  const { places, decoratedFields } = analysis;
  const { parent } = name;
  const fields = decoratedFields.get(keyOf(name)) ?? [];
  if (!ts.isPropertyAccessExpression(parent)) return fields.some((field) => field === parent);
  return fields.some((field) => {
    const home = isStatic(field) ? places.shapes.get(field.parent) : places.instances.get(field.parent)?.shapes?.[0];
    return (
      analysis.isOpaque(parent.expression) ||
      analysis.shapesOf(parent.expression).some(({ root }) => root === home?.root)
    );
  });
}
