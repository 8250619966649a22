// The engine calls an iterable's methods itself, so one that gives counted values is counted even if it holds none.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { type FunctionNode, isClass, isClosure, isStatic, rewrap } from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { outsideBases } from "./bases.ts";
import { type Cell, COUNTED } from "./counted.ts";

const nameOf = (member: Node): string => (member as { name?: Node }).name?.getText() ?? "";
const iterates = (member: Node): boolean => /^\[Symbol\.(asyncI|i)terator\]$/.test(nameOf(member));

/** If `fn` makes an iterator, spreads what that gives to the class or literal that has it. */
export function connectIterable(analysis: Analysis, fn: FunctionNode): void {
  const { counted, types } = analysis;
  const member = isClosure(fn) ? rewrap(fn).parent : fn;
  const holder = member.parent;
  if (!isClass(holder) && !ts.isObjectLiteralExpression(holder)) return;
  if (!iterates(member)) return;
  const type = isClass(holder) ? analysis.instanceOf(holder) : types.typeOfAny(holder);
  const owner: Cell = isStatic(member) ? counted.constructorOf(type) : counted.mark(type);
  // Such a class can stand where its base is expected.
  if (outsideBases(type).some(({ declared }) => /^(Array|Set)$/.test(declared!.name)))
    counted.cell("overridesIteration").add(COUNTED);
  const iterator = types.signatureOf(fn).result;
  const next = types.member(iterator, "next");
  counted.cell(iterator).feeds(owner);
  for (const { result } of next === undefined ? [] : types.signatures(next.type)) counted.cell(result).feeds(owner);
}
