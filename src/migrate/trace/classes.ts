// Traces the project's classes, as far as they have no base class and capture nothing.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { type ClassNode, isFunction, isStatic, keyOf } from "../../compiler/syntax.ts";
import { traceUnknownSyntax } from "./expressions.ts";
import { type Arguments, callValue, operandsOf } from "./functions.ts";
import { PRIMITIVE, type Thing, union, type Value } from "./heap.ts";
import { either } from "./paths.ts";
import { constant, store } from "./places.ts";
import type { Trace } from "./trace.ts";

export function defineClass(trace: Trace, node: ClassNode): Value {
  if (trace.facts.definitions.isOrdinary(node)) return constant(trace, node);
  trace.lost.set(node, node);
  return traceUnknownSyntax(trace, node);
}

export function construct(trace: Trace, classes: Value, args: Arguments, at: Node): Value {
  const [{ kind, definition } = PRIMITIVE[0]] = classes;
  if (classes.length !== 1 || kind !== "class" || !trace.facts.definitions.isOrdinary(definition!))
    return trace.runUnknown([...classes, ...operandsOf(args)], at);
  const receiver = [trace.make(at, definition, { kind: "instance", definition })];
  trace.temporaries.push(receiver);
  const { members } = definition as ClassNode;
  for (const member of members) {
    if (!ts.isPropertyDeclaration(member) || !member.initializer || isStatic(member)) continue;
    store(
      trace,
      receiver,
      keyOf(member.name)!,
      callValue(trace, constant(trace, member), { receiver, values: [] }, at),
      member,
    );
  }
  const constructor = members.find((member) => ts.isConstructorDeclaration(member) && member.body);
  const result = constructor ? callValue(trace, constant(trace, constructor), { ...args, receiver }, at) : [];
  // A constructor may return another object.
  return union(
    receiver,
    result.filter((thing) => thing.kind !== "primitive"),
  );
}

/** The method or accessor that reading or writing a property of an instance or a class finds. */
export function memberOf({ kind, definition }: Thing, name: string | undefined, use: "get" | "set"): Node | undefined {
  if ((kind !== "instance" && kind !== "class") || name === undefined) return undefined;
  return (definition as ClassNode).members.find(
    (member) =>
      isFunction(member) &&
      !ts.isConstructorDeclaration(member) &&
      member.body &&
      keyOf(member.name) === name &&
      isStatic(member) === (kind === "class") &&
      ts.isSetAccessorDeclaration(member) === (use === "set"),
  );
}

/** Unless `isSure`, the property may be another object's. */
export function callAccessor(
  trace: Trace,
  accessor: Node,
  holder: Thing,
  values: Value[],
  at: Node,
  isSure: boolean,
): Value {
  const call = (): Value => callValue(trace, constant(trace, accessor), { receiver: [holder], values }, at);
  return isSure ? call() : either(trace, [call, () => []]);
}
