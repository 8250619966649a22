// Calls that the runtime makes, because their notes say more than can be written in line.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { MemberNote } from "../../notes/define.ts";
import { COUNTED } from "../classify/counted.ts";
import type { Noted } from "../classify/members.ts";
import type { Handle } from "../classify/notebook.ts";
import type { Code } from "../emit/code.ts";
import type { Step } from "../ir.ts";
import * as syntax from "../syntax.ts";
import type { Value } from "./builder.ts";
import type { CallSite, Operand } from "./calls.ts";
import { isCallable, siteKinds } from "./noted-calls.ts";

/** Whether the call's promise is sure to get a reaction before anything else runs. */
function isHandledAtOnce(node: Node): boolean {
  const { parent } = syntax.rewrap(node);
  if (ts.isAwaitExpression(parent)) return true;
  if (!ts.isPropertyAccessExpression(parent) || !/^(then|catch|finally)$/.test(parent.name.text)) return false;
  const call = parent.parent;
  const cannotThrow = (argument: Node): boolean => syntax.isClosure(argument) || ts.isIdentifier(argument);
  return ts.isCallExpression(call) && call.expression === parent && call.arguments.every(cannotThrow);
}

/** The place of the callback, if it is a call of the standard library that does no more than run one, with no `this`. */
function visitorAt({ node, args }: CallSite, { notes, note }: Noted): number | undefined {
  const at = note.args?.[0] === "borrowed" ? 1 : 0;
  const [first, ...others] = note.args?.slice(at) ?? [];
  if (notes.name !== "standard" || node.kind !== K.CallExpression || typeof first !== "object") return undefined;
  const words = Object.entries({ ...note, ...first }).flatMap(([word, value]) => (value === undefined ? [] : [word]));
  const onlyVisits =
    words.every((word) => ["result", "args", "callback"].includes(word)) &&
    /^(fresh|borrowed|undefined) (borrowed|held|undefined) (held|latest|ignored|undefined)$/.test(
      `${note.result} ${first.callback?.args} ${first.callback?.result}`,
    ) &&
    first.callback !== undefined &&
    others.length === 0 &&
    args.length === (first.callback.result === "latest" ? Math.min(args.length, 2) : at + 1) &&
    !args.some((each) => ts.isSpreadElement(each.node));
  return onlyVisits ? at : undefined;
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
export function callApart(site: CallSite, noted: Noted, kinds: Handle[], bits: number, run: Step | undefined): Value {
  const { b, node } = site;
  const { note } = noted;
  const awaited = isHandledAtOnce(node) || undefined;
  const forwards = site.moved.some((operand) => site.isForwarded(operand)) || undefined;
  // Where one operand is a parameter, the runtime cannot tell that the others are not.
  const checked = (operand: Node | undefined, code: Code): Code =>
    forwards && site.moved.includes(operand!) && !site.isForwarded(operand!) ? b.runtime("sole", code) : code;
  // The function is evaluated first, because reading it is what evaluates the receiver.
  const operands = [
    site.fn.code,
    checked(site.receiver?.node, site.self!),
    ...site.args.map((each) => checked(each.node, each.code)),
  ];
  const facts = { constructs: node.kind === K.NewExpression || undefined, awaited, forwards };
  const at = visitorAt(site, noted);
  const visits = at !== undefined;
  const isOurs = ({ node: each }: Operand): boolean =>
    !ts.isSpreadElement(each) && (syntax.isClosure(syntax.unwrap(each)) || !isCallable(b, each));
  const dispatch = (!visits && noted.notes.name === "standard" && !site.args.every(isOurs)) || undefined;
  const callback = visits && site.args.length > 0 ? syntax.unwrap(site.args[at].node) : undefined;
  const inPlace = callback !== undefined && ts.isArrowFunction(callback) && !syntax.isAsync(callback);
  const gives = (inPlace && b.analysis.returnsCounted(callback)) || undefined;
  if (gives) b.file.unmarked.add(callback!);
  if (inPlace && run !== undefined) run.callback = callback;
  let last: Step | undefined;
  const print = (frame: Code, slot: Code): Code => {
    if (
      note.via === "timer" &&
      !ts.isExpressionStatement(node.parent) &&
      b.analysis.counted.cell("refreshes").bits !== 0
    )
      return b.runtime("refreshableTimer", frame, slot, ...operands);
    if (note.via === "promiseThen" && site.moved.length > 0)
      return b.runtime("promiseThenMoving", frame, slot, ...operands);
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
      b.file.site(note, siteKinds(noted, kinds), {
        ...facts,
        at: at || undefined,
        dispatch,
        gives,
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
