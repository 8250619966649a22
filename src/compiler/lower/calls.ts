// Calls. The caller keeps the receiver and the arguments alive, and claims the result.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { returnsRetained } from "../classify/annotations.ts";
import { callsMethod, expectedMarkOf } from "../classify/callees.ts";
import { isRequire } from "../classify/flow/calls.ts";
import { COUNTED, LIBRARY, UNKNOWN } from "../classify/flow/flags.ts";
import { type Code, flag, form, span } from "../ir/code.ts";
import { type Invocation, owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { Chain } from "./access.ts";
import { isHandledAtOnce } from "./applied-notes.ts";
import { declarationsOf, passArguments, wrapEach } from "./arguments.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { CallSite, isHarmless } from "./call-site.ts";
import { loadedLibrary } from "./lent.ts";
import { callNoted } from "./noted-calls.ts";

export function lowerCall(b: Builder, node: syntax.CallNode, chain: Chain | undefined): Value {
  const site = new CallSite(b, node, chain);
  const { callee, target } = site;
  if (target.kind === K.SuperKeyword) return callSuper(site);
  if (target.kind === K.ImportKeyword || isRequire(node, b.analysis.places))
    return loadedLibrary(b, site.node, callAsWritten(site));
  if (isReadByOthers(site)) return callAsWritten(site);
  if (callee.kind === "noted") return callNoted(site, callee);
  const bits = b.analysis.bitsOf(node);
  if (!(bits & COUNTED) && b.analysis.announces(node)) return callCountingHelper(site);
  if (callee.kind === "exact") return callExact(site, callee.definition, bits);
  if (!(bits & COUNTED) && !b.analysis.hasCountedOperand(node)) return callAsWritten(site);
  return node.kind === K.NewExpression ? construct(site) : callDynamic(site, bits);
}

/** The announcement keeps a helper from running its plain body. It brings a result that nothing here counts. */
function callCountingHelper(site: CallSite): Value {
  const { b, node, callee } = site;
  const value = callee.kind === "exact" ? callExact(site, callee.definition, UNKNOWN) : callDynamic(site, UNKNOWN);
  if (syntax.isDiscarded(node)) return uncounted(value.code);
  b.use([value]);
  return uncounted(runtime("escape", value.code));
}

/** Whether the form of the call matters: to the engine, to a bundler, or to a test runner that hoists `vi.mock(…)`. */
function isReadByOthers({ b, node, target, callee }: CallSite): boolean {
  const { analysis } = b;
  const root = syntax.rootOf(target);
  const binding = analysis.bindingOf(root);
  if (root.kind === K.MetaProperty && root !== target) return true;
  if (!ts.isIdentifier(root)) return false;
  if (root === target && (b.withs > 0 || (root.text === "eval" && binding === undefined))) return true;
  if (binding === undefined && root.text === "require") return true;
  const isForeign =
    callee.kind === "dynamic" && callee.definitions.length === 0 && !(analysis.bitsOf(target) & LIBRARY);
  return (
    isForeign &&
    (binding?.kind ?? "import") === "import" &&
    analysis.shapesOf(root).length === 0 &&
    syntax.isDiscarded(node) &&
    // A test runner's calls are members of an object, and a bundler's are globals.
    (root !== target || binding === undefined) &&
    // A hoisted call names a module, or takes a factory or nothing.
    syntax
      .argumentsOf(node)
      .slice(0, 1)
      .every((each) => ts.isStringLiteralLikeNode(each) || ts.isCallExpression(each) || syntax.isClosure(each)) &&
    syntax.argumentsOf(node).every((each) => !ts.isSpreadElement(each) && !analysis.isCounted(each))
  );
}

/** Leaves the call as it is. Its counted arguments escape, and its result is taken to be GC-owned. */
function callAsWritten(site: CallSite): Value {
  const { target } = site;
  if (target.kind === K.ImportKeyword) site.fn = uncounted(span(target));
  else site.lowerCallee(false);
  site.lowerArguments();
  const writeBack = passArguments(site);
  wrapEach(site, (code) => runtime("escape", code));
  site.run(!isHarmless(site));
  return writeBack(site.plain());
}

function callSuper(site: CallSite): Value {
  const { b, node } = site;
  site.fn = uncounted(span(syntax.calleeOf(node)));
  site.lowerArguments();
  passArguments(site);
  const base = syntax.baseOf(syntax.enclosingClass(node))!;
  if (b.analysis.isOpaque(base)) wrapEach(site, (code) => runtime("forBase", form("newTarget"), code));
  site.run(true);
  // TypeScript looks for `super(…)` as a statement of its own, to put the parameter properties after it.
  const code = site.code();
  if (ts.isExpressionStatement(node.parent)) return uncounted(code);
  return uncounted(form("followed", code, b.file.afterSuper(b.unit.node)));
}

function callExact(site: CallSite, definition: syntax.FunctionNode, bits: number): Value {
  const { b, node } = site;
  const claims = (bits & COUNTED) !== 0;
  const gives = b.analysis.returnsCounted(definition);
  site.lowerCallee(false);
  site.lowerArguments();
  const writeBack = passArguments(site);
  const step = site.run(true)!;
  const returnsNow = !syntax.isAsync(definition) && !syntax.isGenerator(definition);
  if (returnsNow) step.operation.callee = definition;
  const isPositional = !site.args.some((each) => ts.isSpreadElement(each.node)) && !ts.isTaggedTemplateExpression(node);
  // A result that comes with its own reference does not need the arguments, but one that is only retained does.
  const isDone = returnsNow && (!claims || gives);
  if (isDone && isPositional && site.args.some(({ slot }) => slot !== undefined)) {
    site.wrapLast((last) => {
      step.operation.passes = { slots: site.args.map(({ slot }) => slot), last };
      return step;
    });
  }
  if (!claims) return writeBack(site.plain());
  const [code, lasting] = [announced(site, gives), isDone ? [] : site.lasting];
  const value = gives
    ? b.handOff(node, bits, lasting, code)
    : b.own(node, bits, lasting, owning("claim", code), "the result, handed over");
  return writeBack(b.after(node, value));
}

/** The call's code. If the callee `gives`, the announcement wraps the last thing that is evaluated before the call. */
function announced(site: CallSite, gives: boolean): Code {
  const { receiver, self, fn } = site;
  const announce = (operand: Code): Code => form("announce", operand);
  if (!gives || site.wrapLast(announce)) return site.code();
  if (receiver === undefined) return site.code(announce(fn.code));
  if (self !== undefined) return site.code(fn.code, announce(self));
  receiver.code = announce(receiver.code);
  return site.code();
}

/** The runtime makes the call, as the function's mark says. */
function callDynamic(site: CallSite, bits: number): Value {
  const { b, node } = site;
  const { analysis } = b;
  site.lowerCallee(true);
  site.lowerArguments();
  const writeBack = passArguments(site);
  site.run(true);
  const retaining = declarationsOf(site).filter((each) => returnsRetained(each) === true);
  const isUsual = retaining.length === 0 || !analysis.hasConventions;
  if (isUsual && expectedMarkOf(analysis, node) !== undefined) return writeBack(callExpected(site, bits));
  const isTemplate = ts.isTaggedTemplateExpression(node);
  const operands = [
    // Nothing keeps a method alive, so a closure that has taken its place must be GC-owned.
    callsMethod(analysis, node) ? runtime("escape", site.fn.code) : site.fn.code,
    site.self!,
    site.name,
    ...(isTemplate ? [] : site.args.map(({ code }) => code)),
  ] as const;
  const through = (call: Invocation): Invocation => (isTemplate ? { ...call, through: "tagged" } : call);
  const whole = (call: Code): Code => (isTemplate ? site.template(call) : call);
  const owned = (call: Invocation, reason?: string): Value => {
    const value = b.own(node, bits, site.lasting, through(call), reason);
    return b.after(node, { ...value, code: whole(value.code) });
  };
  const entry =
    retaining.length > 0 && analysis.usesQualifiers
      ? "invokeRetained"
      : isHandledAtOnce(node)
        ? "invokeAwaited"
        : "invoke";
  if ((bits & COUNTED) === 0 && !syntax.isDiscarded(node))
    return writeBack(site.plain(whole(through(runtime("invokePlain", ...operands)))));
  // Only a tag, or the conventions of a manual file, can say that foreign code gives up a library object.
  const isGivenUp = retaining.some(
    (each) => syntax.isManualFile(each.getSourceFile()) || (isTagged(each) && syntax.isErased(each)),
  );
  const kinds = isGivenUp ? analysis.facts.handlesIn(analysis.types.typeOf(node)) : [];
  if (kinds.length > 0) {
    const given = owned(owning("invokeRetained", ...operands));
    return writeBack(b.own(node, bits, [given], owning("own", form("types", kinds), given.code), "taken over"));
  }
  if (bits & COUNTED && isResultNeeded(site))
    return writeBack(owned(owning(entry, ...operands), "the result, handed over"));
  return writeBack(site.plain(whole(b.discard(node, through(owning(entry, ...operands))))));
}

function isResultNeeded({ b: { analysis, unit }, node }: CallSite): boolean {
  return (
    analysis.usesQualifiers || !syntax.isDiscarded(node) || analysis.isMeasured(unit.node, syntax.rewrap(node).parent)
  );
}

/** An ordinary call of what is expected to be the project's function. The runtime swaps any other for one that acts so. */
function callExpected(site: CallSite, bits: number): Value {
  const { b, node, fn, name } = site;
  const gives = (bits & COUNTED) !== 0;
  const awaited = flag(isHandledAtOnce(node));
  const [giving, borrowing] = callsMethod(b.analysis, node)
    ? (["givingMethod", "borrowingMethod"] as const)
    : (["giving", "borrowing"] as const);
  const tested = gives ? runtime(giving, fn.code, name, awaited) : runtime(borrowing, fn.code, name);
  site.fn = { ...fn, code: tested };
  if (!gives) return site.plain();
  const code = announced(site, true);
  if (!isResultNeeded(site)) return site.plain(b.discard(node, owning("claim", code)));
  return b.after(node, b.handOff(node, bits, [], code));
}

function isTagged(declaration: Node): boolean {
  return declaration.getFullText().includes("@returnsRetained");
}

function construct(site: CallSite): Value {
  const { b, node } = site;
  const bits = b.analysis.bitsOf(node);
  site.lowerCallee(false);
  site.lowerArguments();
  const writeBack = passArguments(site);
  site.run(true);
  const call = owning("construct", site.fn.code, ...site.args.map(({ code }) => code));
  return writeBack(bits & COUNTED ? site.owned(bits, call, "a new instance") : site.plain(b.discard(node, call)));
}
