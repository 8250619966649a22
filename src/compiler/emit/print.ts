// The emit pass: turns the IR into edits of the source text, which keep its lines.
import MagicString, { type DecodedSourceMap, SourceMap } from "magic-string";
import type { Form, Span } from "../ir/code.ts";
import type { Remark } from "../ir/operations.ts";
import type { FileCode } from "../ir/units.ts";
import type { Layout } from "./layout.ts";
import { mapCopies } from "./one-line.ts";
import type { Text } from "./text.ts";
import { Writer } from "./writer.ts";

export interface Printed {
  code: string;
  changed: boolean;
  remarks: Remark[];
  map(): SourceMap;
}

type Piece = string | Span;

function flatten(w: Writer, root: Text, remarks: Remark[]): Piece[] {
  const pieces: Piece[] = [];
  const late: [number, () => string][] = [];
  let insertions = 0;
  // A long chain nests its code too deeply for recursion. A function on the stack runs once its part is printed.
  const stack: (Text | (() => void))[] = [root];

  const enter = ({ name, parts }: Form): void => {
    const first = pieces.length;
    const before = insertions;
    if (name === "remarked") {
      const [remark, inner] = parts as Form<"remarked">["parts"];
      return void stack.push(() => remarks.push(remark), inner);
    }
    const [inner, isEnded] = parts as Form<"statement">["parts"];
    if (name === "comma") return void stack.push(inner);
    const close = (): void => {
      const opening = pieces[first];
      if (name === "statement") {
        if (insertions === before) return;
        if (typeof opening === "string" && /^[([`]/.test(opening)) pieces[first] = `;${opening}`;
        if (!isEnded) pieces.push(";");
      } else if (typeof opening === "string") {
        pieces[first] = name === "braced" ? `{ ${opening}` : `; ${opening}`;
        if (name === "braced") pieces.push(" }");
      }
    };
    stack.push(close, inner);
  };

  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    const text = typeof next === "function" ? (next(), "") : w.settle(next);
    if (typeof text === "string") {
      if (text === "") continue;
      insertions++;
      pieces.push(text);
    } else if (Array.isArray(text))
      for (let index = text.length - 1; index >= 0; index--) stack.push(text[index] as Text);
    else if ("start" in text) {
      if (text.end > text.start) pieces.push(text);
    } else if ("last" in text) late.push([pieces.push("") - 1, text.last]);
    else if ("operand" in text) {
      const inner = w.settle(text.operand);
      stack.push(typeof inner === "object" && "name" in inner && inner.name === "comma" ? ["(", inner, ")"] : inner);
    } else enter(text as Form);
  }
  for (const [index, text] of late) pieces[index] = text();
  return pieces.filter((piece) => piece !== "");
}

/** Joins neighbours, and puts back the line breaks of any text that was left out. */
function arrange(pieces: Piece[], text: string): Piece[] {
  const spans = pieces.filter((piece) => typeof piece !== "string").sort((a, b) => a.start - b.start);
  const breaks = new Map<number, string>();
  let covered = 0;
  for (const { start, end } of spans) {
    if (start > covered) breaks.set(start, text.slice(covered, start).replaceAll(/[^\r\n]/g, ""));
    covered = Math.max(covered, end);
  }
  const result: Piece[] = [];
  const add = (piece: Piece): void => {
    const last = result.at(-1);
    if (typeof piece === "string" && typeof last === "string") result[result.length - 1] = last + piece;
    else if (typeof piece === "object" && typeof last === "object" && last.end === piece.start)
      result[result.length - 1] = { start: last.start, end: piece.end };
    else result.push(piece);
  };
  for (const piece of pieces) {
    const last = result.at(-1);
    const lost = typeof piece === "object" ? breaks.get(piece.start) : undefined;
    // No line may end between an expression and its `as`, `!` or `++`, so the breaks go inside its brackets.
    if (lost && typeof last === "string" && /[)\]]$/.test(last))
      result[result.length - 1] = last.slice(0, -1) + lost + last.at(-1);
    else if (lost) add(lost);
    else if (last !== undefined && typeof last !== typeof piece && wouldFuse(last, piece, text)) add(" ");
    add(piece);
  }
  return result;
}

const WORD = /[\w$]/;

/** Minified code has no space in `return(a)` or `f()in b`, and an insertion there must not lengthen the keyword. */
function wouldFuse(first: Piece, second: Piece, text: string): boolean {
  return (
    WORD.test(typeof first === "string" ? first.at(-1)! : text[first.end - 1]) &&
    WORD.test(typeof second === "string" ? second[0] : text[second.start])
  );
}

function sourceMap(pieces: Piece[], text: string, file: string): DecodedSourceMap {
  const edited = new MagicString(text);
  const spans = pieces.filter((piece) => typeof piece !== "string");
  let covered = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start > covered) edited.remove(covered, start);
    covered = end;
  }
  if (covered < text.length) edited.remove(covered, text.length);
  let last: Span | undefined;
  let reached = 0;
  for (const [index, piece] of pieces.entries()) {
    if (typeof piece === "string") {
      // Inserted calls belong to the expression that they wrap, which is where a stack trace should point.
      const start = (pieces.at(index + 1) as Span | undefined)?.start;
      if (start !== undefined && /[\w$([{}]/.test(text[start])) edited.update(start, start + 1, piece + text[start]);
      else if (last === undefined) edited.prepend(piece);
      else edited.appendLeft(last.end, piece);
      continue;
    }
    // A pattern that moves into a body comes later than its place.
    if (piece.start < reached) edited.move(piece.start, piece.end, reached);
    reached = Math.max(reached, piece.end);
    last = piece;
  }
  return edited.generateDecodedMap({ source: file, hires: "boundary", includeContent: true });
}

/** Puts `inserted` at `offset` of the source, if `piece` covers that. */
function splitAt(piece: Piece, offset: number, inserted: string): Piece[] {
  if (typeof piece === "string" || offset < piece.start || offset >= piece.end) return [piece];
  const before = offset > piece.start ? [{ start: piece.start, end: offset }] : [];
  return [...before, inserted, { start: offset, end: piece.end }];
}

export interface PrintOptions {
  /** The source without its BOM, and its path. */
  text: string;
  file: string;
  /** The specifier from which the output imports the runtime. */
  runtime: string;
  /** The offsets at which calls of `assertCompiled` get their argument. */
  guards: readonly number[];
}

export function print(lowered: FileCode, layout: Layout, { text, file, runtime, guards }: PrintOptions): Printed {
  const remarks: Remark[] = [];
  const writer = new Writer(lowered, layout, runtime);
  let flat = flatten(writer, lowered.code, remarks);
  for (const offset of guards) flat = flat.flatMap((piece) => splitAt(piece, offset, "true"));
  const pieces = arrange(flat, text);
  const code = pieces.map((piece) => (typeof piece === "string" ? piece : text.slice(piece.start, piece.end))).join("");
  return {
    code,
    changed: code !== text,
    remarks: remarks.sort((a, b) => a.offset - b.offset),
    map: () => {
      const decoded = sourceMap(pieces, text, file);
      mapCopies(writer.copies, code, decoded.mappings);
      return new SourceMap(decoded);
    },
  };
}
