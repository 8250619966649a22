// A copy of some code that adds no lines to the output.
import { type Node, SyntaxKind as K } from "typescript/ast";
import { walk } from "../syntax.ts";

/** Nodes whose text may look like a comment, or may have a line break that is part of it. */
const LITERALS = new Set([
  K.StringLiteral,
  K.RegularExpressionLiteral,
  K.NoSubstitutionTemplateLiteral,
  K.TemplateHead,
  K.TemplateMiddle,
  K.TemplateTail,
]);

/** Nodes whose semicolon may be left out before a line break. */
const ENDED = new Set([
  K.ExpressionStatement,
  K.VariableStatement,
  K.ReturnStatement,
  K.ThrowStatement,
  K.BreakStatement,
  K.ContinueStatement,
  K.DoStatement,
  K.DebuggerStatement,
  K.PropertyDeclaration,
]);

/** The text of `root` without comments or line breaks, other than those inside literals. */
export function onOneLine(root: Node): string {
  const { text } = root.getSourceFile();
  const kept: [start: number, end: number, text: string][] = [];
  walk(root, (node) => {
    if (LITERALS.has(node.kind)) kept.push([node.getStart(), node.end, node.getText()]);
    else if (ENDED.has(node.kind) && text[node.end - 1] !== ";") kept.push([node.end, node.end, ";"]);
  });
  kept.sort((a, b) => a[0] - b[0] || a[1] - b[1]).push([root.end, root.end, ""]);
  let position = root.getStart();
  let result = "";
  for (const [start, end, literal] of kept) {
    result += text.slice(position, start).replace(/(\/\/.*|\/\*[^]*?\*\/|\s)+/g, " ") + literal;
    position = end;
  }
  return result;
}
