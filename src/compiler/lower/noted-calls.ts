// Calls and reads that API notes decide. The common ones are written in line; the runtime applies the rest.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Argument, MemberNote } from "../../notes/define.ts";
import { makesHandles } from "../../notes/lookup.ts";
import { COUNTED, FOREIGN, NOT_PLAIN, UNSURE } from "../classify/flow/flags.ts";
import type { Noted } from "../classify/members.ts";
import type { HandleType } from "../classify/notebook.ts";
import { alternativesOf } from "../classify/type-facts.ts";
import { type Code, form } from "../ir/code.ts";
import type { SiteReference } from "../ir/notes.ts";
import { owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import { callApart, callbackInPlace } from "./applied-notes.ts";
import { vouchedFor, wrapEach } from "./arguments.ts";
import { type Builder, keepersOfAll, type Value } from "./builder.ts";
import { type CallSite, isHarmless } from "./call-site.ts";
import { accessOfMaker, again, onlyNameOwners, ownNew, ownResult } from "./owned-results.ts";
import { readEachProperty } from "./patterns.ts";
import { qualifiedHolder } from "./unnamed-stores.ts";
import { callForView } from "./views.ts";

/** An operation that is declared to give its operand's type may give that type's base. */
function withWiderKinds(handle: HandleType): HandleType[] {
  return handle.wider === undefined ? [handle] : [handle, ...withWiderKinds(handle.wider)];
}

/** The library types that a noted member's result may hold. */
function resultKinds({ analysis }: Builder, node: Node, { note, notes }: Noted): HandleType[] {
  const { facts, types, libraries } = analysis;
  if (note.resultType === null) return [];
  if (note.resultType !== undefined) {
    // A subtype has no note of its own.
    const corrected = notes.handles.get(note.resultType);
    return corrected === undefined ? [...notes.handles.values()] : [corrected];
  }
  const named = [node, syntax.rewrap(node)].flatMap((each) => facts.handlesIn(types.typeOf(each)));
  const declared = node.kind === K.NewExpression ? named : named.flatMap(withWiderKinds);
  // In JavaScript, a receiver's type is that of the first value that it was given, and a later one may differ.
  const isGuessed = node.kind !== K.NewExpression && !analysis.isHeldToType(node);
  const isOpen = declared.length === 0 || isGuessed || analysis.bitsOf(node) & UNSURE;
  const others =
    !isOpen || !analysis.isCounted(node)
      ? []
      : note.via === "transfer"
        ? libraries
        : analysis.members.isLibrary({ kind: "noted", name: "", note, notes })
          ? [notes]
          : [];
  return [...new Set([...declared, ...others.flatMap(({ handles }) => [...handles.values()])])];
}

/** A note for the runtime to apply, with the types that it needs for that. Those of the result come first. */
export function siteOf({ analysis }: Builder, member: Noted, first: readonly HandleType[]): SiteReference {
  const { notes, note } = member;
  const needsNone = notes.name === "standard" && !(makesHandles(note) && analysis.libraries.includes(notes));
  return { member, types: needsNone ? [] : [...new Set([...first, ...notes.handles.values()])], facts: {} };
}

const mayBePromise = ({ declared, shape }: TypeInfo): boolean => declared?.name === "Promise" || shape === "any";
const isBorrowed = (argument: Argument | undefined): boolean => argument === undefined || argument === "borrowed";

/** Whether the argument may be a function, which a library would keep. */
function isCallable({ analysis }: Builder, node: Node): boolean {
  const { types, notebook, places } = analysis;
  const operand = ts.isSpreadElement(node) ? node.expression : node;
  if (analysis.shapesOf(operand).some(({ kind }) => kind === "function") || (places.of(operand)?.flags ?? 0) & UNSURE)
    return true;
  const type = types.typeOf(node);
  return (
    type !== undefined &&
    type.shape !== "primitive" &&
    notebook.handleOf(type) === undefined &&
    types.signatures(type).length > 0
  );
}

/** Whether the call at most consumes its operands. The library gets duplicates, or handles that are still counted. */
function onlyConsumes(b: Builder, { note, indirect }: Noted, args: readonly Node[]): boolean {
  const words = [note.receiver, note.rest, ...(note.args ?? [])];
  return (
    !indirect &&
    (note.via ?? note.holds ?? note.manual) === undefined &&
    words.every((word) => isBorrowed(word) || word === "consumed") &&
    !args.some((each) => isCallable(b, each))
  );
}

/** What the receiver must turn out to be, if it comes from foreign code and so may be a stub. */
function guardOf({ b: { analysis }, target, node }: CallSite): HandleType | undefined {
  if (!syntax.isAccess(target) || node.kind === K.NewExpression || !(analysis.bitsOf(target.expression) & FOREIGN))
    return undefined;
  const [type, other] = alternativesOf(analysis.types.typeOf(target.expression));
  return type === undefined || other !== undefined ? undefined : analysis.notebook.handleOf(type);
}

/** An array, a Set or a `{ length }` keeps its own values alive while a call reads them. */
function withoutIterated(b: Builder, note: MemberNote, args: readonly Node[]): MemberNote {
  const [first, ...others] = note.args ?? [];
  if (typeof first !== "object" || !first.iterated || first.keep !== undefined || args.length === 0) return note;
  const source = syntax.unwrap(args[0]);
  const isLength =
    ts.isObjectLiteralExpression(source) &&
    source.properties.every((each) =>
      ts.isPropertyAssignment(each) || ts.isShorthandPropertyAssignment(each)
        ? syntax.keyOf(each.name) === "length"
        : false,
    );
  const isArray = !ts.isSpreadElement(source) && b.analysis.isArrayLike(args[0]);
  return isLength || isArray ? { ...note, args: ["borrowed", ...others] } : note;
}

/** The call stays where it is written, because consoles and test runners show the place that a message came from. */
function guardAgainstReplacement(site: CallSite): void {
  const { target } = site;
  const runsCode = syntax.contains(target, (each) => syntax.isCall(each) || ts.isAwaitExpression(each));
  wrapEach(site, (code) => (runsCode ? runtime("escape", code) : runtime("shownTo", form("copy", target), code)));
}

export function callNoted(site: CallSite, noted: Noted): Value {
  const { b, node } = site;
  const { analysis } = b;
  const builtIn = noted.notes.name === "standard" || noted.notes.name === "tsarc";
  const kinds = resultKinds(b, node, noted);
  const bits = analysis.bitsOf(node);
  const counts = (bits & COUNTED) !== 0;
  if (counts && noted.note.result === "view" && noted.note.via === undefined && syntax.isAccess(site.target))
    return callForView(site);
  let note: MemberNote = counts ? noted.note : { ...noted.note, result: undefined };
  // Only a callback that is written in place can be wrapped: any other may be compared by identity.
  if (note.lingers && syntax.argumentsOf(node).slice(0, 1).some(syntax.isClosure))
    note = { ...note, args: [{ callback: { result: "ignored" } }] };
  const cancels = note.cancels !== undefined && analysis.usesEntryPoint(note.cancels);
  const matters =
    counts ||
    cancels ||
    note.holds !== undefined ||
    note.returns !== undefined ||
    analysis.hasCountedOperand(node) ||
    (!builtIn && typeof note.via === "function");

  const args = syntax.argumentsOf(node);
  if (builtIn) note = withoutIterated(b, note, args);
  const type = analysis.types.typeOf(node);
  const promised =
    (!builtIn || note.result === "owned") &&
    counts &&
    note.result !== undefined &&
    alternativesOf(type).some(mayBePromise);
  const worded =
    !isBorrowed(note.receiver) ||
    args.some(
      (argument, index) => !isBorrowed(note.args?.[index] ?? note.rest) || (!builtIn && isCallable(b, argument)),
    );
  const lendsResult = note.result === "borrowed" && !builtIn;
  const deep =
    note.result === "freshNested" ||
    (lendsResult && (!analysis.facts.isHandle(type) || kinds.some((kind) => kind.note.identity)));
  const general =
    worded ||
    note.holds !== undefined ||
    note.recursive === true ||
    deep ||
    promised ||
    note.returns !== undefined ||
    note.via !== undefined ||
    noted.indirect === true ||
    (note.viewOf !== undefined && counts) ||
    (note.manual !== undefined &&
      (note.manual !== "freesReceiver" ||
        !syntax.isAccess(site.target) ||
        site.target.expression.kind === K.SuperKeyword));
  const guard = general || args.some((each) => analysis.isCounted(each)) ? guardOf(site) : undefined;
  const apart = matters && (general || guard !== undefined) && note.via !== "transfer";

  const callback = apart ? callbackInPlace(node, { ...noted, note }) : undefined;
  if (callback !== undefined) b.file.unmarked.add(callback);
  site.lowerCallee(apart);
  site.lowerArguments();
  if (note.lingers) b.lingering.push(...site.args.map((value) => ({ value, until: syntax.endOfChain(node) })));
  if (note.replaceable && !apart) guardAgainstReplacement(site);
  const frees =
    note.manual === "freesReceiver" && !apart && site.receiver !== undefined && analysis.isCounted(site.receiver.node);
  if (frees) site.receiver!.code = runtime("freeing", site.receiver!.code);
  site.args.forEach((argument, index) => {
    const word = note.args?.[index] ?? note.rest;
    if (typeof word === "object" && word.enumerated)
      Object.assign(argument, readEachProperty(b, argument.node, { ...argument }));
  });
  if (apart && note.via === "changeProperties" && args.length > 1 && !noted.name.endsWith("deleteProperty")) {
    const sources = noted.name.endsWith("assign") ? args.slice(1) : undefined;
    if (!ts.isSpreadElement(args[0])) site.args[0].code = qualifiedHolder(b, args[0], site.args[0].code, sources);
  }
  const hasPlainOperands =
    !builtIn &&
    [site.receiver, ...site.args].every(
      (each) => each === undefined || (analysis.bitsOf(each.node) & (NOT_PLAIN | UNSURE)) === 0 || each.isView,
    );
  const plainMemory = hasPlainOperands && !general && !apart;
  const isQuiet = plainMemory || (hasPlainOperands && guard === undefined && onlyConsumes(b, { ...noted, note }, args));
  if (apart && note.via === "push" && args.length === 1 && !ts.isSpreadElement(args[0])) {
    const [element] = site.args;
    const call = runtime("append", site.fn.code, site.self, element.code);
    return site.plain(b.keep(args[0], call, element, { others: [site.receiver!] }));
  }
  const onlyViews = site.operands.every((each) => each.keepers.length === 0 || each.isView);
  // With no header to record a free, only the library's own test can show it.
  const hidesFree =
    frees &&
    analysis.facts.handlesIn(analysis.types.typeOf(site.receiver!.node)).some((kind) => kind.note.freed === undefined);
  const inspects = !counts && !hidesFree && (plainMemory || (!general && onlyViews && isHarmless(site)));
  const ownsResult = counts && note.result === "owned" && note.via !== "transfer" && node.kind !== K.NewExpression;
  const access = inspects ? "inspects" : ownsResult && plainMemory ? accessOfMaker(site, kinds) : "any";
  const step = site.run(!(isQuiet || note.via === "push" || (note.via === undefined && isHarmless(site))), access);

  if (note.via === "transfer")
    return site.owned(bits | COUNTED, owning("transfer", form("types", kinds), site.code()), "taken over");
  if (apart) return callApart(site, { ...noted, note }, kinds, bits, guard, step);
  if (!counts) return site.plain();
  if (analysis.isBridge(node)) return vouchedFor(b, node, { code: site.code(), keepers: keepersOfAll(site.operands) });
  if (note.result === "fresh") return site.owned(bits, owning("fresh", site.code()), "a new holder");
  if (note.result === "immortal") return site.plain();
  if (note.result === "dependent" && site.receiver !== undefined) {
    const owner = again(site, site.receiver);
    return site.owned(
      bits,
      owning("depend", form("types", kinds), site.code(), owner),
      "a dependent, which keeps its owner",
    );
  }
  // The result's owner need not be an operand, so the optimiser may not borrow the result from the operands.
  if (lendsResult) return site.owned(bits, owning("retain", site.code()), "something else owns it");
  if (note.result !== "owned") {
    return b.after(node, b.load(node, bits, { code: site.code(), keepers: keepersOfAll(site.operands) }, true));
  }
  return node.kind === K.NewExpression ? ownNew(site, kinds, bits) : ownResult(site, kinds, bits, access);
}

/** A property of a library object. `value` reads it, and `owner` and `key` give the object and the key again. */
export function readNoted(b: Builder, node: Node, noted: Noted, value: Value, owner: Code, key: Code): Value {
  const { result, manual } = noted.note;
  if (result === "immortal" || manual === "returnsReceiver") b.use([value]);
  if (result === "immortal") return { code: value.code, keepers: [] };
  if (manual === "returnsReceiver") return { ...value, code: runtime("spared", value.code) };
  const types = resultKinds(b, node, noted);
  const kinds = form("types", types);
  const bits = b.analysis.bitsOf(node);
  if (result === "owned" && onlyNameOwners(types))
    return b.own(
      node,
      bits,
      [value],
      owning("own", kinds, value.code),
      "a dependent, which keeps its owner",
      "derives",
    );
  if (result === "owned")
    return b.own(node, bits, [value], owning("ownRead", kinds, value.code, owner, key), "a new handle");
  return b.own(node, bits, [value], owning("depend", kinds, value.code, owner), "a dependent, which keeps its owner");
}

/** The source of a `for await`. The engine starts the iteration itself, so a `via` for that has to travel with it. */
export function asyncSource(b: Builder, node: Node, { code }: Value): Code {
  const { types, members, facts } = b.analysis;
  const type = types.typeOf(node);
  const isOutside = type?.shape === "object" && type.declared?.origin.kind === "outside";
  const method = isOutside ? [...types.members(type)].find(([key]) => key.startsWith("__@asyncIterator@")) : undefined;
  const noted = method && members.noteFor("call", method[1].declared, "[asyncIterator]", type);
  if (typeof noted?.note.via !== "function") return code;
  return runtime("notedIterable", code, form("site", siteOf(b, noted, facts.handlesIn(type))));
}
