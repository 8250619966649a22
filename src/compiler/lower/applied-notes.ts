// Calls that the runtime makes, because their notes say more than can be written in line.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { ArgumentNote, MemberNote } from "../../notes/define.ts";
import { visitorAt } from "../../notes/lookup.ts";
import { COUNTED } from "../classify/flow/graph.ts";
import type { Noted } from "../classify/members.ts";
import type { Handle } from "../classify/notebook.ts";
import type { Code } from "../emit/code.ts";
import type { Step } from "../ir.ts";
import * as syntax from "../syntax.ts";
import type { Value } from "./builder.ts";
import type { CallSite } from "./call-site.ts";
import { siteKinds } from "./noted-calls.ts";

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

/** The place of the callback, if it is a call of the standard library that does no more than run one, with no `this`. */
function visitorOf({ node, args }: CallSite, { notes, note }: Noted): number | undefined {
  const at = notes.name === "standard" && node.kind === K.CallExpression ? visitorAt(note) : undefined;
  if (at === undefined || args.some((each) => ts.isSpreadElement(each.node))) return undefined;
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

/** Gives the receiver, the function and the arguments to the runtime, which makes the call. */
export function callApart(
  site: CallSite,
  noted: Noted,
  kinds: Handle[],
  bits: number,
  run: Step | undefined,
  receiver: Handle | undefined,
): Value {
  const { b, node } = site;
  const { note } = noted;
  const awaited = isHandledAtOnce(node) || undefined;
  // The function is evaluated first, because reading it is what evaluates the receiver.
  const operands = [site.fn.code, site.self!, ...site.args.map(({ code }) => code)];
  const facts = { constructs: node.kind === K.NewExpression || undefined, awaited, receiver };
  const at = visitorOf(site, noted);
  const visits = at !== undefined;
  const callback = visits ? syntax.unwrap(site.args[at].node) : undefined;
  const inPlace = callback !== undefined && ts.isArrowFunction(callback) && !syntax.isAsync(callback);
  const marks = inPlace ? (b.analysis.returnsCounted(callback) ? GIVES : BORROWS) : undefined;
  if (inPlace) b.file.unmarked.add(callback);
  if (inPlace && run !== undefined) run.callback = callback;
  let last: Step | undefined;
  const print = (frame: Code, slot: Code): Code => {
    if (typeof note.via === "string")
      return b.runtime(
        awaited && /^(step|fromAsync)$/.test(note.via) ? `${note.via}Awaited` : note.via,
        frame,
        slot,
        ...operands,
      );
    return b.runtime(
      visits ? "visit" : "noted",
      frame,
      slot,
      b.file.notes.site(noted, siteKinds(b, noted, kinds), {
        ...facts,
        at: at || undefined,
        marks,
        hosted: (visits && !/^(Readonly)?(Array|Map|Set)\./.test(noted.name)) || undefined,
        drains: last?.drains || undefined,
        quiet: run?.quiet || undefined,
      }),
      ...operands,
    );
  };
  b.forcesFrame = true;
  // A collection that gives itself back needs no owner for that, if nothing uses it.
  const discarded = note.via === "insert" && ts.isExpressionStatement(node.parent);
  const value = bits & COUNTED && !discarded ? site.owned(bits, print) : site.plain(() => print(b.frame, "0"));
  const array = site.receiver?.slot;
  if (array !== undefined && visits && seesOnlyElements(site, note)) {
    last = b.graph.steps.findLast((step) => step.reads.includes(array));
    if (last !== undefined) last.visits = array;
  }
  return value;
}
