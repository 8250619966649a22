// The place of each variable and expression of the project.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { branchesOf, calleeOf, isAccess, isCall, isTransparent, unwrap } from "../../syntax.ts";
import { NodeMap } from "../../types/node-map.ts";
import type { Types } from "../../types/queries.ts";
import type { TypeInfo } from "../../types/table.ts";
import type { Binding, FileScopes } from "../scopes.ts";
import { isHeldToType } from "../silenced.ts";
import { alternativesOf, isBytes, isPrimitive, type TypeFacts } from "../type-facts.ts";
import { FOREIGN, type Sieve, onlyBytes, UNCHECKED } from "./flags.ts";
import type { Place } from "./place.ts";
import type { Shape } from "./shape.ts";
import { Operations, type Value } from "./operations.ts";

const OBJECTS = new Set([
  K.Identifier,
  K.PropertyAccessExpression,
  K.ElementAccessExpression,
  K.CallExpression,
  K.NewExpression,
  K.TaggedTemplateExpression,
  K.ArrayLiteralExpression,
  K.ObjectLiteralExpression,
  K.ObjectBindingPattern,
  K.ArrayBindingPattern,
  K.ArrowFunction,
  K.FunctionExpression,
  K.FunctionDeclaration,
  K.MethodDeclaration,
  K.ClassExpression,
  K.ClassDeclaration,
  K.AwaitExpression,
  K.YieldExpression,
  K.MetaProperty,
  K.JsxElement,
  K.JsxSelfClosingElement,
  K.JsxFragment,
]);

/** Where these stand, the checker gives the type of something other than their own value. */
const MISTYPED = new Set([K.ClassDeclaration, K.ClassExpression, K.FunctionDeclaration, K.MethodDeclaration]);

/** What is known of the code around the project. */
export interface World {
  /** The project is a package, which any program may use. */
  isOpen: boolean;
  /** A typed array may be a view of a library object's memory, or an instance of the project's own subclass. */
  countsBytes: boolean;
}

/** A `NodeMap` has room for a whole file, which is too much for a copy of one helper. */
interface Table<T> {
  get(node: Node): T | undefined;
  has(node: Node): boolean;
  set(node: Node, value: T): unknown;
}

export class Places {
  readonly graph: Operations;
  /** The shape of each function and class, and of the instances of each that can be constructed. */
  readonly shapes: Table<Shape>;
  readonly instances: Table<Place>;
  /** What calling each function gives. */
  readonly results: Table<Place>;
  /** In a copy: the helper whose places these are, and the places of all other code. */
  readonly #copy: { helper: Node; outer: Places } | undefined;
  readonly #types: Types;
  readonly #facts: TypeFacts;
  readonly #files: ReadonlyMap<ts.SourceFile, FileScopes>;
  readonly #world: World;
  /** For each type, the sieve where it may be false, and where it is checked. */
  readonly #sieves: Map<TypeInfo | undefined, Sieve | undefined>[];
  readonly #ofNode: Table<Place | null>;
  readonly #ofBinding: Table<Place | null>;

  constructor(
    types: Types,
    facts: TypeFacts,
    files: ReadonlyMap<ts.SourceFile, FileScopes>,
    world: World,
    copy?: { helper: Node; outer: Places },
  ) {
    const table = <T>(): Table<T> => (copy === undefined ? new NodeMap() : new Map());
    this.graph = copy?.outer.graph ?? new Operations();
    this.shapes = table();
    this.instances = table();
    this.results = table();
    this.#copy = copy;
    this.#types = types;
    this.#facts = facts;
    this.#files = files;
    this.#world = world;
    this.#sieves = copy === undefined ? [new Map(), new Map()] : copy.outer.#sieves;
    this.#ofNode = table();
    this.#ofBinding = table();
  }

