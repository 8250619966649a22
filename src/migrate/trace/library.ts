// Traces the calls and reads that a library's notes describe.
import type { Node } from "typescript/ast";
import type { TypeInfo } from "../../compiler/types/table.ts";
import type { Argument, ArgumentNote, MemberNote } from "../../notes/define.ts";
import type { Use } from "../uses.ts";
import { forgetOrder } from "./elements.ts";
import { type Arguments, callValue, operandsOf } from "./functions.ts";
import {
  ANY_KEY,
  isForeign,
  isList,
  type Key,
  NEEDS,
  PARTS,
  PRIMITIVE,
  REST,
  type Thing,
  union,
  type Value,
} from "./heap.ts";
import { forgetUnused, onlyIn } from "./lifetimes.ts";
import { anyTimes, withTemporaries } from "./paths.ts";
import { dependentOf, load, store } from "./places.ts";
import { SEES_EFFECTS, SEES_NOTHING, type Trace } from "./trace.ts";
import { isWaitedFor } from "./waiting.ts";

/** How deep a library's results are looked into. */
const DEPTH = 3;

const asNote = (argument: Argument | undefined): ArgumentNote =>
  typeof argument === "string" ? { keep: argument } : (argument ?? {});

/** Each argument's value with its note. A spread may have any of the notes that are left. */
export function notedArguments(note: MemberNote, { values, more }: Arguments): [Value, ArgumentNote][] {
  const listed = values.map((value, index): [Value, ArgumentNote] => [value, asNote(note.args?.[index] ?? note.rest)]);
  const left = [...(note.args?.slice(values.length) ?? []), note.rest];
  return more ? [...listed, ...left.map((each): [Value, ArgumentNote] => [more, asNote(each)])] : listed;
}

/** `pending` is how many temporaries there were before the call's operands. */
export function callLibrary(trace: Trace, call: Node, noted: Use, args: Arguments, pending: number): Value {
  const { note, notes } = noted;
  const operands = operandsOf(args);
  trace.use(operands, call, true);
  for (const value of [args.receiver, ...args.values]) trace.mention(value);
  if (note.manual === "returnsArgument" && trace.facts.exemptsFromScopes(noted)) {
    const [value = []] = args.values;
    const objects = value.filter(({ kind }) => kind !== "primitive");
    forgetUnused(trace, call);
    const isSure = objects.length === 1 && !objects[0].isMany;
    for (const thing of isSure ? objects : onlyIn(trace, objects, pending))
      trace.heap.update(thing, { isExempt: true });
    return value;
  }
  // A call that borrows an array and gives nothing may be there to shuffle it.
  if (trace.facts.givesNothing(call))
    forgetOrder(
      trace,
      operands.filter(({ shape }) => shape === "array"),
    );
  if (note.manual) trace.escape(operands, { kind: "counted", at: call });
  const isChanging =
    note.receiver === "changed" || notedArguments(note, args).some(([, { keep }]) => keep === "changed");
  if (isChanging || note.holds) trace.escape(operands, { kind: "given", at: call });
  if (note.manual || note.observes || note.refuse || typeof note.via === "string" || mayBeStub(trace, call, args))
    return trace.runUnknown(operands, call);
  for (const { site, library } of trace.scopes)
    if (library !== notes.name) trace.keep([site], { kind: "leftovers", at: call });

  let kept: Value = [];

  const receiver: [Value, ArgumentNote] = [args.receiver, { keep: note.receiver }];
  for (const [value, { keep, callback, fields, iterated }] of [receiver, ...notedArguments(note, args)]) {
    const isBrief =
      keep === undefined ||
      keep === "borrowed" ||
      (keep === "untilSettled" && isWaitedFor(trace.facts, trace.frame, call));
    if (keep === "keptByReceiver") store(trace, args.receiver, PARTS, value, call);
    else if (keep === "keptByResult") kept = union(kept, value);
    else if (!isBrief || fields) trace.escape(value, { kind: "given", at: call });
    if (callback && keep !== undefined && isBrief && !callback.args) runCallback(trace, call, value, operands);
    else if (callback || (iterated && !value.every(isList))) trace.runUnknown(value, call);
    else {
      const code = codeIn(trace, value);
      // The functions in an object of options are done with when the object is.
      const isDone =
        keep !== undefined && isBrief && !fields && !note.via && !value.some(({ kind }) => kind !== "record");
      if (isDone && code.every(({ kind }) => kind === "function")) runCallback(trace, call, code, operands, true);
      else trace.escape(code, { kind: "given", at: call });
    }
  }
  const tied = note.via ? tie(trace, call, noted, args) : [];
  trace.pass(onlyComputes(trace, noted, args) ? SEES_NOTHING : SEES_EFFECTS);
  return notedResult(trace, call, noted, args.receiver, operandsOf({ ...args, receiver: [] }), kept, tied);
}

