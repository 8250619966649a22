// Which fields and elements the whole project leaves alone once they are filled. What is read from such a steady
// place lives as long as its holder does, whatever code runs meanwhile.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { accessKey } from "./flow/calls.ts";
import { memberKey } from "./flow/definitions.ts";
import { OPAQUE, type Shape } from "./flow/graph.ts";
import type { Key, Value } from "./flow/operations.ts";

/** The entry points of the platform's array methods that never let go of an element. */
const KEEPING = new Set<unknown>([undefined, "push", "unshift", "iteratorOf"]);

export class Overwrites {
  readonly #analysis: Analysis;
  /** How often each key of a shape may be stored to. A computed key may be any. */
  readonly #stores = new Map<Shape, Map<Key, number>>();
  /** The names that are stored to in objects which the graph cannot tell. */
  readonly anywhere = new Set<Key>();
  /** Some call changes an object that it does not name. */
  #isBlind = false;

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
    for (const source of analysis.near) {
      const { nodes, units } = analysis.scopes.get(source)!;
      for (const node of nodes.keys()) this.#visit(node);
      for (const { args } of units.values())
        if (args !== undefined) this.#store(analysis.places.ofBinding(args), undefined);
    }
  }

  /** Whether `holder[key]` is steady. With no key, that is asked of all its elements. */
  isSteady(holder: Node, key: Key): boolean {
    const { places, accessorNames, usesQualifiers } = this.#analysis;
    const { flags = OPAQUE, shapes = [] } = places.of(holder) ?? {};
    // A qualified field need not own its value.
    if (usesQualifiers || this.#isBlind || flags & OPAQUE || shapes.length === 0) return false;
    if (key !== undefined && (this.anywhere.has(key) || accessorNames.has(key) || accessorNames.has(""))) return false;
    return shapes.every(({ root }) => {
      const stores = this.#stores.get(root);
      if (root.kind !== (key === undefined ? "array" : "record") || root.bitsOf("escaped") !== 0) return false;
      return !stores?.has(undefined) && (stores?.get(key ?? "length") ?? 0) <= (key === undefined ? 0 : 1);
    });
  }

  #store(holder: Value, key: Key, times = Infinity): void {
    if (key !== undefined && (holder?.flags ?? OPAQUE) & OPAQUE && times > 1) this.anywhere.add(key);
    for (const { root } of holder?.shapes ?? []) {
      const stores = this.#stores.get(root) ?? this.#stores.set(root, new Map()).get(root)!;
      stores.set(key, (stores.get(key) ?? 0) + times);
    }
  }

  #visit(node: Node): void {
    const { places } = this.#analysis;
    if (syntax.isAccess(node)) {
      if (syntax.isTarget(node) || syntax.rewrap(node).parent.kind === K.DeleteExpression)
        this.#store(places.of(node.expression), accessKey(node), this.#timesOf(node));
    } else if (syntax.isCall(node)) this.#call(node);
    else if (syntax.isClass(node)) {
      const parameters = node.members.flatMap((each) => (ts.isConstructorDeclaration(each) ? each.parameters : []));
      // A field with no value of its own is defined without a store.
      const fields = node.members.filter(ts.isPropertyDeclaration).filter((each) => each.initializer !== undefined);
      for (const { name } of [...parameters.filter(syntax.isParameterProperty), ...fields])
        this.#store(places.instances.get(node), memberKey(name), this.#constructions(node));
    }
  }

  /** A statement of a constructor's own body runs once for each object. */
  #timesOf(target: syntax.AccessNode): number {
    const statement = target.parent.parent;
    const owner = ts.isExpressionStatement(statement) ? statement.parent.parent : undefined;
    const isOnce = owner?.kind === K.Constructor && target.expression.kind === K.ThisKeyword;
    return isOnce ? this.#constructions(owner.parent as syntax.ClassNode) : Infinity;
  }

  /** A base class that returns an object can have that one constructed again. */
  #constructions(node: syntax.ClassNode): number {
    const base = this.#analysis.places.of(syntax.baseOf(node));
    return base?.shapes?.some((shape) => shape.bitsOf("result") !== 0) ? Infinity : 1;
  }

  #call(call: syntax.CallNode): void {
    const { places, members } = this.#analysis;
    const target = syntax.unwrap(syntax.calleeOf(call));
    if (members.noteOfNode(call)?.note.via === "changeProperties") {
      const first = syntax.argumentsOf(call).at(0);
      this.#isBlind ||= first !== undefined && ts.isSpreadElement(first);
      this.#store(places.of(first), undefined);
    }
    const receiver = syntax.isAccess(target) ? places.of(target.expression) : undefined;
    if (!receiver?.shapes?.some(({ kind }) => kind === "array")) return;
    const note = members.noteOnKind("array", syntax.memberName(target as syntax.AccessNode) ?? "")?.note;
    if (!KEEPING.has(note?.via)) this.#store(receiver, "length");
  }
}
