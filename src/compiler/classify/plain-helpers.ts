// Gives a plain body, as a package's functions have, to each function of a helper that some copy runs on plain data.
// The calls that need it to count announce themselves, so it must have no callers but those that the graph shows.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import type { Copies } from "./flow/copies.ts";
import { COUNTED } from "./flow/flags.ts";
import type { Places } from "./flow/places.ts";
import type { Shape } from "./flow/shape.ts";
import { reachOf } from "./plain-bodies.ts";

/** The methods that the engine calls itself. */
const PROTOCOLS = /^(toString|toLocaleString|valueOf|toJSON|then|next|return|throw|handleEvent)$/;

/** A plain body is printed on one line, and a line break in one of these may matter. */
const NEEDS_LINES = new Set([
  K.TypeLiteral,
  K.MappedType,
  K.InterfaceDeclaration,
  K.TemplateExpression,
  K.NoSubstitutionTemplateLiteral,
  K.EnumDeclaration,
  K.ClassDeclaration,
  K.ClassExpression,
  K.JsxElement,
  K.JsxSelfClosingElement,
  K.JsxFragment,
]);

export function findPlainHelpers(analysis: Analysis, { all, reached }: Copies): void {
  const passed = passedFunctions(analysis);
  const plain = new Set<Shape>();
  for (const [helper, copies] of all) {
    const everywhere = [analysis.places, ...copies];
    if (everywhere.some((places) => places.instances.get(helper)?.shapes?.[0].bitsOf("escaped"))) continue;
    if (syntax.isClass(helper) && copies.some((copy) => !(copy.instances.get(helper)!.bits & COUNTED)))
      analysis.plainHelpers.add(helper);
    for (const fn of syntax.isClass(helper) ? helper.members.filter(isOrdinaryMethod) : [helper]) {
      if (!syntax.isFunction(fn) || PROTOCOLS.test(nameOf(fn)) || analysis.markOf(fn) === undefined) continue;
      const shapes = everywhere.map((places) => places.shapes.get(fn)!.root);
      if (shapes.some((shape) => shape.bitsOf("escaped") || shape.definitions.length > 1 || passed.has(shape)))
        continue;
      if (reachOf(analysis, fn) === undefined || !fitsOnOneLine(fn)) continue;
      for (const copy of copies.filter((each) => isPlainIn(each, fn))) {
        plain.add(copy.shapes.get(fn)!.root);
        analysis.plainHelpers.add(fn).add(helper);
      }
    }
  }
  const counts = ({ root }: Shape): boolean => analysis.plainHelpers.has(root.definitions[0]) && !plain.has(root);
  const calls = reached.filter(({ call }) => call.kind !== K.NewExpression);
  // A plain body announces nothing, so a copy is not plain if one of its calls has to.
  for (let size = Infinity; plain.size < size;) {
    size = plain.size;
    for (const { call, callees, copy } of calls) {
      if (!callees.shapes?.some(counts)) continue;
      analysis.countingCalls.add(call);
      for (let outer: Node = call; copy !== undefined && outer.parent !== undefined; outer = outer.parent)
        if (copy.shapes.has(outer)) plain.delete(copy.shapes.get(outer)!.root);
    }
  }
}

function fitsOnOneLine(fn: syntax.FunctionNode): boolean {
  const needsLines = (node: Node): boolean =>
    // These two may end with their line.
    ts.isTypeAliasDeclaration(node) ||
    (ts.isFunctionDeclaration(node) && node.body === undefined) ||
    (NEEDS_LINES.has(node.kind) && node.getText().includes("\n"));
  return [...fn.parameters, fn.body!].every((part) => !syntax.someNode(part, needsLines));
}

function isOrdinaryMethod(member: Node): boolean {
  return ts.isMethodDeclaration(member) && member.body !== undefined && !syntax.isStatic(member);
}

/** A computed name may be any. */
function nameOf(fn: syntax.FunctionNode): string {
  const { name } = (ts.isPropertyAssignment(fn.parent) ? fn.parent : fn) as { name?: Node };
  return name === undefined ? "" : (syntax.keyOf(name) ?? "toString");
}

/** The functions that are an operand of some call, which may call them without an announcement. */
function passedFunctions(analysis: Analysis): Set<Shape> {
  const passed = new Set<Shape>();
  for (const call of [...analysis.near].flatMap((source) => analysis.scopes.get(source)!.calls)) {
    const callee = syntax.unwrap(syntax.calleeOf(call));
    for (const operand of [...syntax.argumentsOf(call), ...(syntax.isAccess(callee) ? [callee.expression] : [])])
      for (const shape of analysis.shapesOf(operand)) if (shape.kind === "function") passed.add(shape.root);
  }
  return passed;
}

function isPlainIn(copy: Places, fn: syntax.FunctionNode): boolean {
  const { nodes } = copy.fileOf(fn);
  return !syntax.someNode(fn, (node) => nodes.has(node) && ((copy.of(node)?.bits ?? 0) & COUNTED) !== 0);
}
