// Whether the traced code waits for a call's promise before it goes on.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isAsync, rewrap } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";
import type { Activation } from "./frame.ts";

/** Whether the promise is awaited on the spot, or returned to a caller that does so. */
export function isAwaited(facts: Facts, frame: Activation, promise: Node): boolean {
  if (ts.isAwaitExpression(rewrap(promise).parent)) return true;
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
  const { call, caller } = frame;
  const isMapped = call !== undefined && /^(Readonly)?Array\.map$/.test(facts.notedAt(call)?.name ?? "");
  return isMapped && isReturned(facts, frame, promise) && isJoined(facts, caller!, call);
}

function isJoined(facts: Facts, frame: Activation, list: Node): boolean {
  const { parent } = rewrap(list);
  return facts.notedAt(parent)?.name.startsWith("PromiseConstructor.all") === true && isAwaited(facts, frame, parent);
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