/** Whether the call works on values that it is given, and on nothing that has a state or a name. */
function onlyComputes({ facts, heap }: Trace, { note, type, isOnObject }: Use, args: Arguments): boolean {
  const operands = operandsOf(isOnObject ? args : { ...args, receiver: [] });
  const given = [...heap.reach(operands, isList)].filter((thing) => !isList(thing) && thing.kind !== "primitive");
  const mayRegister = note.via !== undefined && type !== undefined && facts.shapes.sortOf(type) === "handle";
  return given.length > 0 && !mayRegister && given.every(({ handle }) => handle?.note.plain ?? handle?.note.duplicate);
}

/**
 * A note that makes the call itself may make its receiver or its result keep any of its arguments. A call that computes
 * with plain values, which the library can duplicate, has no need to. Returns what the result may keep.
 */
function tie(trace: Trace, call: Node, { note, type, isOnObject }: Use, args: Arguments): Value {
  const { facts, heap } = trace;
  const computes = type !== undefined && facts.shapes.mayHoldHandle(type);
  const given = [...heap.reach(operandsOf({ ...args, receiver: [] }))];
  const tied = given
    .filter(({ handle }) => handle && !(computes && handle.note.plain && handle.note.duplicate))
    .filter((thing) => !note.spares?.includes(thing.type?.declared?.name ?? ""));
  if (tied.length > 0 && isOnObject) store(trace, args.receiver, PARTS, tied, call);
  for (const name of note.exposes ?? [])
    store(trace, args.receiver, name, load(trace, args.values[0] ?? [], name), call);
  return union(
    tied,
    args.receiver.flatMap((thing) => heap.field(thing, PARTS) ?? []),
  );
}

/** A model or a context that the trace did not see made may be a test's stub or a subclass, whose code is not compiled. */
function mayBeStub({ facts }: Trace, call: Node, { receiver }: Arguments): boolean {
  return facts.receiverSortOf(call) === "handle" && receiver.some(isForeign);
}

/** The functions and instances in `value`, which the library may call at any time. */
export function codeIn(trace: Trace, value: Value): Value {
  return [...trace.heap.reach(value, ({ handle }) => !handle)].filter(({ definition }) => definition);
}

/** The library calls `callback` with objects of its own, or with its operands, and takes what that returns. With `mayKeep`, no note says for how long. */
function runCallback(trace: Trace, call: Node, callback: Value, operands: Value, mayKeep = false): void {
  const callees = callback.filter(({ kind }) => kind !== "primitive");
  if (callees.length === 0) return;
  trace.startTask();
  const results = [trace.make(call, "results", { kind: "array" })];
  const more = dependentOf(
    trace,
    operands.filter(({ kind }) => kind !== "function"),
    call,
    "lent",
  );
  trace.temporaries.push(results, more);
  anyTimes(trace, call, () => {
    withTemporaries(trace, call, () =>
      store(
        trace,
        results,
        ANY_KEY,
        callValue(trace, callees, { receiver: mayKeep ? more : PRIMITIVE, values: [], more }, call),
        call,
      ),
    );
    trace.pass(mayKeep ? undefined : SEES_EFFECTS);
    trace.use(results, call, true);
    if (mayKeep) trace.escape(trace.heap.targets(results[0]), { kind: "given", at: call });
  });
  trace.use(operands, call, true);
}

