// Functions that are there for their text, which runs elsewhere: in a worker or a page that has no runtime.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";

/** Whether the expression's value is turned into a string, and goes nowhere else. */
function isPrinted(analysis: Analysis, node: Node): boolean {
  const { parent } = syntax.rewrap(node);
  if (ts.isPropertyAccessExpression(parent)) return parent.name.text === "toString" && syntax.isCallee(parent);
  if (ts.isTemplateSpan(parent)) return parent.parent.parent.kind !== K.TaggedTemplateExpression;
  if (ts.isBinaryExpression(parent)) return parent.operatorToken.kind === K.PlusToken;
  const callee = ts.isCallExpression(parent) ? parent.expression : undefined;
  return callee !== undefined && ts.isIdentifier(callee) && callee.text === "String" && !analysis.bindingOf(callee);
}

/** Whether the function is only ever turned into a string. It is then left as it is written. */
export function isOnlyText(analysis: Analysis, node: syntax.FunctionNode): boolean {
  if (syntax.isClosure(node) && isPrinted(analysis, node)) return true;
  const declaration = syntax.isClosure(node) ? syntax.rewrap(node).parent : node;
  if (!ts.isFunctionDeclaration(declaration) && !ts.isVariableDeclaration(declaration)) return false;
  const binding = declaration.name && analysis.bindingOf(declaration.name);
  if (binding === undefined || binding.exported || binding.unseen) return false;
  const uses = binding.references.filter((each) => each.pos < node.pos || each.end > node.end);
  return uses.length > 0 && uses.every((each) => isPrinted(analysis, each));
}
