// What a closure, a generator or a class holds besides its fields.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { Cell } from "./counted.ts";
import { type Flows } from "./flows.ts";
import { connectIterable } from "./iterables.ts";
import type { Unit } from "./scopes.ts";

/** A closure holds what it captures, and a generator what its frame does. */
export function connectCaptures(analysis: Analysis, flows: Flows, unit: Unit): void {
  const { conversions, counted, types } = analysis;
  const { node } = unit;
  const holders: (Node | undefined)[] = ts.isFunctionDeclaration(node)
    ? [node.name]
    : syntax.isClosure(node)
      ? [node]
      : [node.parent];
  if (ts.isMethodDeclaration(node) && ts.isObjectLiteralExpression(node.parent)) holders.push(node);
  const owners =
    unit.captures.size > 0
      ? holders.flatMap((holder) => flows.typeOf(holder) ?? []).map((type) => counted.mark(type))
      : [];
  if (unit.captures.size > 0 && syntax.isClass(node.parent) && !syntax.isClosure(node)) {
    const instance = analysis.instanceOf(node.parent);
    owners.push(counted.mark(instance), counted.constructorOf(instance));
  }
  for (const binding of unit.captures) {
    if ((analysis.qualifier(binding) ?? "Strong") !== "Strong") continue;
    for (const owner of owners) analysis.cellOf(binding).feeds(owner);
  }
  if (syntax.isFunction(node)) connectIterable(analysis, node);
  if (!syntax.isFunction(node) || !syntax.isGenerator(node)) return;
  const frame = new Cell();
  for (const type of new Set(unit.typed.flatMap((each) => flows.typeOf(each) ?? []))) counted.cell(type).feeds(frame);
  for (const binding of unit.captures) analysis.cellOf(binding).feeds(frame);
  if (unit.self !== undefined) analysis.cellOf(unit.self).feeds(frame);
  counted.thrown.feeds(frame);
  conversions.spread(frame, types.signatureOf(node).result);
}

/** An instance is used as its base class by that class's own methods. */
export function connectHeritage(analysis: Analysis, flows: Flows, node: syntax.ClassNode): void {
  if (node.heritageClauses === undefined) return;
  const { counted } = analysis;
  const instance = analysis.instanceOf(node);
  // A class owns its base class, if that is a closure.
  const extended = node.heritageClauses.find((clause) => clause.token === K.ExtendsKeyword)?.types[0] as
    | ts.ExpressionWithTypeArguments
    | undefined;
  const named = extended && analysis.bindingOf(extended.expression);
  const cells = named === undefined ? (extended ? flows.cellsOf(extended.expression) : []) : [analysis.cellOf(named)];
  for (const cell of cells)
    for (const side of [counted.constructorOf(instance), counted.mark(instance)]) cell.feeds(side);
  for (const base of instance.bases) {
    if (base.declared?.origin.kind !== "outside") analysis.conversions.convert(instance, base);
    // What the subclass stores in its base, as in a Map or an emitter, it holds.
    else if (base.parts.length === 0 && base.declared.origin.package === "standard")
      analysis.counted.cell(base).feeds(analysis.counted.mark(instance));
  }
}
