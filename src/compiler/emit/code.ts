// Output before it is text: pieces of the source and insertions. Functions put off what the optimiser may change.
import type { Node } from "typescript/ast";
import type { Mark } from "../api.ts";

export type Code =
  | string
  | Span
  | readonly Code[]
  | (() => Code)
  | Comma
  | Operand
  | Marked
  | Statement
  | Braced
  | Separated
  | Last;

export interface Span {
  start: number;
  end: number;
}

/** A comma expression, which needs parentheses if it becomes an `Operand`. */
export interface Comma {
  comma: Code;
}

export interface Operand {
  operand: Code;
}

export interface Marked {
  mark: Mark;
  code: Code;
}

/** If anything is inserted in it, it gets the semicolons that keep it apart from its neighbours. */
export interface Statement {
  statement: Code;
  ended: boolean;
}

/** The body of an `if` or a loop, which gets braces if anything is put in front of it. */
export interface Braced {
  braced: Code;
}

/** Statements that follow another, and get a semicolon before them if there are any. */
export interface Separated {
  separated: Code;
}

/** Text that depends on what the rest of the file prints. */
export interface Last {
  last: () => string;
}

/** What `code` stands for, now that the optimiser has run. */
export function settled(code: Code): Code {
  while (typeof code === "function") code = code();
  return code;
}

export function span(node: Node): Span {
  return { start: node.getStart(), end: node.end };
}

/** The text of `range`, with some of its children replaced. They must be in source order. */
export function splice(range: Node | Span, children: readonly (readonly [Node | Span, Code])[]): Code {
  const whole = "kind" in range ? span(range) : range;
  if (children.length === 0) return whole;
  const pieces: Code[] = [];
  let position = whole.start;
  for (const [child, code] of children) {
    const start = "kind" in child ? child.getStart() : child.start;
    if (start > position) pieces.push({ start: position, end: start });
    pieces.push(code);
    position = child.end;
  }
  if (whole.end > position) pieces.push({ start: position, end: whole.end });
  return pieces;
}

/** An empty range, at which `splice` inserts. */
export function at(position: number): Span {
  return { start: position, end: position };
}

export function join(items: readonly Code[], separator = ", "): Code {
  return items.flatMap((item, index) => (index > 0 ? [separator, { operand: item }] : [{ operand: item }]));
}

/** The last operands of a call, of which any may be left out. */
export function optional(...operands: (Code | undefined)[]): Code[] {
  return operands.slice(0, operands.findLastIndex((each) => each !== undefined) + 1).map((each) => each ?? "void 0");
}

export function quote(text: string): string {
  return JSON.stringify(text);
}
