// Traces the project's functions: the one that a trace starts from, and those that it calls.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isAsync, isFunction, isGenerator, isParameterProperty, parametersOf } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";
import type { Consumer } from "./generators.ts";
import {
  ANY_KEY,
  CONTENT,
  Heap,
  isModelled,
  type Key,
  originOf,
  PRIMITIVE,
  type Thing,
  union,
  type Value,
} from "./heap.ts";
import { catchJumps, either, guarded, TooComplex, withTemporaries } from "./paths.ts";
import { assignWithDefault } from "./patterns.ts";
import { cellsOf, constant, readVariable, store } from "./places.ts";
import { runTask } from "./promises.ts";
import type { Reason } from "../reasons.ts";
import { callRecursive } from "./recursion.ts";
import { execute, executeAll, finish, inScope } from "./statements.ts";
import { type Target, Trace } from "./trace.ts";
import { isAwaited, isJoined, isWaitedFor } from "./waiting.ts";

/** Past any of these, a call is no longer followed. */
const LIMITS = { calls: 16, rounds: 4, steps: 60_000 };

export interface Arguments {
  receiver: Value;
  values: Value[];
  /** Each of the arguments after `values`, if there may be any. */
  more?: Value;
  /** The call names the function itself, and so gets its result. */
  isDirect?: boolean;
  /** The loop whose source the call is. */
  consumer?: Consumer;
  /** How many temporaries there were before the call's operands. */
  pending?: number;
}

/** What is left of a trace once its model can go. */
export type Findings = Pick<Trace, "reached" | "kept" | "lost">;

/** Traces a function, a field's initialiser or a module, knowing nothing of its callers, unless it is too complex. */
export function traceFromStart(facts: Facts, code: Node): Findings | undefined {
  const trace = new Trace(facts, code);
  const given = (kind: Reason["kind"]): Value => [{ kind: "unknown", reason: { kind } }];
  const values = isFunction(code) ? code.parameters.map(() => given("argument")) : [];
  try {
    trace.heap.add(trace.frame.thing);
    run(trace, { receiver: given("field"), values, more: trace.unknown({ kind: "argument" }) });
  } catch (error) {
    if (error instanceof TooComplex) return undefined;
    throw error;
  }
  trace.escape(trace.heap.field(trace.frame.thing, CONTENT) ?? [], { kind: "handedOut", at: code });
  trace.heap.join(trace.jumps.get("throw") ?? new Heap());
  trace.sweep();
  trace.keepWatched();
  return { reached: trace.reached, kept: trace.kept, lost: trace.lost };
}

export function closureOf(trace: Trace, definition: Node): Value {
  const fields = new Map<Key, Value>();
  for (const binding of trace.facts.capturesOf(definition)) {
    const cells = cellsOf(trace, binding);
    if (cells) fields.set(binding, cells);
  }
  if (fields.size === 0) return constant(trace, definition);
  const closure = [trace.make(definition, "closure", { kind: "function", definition }, fields)];
  trace.hold(closure, definition);
  return closure;
}

export function operandsOf({ receiver, values, more = [] }: Arguments): Value {
  return union([], receiver.concat(...values, more));
}

/** Calls one of `callees`. The caller holds the operands until the call ends. */
export function callValue(trace: Trace, callees: Value, args: Arguments, at: Node): Value {
  const [{ definition } = PRIMITIVE[0]] = callees;
  const { consumer } = args;
  if (
    consumer &&
    callees.length === 1 &&
    definition &&
    isGenerator(definition) &&
    consumer.accepts(definition) &&
    canEnter(trace, callees[0], args, at)
  ) {
    consumer.run(() => follow(trace, callees[0], args, at));
    return PRIMITIVE;
  }
  const isActive = callees.length === 1 && args.isDirect && trace.frame.stack.some(({ code }) => code === definition);
  const isClosed = isActive && !trace.heap.entries.has(callees[0]) && !canEnter(trace, callees[0], args, at);
  const summarised =
    isClosed && trace.facts.definitions.isOrdinary(definition!) && callRecursive(trace, definition!, args, at);
  if (summarised) return summarised;
  const followed = callees.filter((callee) => canFollow(trace, callee, args, at) && matters(trace, callee, args, at));
  const paths = followed.map((callee) => (): Value => {
    const run = (): Value => follow(trace, callee, args, at);
    const isTask = isAsync(callee.definition!) && !isAwaited(trace.facts, trace.frame, at);
    return isTask ? runTask(trace, run) : run();
  });
  const others = callees.filter((callee) => !followed.includes(callee) && callee.kind !== "primitive");
  // A method that the model lacks is inherited, and one that is missing may be skipped.
  if (others.length > 0 || paths.length === 0)
    paths.push(() =>
      trace.runUnknown(
        [...others, ...operandsOf(args)],
        at,
        others.length > 0 && others.every(({ definition }) => definition),
      ),
    );
  else if (callees.includes(PRIMITIVE[0])) paths.push(() => PRIMITIVE);
  return either(trace, paths);
}

/** A call that is given nothing of the model's, frees nothing and gives nothing counted is not worth the time. */
function matters(trace: Trace, callee: Thing, args: Arguments, at: Node): boolean {
  const { facts, heap } = trace;
  if (trace.scopes.length > 0 || !args.isDirect || facts.isCounted(at)) return true;
  if (facts.definitions.frees(callee.definition!)) return true;
  const isSeen = (thing: Thing): boolean => isModelled(thing) && !trace.doubt(thing);
  if ((heap.entries.has(callee) && isSeen(callee)) || operandsOf(args).some(isSeen)) return true;
  return facts.definitions.mayMeasure(callee.definition!) && [...heap.entries.keys()].some(({ handle }) => handle);
}

