// Puts rewritten statements back among the file's own white space and comments.
import * as ts from "typescript/ast";
import { childrenOf, descendants } from "./syntax.ts";

/** With no semicolon before it, a statement that starts so continues the previous one. */
const continues = /^[([`+\-/<]/;

export class Layout {
  readonly text: string;
  readonly eol: string;
  readonly #comments: { start: number; text: string }[];

  constructor(source: ts.SourceFile) {
    this.text = source.text;
    this.eol = /\r\n/.test(source.text) ? "\r\n" : "\n";
    // Once the literals are blanked, whatever looks like a comment is one.
    const blanked = source.text.split("");
    for (const node of descendants(source)) {
      if (isLiteralText(node)) blanked.fill(" ", ts.isJsxText(node) ? node.pos : node.getStart(), node.end);
    }
    const found = blanked.join("").matchAll(/\/\/[^\r\n]*|\/\*[^]*?\*\//g);
    this.#comments = [...found].map((match) => ({ start: match.index, text: match[0] }));
  }

  indentOf(node: ts.Node): string {
    const start = node.getStart();
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf("\n", start) + 1, start))![0];
  }

  /** In a file without semicolons, one that opens the next line is parsed as the end of this statement. */
  endOf(statement: ts.Node): number {
    const isBorrowed = /\n\s*;$/.test(this.text.slice(statement.pos, statement.end));
    const last = isBorrowed ? childrenOf(statement).at(-1) : undefined;
    if (!last) return statement.end;
    return last.end === statement.end ? this.endOf(last) : last.end;
  }

  /** Ends `code` in the style of the statement that it replaces. */
  terminated(code: string, replaced: ts.Node): string {
    const statement = ts.findAncestor(replaced, ts.isStatement) ?? replaced;
    const hasSemicolons = /;[ \t]*(\r?$|\}|\/\/)/m.test(this.text.slice(statement.getStart(), this.endOf(statement)));
    return hasSemicolons && !/^if \(.*\}$/s.test(code) ? `${code};` : code;
  }

  /** The statements of `code` as one statement. */
  block(code: string[]): string {
    return code.length === 0 ? "{}" : `{ ${inOneLine(code)} }`;
  }

  /** What stands between the braces of a block's new `text`, moved out to the indentation of `statement`. */
  unwrapped(text: string, block: ts.Block, statement: ts.Node): string[] {
    const inner = text.slice(1, -1).trim();
    if (inner === "") return [];
    const indent = block.statements.length > 0 ? this.indentOf(block.statements[0]) : "";
    // The white space in a literal is its value.
    const isRigid = descendants(block).some(
      (node) => isLiteralText(node) && !ts.isJsxText(node) && node.getText().includes("\n"),
    );
    return [isRigid ? inner : inner.replaceAll(`\n${indent}`, `\n${this.indentOf(statement)}`)];
  }

  /** The text from `start` to `end`, with each of `statements` replaced by its `code`, where it has any. */
  list(start: number, end: number, statements: readonly ts.Node[], code: (string[] | undefined)[]): string {
    let out = "";
    let cursor = start;
    /** Whether the last statement lacks a semicolon, and whether anything has been replaced since. */
    let isOpen = false;
    let isDisturbed = false;
    statements.forEach((statement, i) => {
      const from = statement.getStart();
      const to = this.endOf(statement);
      const gap = this.text.slice(cursor, from);
      const old = this.text.slice(from, to);
      const pieces = code[i] ?? [old];
      out += gap;
      cursor = to;
      isOpen &&= !gap.endsWith(";");
      isDisturbed ||= code[i] !== undefined;
      const lines = pieces.map((piece) => {
        const guarded = isOpen && isDisturbed && continues.test(piece) ? `;${piece}` : piece;
        isOpen = !piece.endsWith(";") && !/^(\{|try\b|function\b|class\b)[^]*\}$/.test(piece);
        return guarded;
      });
      if (pieces.length > 0) isDisturbed = code[i] !== undefined;
      if (code[i]) lines.unshift(...this.#lostComments(from, to, lines.join("\n")));

      const rest = /^[ \t]*(\r?\n|$)?/.exec(this.text.slice(to, end))!;
      const endsLine = rest[1] !== undefined;
      if (lines.length > 0) {
        const newLine = this.eol + this.indentOf(statement);
        const isSingle = lines.length === pieces.length && !/(^|\n)[ \t]*$/.test(out);
        out += isSingle ? inOneLine(lines) : lines.join(newLine);
        if (code[i] && !endsLine && /\/\/[^\n]*$/.test(lines.at(-1)!)) out += newLine;
      } else if (!endsLine) cursor += rest[0].length;
      else {
        out = out.replace(/[ \t]*$/, "");
        if (out !== "" && !out.endsWith("\n")) return;
        cursor += rest[0].length;
        // The blank lines that set the statement apart go with it.
        const blankAfter = /^[ \t]*\r?\n/.exec(this.text.slice(cursor, end));
        if (blankAfter && /(^|\{\r?\n|\n\r?\n)$/.test(out.slice(-4))) cursor += blankAfter[0].length;
        else if (/^\s*\}?$/.test(this.text.slice(cursor, end))) out = out.replace(/(?<=\n)\r?\n$/, "");
      }
    });
    return out + this.text.slice(cursor, end);
  }

  #lostComments(from: number, to: number, replacement: string): string[] {
    const squeezed = (text: string): string => text.replace(/\n\s*/g, "\n");
    let unclaimed = squeezed(replacement);
    return this.#comments.flatMap(({ start, text }) => {
      if (start < from || start >= to) return [];
      if (!unclaimed.includes(squeezed(text))) return [text];
      unclaimed = unclaimed.replace(squeezed(text), "");
      return [];
    });
  }
}

function inOneLine(statements: string[]): string {
  return statements.map((code, i) => (i === statements.length - 1 || code.endsWith(";") ? code : `${code};`)).join(" ");
}

function isLiteralText(node: ts.Node): boolean {
  return ts.isStringTextContainingNode(node) || ts.isRegularExpressionLiteral(node) || ts.isJsxText(node);
}