/** What a call or a read gives. It keeps `kept`, and `tied` too unless it is a plain value. */
export function notedResult(
  trace: Trace,
  node: Node,
  noted: Use,
  receiver: Value,
  args: Value,
  kept: Value = [],
  tied: Value = [],
): Value {
  const { facts } = trace;
  const { result, resultType, returns, viewOf } = noted.note;
  const { type } = noted;
  const operands = union(receiver, args);
  if (resultType === null || !type || type.shape === "primitive") return PRIMITIVE;

  // Tests replace the functions that load such objects, too.
  if (facts.shapes.promisesMoreThanMemory(type)) {
    trace.escape(union(kept, tied), { kind: "given", at: node });
    return trace.unknown({ kind: "opaqueResult", at: node });
  }
  // An array of numbers, such as a shape, needs no owner.
  if (facts.shapes.isPlainArray(type) && !type.isEmpty)
    return [trace.make(node, "numbers", { kind: "array", shape: "array", isMany: true }, [[ANY_KEY, PRIMITIVE]])];
  if (result !== "owned" || returns || viewOf !== undefined)
    return dependentOf(trace, result === "view" && viewOf === undefined ? receiver : operands, node);

  const makeHandle = (handle: NonNullable<Thing["handle"]>, path: string, isMany: boolean, type?: TypeInfo): Value => {
    const { owns, records, tree, identity, keptByOwner } = handle.note;
    // The runtime finds out for itself what such an object is tied to.
    if (owns ?? records ?? tree ?? identity ?? keptByOwner) {
      trace.escape(operands, { kind: "given", at: node });
      return trace.unknown({ kind: "opaqueResult", at: node });
    }
    const { owner, parts, plain, duplicate } = handle.note;
    const fields = new Map<Key, Value>();
    fields.set(PARTS, union(kept, parts ? union(args, tied) : plain && duplicate ? [] : tied));
    // What finds its owner in the same way has the same owner, as a tree's cursor and its nodes do.
    const ownersOf = (operand: Thing): Value =>
      String(operand.handle?.note.owner) === String(owner) ? trace.heap.field(operand, NEEDS)! : [operand];
    if (owner) fields.set(NEEDS, union([], operands.flatMap(ownersOf)));
    const thing = trace.make(
      node,
      `${path} ${handle.name}`,
      handle.note.free
        ? { kind: "handle", handle, type, isMany }
        : { kind: "dependent", handle, type, isMany, reason: { kind: "dependent", at: node } },
      fields,
    );
    // The receiver may have kept what it made, as a model does its layers.
    if (noted.note.via && handle.note.free && !plain && noted.isOnObject) store(trace, receiver, PARTS, [thing], node);
    return [thing];
  };
  const build = (each: TypeInfo, path: string, isMany: boolean, depth: number): Value => {
    if (each.shape === "primitive") return PRIMITIVE;
    const handle = facts.shapes.handleOf(each);
    if (handle) return makeHandle(handle, path, isMany, each);
    const inner = facts.shapes.alternativesOf(each);
    if (inner)
      return union(
        [],
        inner.flatMap((part, index) => build(part, `${path}|${index}`, isMany, depth)),
      );
    const parts = depth < DEPTH ? facts.shapes.partsOf(each) : undefined;
    if (!parts) {
      const isData = each.shape === "object" && !facts.shapes.mayHoldHandle(each);
      return dependentOf(trace, isData ? kept : operands, node, path, isData && kept.length === 0);
    }
    const fields = parts.types.map(([key, part]): [Key, Value] => [
      key ?? (parts.kind === "array" ? REST : ANY_KEY),
      build(part, `${path}.${key}`, isMany || key === undefined, depth + 1),
    ]);
    const holder = trace.make(node, path, { kind: parts.kind, shape: parts.kind, isMany }, fields);
    if (parts.kind === "array") trace.heap.update(holder, { isDistinct: true });
    return [holder];
  };
  const corrected = resultType === undefined ? undefined : noted.notes.handles.get(resultType);
  const made = corrected ? makeHandle(corrected, "", false) : build(type, noted.name, false, 0);
  trace.allocate(made);
  return made;
}
