// Calls and reads that API notes decide. The common ones are written in line; the runtime applies the rest.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Argument, MemberNote } from "../../notes/define.ts";
import { COUNTED, EXPOSES, PRECISE } from "../classify/counted.ts";
import { hasCountedOperand } from "../classify/escapes.ts";
import type { Noted } from "../classify/members.ts";
import type { Handle } from "../classify/notebook.ts";
import type { Code } from "../emit/code.ts";
import * as syntax from "../syntax.ts";
import { callApart } from "./applied-notes.ts";
import type { Builder, Value } from "./builder.ts";
import { type CallSite, isHarmless, type Operand } from "./calls.ts";
import { isArrayLike } from "./literals.ts";
import { again, isHandle, ownNew, ownResult } from "./owned-results.ts";
import { readEachProperty } from "./patterns.ts";
import { qualifiedHolder } from "./unnamed-stores.ts";

/** The library types that a noted member's result may hold. */
function resultKinds(b: Builder, node: Node): Handle[] {
  const { analysis } = b;
  const corrected = analysis.correctedResult(node);
  if (corrected !== undefined) return corrected === null ? [] : [corrected];
  const types = [
    analysis.types.typeOf(node),
    analysis.types.typeOf(syntax.rewrap(node)),
    ...(analysis.destinations.get(node) ?? []),
  ];
  return [...new Set(types.flatMap((type) => analysis.counted.handlesIn(type)))];
}

/** The kinds that the runtime needs in order to apply a note, those of the result first. */
export function siteKinds({ notes, note }: Noted, first: readonly Handle[]): Handle[] {
  const needsNone =
    notes.name === "standard" &&
    !/owned|consumed|dependent/.test(JSON.stringify(note)) &&
    typeof note.via !== "function";
  return needsNone ? [] : [...new Set([...first, ...notes.handles.values()])];
}

const isBorrowed = (argument: Argument | undefined): boolean => argument === undefined || argument === "borrowed";

export function isCallable(b: Builder, node: Node): boolean {
  const type = b.analysis.types.typeOf(node);
  return (
    type !== undefined &&
    type.shape !== "primitive" &&
    b.analysis.notebook.handleOf(type) === undefined &&
    b.analysis.types.signatures(type).length > 0
  );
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
  const isArray = !ts.isSpreadElement(source) && isArrayLike(b, b.analysis.types.typeOf(args[0]));
  return isLength || isArray ? { ...note, args: ["borrowed", ...others] } : note;
}

export function callNoted(site: CallSite, noted: Noted): Value {
  const { b, node } = site;
  const { analysis } = b;
  const builtIn = noted.notes.name === "standard" || noted.notes.name === "tsarc";
  const kinds = resultKinds(b, node);
  let bits = analysis.bitsOf(node);
  // A library's promise of numbers has nothing to count, even where promises may reject with something counted.
  if (!builtIn && !noted.indirect && kinds.length === 0 && !JSON.stringify(noted.note).includes("keptByResult"))
    bits = 0;
  const counts = (bits & COUNTED) !== 0;
  let note: MemberNote = counts ? noted.note : { ...noted.note, result: undefined };
  // Only a callback that is written in place can be wrapped: any other may be compared by identity.
  if (note.lingers && syntax.argumentsOf(node).slice(0, 1).some(syntax.isClosure))
    note = { ...note, args: [{ callback: { result: "ignored" } }] };
  const cancels = note.cancels !== undefined && analysis.used.has(note.cancels);
  const matters =
    counts ||
    cancels ||
    note.returns !== undefined ||
    hasCountedOperand(analysis, node) ||
    (note.via === "promisify" && analysis.showsHandles(analysis.types.typeOf(node))) ||
    (!builtIn && typeof note.via === "function");
  if (note.via === "mutate" && !analysis.isCounted((site.target as syntax.AccessNode).expression))
    return callNoted(site, { ...noted, note: { ...note, via: undefined } });

  const args = syntax.argumentsOf(node);
  if (builtIn) note = withoutIterated(b, note, args);
  const type = analysis.types.typeOf(node);
  const promised = (!builtIn || note.result === "owned") && counts && type?.declared?.name === "Promise";
  const worded =
    !isBorrowed(note.receiver) ||
    args.some(
      (argument, index) => !isBorrowed(note.args?.[index] ?? note.rest) || (!builtIn && isCallable(b, argument)),
    );
  const lendsResult = note.result === "borrowed" && !builtIn;
  const deep = note.result === "freshNested" || (lendsResult && !isHandle(b, type));
  const general =
    worded ||
    deep ||
    promised ||
    note.returns !== undefined ||
    note.via !== undefined ||
    (noted.indirect === true && counts);
  const apart = matters && general && note.via !== "transfer";

  site.lowerCallee(apart);
  site.lowerArguments();
  if (note.lingers) for (const slot of site.args.flatMap(({ keepers }) => keepers)) slot.plain = false;
  site.args.forEach((argument, index) => {
    const word = note.args?.[index] ?? note.rest;
    if (typeof word === "object" && word.enumerated)
      Object.assign(argument, readEachProperty(b, argument.node, { ...argument }));
  });
  if (apart && note.via === "changeProperties" && args.length > 1 && !noted.name.endsWith("deleteProperty")) {
    const sources = noted.name.endsWith("assign") ? args.slice(1) : undefined;
    if (!ts.isSpreadElement(args[0])) site.args[0].code = qualifiedHolder(b, args[0], site.args[0].code, sources);
  }
  const plainMemory =
    !builtIn &&
    !general &&
    [site.receiver, ...site.args].every(
      (each) =>
        each === undefined || (analysis.bitsOf(each.node) & PRECISE) === 0 || analysis.views.expressions.has(each.node),
    );
  if (apart && note.via === "push" && args.length === 1 && !ts.isSpreadElement(args[0])) {
    const from = b.give(site.args[0], [site.receiver!]);
    return site.plain(b.storing(args[0], from, "append", site.fn.code, site.self!, site.args[0].code));
  }
  const step = site.run(!(plainMemory || note.via === "push" || (note.via === undefined && isHarmless(site))));
  const onlyViews = site.operands.every(
    (each) => each.keepers.length === 0 || analysis.views.expressions.has((each as Operand).node),
  );
  if (step !== undefined) step.inspects = !counts && (plainMemory || (!general && onlyViews && isHarmless(site)));

  if (note.via === "transfer")
    return site.owned(
      bits | COUNTED,
      (frame, slot) => b.runtime("transfer", frame, slot, b.file.kinds(kinds), site.code()),
      "taken over",
    );
  if (apart) return callApart(site, { ...noted, note }, kinds, bits, step);
  if (!counts) return site.plain();
  if (note.result === "fresh")
    return site.owned(bits, (frame, slot) => b.runtime("fresh", frame, slot, site.code()), "a new holder");
  if (note.result === "immortal") return site.plain();
  if (note.result === "dependent" && site.receiver !== undefined) {
    const owner = again(site, site.receiver);
    return site.owned(
      bits,
      (frame, slot) => b.runtime("depend", frame, slot, b.file.kinds(kinds), site.code(), owner),
      "a dependent, which keeps its owner",
    );
  }
  // Its owner need not be an operand, so the optimiser may not borrow it from them.
  if (lendsResult)
    return site.owned(bits, (frame, slot) => b.runtime("retain", frame, slot, site.code()), "something else owns it");
  if (note.result !== "owned") {
    return b.after(
      node,
      b.retain(node, bits, { code: site.code(), keepers: site.operands.flatMap((each) => each.keepers) }, "effects"),
    );
  }
  return node.kind === K.NewExpression ? ownNew(site, kinds, bits) : ownResult(site, kinds, bits, step, plainMemory);
}