  /** New places for all that is inside `helper`. The helper itself, as a value, keeps its place. */
  copyOf(helper: Node): Places {
    return new Places(this.#types, this.#facts, this.#files, this.#world, { helper, outer: this });
  }

  isCopyOf(node: Node): boolean {
    return this.#copy?.helper === node;
  }

  fileOf(node: Node): FileScopes {
    return this.#files.get(node.getSourceFile())!;
  }

  /** A place with the type of `node`. Only a file that is checked against its types can be trusted to hold a primitive. */
  #typed(node: Node): Value {
    const type = this.#types.typeOf(node);
    if (isPrimitive(type) && isHeldToType(this.fileOf(node), node)) return undefined;
    const isChecked = type !== undefined && type.shape !== "any" && isHeldToType(this.fileOf(node), node);
    const sieves = this.#sieves[Number(isChecked)];
    if (!sieves.has(type)) sieves.set(type, this.#sieveOf(type, isChecked));
    return this.graph.place(sieves.get(type), node);
  }

  #sieveOf(type: TypeInfo | undefined, isChecked: boolean): Sieve | undefined {
    const closed = this.#facts.sieveOf(type);
    // `#opens` may have to ask the checker, so it runs only once a foreign value reaches the place.
    const sieve: Sieve | undefined =
      closed &&
      ((flags, node) => (flags & FOREIGN ? this.#facts.sieveOf(type, this.#opens(node!, type))! : closed)(flags));
    if (this.#world.countsBytes) return sieve;
    if (isChecked && isBytes(type)) return onlyBytes;
    const [set, cleared] = isChecked ? [0, type!.shape === "parameter" ? 0 : UNCHECKED] : [UNCHECKED, 0];
    return (flags, node) => ((sieve?.(flags, node) ?? flags) | set) & ~cleared;
  }

  /** Records a cast, which may pass anything off as a typed array. */
  cast({ expression, type }: ts.AsExpression | ts.TypeAssertion): void {
    const mayLie = !this.#world.countsBytes && type.getText() !== "const";
    const isNarrowing = alternativesOf(this.#types.typeOf(unwrap(expression))).some(isBytes);
    if (mayLie && !isNarrowing) this.of(expression)?.force(UNCHECKED);
  }

  /** Whether the node may give what a library has just made, if it is reached from foreign code. */
  #opens(node: Node, type: TypeInfo | undefined): boolean {
    const hides = (holder: Node): boolean => {
      const held = this.#types.typeOf(holder);
      return held !== undefined && this.#facts.mayHideHandle(held);
    };
    // The users of a package may be compiled, and then expect it to count what they give it.
    if (this.#world.isOpen) return true;
    if (isAccess(node)) return hides(node.expression);
    if (ts.isBindingElement(node.parent) && node.parent.name === node) return hides(node.parent.parent);
    if (!isCall(node)) return node.kind === K.AwaitExpression && type?.shape !== "parameter";
    const callee = unwrap(calleeOf(node));
    return type?.shape !== "parameter" || (isAccess(callee) && hides(callee.expression));
  }

  ofBinding(binding: Binding): Value {
    if (this.#copy !== undefined && !isDeclaredIn(this.#copy.helper, binding))
      return this.#copy.outer.ofBinding(binding);
    let place = this.#ofBinding.get(binding.node);
    if (place === undefined) {
      const isUntyped =
        ["class", "self", "import", "arguments"].includes(binding.kind) ||
        binding.declaration.kind === K.ModuleDeclaration;
      place = (isUntyped ? this.graph.place() : this.#typed(binding.node)) ?? null;
      this.#ofBinding.set(binding.node, place);
    }
    return place ?? undefined;
  }

  of(given: Node | undefined): Value {
    if (given === undefined) return undefined;
    let node = given;
    while (isTransparent(node) || node.kind === K.ExpressionWithTypeArguments)
      node = (node as ts.ParenthesizedExpression).expression;
    let place = this.#ofNode.get(node);
    if (place === undefined) this.#ofNode.set(node, (place = this.#make(node) ?? null));
    return place ?? undefined;
  }

  /** Gives a node a place that owes nothing to its type, which a note says is wrong. */
  untype(node: Node): void {
    this.#ofNode.set(node, this.graph.place());
  }

  #make(node: Node): Value {
    if (this.isCopyOf(node)) return this.#copy!.outer.of(node);
    const binding = this.fileOf(node).bindings.get(node);
    if (binding !== undefined && binding.kind !== "import") return this.ofBinding(binding);
    if (ts.isIdentifier(node) && node.text === "undefined") return undefined;
    // The checker gives a base class's name the type of its instances.
    if (MISTYPED.has(node.kind) || node.parent.kind === K.ExpressionWithTypeArguments) return this.graph.place();
    return OBJECTS.has(node.kind) || branchesOf(node) !== undefined ? this.#typed(node) : undefined;
  }
}

function isDeclaredIn(helper: Node, { kind, scope: { node } }: Binding): boolean {
  // The name of a function expression or a class expression stands for the helper itself.
  if (node === helper) return kind !== "self";
  return node.pos > helper.pos && node.end <= helper.end;
}
