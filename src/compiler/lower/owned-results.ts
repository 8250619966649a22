// The owned results of a library's constructors and calls.
import * as ts from "typescript/ast";
import { COUNTED } from "../classify/flow/flags.ts";
import type { HandleType } from "../classify/notebook.ts";
import { type Code, form, stashed } from "../ir/code.ts";
import type { Access, Make } from "../ir/operations.ts";
import { owning } from "../ir/runtime.ts";
import { keepersOfAll, type Value } from "./builder.ts";
import type { CallSite, Operand } from "./call-site.ts";
import { assigns, twice } from "./expressions.ts";

/** Whether another object of the same package can name one of this type as its owner, which the runtime looks up. */
function mayBeOwner({ notes }: HandleType): boolean {
  return [...notes.handles.values()].some(({ note }) => note.owner !== undefined);
}

function made(site: CallSite, bits: number, facts: Pick<Make, "types" | "source" | "operands" | "access">): Value {
  const { b, node } = site;
  const [uses, value] = [keepersOfAll(site.lasting), site.code()];
  return b.after(
    node,
    b.temporary(node, bits, (into) => ({ kind: "make", into, uses, value, header: "stamped", ...facts })),
  );
}

export function ownNew(site: CallSite, types: HandleType[], bits: number): Value {
  const source = types.every((type) => type.note.unique && !mayBeOwner(type)) ? "unique" : "constructor";
  return made(site, bits, { types, source, operands: [], access: "any" });
}

/** The operands that could be the result, which the runtime must compare with it. */
function candidatesOf({ b, receiver, args }: CallSite): Operand[] {
  return [receiver ?? [], args]
    .flat()
    .filter(
      ({ node, isView }) => b.analysis.bitsOf(ts.isSpreadElement(node) ? node.expression : node) & COUNTED && !isView,
    );
}

/** Whether the runtime's fast path applies: there are at most two candidates, and all are handles. */
function areSimple({ b: { analysis } }: CallSite, candidates: Operand[]): boolean {
  const isHandle = ({ node }: Operand): boolean =>
    analysis.facts.isHandle(analysis.types.typeOf(node)) && !ts.isSpreadElement(node);
  return candidates.length <= 2 && candidates.every(isHandle);
}

/**
 * Whether the types are one kind of dependent that needs nothing but the owner that it names. It must be its package's
 * only such kind, so that its owner is never a dependent of another kind that has no header.
 */
export function onlyNameOwners(types: readonly HandleType[]): boolean {
  const note = types.at(0)?.note;
  if (note?.owner === undefined || !Object.keys(note).every((word) => /^(is|plain|owner)$/.test(word))) return false;
  const isOnlyKind = [...types[0].notes.handles.values()].every(
    (each) => each.note === note || each.note.free !== undefined || each.note.owner === undefined,
  );
  return isOnlyKind && types.every((each) => each.note === note);
}

/** What a call that gives an owned result does with operands of plain memory. */
export function accessOfMaker(site: CallSite, types: HandleType[]): Access {
  const { analysis } = site.b;
  if (onlyNameOwners(types)) return "derives";
  const candidates = candidatesOf(site);
  // An operand's keepers may also be those of a view, or of the holder that it was read from.
  const compares =
    areSimple(site, candidates) &&
    types.every(({ note }) => !note.owner && !note.parts) &&
    site.operands.every(
      (each) => each.keepers.length === 0 || (candidates.includes(each as Operand) && each.slot !== undefined),
    );
  return compares ? "compares" : analysis.facts.isHandle(analysis.types.typeOf(site.node)) ? "reads" : "any";
}

export function ownResult(site: CallSite, types: HandleType[], bits: number, access: Access): Value {
  // Nothing frees such a result, so it does not matter whether it is one of the operands.
  if (access === "derives")
    return site.owned(bits, owning("own", form("types", types), site.code()), undefined, access);
  const candidates = candidatesOf(site);
  const operands = candidates.map((operand) => again(site, operand));
  if (areSimple(site, candidates)) return made(site, bits, { types, source: "call", operands, access });
  return site.owned(bits, owning("own", form("types", types), site.code(), ...operands), undefined, access);
}

/** Code for an operand's value once the call has run. */
export function again(site: CallSite, operand: Operand): Code {
  // A call that is taken apart has its receiver's code already.
  if (operand === site.receiver && site.self !== undefined) return site.self;
  if (typeof operand.code === "string") return operand.code;
  if (ts.isSpreadElement(operand.node)) {
    const stash = site.b.stash();
    operand.code = form("spread", stashed(stash, form("array", [operand.code])));
    return stash;
  }
  const [first, second] = twice(site.b, operand.node, operand, !site.args.some(({ node }) => assigns(node)));
  operand.code = first;
  return second;
}
