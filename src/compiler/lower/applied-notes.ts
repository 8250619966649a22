// Calls that the runtime makes, because their notes say more than can be written in line.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { ArgumentNote, MemberNote } from "../../notes/define.ts";
import { visitorAt } from "../../notes/lookup.ts";
import { COUNTED } from "../classify/flow/flags.ts";
import type { Noted } from "../classify/members.ts";
import type { HandleType } from "../classify/notebook.ts";
import { form } from "../ir/code.ts";
import type { Slot, Step } from "../ir/graph.ts";
import type { Call, Visit } from "../ir/operations.ts";
import { type Entry, type Invocation, owning } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { keepersOfAll, type Value } from "./builder.ts";
import type { CallSite } from "./call-site.ts";
import { siteOf } from "./noted-calls.ts";
import { lowerReader } from "./readers.ts";

/** The runtime's marks for compiled functions. */
const [BORROWS, GIVES] = [1, 2];

/** Whether the call's promise is sure to get a reaction before anything else runs. */
export function isHandledAtOnce(node: Node): boolean {
  const { parent } = syntax.rewrap(node);
  if (ts.isAwaitExpression(parent)) return true;
  if (!ts.isPropertyAccessExpression(parent) || !/^(then|catch|finally)$/.test(parent.name.text)) return false;
  const call = parent.parent;
  const cannotThrow = (argument: Node): boolean => syntax.isClosure(argument) || ts.isIdentifier(argument);
  return ts.isCallExpression(call) && call.expression === parent && call.arguments.every(cannotThrow);
}

/**
 * The callback's position, if the call is a standard method that only runs a callback, and is given no `this` for it.
 */
function visitorOf(node: syntax.CallNode, { notes, note }: Noted): number | undefined {
  const args = syntax.argumentsOf(node);
  const at = notes.name === "standard" && node.kind === K.CallExpression ? visitorAt(note) : undefined;
  if (at === undefined || args.some(ts.isSpreadElement)) return undefined;
  const reduces = (note.args![at] as ArgumentNote).callback!.result === "latest";
  return args.length === at + 1 || (reduces && args.length === 2) ? at : undefined;
}

/** Whether the call's callback is given each element of an array, and takes no parameter for the array itself. */
function seesOnlyElements({ args }: CallSite, note: MemberNote): boolean {
  const position = typeof note.args?.[0] === "object" ? note.args[0].callback?.indexAt : undefined;
  if (position === undefined || args.length === 0) return false;
  const callback = syntax.unwrap(args[0].node);
  if (!ts.isArrowFunction(callback)) return false;
  return callback.parameters.length <= position + 1 && callback.parameters.every((each) => !each.dotDotDotToken);
}

/**
 * The callback of such a call, if it is written in place. It needs no mark, because the call says that it is compiled.
 */
export function callbackInPlace(node: syntax.CallNode, noted: Noted): ts.ArrowFunction | undefined {
  const position = visitorOf(node, noted);
  const callback = position === undefined ? undefined : syntax.unwrap(syntax.argumentsOf(node)[position]);
  return callback !== undefined && ts.isArrowFunction(callback) && !syntax.isAsync(callback) ? callback : undefined;
}

/** Gives the receiver, the function and the arguments to the runtime, which makes the call. */
export function callApart(
  site: CallSite,
  noted: Noted,
  kinds: HandleType[],
  bits: number,
  receiver: HandleType | undefined,
  step: Step<Call> | undefined,
): Value {
  const { b, node } = site;
  const { via } = noted.note;
  const awaited = isHandledAtOnce(node) || undefined;
  // The function is evaluated first, because reading it is what evaluates the receiver.
  const operands = [site.fn.code, site.self!, ...site.args.map(({ code }) => code)] as const;
  // `Map.set` and `Set.add` return their collection, which needs no owner if the result is dropped.
  const isCounted = (bits & COUNTED) !== 0 && !(via === "insert" && ts.isExpressionStatement(node.parent));
  const finish = (call: Invocation): Value => (isCounted ? site.owned(bits, call) : site.plain(b.discard(node, call)));
  const reader = isCounted && via === "iteratorOf" ? lowerReader(site) : undefined;
  if (reader !== undefined) return reader;
  if (typeof via === "string") {
    // A test checks that the platform's notes name only entry points that the runtime has.
    const entry = (awaited && /^(step|fromAsync)$/.test(via) ? `${via}Awaited` : via) as Entry;
    return finish({ type: "runtime", entry, operands });
  }
  const position = visitorOf(node, noted);
  const callback = callbackInPlace(node, noted);
  const facts = {
    constructs: node.kind === K.NewExpression || undefined,
    awaited,
    at: position || undefined,
    marks: callback && (b.analysis.returnsCounted(callback) ? GIVES : BORROWS),
    hosted: (position !== undefined && !/^(Readonly)?(Array|Map|Set)\./.test(noted.name)) || undefined,
  };
  const known = { ...siteOf(b, noted, kinds), receiver, facts };
  if (position === undefined) {
    const first = site.args.length > 0 ? syntax.unwrap(site.args[0].node) : undefined;
    const isCallback = (noted.note.args?.[0] as ArgumentNote | undefined)?.callback !== undefined;
    if (step !== undefined && isCallback && first !== undefined && ts.isArrowFunction(first))
      step.operation.callsBack = { callback: first, site: known };
    return finish(owning("noted", form("site", known), ...operands));
  }
  const visit = (into?: Slot): Visit => ({
    kind: "visit",
    into,
    uses: keepersOfAll(site.operands),
    access: "any",
    site: known,
    operands,
    array: seesOnlyElements(site, noted.note) ? site.receiver?.slot : undefined,
    callback,
    steady: position === 0 && site.receiver !== undefined && b.analysis.isSteady(site.receiver.node, undefined),
    drains: false,
    offers: false,
    borrows: false,
  });
  b.graph.isAnnounced = true;
  return isCounted ? b.after(node, b.temporary(node, bits, visit)) : site.plain(b.step(node, visit()));
}
