// Whether the traced code waits for a call's promise before it goes on.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isAsync, isClosure, rewrap } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";
import type { Activation } from "./frame.ts";

/** Whether the promise is awaited on the spot, with or without a `catch`, or returned to a caller that does so. */
export function isAwaited(facts: Facts, frame: Activation, promise: Node): boolean {
  const { parent } = rewrap(promise);
  if (ts.isAwaitExpression(parent)) return true;
  if (ts.isPropertyAccessExpression(parent) && isAwaitedCatch(facts, frame, parent.parent)) return true;
  if (!isReturned(facts, frame, promise)) return false;
  const { code, call, caller, isDirect } = frame;
  // A trace follows an async function only if it is waited for.
  if (isAsync(code)) return true;
  return isDirect && isAwaited(facts, caller!, call!);
}

/** As `isAwaited`, but also true of a promise that an awaited `Promise.all` is given. */
export function isWaitedFor(facts: Facts, frame: Activation, promise: Node): boolean {
  if (isAwaited(facts, frame, promise)) return true;
  const { parent } = rewrap(promise);
  if (ts.isArrayLiteralExpression(parent)) return isJoined(facts, frame, parent);
  const { call, caller, isDirect } = frame;
  return call !== undefined && !isDirect && isReturned(facts, frame, promise) && isJoined(facts, caller!, call);
}

/** Whether `list` is a new array of promises that goes straight to an awaited `Promise.all` or `allSettled`. */
export function isJoined(facts: Facts, frame: Activation, list: Node): boolean {
  const { parent } = rewrap(list);
  const nameAt = (call: Node): string => (ts.isCallExpression(call) && facts.notedAt(call)?.name) || "";
  const isNew = ts.isArrayLiteralExpression(list) || /^(Readonly)?Array\.map$/.test(nameAt(list));
  return isNew && nameAt(parent).startsWith("PromiseConstructor.all") && isAwaited(facts, frame, parent);
}

/** Whether the call is `promise.catch(() => …)`, and is awaited. */
export function isAwaitedCatch(facts: Facts, frame: Activation, call: Node): boolean {
  if (!ts.isCallExpression(call) || call.arguments.length !== 1 || !isClosure(call.arguments[0])) return false;
  const isCertain = !(call.flags & ts.NodeFlags.OptionalChain);
  return isCertain && facts.notedAt(call)?.name === "Promise.catch" && isAwaited(facts, frame, call);
}

/** Whether the promise is the function's result, and no `finally` or `using` runs before it settles. */
function isReturned(facts: Facts, { code }: Activation, promise: Node): boolean {
  const whole = rewrap(promise);
  if (ts.isArrowFunction(code) && code.body === whole) return true;
  if (!ts.isReturnStatement(whole.parent)) return false;
  const hasCleanup = (node: Node): boolean =>
    ts.isTryStatement(node) || facts.variablesOf(node).some(({ kind }) => kind === "using");
  return !ts.findAncestor(whole, (above) => hasCleanup(above) || (above === code && "quit"));
}
