// The flows of calls: to the project's own functions, to functions with notes, and to opaque code.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Argument, MemberNote } from "../../../notes/define.ts";
import * as syntax from "../../syntax.ts";
import type { Types } from "../../types/queries.ts";
import type { Members, Noted } from "../members.ts";
import { isHeldToType } from "../silenced.ts";
import { isPrimitive, type TypeFacts } from "../type-facts.ts";
import { COUNTED, FOREIGN, HELD, LIBRARY, OPAQUE, NOT_PLAIN, READS_THIS, UNKNOWN } from "./flags.ts";
import type { Place } from "./place.ts";
import type { ShapeKind } from "./shape.ts";
import { appended } from "./lists.ts";
import type { Modules } from "./modules.ts";
import type { Key, Value } from "./operations.ts";
import type { Places } from "./places.ts";
import { applyFlow, type Events, type PlatformCall } from "./platform.ts";

/** The property that an access names. An index counts as computed. */
export function accessKey(node: syntax.AccessNode): Key {
  const name = syntax.memberName(node);
  return name === undefined || /^\d+$/.test(name) ? undefined : name;
}

export function isRequire(call: Node, places: Places): call is ts.CallExpression {
  if (!ts.isCallExpression(call) || call.arguments.length !== 1) return false;
  const { expression } = call;
  if (!ts.isIdentifier(expression) || expression.text !== "require") return false;
  // An ES module makes its own with `createRequire`, and a UMD wrapper passes the real one on.
  return places.fileOf(call).bindings.get(expression)?.kind !== "function";
}

const keepOf = (argument: Argument | undefined): string | undefined =>
  typeof argument === "object" ? argument.keep : argument;

/** What all the code of one graph shares. */
export interface Surroundings {
  types: Types;
  facts: TypeFacts;
  members: Members;
  modules: Modules;
  events: Events;
  /** The reads in which opaque code is taken to give a number. */
  numbers: ReadonlySet<Node>;
}

/** Puts copies of helpers in the place of what a callee or a base class holds. */
export interface Reach {
  callee(call: syntax.CallNode, place: Place): Place;
  base(node: syntax.ClassNode, place: Place): Place;
}

export class Calls {
  readonly #places: Places;
  readonly #types: Types;
  readonly #facts: TypeFacts;
  readonly #members: Members;
  readonly #modules: Modules;
  readonly #events: Events;
  readonly #reach: Reach | undefined;

  constructor(places: Places, { types, facts, members, modules, events }: Surroundings, reach?: Reach) {
    this.#places = places;
    this.#types = types;
    this.#facts = facts;
    this.#members = members;
    this.#modules = modules;
    this.#events = events;
    this.#reach = reach;
  }

