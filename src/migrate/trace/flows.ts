// Moves values as the `flow` of a platform's note says, for the calls that work on collections and records.
import type { Node } from "typescript/ast";
import { type FlowStep, parseFlow, type Path } from "../../compiler/classify/flow/platform.ts";
import type { ShapeKind } from "../../compiler/classify/flow/shape.ts";
import type { Noted } from "../../compiler/classify/members.ts";
import { isAccess, unwrap } from "../../compiler/syntax.ts";
import type { MemberNote } from "../../notes/define.ts";
import type { Call } from "./calls.ts";
import { type Arguments, callValue, operandsOf } from "./functions.ts";
import {
  ANY_KEY,
  CONTENT,
  isList,
  isModelled,
  type Key,
  type Category,
  NEEDS,
  PRIMITIVE,
  REST,
  type Thing,
  union,
  type Value,
} from "./heap.ts";
import { distinctList, empty, findByKey, forgetOrder, lengthOf, removeByKey, startWalk, takeOut } from "./elements.ts";
import { notedArguments } from "./library.ts";
import { anyTimes, either, inTurn, withTemporaries } from "./paths.ts";
import { iterate } from "./patterns.ts";
import { elementOf, load, store } from "./places.ts";
import { together } from "./promises.ts";
import type { Trace } from "./trace.ts";
import { visitsOf } from "./visits.ts";
import { isJoined } from "./waiting.ts";

const KINDS: Record<string, Category | undefined> = {
  array: "array",
  set: "array",
  iterator: "array",
  map: "map",
  record: "record",
};

