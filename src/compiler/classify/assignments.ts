// Where an assignment, or each part of a pattern, puts its value.
import * as ts from "typescript/ast";
import { type Node } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import { EXPOSES, HIDDEN } from "./counted.ts";
import { type Flows } from "./flows.ts";

/** A store into a variable, a property, or each target of a pattern. */
export function flowAssignment(analysis: Analysis, flows: Flows, target: Node, value: Node): void {
  const place = syntax.unwrap(target);
  if (syntax.isLiteralHolder(place)) {
    const source = syntax.unwrap(value);
    if (
      ts.isArrayLiteralExpression(place) &&
      ts.isArrayLiteralExpression(source) &&
      ![...place.elements, ...source.elements].some(ts.isSpreadElement)
    ) {
      return place.elements.forEach(
        (each, index) =>
          source.elements[index] &&
          flowAssignment(analysis, flows, syntax.isAssignment(each) ? each.left : each, source.elements[index]),
      );
    }
    return assignPattern(analysis, flows, place, flows.typeOf(value), value);
  }
  const binding = analysis.bindingOf(ts.isElementAccessExpression(place) ? place.expression : place);
  const declaration =
    ts.isIdentifier(place) && binding !== undefined && binding.kind !== "import" ? binding.node : target;
  flows.precision.store(value, flows.typeOf(declaration), ts.isIdentifier(place) ? binding : undefined);
  if (flows.isInferred(binding))
    for (const cell of flows.cellsOf(value)) cell.feeds(analysis.cellOf(binding), HIDDEN | EXPOSES);
  else flows.flow(value, flows.typeOf(declaration));
}

export function assignPattern(
  analysis: Analysis,
  flows: Flows,
  target: Node,
  source: TypeInfo | undefined,
  blame: Node,
): void {
  const place = syntax.unwrap(syntax.isAssignment(target) ? target.left : target);
  if (source === undefined || source.shape === "primitive") return;
  if (ts.isArrayLiteralExpression(place)) {
    place.elements.forEach((element, index) => {
      if (ts.isSpreadElement(element)) return assignPattern(analysis, flows, element.expression, source, blame);
      for (const each of source.isTuple ? source.parts.slice(index, index + 1) : flows.elementsOf(source))
        assignPattern(analysis, flows, element, each, blame);
    });
  } else if (ts.isObjectLiteralExpression(place)) {
    for (const property of place.properties) {
      if (ts.isSpreadAssignment(property)) assignPattern(analysis, flows, property.expression, source, blame);
      else {
        const type = analysis.types.member(source, syntax.keyOf(property.name) ?? "")?.type ?? source.index[0];
        assignPattern(
          analysis,
          flows,
          ts.isPropertyAssignment(property) ? property.initializer : property.name,
          type,
          blame,
        );
      }
    }
  } else {
    const binding = analysis.bindingOf(place);
    const type = flows.typeOf(binding?.node ?? place);
    if (flows.isInferred(binding)) analysis.counted.cell(source).feeds(analysis.cellOf(binding), HIDDEN | EXPOSES);
    else if (type !== undefined)
      flows.sites.push({ node: blame, target: undefined, conversion: analysis.conversions.convert(source, type) });
  }
}
