// The owned results of a library's constructors and calls, and what the optimiser may assume about them.
import * as ts from "typescript/ast";
import { COUNTED } from "../classify/flow/graph.ts";
import type { Handle } from "../classify/notebook.ts";
import type { Code } from "../emit/code.ts";
import type { Step } from "../ir.ts";
import type { Value } from "./builder.ts";
import type { CallSite, Operand } from "./call-site.ts";
import { directName } from "./cleanup.ts";
import { assigns, twice } from "./expressions.ts";

/** Whether another object of its package can name one as its owner, which the runtime then looks up. */
function mayBeOwner({ notes }: Handle): boolean {
  return [...notes.handles.values()].some(({ note }) => note.owner !== undefined);
}

export function ownNew(site: CallSite, kinds: Handle[], bits: number): Value {
  const { b } = site;
  const unique = kinds.every((kind) => kind.note.unique && !mayBeOwner(kind));
  const print = (frame: Code, slot: Code, { unshared, fills }: Step): Code =>
    fills!.direct
      ? [
          "(",
          directName(b, fills!),
          " = ",
          b.runtime(unique ? "madeUnique" : "madeDirect", b.file.notes.kinds(kinds), site.code()),
          ")",
        ]
      : b.runtime(unshared ? "madeUnshared" : "made", frame, slot, b.file.notes.kinds(kinds), site.code());
  return site.owned(bits, print, undefined, {
    makes: unique ? "new" : "result",
    frees: kinds.length === 1 ? b.file.notes.freeFunction(kinds[0]) : undefined,
  });
}

/** `run` is the step at which the call runs, if it has counted operands. */
export function ownResult(
  site: CallSite,
  kinds: Handle[],
  bits: number,
  run: Step | undefined,
  plainMemory: boolean,
): Value {
  const { b } = site;
  const { analysis } = b;
  // Only what can be the result is worth comparing with it.
  const candidates = [site.receiver ?? [], site.args]
    .flat()
    .filter(
      (each) =>
        analysis.bitsOf(ts.isSpreadElement(each.node) ? each.node.expression : each.node) & COUNTED && !each.isView,
    );
  const simple =
    candidates.length <= 2 &&
    candidates.every(
      ({ node: each }) => analysis.facts.isHandle(analysis.types.typeOf(each)) && !ts.isSpreadElement(each),
    );
  const lent = candidates.map((operand) => again(site, operand));
  // An operand's keepers may also be those of a view, or of the holder that it was read from.
  const compares =
    simple &&
    plainMemory &&
    kinds.every(({ note }) => !note.owner && !note.parts) &&
    site.operands.every(
      (each) => each.keepers.length === 0 || (candidates.includes(each as Operand) && each.slot !== undefined),
    );
  const lends = plainMemory && analysis.facts.isHandle(analysis.types.typeOf(site.node));
  if (run !== undefined) Object.assign(run, { compares, lends });
  const print = (frame: Code, slot: Code, { unshared }: Step): Code =>
    b.runtime(
      !simple ? "own" : unshared ? "resultUnshared" : "result",
      frame,
      slot,
      b.file.notes.kinds(kinds),
      site.code(),
      ...lent,
    );
  return site.owned(bits, print, undefined, {
    makes: simple ? "result" : undefined,
    compares,
    lends,
  });
}

/** Code for an operand's value once the call has run. */
export function again(site: CallSite, operand: Operand): Code {
  if (typeof operand.code === "string") return operand.code;
  if (ts.isSpreadElement(operand.node)) {
    const stash = site.b.stash();
    operand.code = ["...(", stash, " = [", operand.code, "])"];
    return stash;
  }
  const [first, second] = twice(site.b, operand.node, operand, !site.args.some(({ node }) => assigns(node)));
  operand.code = first;
  return second;
}