/** The paths that have a meaning here. */
const KNOWN_PATH = /^(this|result|pair|args|\d\+|\d(\((\d|\*|this|)\))?)(\[\]|\{\}|[*~#])*$/;

export function canTraceFlow(text: string): boolean {
  const { kind, steps } = parseFlow(text);
  const isKnown = ({ start, suffixes }: Path): boolean => KNOWN_PATH.test(start + suffixes.join(""));
  return (!kind || kind in KINDS) && steps.every(({ from, to, copies }) => !copies && isKnown(from) && isKnown(to));
}

export function traceFlow(trace: Trace, call: Call, noted: Noted, args: Arguments): Value {
  const run = (): Value => new FlowTrace(trace, call, noted, args).run();
  return isJoined(trace.facts, trace.frame, call) ? together(trace, call, run) : run();
}

const isCalled = ({ suffixes }: Path): boolean => suffixes[0]?.startsWith("(");

const ANY_KEYS: { from: Key; to: Key } = { from: ANY_KEY, to: ANY_KEY };

class FlowTrace {
  readonly #trace: Trace;
  readonly #call: Call;
  readonly #name: string;
  readonly #note: MemberNote;
  readonly #args: Arguments;
  /** A variable of the model that holds the call's result. */
  readonly #result: Thing;
  readonly #pair: Thing;
  /** What the callback gave last. */
  #returned: Value = [];
  /** The new object that the call gives, if it makes one. */
  readonly #made: Thing | undefined;
  /** Where the current pass of the callback reads an element, and where it writes its result. */
  #keys = ANY_KEYS;
  /** The element of the current pass, if it is singled out. */
  #element: Value | undefined;
  /** How many elements the passes so far have put in the new array, if that is known. */
  #count: number | undefined = 0;

  constructor(trace: Trace, call: Call, { name, note }: Noted, args: Arguments) {
    this.#trace = trace;
    this.#call = call;
    this.#name = name;
    this.#note = note;
    this.#args = args;
    const shape = parseFlow(note.flow!).kind as ShapeKind | undefined;
    const kind = shape && KINDS[shape];
    this.#made = kind && trace.make(call, "made", { kind, shape });
    if (this.#made) trace.heap.update(this.#made, { isDistinct: true });
    this.#result = trace.make(call, "result", { kind: "variable" }, [[CONTENT, this.#made ? [this.#made] : PRIMITIVE]]);
    const isEntry = name.endsWith("Map.entries");
    this.#pair = trace.make(
      call,
      "pair",
      { kind: "array", isMany: true, isEntry },
      isEntry ? [[NEEDS, args.receiver]] : [],
    );
    trace.temporaries.push([this.#result, this.#pair]);
  }

  run(): Value {
    const trace = this.#trace;
    const steps = parseFlow(this.#note.flow!).steps.filter((step) => this.#applies(step));
    const moves = steps.filter(({ from, to }) => !isCalled(from) && !isCalled(to));
    const { receiver, values, more } = this.#args;
    const isOnce =
      !more && (this.#is("push", "unshift") ? values.length === 1 : this.#is("set") && !values[0]?.some(isModelled));
    const move = (): void => {
      const isCopy = this.#is("filter", "slice", "toSorted", "toReversed", "values") && distinctList(trace, receiver);
      for (const { from, to } of moves) this.#write(to, this.#read(from), isOnce);
      if (isCopy) trace.heap.update(this.#made!, { isDistinct: true });
    };
    // A call that needs the runtime may move an array's elements.
    if (this.#note.via && this.#note.via !== "iteratorOf") forgetOrder(trace, receiver, this.#is("copyWithin"));
    const shortened = this.#is("pop", "shift") && distinctList(trace, receiver);
    if (shortened) return union(takeOut(trace, shortened, this.#call), PRIMITIVE);
    const map = this.#name.includes("Map.") ? distinctList(trace, receiver) : undefined;
    const key = this.#call.arguments?.[0];
    if (map && this.#is("get"))
      return union(findByKey(trace, map, load(trace, [map], ANY_KEY), key, this.#call), PRIMITIVE);
    if (map && this.#is("set", "delete")) removeByKey(trace, map, key);
    if (this.#is("clear")) empty(trace, receiver);
    move();
    const callback = steps.flatMap(({ from, to }) => [from, to]).find(isCalled)?.start;
    if (callback !== undefined) {
      const isFold = notedArguments(this.#note, this.#args).some(([, each]) => each.callback?.result === "latest");
      const pass = (from: Key, to: Key): void => {
        this.#keys = { from, to };
        withTemporaries(trace, this.#call, () => this.#callBack(callback, steps, isFold));
        this.#keys = ANY_KEYS;
        this.#element = undefined;
        // The callback may have added to the collection.
        if (!isFold) move();
      };
      const { count, isExact } = visitsOf(trace, this.#call, this.#name, this.#args);
      inTurn(trace, this.#call, count, (index) => {
        if (!isExact() && this.#is("flatMap")) this.#count = undefined;
        const visit = (): void => pass(String(index), String(index));
        either(trace, isExact() ? [visit] : [visit, () => {}]);
      });
      if (!isExact()) {
        const meetsOnce = this.#is("map", "flatMap", "forEach", "reduce") && (!isFold || values.length > 1);
        const walk = meetsOnce && count === 0 ? startWalk(trace, receiver, this.#call) : undefined;
        this.#count = undefined;
        anyTimes(trace, this.#call, () => {
          this.#element = walk?.(this.#read({ start: "this", suffixes: ["[]"] }));
          pass(ANY_KEY, count > 0 ? REST : ANY_KEY);
        });
      } else if (this.#made && moves.length === 0)
        trace.heap.update(this.#made, { length: this.#is("flatMap") ? this.#count : count });
    }
    trace.hold(operandsOf(this.#args), this.#call);
    return load(trace, [this.#result], CONTENT);
  }

  /** Whether the call is one of these methods of an array, a Set or a Map. */
  #is(...methods: string[]): boolean {
    return methods.includes(/^(?:Readonly)?(?:Array|Set|Map)\.(\w+)$/.exec(this.#name)?.[1] ?? "");
  }

  #applies({ guard, from, to }: FlowStep): boolean {
    const { values, more } = this.#args;
    const mayBeGiven = (position: number): boolean => more !== undefined || position < values.length;
    if ([from, to].some(({ start }) => /^\d$/.test(start) && !mayBeGiven(Number(start)))) return false;
    if (!guard) return true;
    const [word, position] = guard;
    if (word === "given") return mayBeGiven(position);
    const value = values.at(position);
    return !value || (word === "unless callback" && value.some(({ kind }) => kind !== "function"));
  }

  #callBack(position: string, steps: FlowStep[], isFold: boolean): void {
    const trace = this.#trace;
    const given = (...slots: string[]): Value => {
      const sources = steps.filter(({ to }) => to.start === position && slots.includes(to.suffixes[0]));
      const value = union(
        [],
        sources.flatMap(({ from }) => this.#read(from)),
      );
      return value.length > 0 ? value : PRIMITIVE;
    };
    const args: Arguments = {
      receiver: given("(this)"),
      values: [0, 1, 2, 3].map((index) => given(`(${index})`, "(*)")),
    };
    if (trace.facts.isGivenPlatformFunction(this.#call)) {
      trace.escape(args.values[0], { kind: "given", at: this.#call });
      this.#returned = trace.unknown({ kind: "opaqueResult", at: this.#call });
    } else this.#returned = callValue(trace, this.#start(position), args, this.#call);
    if (isFold) trace.heap.setField(this.#result, CONTENT, []);
    if (this.#is("flatMap")) return this.#append();
    for (const { from, to } of steps) if (isCalled(from) && !isCalled(to)) this.#write(to, this.#read(from), true);
  }

  /** Adds what the callback of `flatMap` gave, by position for as long as the positions are known. */
  #append(): void {
    const trace = this.#trace;
    const length = lengthOf(trace, this.#returned);
    if (this.#count === undefined || length === undefined) {
      this.#count = undefined;
      return store(trace, [this.#made!], ANY_KEY, [...trace.heap.reach(this.#returned, isList)], this.#call);
    }
    for (let index = 0; index < length; index++)
      store(trace, [this.#made!], String(this.#count++), load(trace, this.#returned, String(index)), this.#call, true);
  }

  #start(start: string): Value {
    const { receiver, values, more = [] } = this.#args;
    if (start === "this") return receiver;
    if (start === "pair") return [this.#pair];
    if (start === "result") return load(this.#trace, [this.#result], CONTENT);
    if (start === "args" || start.endsWith("+")) return union(more, values.slice(parseInt(start) || 0).flat());
    return values.at(Number(start)) ?? more;
  }

  /** The expression that a path starts from. */
  #nodeOf(start: string): Node {
    const callee = unwrap(this.#call.expression);
    return (
      (start === "this" && isAccess(callee) ? callee.expression : this.#call.arguments?.[Number(start)]) ?? this.#call
    );
  }

  #read({ start, suffixes }: Path): Value {
    const trace = this.#trace;
    let value = this.#start(start);
    for (const suffix of suffixes) {
      const objects = value.filter(({ kind }) => kind !== "primitive");
      if (suffix === "()") value = this.#returned;
      else if (suffix === "*") value = elementOf(trace, iterate(trace, value, this.#nodeOf(start)), this.#call);
      else if (suffix === "~") value = [...trace.heap.reach(value, isList)];
      else if (start === "this" && this.#element) value = this.#element;
      else value = load(trace, objects, start === "this" ? this.#keys.from : ANY_KEY);
    }
    return value;
  }

  #write({ start, suffixes }: Path, value: Value, isOnce: boolean): void {
    const trace = this.#trace;
    if (suffixes.length === 0) {
      const old = trace.heap.field(this.#result, CONTENT) ?? [];
      return trace.heap.setField(this.#result, CONTENT, union(old, value));
    }
    const holders = this.#read({ start, suffixes: suffixes.slice(0, -1) }).filter(({ kind }) => kind !== "primitive");
    // An array's entry has an index in its first place.
    const key = start === "pair" && this.#name.endsWith("Array.entries") ? "1" : this.#keys.to;
    store(trace, holders, suffixes.at(-1) === "#" ? NEEDS : key, value, this.#call, isOnce);
  }
}
