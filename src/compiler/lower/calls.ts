// Calls. The caller keeps the receiver and the arguments alive, and claims the result.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { returnsRetained } from "../classify/annotations.ts";
import { isRequire } from "../classify/flow/calls.ts";
import { COUNTED, LIBRARY } from "../classify/flow/graph.ts";
import { type Code, span } from "../emit/code.ts";
import * as syntax from "../syntax.ts";
import type { Chain } from "./access.ts";
import { isHandledAtOnce } from "./applied-notes.ts";
import { declarationsOf, passArguments } from "./arguments.ts";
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
  if (callee.kind === "exact") return callExact(site, callee.definition);
  if (!b.analysis.isCounted(node) && !b.analysis.hasCountedOperand(node)) return callAsWritten(site);
  return node.kind === K.NewExpression ? construct(site) : callDynamic(site);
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
    // A hoisted call names a module, or takes a factory or nothing.
    syntax
      .argumentsOf(node)
      .slice(0, 1)
      .every((each) => ts.isStringLiteralLikeNode(each) || ts.isCallExpression(each) || syntax.isClosure(each)) &&
    syntax.argumentsOf(node).every((each) => !ts.isSpreadElement(each) && !analysis.isCounted(each))
  );
}

/** Whatever counted it is given becomes GC-owned, and so is whatever it gives. */
function callAsWritten(site: CallSite): Value {
  const { b, target } = site;
  if (target.kind === K.ImportKeyword) site.fn = uncounted(span(target));
  else site.lowerCallee(false);
  site.lowerArguments();
  const writeBack = passArguments(site);
  wrapEach(site, (code) => b.runtime("escape", code));
  site.run(!isHarmless(site));
  return writeBack(site.plain());
}

/** Wraps each argument that may be counted. */
function wrapEach({ b, args }: CallSite, wrap: (code: Code) => Code): void {
  const value = b.name("value");
  for (const argument of args) {
    const { node, code } = argument;
    if (!b.analysis.isCounted(ts.isSpreadElement(node) ? node.expression : node)) continue;
    argument.code = ts.isSpreadElement(node) ? ["...[", code, `].map((${value}) => `, wrap(value), ")"] : wrap(code);
  }
}

function callSuper(site: CallSite): Value {
  const { b, node } = site;
  site.fn = uncounted(span(syntax.calleeOf(node)));
  site.lowerArguments();
  passArguments(site);
  const base = syntax.baseOf(syntax.enclosingClass(node))!;
  if (b.analysis.isOpaque(base)) wrapEach(site, (code) => b.runtime("forBase", "new.target", code));
  site.run(true);
  // TypeScript looks for `super(…)` as a statement of its own, to put the parameter properties after it.
  const code = site.code();
  if (ts.isExpressionStatement(node.parent)) return uncounted(code);
  return uncounted(() => (b.file.capturesEarly.has(b.unit.node) ? b.runtime("escape", code) : code));
}

function callExact(site: CallSite, definition: syntax.FunctionNode): Value {
  const { b, node } = site;
  const bits = b.analysis.bitsOf(node);
  const claims = (bits & COUNTED) !== 0;
  const gives = b.analysis.returnsCounted(definition);
  site.lowerCallee(false);
  site.lowerArguments();
  const writeBack = passArguments(site);
  const step = site.run(true)!;
  const finish = (): Value => (claims ? claimResult(site, bits, gives) : site.plain());
  if (syntax.isAsync(definition) || syntax.isGenerator(definition)) return writeBack(finish());
  step.calls = definition;
  const isPositional = !site.args.some((each) => ts.isSpreadElement(each.node)) && !ts.isTaggedTemplateExpression(node);
  const slots = isPositional ? site.args.map(({ slot }) => slot) : [];
  let last = step;
  if (slots.some(Boolean))
    site.wrapLast(
      (code) => () =>
        last.offered === undefined ? code : b.runtime("offer", b.frame, String(last.offered.index), code),
    );
  const value = finish();
  last = b.graph.steps.findLast((each) => each.op !== "point")!;
  // A result that comes with its own reference does not need the arguments, but one that is only retained does.
  if (!claims || gives) last.passes = { callee: definition, slots };
  return writeBack(value);
}

/** Announces the call in the last thing that is evaluated before it, if the callee `gives`, and takes its result. */
function claimResult(site: CallSite, bits: number, gives: boolean): Value {
  const { b, receiver, self, fn } = site;
  const announce = (operand: Code): Code => b.runtime("expect", b.frame, operand);
  let code: Code;
  if (!gives || site.wrapLast(announce)) code = site.code();
  else if (receiver === undefined) code = site.code(announce(fn.code));
  else if (self !== undefined) code = site.code(fn.code, announce(self));
  else {
    receiver.code = announce(receiver.code);
    code = site.code();
  }
  return site.owned(bits, (frame, slot) => b.runtime("claim", frame, slot, code), "the result, handed over");
}

/** The runtime makes the call, as the function's mark says. */
function callDynamic(site: CallSite): Value {
  const { b, node } = site;
  const { analysis } = b;
  const bits = analysis.bitsOf(node);
  site.lowerCallee(true);
  site.lowerArguments();
  const writeBack = passArguments(site);
  site.run(true);
  const through = (entry: string, ...first: Code[]): Code => {
    const operands = [...first, site.fn.code, site.self!, site.name];
    if (!ts.isTaggedTemplateExpression(node))
      return b.runtime(entry, ...operands, ...site.args.map(({ code }) => code));
    return site.template(b.runtime("tagged", `${b.name("arc")}.${entry}`, ...operands));
  };
  const retaining = declarationsOf(site).filter((each) => returnsRetained(each) === true);
  const entry =
    retaining.length > 0 && analysis.usesQualifiers
      ? "invokeRetained"
      : isHandledAtOnce(node)
        ? "invokeAwaited"
        : "invoke";
  if ((bits & COUNTED) === 0 && !syntax.isDiscarded(node)) return writeBack(site.plain(through("invokePlain")));
  // Only its own word, or the conventions of a manual file, can say that foreign code gives up a library object.
  const isGivenUp = retaining.some(
    (each) => syntax.isManualFile(each.getSourceFile()) || (isTagged(each) && syntax.isErased(each)),
  );
  const kinds = isGivenUp ? analysis.facts.handlesIn(analysis.types.typeOf(node)) : [];
  if (kinds.length > 0) {
    const given = site.owned(bits, (frame, slot) => through("invokeRetained", frame, slot));
    return writeBack(
      b.own(
        node,
        bits,
        [given],
        (frame, slot) => b.runtime("own", frame, slot, b.file.notes.kinds(kinds), given.code),
        "taken over",
      ),
    );
  }
  const isNeeded = !syntax.isDiscarded(node) || analysis.isMeasured(b.unit.node, syntax.rewrap(node).parent);
  if ((bits & COUNTED && isNeeded) || (analysis.usesQualifiers && bits & COUNTED))
    return writeBack(site.owned(bits, (frame, slot) => through(entry, frame, slot), "the result, handed over"));
  b.forcesFrame = true;
  return writeBack(site.plain(through(entry, b.frame, "0")));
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
  const print = (frame: Code, slot: Code): Code =>
    b.runtime("construct", frame, slot, site.fn.code, ...site.args.map(({ code }) => code));
  b.forcesFrame = true;
  return writeBack(bits & COUNTED ? site.owned(bits, print, "a new instance") : site.plain(print(b.frame, "0")));
}
