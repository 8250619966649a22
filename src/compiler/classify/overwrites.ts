// Which fields and elements the whole project leaves alone once they are filled. What is read from such a steady
// place lives as long as its holder does, whatever code runs meanwhile.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { accessKey } from "./flow/calls.ts";
import { memberKey } from "./flow/definitions.ts";
import { OPAQUE } from "./flow/flags.ts";
import type { Shape } from "./flow/shape.ts";
import type { Key, Value } from "./flow/operations.ts";

/** The entry points of the platform's array methods that never let go of an element. */
const KEEPING = new Set<unknown>([undefined, "push", "unshift", "iteratorOf"]);

export class Overwrites {
  readonly #analysis: Analysis;
  /** How often each key of a shape may be stored to. A computed key may be any. */
  readonly #stores = new Map<Shape, Map<Key, number>>();
  /** The names that are stored to in objects which the graph cannot tell. */
  readonly anywhere = new Set<Key>();

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
    const { places } = analysis;
    for (const source of analysis.near) {
      const { nodes, declared } = analysis.scopes.get(source)!;
      const isManual = syntax.isManualFile(source);
      for (const node of nodes.keys()) {
        this.#visit(node);
        // What manual code makes or fills need not own its values.
        if (isManual) for (const place of [places.of(node), places.instances.get(node)]) this.#store(place, undefined);
      }
      for (const binding of declared) {
        // A store to a parameter may change `arguments`, and a variable that owns nothing keeps no holder alive.
        if (binding.kind === "arguments" || (analysis.holds(binding) && !analysis.owns(binding)))
          this.#store(places.ofBinding(binding), undefined);
      }
    }
  }

  /** Whether `holder[key]` is steady. With no key, that is asked of all its elements. */
  isSteady(holder: Node, key: Key): boolean {
    const { places, accessorNames, qualifiers } = this.#analysis;
    const { flags = OPAQUE, shapes = [] } = places.of(holder) ?? {};
    if (flags & OPAQUE || shapes.length === 0) return false;
    const isAccessor = key !== undefined && (accessorNames.has(key) || accessorNames.has(""));
    if (key !== undefined && (this.anywhere.has(key) || isAccessor || qualifiers.namesField(key))) return false;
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
      const { parent } = syntax.rewrap(node);
      if (syntax.isTarget(node) || parent.kind === K.DeleteExpression || this.#analysis.isCallOf("out", parent))
        this.#store(places.of(node.expression), accessKey(node), this.#timesOf(node));
    } else if (syntax.isCall(node)) this.#call(node);
    else if (syntax.isClass(node)) {
      const parameters = node.members.flatMap((each) => (ts.isConstructorDeclaration(each) ? each.parameters : []));
      // A field with no value of its own is defined without a store.
      const fields = node.members.filter(ts.isPropertyDeclaration).filter((each) => each.initializer !== undefined);
      const holders = [places.instances.get(node), ...this.#basesOf(node).map((base) => base.at("result"))];
      for (const { name } of [...parameters.filter(syntax.isParameterProperty), ...fields])
        for (const holder of holders.filter((each) => each?.shapes !== undefined))
          this.#store(holder, memberKey(name), this.#constructions(node));
    }
  }

  /** A statement of a constructor's own body runs once for each object. */
  #timesOf(target: syntax.AccessNode): number {
    const statement = syntax.isAssignment(target.parent) ? target.parent.parent : target;
    const owner = ts.isExpressionStatement(statement) ? statement.parent.parent : undefined;
    const isOnce = owner?.kind === K.Constructor && target.expression.kind === K.ThisKeyword;
    return isOnce ? this.#constructions(owner.parent as syntax.ClassNode) : Infinity;
  }

  #basesOf(node: syntax.ClassNode): readonly Shape[] {
    return this.#analysis.places.of(syntax.baseOf(node))?.shapes ?? [];
  }

  /** A mixin that is applied twice is its own ancestor. */
  #constructions(node: syntax.ClassNode): number {
    const own = this.#analysis.places.shapes.get(node)?.root;
    const isOwnAncestor = this.#basesOf(node).some(({ root }) => root === own);
    return isOwnAncestor || this.#analysis.mayConstructAgain(node) ? Infinity : 1;
  }

  #call(call: syntax.CallNode): void {
    const { places, members } = this.#analysis;
    const target = syntax.unwrap(syntax.calleeOf(call));
    if (members.noteOfNode(call)?.note.via === "changeProperties") {
      const first = syntax.argumentsOf(call).at(0);
      const spread = first !== undefined && ts.isSpreadElement(first) ? places.of(first.expression) : undefined;
      for (const changed of spread?.shapes?.map((shape) => shape.at("items")) ?? [places.of(first)])
        this.#store(changed, undefined);
    }
    const receiver = syntax.isAccess(target) ? places.of(target.expression) : undefined;
    if (!receiver?.shapes?.some(({ kind }) => kind === "array")) return;
    const note = members.noteOnKind("array", syntax.memberName(target as syntax.AccessNode) ?? "")?.note;
    if (!KEEPING.has(note?.via)) this.#store(receiver, "length");
  }
}
