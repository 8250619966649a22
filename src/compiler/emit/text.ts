// Output on its way to being a string: the IR's code, mixed with the text that has been written for it so far.
import type { Form, Span } from "../ir/code.ts";
import type { Step } from "../ir/graph.ts";
import type { Invocation } from "../ir/runtime.ts";

export type Text = string | Span | readonly Text[] | Unwritten | ListItem | Last;

/** A part of the IR. Each is written only when it is reached, because a long chain nests too deeply for recursion. */
export type Unwritten = Step | Invocation | Form;

/** An operand, which gets parentheses if it is a comma expression. */
export interface ListItem {
  operand: Text;
}

/** Text that depends on what the rest of the file prints. */
export interface Last {
  last: () => string;
}

export function join(items: readonly Text[], separator = ", "): Text {
  return items.flatMap((item, index) => (index > 0 ? [separator, { operand: item }] : [{ operand: item }]));
}

export function quote(text: string): string {
  return JSON.stringify(text);
}
