// Traces the platform's calls, by what its notes say of them.
import * as ts from "typescript/ast";
import type { Noted } from "../../compiler/classify/members.ts";
import { isAccess, unwrap } from "../../compiler/syntax.ts";
import type { Call } from "./calls.ts";
import { canTraceFlow, traceFlow } from "./flows.ts";
import { type Arguments, operandsOf } from "./functions.ts";
import { PRIMITIVE, shapeOf, union, type Value } from "./heap.ts";
import { codeIn, notedArguments } from "./library.ts";
import { dependentOf, elementOf } from "./places.ts";
import { outcomesOf } from "./promises.ts";
import { SEES_NOTHING, type Trace } from "./trace.ts";
import { isJoined } from "./waiting.ts";

/** The platform's globals that neither take long nor look at the process. */
const INERT = /^(console|Math|JSON|Object|Number|String|Boolean|\w*Array|\w*Error)$/;

export function callPlatform(trace: Trace, call: Call, noted: Noted | undefined, given: Arguments): Value {
  const { facts } = trace;
  const note = noted?.note;
  const callee = unwrap(call.expression);
  const onCollection =
    isAccess(callee) &&
    !ts.isNewExpression(call) &&
    (facts.isCollection(callee.expression) || shapeOf(given.receiver) !== undefined);
  // `Object` and `Math` only name their functions.
  const isNamespace = isAccess(callee) && !onCollection && facts.isGlobal(callee.expression);
  const args = isNamespace ? { ...given, receiver: [] } : given;
  const operands = operandsOf(args);
  const [first] = call.arguments ?? [];
  const [list, ...others] = args.values[0] ?? [];
  if (first && list?.kind === "array" && others.length === 0 && isJoined(facts, trace.frame, unwrap(first)))
    return [noted!.name.endsWith("Settled") && !trace.doubt(list) ? outcomesOf(trace, list, call) : list];
  const isIterator = args.receiver.length > 0 && args.receiver.every(({ shape }) => shape === "iterator");
  if (isIterator && noted?.name.endsWith(".next")) {
    trace.use(args.receiver, call);
    const value = union(elementOf(trace, args.receiver, call), PRIMITIVE);
    return [trace.make(call, "step", { kind: "record" }, [["value", value]])];
  }
  const isBrief = note && notedArguments(note, args).every(([, { keep = "borrowed" }]) => keep === "borrowed");
  // Timers, promises and generators run the program's code at times that no flow says.
  const isSimple = isBrief && !note.refuse && (!note.via || onCollection);
  if (isSimple && note.flow !== undefined && canTraceFlow(note.flow)) return traceFlow(trace, call, noted!, args);
  if (note?.via || facts.takesFunction(call)) {
    const isKnown = !facts.takesUnknownFunction(call) && args.receiver.every(({ kind }) => kind !== "unknown");
    return trace.runUnknown(operands, call, isKnown);
  }

  const isView = note?.result === "view" || note?.viewOf !== undefined;
  const onlyLooks = isSimple && (isView || !note.result);
  trace.use(operands, call, true);
  // Printing or comparing an object of the project's can run its methods.
  trace.escape(!onlyLooks ? operands : onCollection ? [] : codeIn(trace, operands), { kind: "given", at: call });
  const isInert = onCollection || INERT.test((isAccess(callee) ? callee.expression : callee).getText());
  if (!onlyLooks || !onCollection) trace.pass(isInert ? SEES_NOTHING : undefined);
  if (facts.sortOf(call) === "primitive") return PRIMITIVE;
  return isView ? dependentOf(trace, operands, call) : trace.unknown({ kind: "opaqueResult", at: call });
}
