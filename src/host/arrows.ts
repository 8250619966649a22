// For ES5, TypeScript made a plain function of each arrow, and programs came to rely on that: a mock of a class is
// often an arrow that the code under test calls with `new`. TypeScript 7 has no such target, so this does that much.
import MagicString from "magic-string";
import * as ts from "typescript/ast";
import { someNode, walk } from "../compiler/syntax.ts";
import type { TypeScript } from "../compiler/types/process.ts";

/** The edits that turn the arrows of emitted JavaScript into functions, where that changes nothing else. */
export function arrowsAsFunctions(typescript: TypeScript, text: string): MagicString | undefined {
  if (!text.includes("=>")) return undefined;
  const body = text.replace(/^\uFEFF/, "");
  const edits = new MagicString(text, { offset: text.length - body.length });
  const visit = (node: ts.Node): void => {
    if (!ts.isArrowFunction(node) || !isSameAsFunction(node)) return;
    const { equalsGreaterThanToken: arrow } = node;
    const hasParentheses = body[node.getStart()] === "(";
    const [open, close] = ts.isBlock(node.body) ? ["", ""] : ["{ return (", "); }"];
    edits.appendRight(node.getStart(), hasParentheses ? "function " : "function (");
    edits.update(arrow.getStart(), arrow.end, `${hasParentheses ? "" : ")"} ${open}`);
    edits.prependLeft(node.end, close);
  };
  typescript.withTree("output.js", body, (tree) => walk(tree, visit));
  return edits.hasChanged() ? edits : undefined;
}

function isSameAsFunction(arrow: ts.ArrowFunction): boolean {
  // An async function cannot be constructed either, and at the start of a statement `function` would declare one.
  if (arrow.modifiers?.length || ts.isExpressionStatement(arrow.parent)) return false;
  return !someNode(
    arrow,
    (node) =>
      node.kind === ts.SyntaxKind.ThisKeyword ||
      node.kind === ts.SyntaxKind.SuperKeyword ||
      ts.isMetaProperty(node) ||
      (ts.isIdentifier(node) && (node.text === "arguments" || node.text === "eval")),
  );
}
