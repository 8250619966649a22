// Reads the `flow` of the platform's notes, which says where a call's operands go.
//
//   flow       [KIND:] STEP; STEP; …       KIND is that of the new object that the call gives, such as `array`
//   step       [GUARD:] PATH > PATH        a value moves; with `>>`, each of its properties does
//   guard      `given N`, `without N`, or `unless callback N`: about the argument at that position
//   path       a start, and then any number of suffixes
//   start      `this`, `result`, `N`, `N+` or `args`; `thrown`; `event`, the one that the first argument names, or
//              `events`, those of targets; `opaque`, a value of the platform's, `unknown`, which may be anything, or
//              `foreign`, where values are lost; and the new objects `pair`, `entry`, `promise`, `resolve` and `reject`
//   suffix     `[]` its items, `*` what iterating gives, `!` awaited, `~` flattened, `.name` a property, `{}` any
//              property, `{N}` the one that argument N names, `#` what it owns, `()` its result, and `(N)`, `(*)` or
//              `(this)` what it is called with
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isClosure, keyOf, unwrap } from "../../syntax.ts";
import { OPAQUE, UNKNOWN } from "./flags.ts";
import type { Place } from "./place.ts";
import type { ShapeKind } from "./shape.ts";
import type { CallFlow, Operations, Value } from "./operations.ts";

/** A call of the platform, with the syntax of its arguments up to the first spread. */
export interface PlatformCall extends CallFlow {
  nodes: readonly Node[];
}

export interface Path {
  start: string;
  suffixes: string[];
}

export interface FlowStep {
  guard?: [string, number];
  from: Path;
  to: Path;
  copies: boolean;
}

export interface Flow {
  kind: ShapeKind | "step" | undefined;
  steps: FlowStep[];
}

const parsed = new Map<string, Flow>();

