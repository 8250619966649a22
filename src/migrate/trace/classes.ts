// Traces the project's classes, as far as they capture nothing and extend only each other.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { type ClassNode, isClass, isFunction, isStatic, keyOf } from "../../compiler/syntax.ts";
import { traceUnknownSyntax } from "./expressions.ts";
import { type Arguments, callValue, operandsOf } from "./functions.ts";
import { PRIMITIVE, type Thing, union, type Value } from "./heap.ts";
import { either } from "./paths.ts";
import { constant, readVariable, store } from "./places.ts";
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
  // A constructor may return another object.
  return union(receiver, initialise(trace, definition as ClassNode, { ...args, receiver }, at));
}

/** Runs a class's constructor on the receiver. Gives the other objects that it may return. */
function initialise(trace: Trace, definition: ClassNode, args: Arguments, at: Node): Value {
  const constructor = definition.members.find((member) => ts.isConstructorDeclaration(member) && member.body);
  // A subclass's own constructor does this at `super(…)`.
  if (!constructor || !trace.facts.definitions.baseOf(definition)) prepare(trace, definition, args, at);
  const result = constructor ? callValue(trace, constant(trace, constructor), args, at) : [];
  return result.filter((thing) => thing.kind !== "primitive");
}

/** Runs the base class's constructor, and then the initialisers of the class's own fields. */
function prepare(trace: Trace, definition: ClassNode, args: Arguments, at: Node): void {
  const { receiver } = args;
  const base = trace.facts.definitions.baseOf(definition);
  const others = base ? initialise(trace, base, args, at) : [];
  if (others.length > 0) trace.escape([...receiver, ...others], { kind: "stored", at });
  for (const member of definition.members) {
    if (!ts.isPropertyDeclaration(member) || !member.initializer || isStatic(member)) continue;
    const value = callValue(trace, constant(trace, member), { receiver, values: [] }, at);
    store(trace, receiver, keyOf(member.name)!, value, member);
  }
}

/** What `super(…)` or `super.method(…)` does with its arguments, if `callee` is one of those and can be followed. */
export function superCallOf(trace: Trace, callee: Node, at: Node): ((args: Arguments) => Value) | undefined {
  const keyword = ts.isPropertyAccessExpression(callee) ? callee.expression : callee;
  const { code } = trace.frame;
  if (keyword.kind !== K.SuperKeyword || !isClass(code.parent) || isStatic(code)) return undefined;
  const definition = code.parent;
  const base = trace.facts.definitions.isOrdinary(definition) && trace.facts.definitions.baseOf(definition);
  if (!base) return undefined;
  const receiver = readVariable(trace, keyword);
  if (!ts.isPropertyAccessExpression(callee)) {
    return (args) => {
      prepare(trace, definition, { ...args, receiver }, at);
      return receiver;
    };
  }
  const method = memberOf(trace, { kind: "instance", definition: base }, callee.name.text, "get");
  if (!method || !ts.isMethodDeclaration(method)) return undefined;
  return (args) => callValue(trace, constant(trace, method), { ...args, receiver, isDirect: true }, at);
}

/** The method or accessor that reading or writing a property of an instance or a class finds. */
export function memberOf(trace: Trace, thing: Thing, name: string | undefined, use: "get" | "set"): Node | undefined {
  const { kind, definition } = thing;
  if ((kind !== "instance" && kind !== "class") || name === undefined) return undefined;
  const named = (definition as ClassNode).members.filter(
    (member) =>
      isFunction(member) &&
      !ts.isConstructorDeclaration(member) &&
      member.body &&
      keyOf(member.name) === name &&
      isStatic(member) === (kind === "class"),
  );
  const base = named.length === 0 && trace.facts.definitions.baseOf(definition as ClassNode);
  if (base) return memberOf(trace, { kind, definition: base }, name, use);
  return named.find((member) => ts.isSetAccessorDeclaration(member) === (use === "set"));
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