/** A property of a library object. `value` reads it, and `owner` gives the object again. */
export function readNoted(
  b: Builder,
  node: Node,
  { note }: Noted,
  value: Value,
  owner: Code,
  kinds = resultKinds(b, node),
): Value {
  const bits = b.analysis.bitsOf(node);
  if (note.result === "immortal") return { code: value.code, keepers: [] };
  const [entry, reason] =
    note.result === "owned" ? ["own", "a new handle"] : ["depend", "a dependent, which keeps its owner"];
  return b.own(
    node,
    bits,
    [value],
    (frame, slot) => b.runtime(entry, frame, slot, b.file.kinds(kinds), value.code, owner),
    reason,
  );
}

/** A library's function that is used as a value takes its note with it. */
export function lentFunction(b: Builder, node: Node, value: Value): Value {
  const { analysis } = b;
  if (isHoistedImport(b, node)) return { ...value, code: b.runtime("compiled", value.code) };
  const made = analysis.lentClass(node);
  if (made !== undefined) return { ...value, code: b.runtime("lendClass", value.code, b.file.kinds([made])) };
  const noted = analysis.lentFunction(node);
  if (noted === undefined) return value;
  const results = analysis.types.signatures(analysis.types.typeOf(node)!).map((signature) => signature.result);
  const gives = results.some((result) => analysis.counted.bits(result) & EXPOSES);
  if (!gives && noted.note.args === undefined && noted.note.rest === undefined) return value;
  const kinds = siteKinds(
    noted,
    results.flatMap((result) => analysis.counted.handlesIn(result)),
  );
  return { ...value, code: b.runtime("lend", value.code, b.file.site(noted.note, kinds)) };
}

/** The source of a `for await`. The engine starts the iteration itself, so a `via` for that has to travel with it. */
export function asyncSource(b: Builder, node: Node, { code }: Value): Code {
  const { types, members, counted } = b.analysis;
  const type = types.typeOf(node);
  const isOutside = type?.shape === "object" && type.declared?.origin.kind === "outside";
  const method = isOutside ? [...types.members(type)].find(([key]) => key.startsWith("__@asyncIterator@")) : undefined;
  const noted = method && members.noteFor("call", method[1].declared, "[asyncIterator]", type);
  if (typeof noted?.note.via !== "function") return code;
  return b.runtime("notedIterable", code, b.file.site(noted.note, siteKinds(noted, counted.handlesIn(type))));
}

/** In an import cycle, a function can be passed around before its own module has run and marked it. */
function isHoistedImport({ analysis, unit }: Builder, node: Node): boolean {
  if (unit.parent !== undefined || syntax.isCallee(node) || analysis.bindingOf(node)?.kind !== "import") return false;
  const type = analysis.types.typeOf(node);
  if (type?.declared?.origin.kind !== "compiled" || !type.declared.isMethod || !type.declared.isStandalone)
    return false;
  const definition = type.declared.nodes().find((each) => ts.isFunctionDeclaration(each) && each.body !== undefined);
  return definition !== undefined && analysis.returnsCounted(definition as syntax.FunctionNode);
}