  #operands(node: syntax.CallNode): PlatformCall {
    const places = this.#places;
    const all = syntax.argumentsOf(node);
    const spread = all.findIndex(ts.isSpreadElement);
    const nodes = spread < 0 ? all : all.slice(0, spread);
    const rest = spread < 0 ? undefined : places.graph.place();
    for (const each of all.slice(nodes.length)) {
      if (ts.isSpreadElement(each)) places.graph.iterateInto(places.of(each.expression), rest);
      else places.of(each)?.flowTo(rest);
    }
    const args = nodes.map((each) => places.of(each));
    if (ts.isTaggedTemplateExpression(node)) args.unshift(undefined);
    return { nodes, args, rest, result: places.of(node) };
  }

  /** `base` gives the class that a `super(…)` goes to. */
  connect(node: syntax.CallNode, base: (call: Node) => Value): void {
    const places = this.#places;
    const { graph } = places;
    const target = syntax.unwrap(syntax.calleeOf(node));
    const call = this.#operands(node);
    if (target.kind === K.ImportKeyword)
      return this.#modules.load(call.nodes[0]).flowTo(graph.shape("promise", call.result).at("items"));
    if (isRequire(node, places)) return this.#modules.load(call.nodes[0]).flowTo(call.result);
    const callee = target.kind === K.SuperKeyword ? base(node) : places.of(target);
    const reached = callee && (this.#reach?.callee(node, callee) ?? callee);
    const noted = this.#members.noteOfNode(node);
    if (target.kind === K.SuperKeyword) Object.assign(call, { self: places.of(target), result: places.of(target) });
    else if (node.kind === K.NewExpression) {
      call.self = graph.place();
      reached?.onShape((shape) => shape.kind === "function" && shape.field("prototype").flowTo(call.self));
      call.self.flowTo(call.result);
    } else if (syntax.isAccess(target)) call.self = places.of(target.expression);

    graph.callKnown(reached, { ...call, self: this.#receiverOf(target, callee, call.self) });
    // A Proxy's target and traps are given whatever anyone gives the Proxy, by calls that the graph does not show.
    if (node.kind === K.NewExpression && this.#isGlobal(target, "Proxy"))
      for (const each of call.args) this.giveAway(each);
    let applied: MemberNote[] | undefined;
    const apply = (note: MemberNote): void => {
      if (applied?.includes(note)) return;
      applied = appended(applied, note);
      this.#connectPlatform(note, call);
    };
    if (syntax.isAccess(target) && node.kind !== K.NewExpression) this.#connectMethod(target, call, apply, noted);
    this.#connectBorrowedMethod(target, call);
    if (noted === undefined) {
      const result = this.givesPrimitive(node, target) ? undefined : call.result;
      graph.callUnseen(callee, { ...call, self: node.kind === K.NewExpression ? undefined : call.self, result });
      // A class that may be a library's may call the methods of a record that it is given.
      if (node.kind === K.NewExpression)
        result?.onBits((bits) => {
          if (bits & FOREIGN && bits & COUNTED) for (const each of call.args) graph.escapeToLibrary(callee, each);
        });
    } else if (this.#members.isLibrary(noted)) this.#connectLibrary(node, noted, call);
    else apply(noted.note);
  }

  #isGlobal(node: Node, name: string): boolean {
    return ts.isIdentifier(node) && node.text === name && !this.#places.fileOf(node).bindings.has(node);
  }

  /** In `module.f()`, `f` seldom reads `this`. If the module flowed there anyway, all of its exports could escape. */
  #receiverOf(target: Node, callee: Value, self: Value): Value {
    if (!syntax.isAccess(target) || self === undefined) return self;
    const { declaration, kind } = this.#places.fileOf(target).bindings.get(target.expression) ?? {};
    const initializer = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
    const isModule =
      declaration?.kind === K.NamespaceImport ||
      (initializer !== undefined && isRequire(initializer, this.#places)) ||
      this.#isGlobal(target.expression, "exports");
    const mayBeNamespace = kind === "import" || declaration?.kind === K.ModuleDeclaration;
    if (!isModule && !mayBeNamespace) return self;
    const needed = this.#places.graph.place();
    // The name may stand for a class or any other object too, so only a namespace's shape is held back.
    if (!isModule) {
      self.onBits(() => needed.add(self.flags));
      self.onShape((shape) => shape.kind !== "module" && needed.addShape(shape));
    }
    callee?.onBits((bits) => bits & READS_THIS && self.flowTo(needed));
    return needed;
  }

  /**
   * Whether opaque code is sure to give a primitive here. In JavaScript, only a declaration from outside can say so.
   */
  givesPrimitive(node: Node, from: Node): boolean {
    if (!isPrimitive(this.#types.typeOf(node))) return false;
    const type = this.#types.typeOf(from);
    return (
      isHeldToType(this.#places.fileOf(node), node) ||
      isPrimitive(type) ||
      (type?.declared ?? type?.parts.at(-1)?.declared)?.origin.kind === "outside"
    );
  }

  /** Connects the platform's method of this name, for each kind of object that the receiver may be. */
  #connectMethod(
    target: syntax.AccessNode,
    call: PlatformCall,
    apply: (note: MemberNote) => void,
    noted: Noted | undefined,
  ): void {
    const name = accessKey(target);
    let seen: ShapeKind[] | undefined;
    call.self?.onShape(({ kind }) => {
      if (seen?.includes(kind) || kind === "module") return;
      seen = appended(seen, kind);
      const note = name === undefined ? undefined : this.#members.noteOnKind(kind, name)?.note;
      if (note !== undefined) apply(note);
      // A method that has no note may do anything.
      else if (kind !== "record" && kind !== "function")
        this.#places.graph.callUnseen(this.#places.graph.flagged(OPAQUE), call);
    });
    // Strings and regular expressions have no places, so their methods that give objects are known by name.
    if (/^(split|match|matchAll|exec)$/.test(name ?? "")) call.result?.add(OPAQUE);
    // An emitter that has no type is known by the names of its methods.
    const listens = noted === undefined && name !== undefined ? this.#members.noteByName(name) : undefined;
    if (listens !== undefined) call.self?.onBits((bits) => bits & OPAQUE && apply(listens));
  }

  /** `Array.prototype.slice.call(list)` makes what `list.slice()` does. */
  #connectBorrowedMethod(target: Node, { nodes, args, rest, result }: PlatformCall): void {
    if (!syntax.isAccess(target) || accessKey(target) !== "call") return;
    const method = syntax.unwrap(target.expression);
    const flow = syntax.isAccess(method) ? this.#members.noteAt("call", method)?.note.flow : undefined;
    if (flow === undefined || args.length === 0) return;
    const call = { nodes: nodes.slice(1), self: args[0], args: args.slice(1), rest, result };
    applyFlow(this.#places.graph, this.#events, flow, call);
  }

  #connectPlatform(note: MemberNote, call: PlatformCall): void {
    const { graph } = this.#places;
    if (note.flow !== undefined) return applyFlow(graph, this.#events, note.flow, call);
    if (note.result === "view" || note.viewOf !== undefined) {
      call.result?.add(OPAQUE);
      return this.#connectView(note, call);
    }
    const onlyLooks = Object.keys(note).every((word) => /^(lingers|refuse|observes|replaceable)$/.test(word));
    if (onlyLooks) call.result?.add(OPAQUE);
    else graph.callUnseen(graph.flagged(OPAQUE), call);
  }

  #connectView({ viewOf }: MemberNote, { self, args, result }: PlatformCall): void {
    (viewOf === undefined ? self : args[viewOf])?.onBits((bits) => bits & OPAQUE && result?.add(bits & HELD));
  }

  #connectLibrary(node: syntax.CallNode, noted: Noted, call: PlatformCall): void {
    const { graph } = this.#places;
    const { note } = noted;
    const { result, self } = call;
    this.connectResult(node, noted, self, result);
    if (note.viewOf !== undefined) this.#connectView(note, call);
    const passesOn = note.result === "borrowed";
    const operands: [Value, Argument | undefined][] = [
      [self, note.receiver],
      ...[...call.args, call.rest].map((each, index): [Value, Argument | undefined] => [
        each,
        note.args?.[index] ?? note.rest,
      ]),
    ];
    const given = graph.flagged(OPAQUE | LIBRARY);
    for (const [operand, argument] of operands) {
      const keep = keepOf(argument);
      if (keep === "keptByResult" || keep === "freedByResult") operand?.feed(result);
      if (operand === self) continue;
      if (note.holds !== undefined || /^(kept|collected|changed)/.test(keep ?? "")) graph.escape(operand, OPAQUE);
      if (passesOn) operand?.flowTo(result);
      const returned = passesOn ? result : graph.place();
      graph.callKnown(operand, { args: [], rest: given, result: returned });
      // The runtime takes a callback with no mark for foreign code that keeps its arguments, so this one needs a mark.
      if (typeof note.via === "function" || (typeof argument === "object" && argument.callback !== undefined))
        operand?.onShape((shape) => shape.kind === "function" && shape.at("traffic").add(COUNTED));
    }
    // An options object may have callbacks too.
    for (const options of call.nodes.map(syntax.unwrap).filter(ts.isObjectLiteralExpression)) {
      const [fields, inner] = [graph.place(), graph.place()];
      this.#places.of(options)?.onShape((shape) => shape.at("read").flowTo(fields));
      fields.onShape((shape) => shape.kind === "record" && shape.at("read").flowTo(inner));
      for (const each of [fields, inner]) graph.callKnown(each, { args: [], rest: given });
    }
    if (passesOn && note.manual === undefined && !call.nodes.some(syntax.isClosure)) result?.add(UNKNOWN);
  }

  /** What a library's call or property gives, by its type and its note. */
  connectResult(node: Node, { note, notes }: Noted, receiver: Value, result: Value): void {
    const type = this.#types.typeOf(node);
    const corrected = typeof note.resultType === "string" ? notes.handles.get(note.resultType) : undefined;
    if (isPrimitive(type) && corrected === undefined) return;
    if (note.resultType === null) result?.add(OPAQUE);
    else if (corrected !== undefined) result?.add(OPAQUE | LIBRARY | COUNTED | (corrected.note.plain ? 0 : NOT_PLAIN));
    else if (note.result === "view") {
      result?.add(OPAQUE | COUNTED);
      receiver?.feed(result);
    } else result?.add(this.#facts.flagsOfResult(type) | (note.returns === undefined ? 0 : LIBRARY));
  }

  /** A component, a decorator or the like is given to code that the graph does not show. */
  giveAway(value: Place | undefined): void {
    this.#places.graph.escape(value, OPAQUE | FOREIGN);
  }
}
