// The code that releases slots: at a point, and in the `finally` of a scope. It is printed once the optimiser has run.
import type { Node } from "typescript/ast";
import { type Code, join, type Span } from "../emit/code.ts";
import { inFrame, type Slot } from "../ir.ts";
import type { Builder } from "./builder.ts";

/** The hidden variable of a direct slot. */
export function directName(b: Builder, slot: Slot): string {
  return b.name(`u${b.graph.slots.indexOf(slot)}`);
}

/** Frees the value of a direct slot, after `code`. Its variable is emptied first, in case the free throws. */
function freeDirect(b: Builder, slot: Slot, code: Code = "void 0"): Code {
  const name = directName(b, slot);
  return [slot.direct!, "(", join([code, name, `${name} = void 0`]), ")"];
}

/** Releases the places `from` to `to` of the frame, after `code`. */
function releaseRange(b: Builder, from: number, to: number, code?: Code): Code {
  const places = from < to ? [from, to] : [from];
  return b.runtime(
    from < to ? "leave" : "release",
    b.frame,
    ...places.map(String),
    ...(code === undefined ? [] : [code]),
  );
}

/** `code` and then the releases, newest first. With no code, they are a statement in front of `node`. */
export function releasesAt(b: Builder, node: Node | Span, releases: readonly Slot[], code: Code | undefined): Code {
  const slots = releases.toSorted((first, second) => second.index - first.index);
  let result = code;
  for (let start = 0, end = 0; start < slots.length; start = ++end) {
    while (slots[end + 1]?.index === slots[end].index - 1 && !slots[end].direct && !slots[end + 1].direct) end++;
    result = slots[start].direct
      ? freeDirect(b, slots[start], result)
      : releaseRange(b, slots[end].index, slots[start].index, result);
    for (const { name, plain } of slots.slice(start, end + 1)) {
      const reason = `${name}, ${plain ? "after its last use" : "at the end of the expression"}`;
      const offset = code === undefined && "kind" in node ? node.getStart() : node.end;
      result = { mark: { offset, operation: "release", reason }, code: result };
    }
  }
  return code === undefined && result !== undefined ? [result, "; "] : (result ?? "");
}

/** `body`, in a `try` for each of the slots that is direct. */
export function guardDirect(b: Builder, body: Code, slots: readonly Slot[]): Code {
  return slots.reduceRight(
    (inner, slot) => (slot.direct ? ["try { ", inner, " } finally { ", freeDirect(b, slot), "; }"] : inner),
    body,
  );
}

/** `body`, in a `try` whose `finally` releases `slots`. It is left out unless one of `needed` can still be full. */
export function guarded(b: Builder, node: Node, body: Code, slots: readonly Slot[], needed?: readonly Slot[]): Code {
  return () => {
    const full = needed?.flatMap((slot) => slot.parts ?? slot).filter((slot) => !slot.releasedEarly) ?? slots;
    const inner = guardDirect(b, body, full);
    if (!full.some(inFrame)) return inner;
    const places = slots.filter(inFrame).map((slot) => slot.index);
    const release = releaseRange(
      b,
      places.reduce((x, y) => Math.min(x, y)),
      places.reduce((x, y) => Math.max(x, y)),
    );
    return ["try { ", inner, " } finally { ", atScopeEnd(b, node, needed ?? slots, release), "; }"];
  };
}

export function atScopeEnd(b: Builder, node: Node, slots: readonly Slot[], code: Code): Code {
  const precise = slots.filter(
    (slot) => inFrame(slot) && slot.kind === "variable" && !slot.plain && slot.name !== "a temporary",
  );
  return precise.reduceRight(
    (inner, { name }) => b.marked("release", node, `${name}, at the end of its scope`, inner),
    code,
  );
}
