// The text that releases slots: where the IR says so, and in the `finally` of a scope.
import type { Node } from "typescript/ast";
import type { Span } from "../ir/code.ts";
import type { Slot } from "../ir/graph.ts";
import type { Release } from "../ir/operations.ts";
import { remarked } from "./steps.ts";
import { join, type Text } from "./text.ts";
import type { Writer } from "./writer.ts";

/** The hidden variable of a slot whose object has no header. */
export function directName(w: Writer, slot: Slot): string {
  return w.name(`u${w.layout.direct.get(slot)!.number}`);
}

/**
 * Frees objects that have no header, after `value`. Their variables are emptied first, in case a free throws. With
 * `mayHoldResult`, such a throw must release the result in the frame.
 */
function freeDirect(w: Writer, slots: readonly Slot[], value: Text = "void 0", mayHoldResult = false): Text {
  const names = slots.map((slot) => directName(w, slot));
  const frees = slots.map((slot) => w.notes.freeFunction(w.layout.direct.get(slot)!.maker.types[0]));
  const empty = `${names.join(" = ")} = void 0`;
  if (slots.length === 1 && !mayHoldResult) return [frees[0], "(", join([value, names[0], empty]), ")"];
  const pairs = join(names.flatMap((name, index) => [frees[index], name]));
  // The last operand is only there to be evaluated.
  return [w.entry("freeEach"), "(", join([value, ["[", pairs, "]"], mayHoldResult ? w.frame : "void 0", empty]), ")"];
}

/** Releases the indices `from` to `to` of the frame, after `value`. */
function releaseRange(w: Writer, from: number, to: number, value?: Text): Text {
  return from < to
    ? w.runtime("leave", w.frame, String(from), String(to), value)
    : w.runtime("release", w.frame, String(from), value);
}

/** The operation's value and then its releases, newest first. With no value, they are a statement in front of `node`. */
export function writeRelease(w: Writer, node: Node | Span, { value, slots, ifPlain }: Release): Text {
  if (slots.length + ifPlain.length === 0) return value ?? "";
  const { indices, direct } = w.layout;
  const headerless = slots
    .filter((slot) => direct.has(slot))
    .sort((a, b) => direct.get(b)!.number - direct.get(a)!.number);
  const framed = slots.filter((slot) => indices.has(slot)).sort((a, b) => indices.get(b)! - indices.get(a)!);
  const order = framed.map((slot) => indices.get(slot)!);
  let text = headerless.length > 0 ? freeDirect(w, headerless, value) : value;
  for (let start = 0, end = 0; start < order.length; start = ++end) {
    while (order[end + 1] === order[end] - 1) end++;
    text = releaseRange(w, order[end], order[start], text);
  }
  for (const slot of ifPlain) text = w.runtime("ease", w.frame, w.indexOf(slot), text);
  const offset = value === undefined && "kind" in node ? node.getStart() : node.end;
  for (const slot of [...headerless, ...framed, ...ifPlain]) {
    const usually = slot.plain ? "after its last use" : "at the end of the expression";
    const when = ifPlain.includes(slot) ? "after its last use, if it is plain memory" : usually;
    text = remarked({ offset, operation: "release", reason: `${slot.name}, ${when}` }, text!);
  }
  return value === undefined && text !== undefined ? [text, "; "] : (text ?? "");
}

/** `body`, in a `try` whose `finally` frees those of the slots that have no header. */
export function guardDirect(w: Writer, body: Text, slots: readonly Slot[], mayHoldResult: boolean): Text {
  const direct = slots.filter((slot) => w.layout.direct.has(slot)).reverse();
  if (direct.length === 0) return body;
  const left = direct.map((slot) => directName(w, slot)).join(" ?? ");
  return ["try { ", body, ` } finally { if (${left}) `, freeDirect(w, direct, undefined, mayHoldResult), "; }"];
}

/** `body`, in a `try` whose `finally` releases `slots`. It is left out unless one of `guards` has an index. */
export function guarded(w: Writer, node: Node, body: Text, slots: readonly Slot[], guards: readonly Slot[]): Text {
  if (!guards.some((slot) => w.layout.indices.has(slot))) return body;
  const indices = slots.flatMap((slot) => w.layout.indices.get(slot) ?? []);
  const release = releaseRange(
    w,
    indices.reduce((x, y) => Math.min(x, y)),
    indices.reduce((x, y) => Math.max(x, y)),
  );
  return ["try { ", body, " } finally { ", atScopeEnd(w, node, guards, release), "; }"];
}

/** Marks `text` as the release of those variables that last to the end of their scope. */
export function atScopeEnd(w: Writer, node: Node, slots: readonly Slot[], text: Text): Text {
  return slots
    .filter(
      (slot) => w.layout.indices.has(slot) && slot.kind === "variable" && !slot.plain && slot.name !== "a temporary",
    )
    .reduceRight(
      (inner, { name }) =>
        remarked({ offset: node.end, operation: "release", reason: `${name}, at the end of its scope` }, inner),
      text,
    );
}
