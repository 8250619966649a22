// Traces a call, by the rules of whoever's code it runs.
import * as ts from "typescript/ast";
import { SyntaxKind as K } from "typescript/ast";
import { isAccess, unwrap } from "../../compiler/syntax.ts";
import { construct, superCallOf } from "./classes.ts";
import { traceCleanup } from "./cleanup.ts";
import { evaluate, readAccess, spread } from "./expressions.ts";
import { type Arguments, callValue, operandsOf } from "./functions.ts";
import type { Consumer } from "./generators.ts";
import { PRIMITIVE, union, type Value } from "./heap.ts";
import { callLibrary } from "./library.ts";
import { either } from "./paths.ts";
import { callPlatform } from "./platform.ts";
import { traceCatch } from "./promises.ts";
import type { Trace } from "./trace.ts";
import { isAwaitedCatch } from "./waiting.ts";

export type Call = ts.CallExpression | ts.NewExpression;

/** `consumer` is the loop whose source the call is. */
export function traceCall(trace: Trace, call: Call, consumer?: Consumer): Value {
  const { facts } = trace;
  const pending = trace.temporaries.length;
  const callee = unwrap(call.expression);
  if (isAccess(callee) && isAwaitedCatch(facts, trace.frame, call)) {
    const handler = (): Value => evaluate(trace, call.arguments![0]);
    return traceCatch(trace, call, () => evaluate(trace, callee.expression), handler);
  }
  const callSuper = superCallOf(trace, callee, call);
  if (callSuper) return callSuper(argumentsOf(trace, call, []));
  const receiver = isAccess(callee) ? evaluate(trace, callee.expression) : PRIMITIVE;
  const onList = isAccess(callee) && ts.isCallExpression(call) ? facts.uses.onList(callee, receiver) : undefined;
  const noted = facts.notedAt(call) ?? onList;
  // Declarations say what a type's method does, but an object of the project's has its own.
  const isOwn = receiver.some(({ kind }) => kind === "instance" || kind === "record" || kind === "class");
  const isPlatform = !isOwn && (onList !== undefined || facts.isPlatform(call));
  const use = noted
    ? facts.uses.typed(call, noted)
    : isAccess(callee)
      ? facts.uses.untyped(callee, receiver)
      : undefined;
  const isKnown = isPlatform || (!isOwn && (use !== undefined || facts.sites.has(call)));
  let callees: Value = [];
  if (!isAccess(callee)) callees = callee.kind === K.ImportKeyword ? [] : evaluate(trace, callee);
  else if (!isKnown) callees = readAccess(trace, callee, receiver);
  else if (ts.isElementAccessExpression(callee)) evaluate(trace, callee.argumentExpression);
  trace.temporaries.push(callees);

  const invoke = (): Value => {
    const args = argumentsOf(trace, call, receiver);
    const cleaned = facts.sites.has(call) ? traceCleanup(trace, call, args) : undefined;
    if (cleaned) return cleaned;
    if (isPlatform && callees.every(({ kind }) => kind === "unknown")) return callPlatform(trace, call, noted, args);
    if (use && isKnown && !callees.some(({ definition }) => definition))
      return callLibrary(trace, call, use, isAccess(callee) ? args : { ...args, receiver: callees }, pending);
    if (isKnown) return trace.runUnknown([...callees, ...operandsOf(args)], call);
    if (ts.isNewExpression(call)) return construct(trace, callees, { ...args, receiver: [] }, call);
    for (const value of args.values) trace.mention(value);
    return trace.whileHeld([...callees, ...operandsOf(args)], () =>
      callValue(trace, callees, { ...args, isDirect: true, consumer, pending }, call),
    );
  };
  return call.flags & ts.NodeFlags.OptionalChain ? either(trace, [invoke, () => PRIMITIVE]) : invoke();
}

function argumentsOf(trace: Trace, call: Call, receiver: Value): Arguments {
  const args: Arguments = { receiver, values: [] };
  for (const argument of call.arguments ?? []) {
    if (ts.isSpreadElement(argument)) args.more = union(args.more ?? [], spread(trace, argument));
    else if (args.more) args.more = union(args.more, evaluate(trace, argument));
    else args.values.push(evaluate(trace, argument));
  }
  return args;
}
