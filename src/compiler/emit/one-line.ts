// A copy of some code that adds no lines to the output.
import type { SourceMapSegment } from "magic-string";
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

/** A comment or white space, which the copy leaves out, or else a word or a sign. */
const TOKEN = /(\/\/.*|\/\*[^]*?\*\/|\s)+|[\w$]+|[^]/g;

export interface OneLine {
  root: Node;
  text: string;
  /** The offset of each token in `text`, and in the source. */
  tokens: [number, number][];
}

/** The text of `root` without comments or line breaks, other than those inside literals. */
export function onOneLine(root: Node): OneLine {
  const { text } = root.getSourceFile();
  const kept: [start: number, end: number, text: string][] = [];
  walk(root, (node) => {
    if (LITERALS.has(node.kind)) kept.push([node.getStart(), node.end, node.getText()]);
    else if (ENDED.has(node.kind) && text[node.end - 1] !== ";") kept.push([node.end, node.end, ";"]);
  });
  kept.sort((a, b) => a[0] - b[0] || a[1] - b[1]).push([root.end, root.end, ""]);
  let position = root.getStart();
  const copy: OneLine = { root, text: "", tokens: [] };
  const add = (token: string, offset: number): void => {
    copy.tokens.push([copy.text.length, offset]);
    copy.text += token;
  };
  for (const [start, end, literal] of kept) {
    for (const { 0: token, 1: blank, index } of text.slice(position, start).matchAll(TOKEN)) {
      if (blank === undefined) add(token, position + index);
      else copy.text += " ";
    }
    if (literal !== "") add(literal, start);
    position = end;
  }
  return copy;
}

/** Adds the copies' tokens to the mappings of `code`, so that a stack trace names their own lines. */
export function mapCopies(copies: readonly OneLine[], code: string, mappings: SourceMapSegment[][]): void {
  const changed = new Set<SourceMapSegment[]>();
  const endOfLine = (from: number): number => code.indexOf("\n", from) + 1 || Infinity;
  let [start, line, lineStart, nextLine] = [0, 0, 0, endOfLine(0)];
  for (const { root, text, tokens } of copies) {
    // The source may have the same text before the copy, but not between the copy and its test.
    start = code.indexOf(text, code.indexOf(".isUnannounced(", start));
    for (const [inCopy, inSource] of tokens) {
      for (; nextLine <= start + inCopy; line++) [lineStart, nextLine] = [nextLine, endOfLine(nextLine)];
      const from = root.getSourceFile().getLineAndCharacterOfPosition(inSource);
      mappings[line].push([start + inCopy - lineStart, 0, from.line, from.character]);
      changed.add(mappings[line]);
    }
    start += text.length;
  }
  for (const segments of changed) segments.sort(([a], [b]) => a - b);
}