function canFollow(trace: Trace, callee: Thing, args: Arguments, at: Node): boolean {
  if (!canEnter(trace, callee, args, at) || isGenerator(callee.definition!)) return false;
  return !isAsync(callee.definition!) || (args.isDirect ? isWaitedFor : isJoined)(trace.facts, trace.frame, at);
}

function canEnter(trace: Trace, { kind, definition }: Thing, args: Arguments, at: Node): boolean {
  if (kind !== "function" || !definition || !trace.facts.definitions.isOrdinary(definition)) return false;
  if (trace.facts.definitions.costly.has(definition)) return false;
  const { stack } = trace.frame;
  // A helper that runs a callback may be used again inside it, and a function may go down a tree that the trace has
  // seen built. Any other recursion has no end here.
  const operands = operandsOf(args);
  const isHelper = operands.some((thing) => thing.kind === "function");
  const active = stack.filter(({ code }) => code === definition);
  const isMet = (thing: Thing): boolean => active.some(({ met }) => met.has(thing));
  const goesDown = operands.some((thing) => (thing.kind === "instance" || thing.kind === "record") && !isMet(thing));
  const isRecursive =
    !(goesDown && active.length < LIMITS.rounds) && active.some(({ call }) => call === at || !isHelper);
  return !isRecursive && stack.length <= LIMITS.calls && trace.steps <= LIMITS.steps;
}

function follow(trace: Trace, callee: Thing, args: Arguments, at: Node): Value {
  if (trace.heap.isUnreached) return [];
  const { frame: caller, steps } = trace;
  const frame = caller.callee(at, callee.definition!);
  frame.isDirect = args.isDirect === true;
  frame.consumer = args.consumer;
  const operands = [callee, ...operandsOf(args)];
  let result: Value = [];
  frame.met = new Set(operands);
  trace.temporaries.push(operands);
  trace.heap.add(frame.thing, trace.heap.entry(callee).fields);
  trace.frame = frame;
  guarded(
    trace,
    () => run(trace, args),
    () => {
      result = trace.heap.field(frame.thing, CONTENT) ?? PRIMITIVE;
      trace.hold(operands, at);
      trace.heap.entries.delete(frame.thing);
    },
  );
  trace.frame = caller;
  if (trace.steps > LIMITS.steps && trace.steps - steps > LIMITS.steps / 2)
    trace.facts.definitions.costly.add(frame.code);
  trace.temporaries.push(result);
  trace.sweep();
  return trace.heap.isUnreached ? [] : result;
}

/** Runs the code of the current frame, and leaves its result there. */
export function run(trace: Trace, args: Arguments): void {
  const { code, thing } = trace.frame;
  const self = trace.facts.selfOf(code);
  if (self)
    trace.heap.setField(thing, self, [trace.make(self, "variable", { kind: "variable" }, [[CONTENT, args.receiver]])]);
  const jumps = catchJumps(trace, () => inScope(trace, code, () => runBody(trace, code, args)));
  const end = trace.heap;
  const returns = new Map<Target, Heap>();
  for (const [target, heap] of jumps) {
    trace.heap = heap;
    // One path may free what another returns.
    trace.sweep();
    if (target === "throw" || (typeof target === "object" && "isExit" in target)) trace.send(target, heap);
    else returns.set(target, heap);
  }
  const isPending = (each: Thing): boolean =>
    trace.temporaries.slice(0, args.pending).some((all) => all.includes(each));
  const isFreedIn = (heap: Heap, each: Thing): boolean => heap.entry(each).freedBy.length > 0;
  for (const [target, heap] of returns) {
    // The caller may hold that object too, so it takes a name of its own where it is returned.
    const spared = (heap.field(thing, CONTENT) ?? []).filter(
      (each) =>
        !each.isMany &&
        !isFreedIn(heap, each) &&
        [...returns.values()].some((all) => isFreedIn(all, each)) &&
        !isPending(each),
    );
    const nameOf = (each: Thing): Thing =>
      trace.frame.thingAt(target as object, each, { ...each, origin: originOf(each) });
    end.join(spared.length > 0 ? heap.renamed(new Map(spared.map((each) => [each, nameOf(each)]))) : heap);
  }
  trace.heap = end;
}

function runBody(trace: Trace, code: Node, args: Arguments): void {
  if (ts.isSourceFile(code)) return executeAll(trace, code.statements);
  if (isFunction(code)) parametersOf(code).forEach((parameter, index) => bind(trace, parameter, index, args));
  const { initializer, body = initializer } = code as { body?: Node; initializer?: Node };
  const isBlock = body !== undefined && ts.isBlock(body);
  if (isBlock) execute(trace, body);
  finish(trace, isBlock ? undefined : body);
}

function bind(trace: Trace, parameter: ts.ParameterDeclaration, index: number, args: Arguments): void {
  const { values, more = [], receiver } = args;
  const rest = (): Value => [
    trace.make(parameter, "rest", { kind: "array" }, [[ANY_KEY, union(more, values.slice(index).flat())]]),
  ];
  const value = parameter.dotDotDotToken ? rest() : (values.at(index) ?? union(more, PRIMITIVE));
  withTemporaries(trace, parameter, () => assignWithDefault(trace, parameter.name, value, parameter.initializer));
  if (isParameterProperty(parameter))
    store(trace, receiver, parameter.name.getText(), readVariable(trace, parameter.name), parameter);
}