function parsePath(text: string): Path {
  const [start, ...suffixes] = text.match(/^\w+\+?|\.[\w[\]]+?(?=$|[.(*!~#{]|\[\])|\[\]|\([^)]*\)|\{\d?\}|[*!~#]/g)!;
  return { start, suffixes };
}

export function parseFlow(text: string): Flow {
  let flow = parsed.get(text);
  if (flow !== undefined) return flow;
  const [, kind, rest] = /^(?:(\w+):)?(.*)$/.exec(text)!;
  const steps = rest.split(";").flatMap((step): FlowStep[] => {
    const match = /^\s*(?:([a-z ]+) (\d): )?(\S+) (>>?) (\S+)$/.exec(step);
    if (match === null) return [];
    const [, guard, position, from, arrow, to] = match;
    return [
      {
        guard: guard ? [guard, Number(position)] : undefined,
        from: parsePath(from),
        to: parsePath(to),
        copies: arrow === ">>",
      },
    ];
  });
  parsed.set(text, (flow = { kind: kind as Flow["kind"], steps }));
  return flow;
}

/** The values that are emitted as events, by name. */
export class Events {
  readonly #graph: Operations;
  readonly #named = new Map<string, Place>();

  constructor(graph: Operations) {
    this.#graph = graph;
  }

  /** An event whose name is computed may be any. */
  #place(name: string): Place {
    if (!this.#named.has(name)) this.#named.set(name, this.#graph.place());
    return this.#named.get(name)!;
  }

  emitted(name: string | undefined): Place[] {
    return [this.#place(name === undefined ? "unknown" : `named ${name}`)];
  }

  heard(name: string | undefined): Place[] {
    if (name !== undefined) return [this.#place(`named ${name}`), this.#place("unknown")];
    this.#graph.later(() => this.#named.forEach((place, key) => key !== "targets" && place.flowTo(this.#place("all"))));
    return [this.#place("all")];
  }

  get targets(): Place {
    return this.#place("targets");
  }
}

export function applyFlow(graph: Operations, events: Events, text: string, call: PlatformCall): void {
  new Application(graph, events, call).apply(parseFlow(text));
}

class Application {
  readonly #graph: Operations;
  readonly #events: Events;
  readonly #call: PlatformCall;
  /** The places that paths have led to, and the calls that they have made, by the text so far. */
  readonly #places = new Map<string, Value>();
  readonly #calls = new Map<Place, Required<CallFlow>>();
  /** Holds the new object alone. The call's own place may have others, if its callee is not always this one. */
  #result: Value;

  constructor(graph: Operations, events: Events, call: PlatformCall) {
    this.#graph = graph;
    this.#events = events;
    this.#call = call;
  }

  apply({ kind, steps }: Flow): void {
    const graph = this.#graph;
    const result = (this.#result = graph.place());
    result.flowTo(this.#call.result);
    if (kind === "step") {
      // An asynchronous iterator gives a promise of the same record.
      const record = graph.shape("record", result);
      this.#call.self?.onShape((shape) => {
        if (!shape.root.isAsync) return;
        const promise = graph.shape("promise", this.#call.result);
        promise.at("items").addShape(record);
      });
      graph.derive(this.#call.self, this.#call.result);
    } else if (kind !== undefined) graph.shape(kind, result);
    for (const { guard, from, to, copies } of steps) {
      if (guard !== undefined && !this.#holds(...guard)) continue;
      if (!this.#isGiven(from) || !this.#isGiven(to)) continue;
      for (const value of this.#read(from)) {
        if (copies) for (const target of this.#read(to)) graph.copy(value, target);
        else this.#write(to, value);
      }
    }
  }

  #isGiven({ start }: Path): boolean {
    return !/^\d$/.test(start) || this.#call.args[Number(start)] !== undefined || this.#call.rest !== undefined;
  }

  #holds(guard: string, position: number): boolean {
    const node = this.#call.nodes.at(position);
    if (guard === "given")
      return node === undefined ? this.#call.rest !== undefined : unwrap(node).kind !== ts.SyntaxKind.NullKeyword;
    return node === undefined || (guard === "unless callback" && !isClosure(unwrap(node)));
  }

  #keyAt(position: number): string | undefined {
    const node = this.#call.nodes.at(position);
    return node !== undefined && ts.isStringLiteralLikeNode(node) ? keyOf(node) : undefined;
  }

  #start(start: string, writes: boolean): Value[] {
    const { self, args, rest } = this.#call;
    const graph = this.#graph;
    if (start === "this") return [self];
    if (start === "result") return [this.#result];
    if (start === "thrown") return [graph.thrown];
    if (start === "events") return [this.#events.targets];
    if (start === "event") return this.#events[writes ? "emitted" : "heard"](this.#keyAt(0));
    if (start === "args" || start.endsWith("+")) return [...args.slice(parseInt(start) || 0), rest];
    if (/^\d/.test(start)) return [Number(start) < args.length ? args[Number(start)] : rest];
    if (!this.#places.has(start)) this.#places.set(start, this.#make(start));
    return [this.#places.get(start)];
  }

  #make(name: string): Place {
    const graph = this.#graph;
    const place = graph.place();
    if (name === "opaque") place.add(OPAQUE);
    else if (name === "unknown") place.add(UNKNOWN);
    else if (name === "foreign") graph.escape(place, OPAQUE);
    else if (name === "pair" || name === "entry") graph.shape(name === "pair" ? "array" : "record", place);
    else if (name === "promise") graph.shape("promise", place);
    else {
      const given = graph.shape("function", place).parameters.field("0");
      if (name === "reject") given.flowTo(graph.thrown);
      else graph.addItem(this.#places.get("promise") ?? this.#result, given);
    }
    return place;
  }

  /** The one call of `callee` that the flow makes. */
  #callOf(callee: Place): Required<CallFlow> {
    let operands = this.#calls.get(callee);
    if (operands === undefined) {
      const [self, rest, result, ...args] = Array.from({ length: 7 }, () => this.#graph.place());
      this.#calls.set(callee, (operands = { self, args, rest, result }));
      this.#graph.call(callee, operands);
    }
    return operands;
  }

  #read({ start, suffixes }: Path, writes = false): Value[] {
    return this.#start(start, writes).map((first, index) => {
      let text = `${start} ${index}`;
      let value = first;
      for (const suffix of suffixes) {
        text += suffix;
        if (!this.#places.has(text)) this.#places.set(text, value && this.#follow(value, suffix));
        value = this.#places.get(text);
      }
      return value;
    });
  }

  #follow(value: Place, suffix: string): Value {
    const graph = this.#graph;
    if (suffix === "()") return this.#callOf(value).result;
    const result = graph.place();
    if (suffix === "[]") graph.itemsInto(value, result);
    else if (suffix === "*") graph.iterateInto(value, result);
    else if (suffix === "!") graph.awaitInto(value, result);
    else if (suffix === "~") graph.flattenInto(value, result);
    else if (suffix === "(*)") value.onShape((shape) => shape.parameters.at("read").flowTo(result));
    else graph.load(value, this.#keyOf(suffix), result);
    return result;
  }

  #keyOf(suffix: string): string | undefined {
    return suffix.startsWith(".") ? suffix.slice(1) : suffix === "{}" ? undefined : this.#keyAt(Number(suffix[1]));
  }

  #write({ start, suffixes }: Path, value: Value): void {
    const graph = this.#graph;
    const last = suffixes.at(-1);
    for (const base of this.#read({ start, suffixes: suffixes.slice(0, -1) }, true)) {
      if (base === undefined || value === undefined) continue;
      if (last === undefined) value.flowTo(base);
      else if (last === "[]") graph.addItem(base, value);
      else if (last === "#") base.onShape((shape) => shape.own(value));
      else if (last === "()") {
        if (start === "result") base.onShape((shape) => value.flowTo(shape.at("result")));
      } else if (!last.startsWith("(")) graph.store(base, this.#keyOf(last), value);
      else {
        const { self, args, rest } = this.#callOf(base);
        value.flowTo(last === "(this)" ? self : last === "(*)" ? rest : args[Number(last[1])]);
      }
    }
  }
}
