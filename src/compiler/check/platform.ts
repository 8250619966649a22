// The ways of using the platform in which a counted value would pass where nothing counts it.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import { outsideBases } from "../classify/bases.ts";
import { EXPOSES } from "../classify/counted.ts";
import { anyIn, typesOf } from "../classify/erasure.ts";
import { hasCountedOperand } from "../classify/escapes.ts";
import { keepsOperands } from "../classify/platform-functions.ts";
import { eventCells, receivedTypes, storingBase } from "../classify/platform.ts";
import {
  argumentsOf,
  calleeOf,
  type CallNode,
  isAccess,
  isCall,
  isClosure,
  keyOf,
  memberName,
  unwrap,
} from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Reporter } from "./report.ts";

export function checkPlatformUse(analysis: Analysis, node: Node, reporter: Reporter): void {
  if (isCall(node)) checkCall(analysis, node, reporter);
  else if (isCountedThen(analysis, node)) {
    reporter.report("unsupported", node, {
      construct: "a `then` method that gives a counted value",
      advice: "Give the method another name, and return a promise from it.",
    });
  }
}

function checkCall(analysis: Analysis, call: CallNode, reporter: Reporter): void {
  const refuse = (construct: string, advice: string): void =>
    reporter.report("unsupported", call, { construct, advice });
  const { types, counted } = analysis;
  const args = argumentsOf(call);
  const isEmitted = (event: Node | undefined): boolean => eventCells(analysis, event).some(({ bits }) => bits !== 0);
  const callee = analysis.members.callee(call);
  const declared = callee.kind === "foreign" ? callee.declared : undefined;
  const isUntyped = (type: TypeInfo): boolean =>
    anyIn(type) !== undefined || (type.shape === "unknown" && counted.bits(type) === 0);

  if (counted.mayExpose(analysis.untypedCalls.get(call)))
    refuse("a method of `any`, in a generic that is given counted values", "Give the method's object a type.");
  else if (
    receivedTypes(analysis, call).some(isUntyped) &&
    analysis.bindingOf(unwrap(args[1]))?.kind !== "parameter" &&
    isEmitted(args[0])
  )
    refuse(
      "a listener with an untyped parameter, to an event that carries a counted value",
      "Give the parameter its type.",
    );
  else if (
    declared?.origin.package === "standard" &&
    /^(on|once)$/.test(declared.name) &&
    anyIn(types.typeOf(call)) &&
    isEmitted(args[1])
  )
    refuse(
      `\`events.${declared.name}\`, for an event that carries a counted value`,
      "Listen with `emitter.on` or `emitter.once`.",
    );
  else if (
    callee.kind === "noted" &&
    hasCountedOperand(analysis, call) &&
    callee.note.via === undefined &&
    args.some((each) => isKeepingFunction(analysis, each))
  )
    refuse("a built-in function that is given as a callback", "Wrap it in an arrow function.");
  else if (callee.kind === "foreign" && losesResults(analysis, call))
    refuse("a callback that gives a counted value to a method of `any`", "Give the method's object a type.");
  else if (callee.kind === "foreign" && isMethodOfSome(analysis, call))
    refuse("a method that only some of this value's types have", "Test which it is, with `instanceof` or `typeof`.");
  else if (ts.isNewExpression(call) && isCountedPromiseSubclass(analysis, types.typeOf(call)))
    refuse("a subclass of Promise", "Keep a plain promise in a field.");
  else if (
    /^(Map|Set)$/.test(storingBase(analysis, call)?.name ?? "") &&
    args.some((each) => analysis.isCounted(each) && !isCollection(types.typeOf(each)))
  )
    refuse("an iterator that is given to a built-in base class", "Spread it into an array first.");
}

/** `parsed.map(() => new Mat())`: what the callback makes would be left to code that frees nothing. */
function losesResults({ types, counted }: Analysis, call: CallNode): boolean {
  const callee = unwrap(calleeOf(call));
  if (!isAccess(callee) || types.typeOf(callee.expression)?.shape !== "any") return false;
  return argumentsOf(call).some((each) => isClosure(each) && counted.bits(types.signatureOf(each).result) & EXPOSES);
}

/** TypeScript accepts this for the values of an interface, which it takes to be `any`. */
function isMethodOfSome({ types, counted }: Analysis, call: CallNode): boolean {
  const callee = unwrap(calleeOf(call));
  if (!isAccess(callee) || types.typeOf(callee)?.shape !== "any") return false;
  const receiver = types.typeOf(callee.expression);
  if (receiver?.shape !== "union" || (counted.bits(receiver) & EXPOSES) === 0) return false;
  const method = types.member(receiver, memberName(callee) ?? "");
  return method !== undefined && method.type.shape !== "any";
}

function isKeepingFunction({ types }: Analysis, node: Node): boolean {
  const type = types.typeOf(node);
  return type?.declared?.isMethod === true && types.signatures(type).some(keepsOperands);
}

function isCollection(type: TypeInfo | undefined): boolean {
  if (type?.shape === "union") return type.parts.every((part) => part.shape === "primitive" || isCollection(part));
  return type?.isTuple === true || /^(Readonly)?(Array|Map|Set)$/.test(type?.declared?.name ?? "");
}

function isCountedPromiseSubclass({ counted }: Analysis, type: TypeInfo | undefined): boolean {
  const base = type && outsideBases(type).find(({ declared }) => declared?.name === "Promise");
  return base !== undefined && base.parts.some((part) => counted.bits(part) !== 0);
}

/** The engine calls a thenable's `then` with a function that keeps the value, and counts nothing. */
function isCountedThen({ types, counted }: Analysis, node: Node): boolean {
  const isMember = ts.isMethodDeclaration(node) || ts.isPropertyAssignment(node) || ts.isPropertyDeclaration(node);
  if (!isMember || keyOf(node.name) !== "then") return false;
  const fn = ts.isMethodDeclaration(node) ? node : node.initializer && unwrap(node.initializer);
  if (fn === undefined || !(ts.isMethodDeclaration(fn) || isClosure(fn))) return false;
  const callback = typesOf(types.signatureOf(fn)).at(1);
  const values = callback === undefined ? [] : types.signatures(callback).flatMap((each) => typesOf(each).slice(1));
  return values.some((value) => counted.bits(value) !== 0);
}
