// The body of a unit: pieces of the source, with the steps of its graph and a few forms of syntax among them.
import type { Node } from "typescript/ast";
import type { Graph, Block, Slot, Step } from "./graph.ts";
import type { CountedType, Library, SiteReference } from "./notes.ts";
import type { Remark } from "./operations.ts";
import type { Entry, Invocation } from "./runtime.ts";
import type { FunctionCode, ModuleCode } from "./units.ts";

/** A string is one identifier or keyword, or is empty. A list is its items one after another. */
export type Code = string | Span | readonly Code[] | Step | Invocation | Form;

/** A piece of the source. */
export interface Span {
  start: number;
  end: number;
}

/** A part of the source, and the code that takes its place. */
export type Replacement = readonly [Node | Span, Code];

/** The syntax that lowering may add, with the parts of each form. Only the emit pass knows how they are written. */
export interface Forms {
  constant: [value: string | number | boolean | undefined | readonly string[]];
  /** An expression of the source that is evaluated a second time. */
  copy: [node: Node];
  group: [inner: Code];
  /** Evaluates `before` for their effects, in parentheses with `last`. */
  sequence: [before: readonly Code[], last: Code];
  /** The source's own comma expression, which needs parentheses if it becomes an operand. */
  comma: [inner: Code];
  /** `first`, and then `after`, which lowering may still add to. The value is that of the last. */
  followed: [first: Code, after: readonly Code[]];
  assign: [target: Code, value: Code];
  binary: [left: Code, operator: string, right: Code];
  not: [operand: Code];
  delete: [operand: Code];
  member: [object: Code, name: string];
  element: [object: Code, key: Code];
  call: [callee: Code, args: readonly Code[]];
  array: [items: readonly Code[]];
  record: [properties: readonly Code[]];
  property: [key: Code, value: Code];
  /** A shorthand property, which is spelled out if anything is put around its value. */
  shorthand: [name: string, value: Code];
  spread: [operand: Code];
  arrow: [parameter: Code, body: Code];
  /** An anonymous function, with the name that it would get from its place. */
  named: [name: string | { computed: string }, fn: Code];
  /** An optional chain that is spelled out. It gives `otherwise` at the first guard that is nullish. */
  chain: [guards: readonly Code[], otherwise: Code, value: Code];
  /** What is left of a `?.` in such a chain, before a name. */
  dot: [];
  newTarget: [];

  /** One of the source's statements, which gets semicolons if anything is inserted in it. */
  statement: [inner: Code, isEnded: boolean];
  /** Expressions as statements. One that turns out to do nothing is left out. */
  statements: [expressions: readonly Code[]];
  /** Statements that follow another, and get a semicolon before them if there are any. */
  separated: [inner: Code];
  /** The body of an `if` or a loop, which gets braces if anything is put in front of it. */
  braced: [inner: Code];
  when: [test: Code, expression: Code];
  declare: [keyword: string, declarator: Code];
  /** Items of a list, each with its comma, to go in front of another. */
  leading: [items: readonly Code[]];
  /** A declarator, and then one that declares nothing and evaluates `after`. */
  declarators: [declarator: Code, after: Code];
  /** The parameter and block of a `catch` that has no parameter in the source. */
  catchAs: [name: string, block: Code];
  /** Sets the unit's pending result, and leaves its body through any `finally`. */
  leave: [store: Code];
  /** With `hands`, the unit may be leaving the scope with a result for its caller. */
  block: [block: Block, node: Node, body: Code, hands: boolean];
  /** A `try` with a `catch` added in front of its `finally`, which evaluates `caught` and throws that. */
  intercept: [node: Node, parts: readonly Replacement[], cleanup: Replacement, caught: Code, rethrow: Code];

  field: [isStatic: boolean, name: string, value: Code];
  /** A getter and a setter that pass on to the private field `place`. */
  accessors: [isStatic: boolean, name: string, place: string];
  staticBlock: [expressions: readonly Code[]];
  decorator: [expression: Code];
  /** Ends a field that has no semicolon. */
  semicolon: [];

  /** The program's call, with its result announced as going to this unit. */
  announce: [operand: Code | undefined];
  /** An operand of `await` or `yield`, which the runtime must see only if the unit owns something. */
  pause: [unit: Graph, entry: "suspend" | "pause", operand: Code];
  /** The header of a holder, if the slot has it. */
  header: [slot: Slot | undefined];
  remarked: [remark: Remark, inner: Code];
  entry: [entry: Entry];
  types: [types: readonly CountedType[]];
  library: [library: Library];
  site: [site: SiteReference];

  function: [fn: FunctionCode];
  /** An expression outside any function's body. With `isDeferred`, it becomes a function for the runtime to call. */
  alone: [unit: Graph, value: Code, isDeferred: boolean];
  /** The block of a class's own `static`. */
  unitBlock: [unit: Graph, block: Code];
  module: [module: ModuleCode];
}

export interface Form<Name extends keyof Forms = keyof Forms> {
  type: "form";
  name: Name;
  parts: Forms[Name];
}

export function form<Name extends keyof Forms>(name: Name, ...parts: Forms[Name]): Form {
  return { type: "form", name, parts };
}

export const constant = (value: Forms["constant"][0]): Code => form("constant", value);
export const assign = (target: Code, value: Code): Code => form("assign", target, value);
export const statements = (...expressions: Code[]): Code => form("statements", expressions);
export const NOTHING: Code = constant(undefined);
export const ZERO: Code = constant(0);

/** An operand that is `true`, or is left out. */
export function flag(isSet: boolean | undefined): Code | undefined {
  return isSet ? "true" : undefined;
}

export function sequence(before: readonly Code[], last: Code): Code {
  return before.length === 0 ? last : form("sequence", before, last);
}

/** `(name = value)`. */
export function stashed(name: string, value: Code): Code {
  return form("group", assign(name, value));
}

export function span(node: Node): Span {
  return { start: node.getStart(), end: node.end };
}

/** An empty range, at which `splice` inserts. */
export function at(position: number): Span {
  return { start: position, end: position };
}

/** The source of `range`, with some of its children replaced. They must be in source order. */
export function splice<Piece = Code>(
  range: Node | Span,
  children: readonly (readonly [Node | Span, Piece])[],
): Span | (Span | Piece)[] {
  const whole = "kind" in range ? span(range) : range;
  if (children.length === 0) return whole;
  const pieces: (Span | Piece)[] = [];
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
