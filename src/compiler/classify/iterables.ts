// The engine calls an iterable's methods itself, so one that gives counted values is counted even if it holds none.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { type FunctionNode, isClass, isClosure, isStatic, rewrap } from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import type { Cell } from "./counted.ts";

const nameOf = (member: Node): string => (member as { name?: Node }).name?.getText() ?? "";
const iterates = (member: Node): boolean => /^\[Symbol\.(asyncI|i)terator\]$/.test(nameOf(member));

/** If `fn` is part of the iteration protocol, spreads what it gives to the class or literal that has it. */
export function connectIterable(analysis: Analysis, fn: FunctionNode): void {
  const { counted, types } = analysis;
  const member = isClosure(fn) ? rewrap(fn).parent : fn;
  const holder = member.parent;
  if (!isClass(holder) && !ts.isObjectLiteralExpression(holder)) return;
  const siblings: readonly Node[] = isClass(holder) ? holder.members : holder.properties;
  if (!iterates(member) && !(nameOf(member) === "next" && siblings.some(iterates))) return;
  const type = isClass(holder) ? analysis.instanceOf(holder) : types.typeOfAny(holder);
  const owner: Cell = isStatic(member) ? counted.constructorOf(type) : counted.mark(type);
  counted.cell(types.signatureOf(fn).result).feeds(owner);
}
