// The code that releases slots: at a point, and in the `finally` of a scope. It is printed once the optimiser has run.
import type { Node } from "typescript/ast";
import { type Code, join, type Span } from "../emit/code.ts";
import { inFrame, type Slot, type Step } from "../ir.ts";
import type { Builder } from "./builder.ts";

/** The hidden variable of a direct slot. */
export function directName(b: Builder, slot: Slot): string {
  return b.name(`u${b.graph.slots.indexOf(slot)}`);
}

/**
 * Frees the values of direct slots, after `code`. Their variables are emptied first, in case a free throws. With
 * `leaving`, the frame may hold a result, which such a throw must release.
 */
function freeDirect(b: Builder, slots: readonly Slot[], code: Code = "void 0", leaving = false): Code {
  const names = slots.map((slot) => directName(b, slot));
  const empty = `${names.join(" = ")} = void 0`;
  if (slots.length === 1 && !leaving) return [slots[0].direct!, "(", join([code, names[0], empty]), ")"];
  const pairs = join(slots.flatMap((slot, index) => [slot.direct!, names[index]]));
  return b.runtime("freeEach", code, ["[", pairs, "]"], leaving ? b.frame : "void 0", empty);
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
export function releasesAt(
  b: Builder,
  node: Node | Span,
  { releases, eases = [] }: Step,
  code: Code | undefined,
): Code {
  const slots = releases!.toSorted((first, second) => second.index - first.index);
  const direct = slots.filter((slot) => slot.direct);
  const framed = slots.filter((slot) => !slot.direct);
  let result = direct.length > 0 ? freeDirect(b, direct, code) : code;
  for (let start = 0, end = 0; start < framed.length; start = ++end) {
    while (framed[end + 1]?.index === framed[end].index - 1) end++;
    result = releaseRange(b, framed[end].index, framed[start].index, result);
  }
  for (const { index } of eases)
    result = b.runtime("ease", b.frame, String(index), ...(result === undefined ? [] : [result]));
  for (const slot of [...slots, ...eases]) {
    const when = eases.includes(slot)
      ? "after its last use, if it is plain memory"
      : slot.plain
        ? "after its last use"
        : "at the end of the expression";
    const reason = `${slot.name}, ${when}`;
    const offset = code === undefined && "kind" in node ? node.getStart() : node.end;
    result = { mark: { offset, operation: "release", reason }, code: result! };
  }
  return code === undefined && result !== undefined ? [result, "; "] : (result ?? "");
}

/** `body`, in a `try` whose `finally` frees those of the slots that are direct. */
export function guardDirect(b: Builder, body: Code, slots: readonly Slot[]): Code {
  const direct = slots.filter((slot) => slot.direct).reverse();
  if (direct.length === 0) return body;
  const left = direct.map((slot) => directName(b, slot)).join(" ?? ");
  return [
    "try { ",
    body,
    ` } finally { if (${left}) `,
    freeDirect(b, direct, undefined, b.pendingResult !== undefined),
    "; }",
  ];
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
