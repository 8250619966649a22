// Builds the graph: walks each file once, and adds the flows of each node that runs.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../../syntax.ts";
import type { Types } from "../../types/queries.ts";
import type { Members } from "../members.ts";
import type { FileScopes, Unit } from "../scopes.ts";
import type { TypeFacts } from "../type-facts.ts";
import { accessKey, Calls, type Reach, type Surroundings } from "./calls.ts";
import { Definitions, memberKey } from "./definitions.ts";
import { COUNTED, FOREIGN, LIBRARY, OPAQUE, NOT_PLAIN } from "./flags.ts";
import type { Modules } from "./modules.ts";
import type { Value } from "./operations.ts";
import type { Places } from "./places.ts";

export class Builder {
  readonly #places: Places;
  readonly #types: Types;
  readonly #facts: TypeFacts;
  readonly #members: Members;
  readonly #modules: Modules;
  readonly #reach: Reach | undefined;
  readonly #numbers: ReadonlySet<Node>;
  readonly #calls: Calls;
  readonly #definitions: Definitions;

  constructor(places: Places, surroundings: Surroundings, reach?: Reach) {
    const { types, facts, members, modules } = surroundings;
    this.#places = places;
    this.#types = types;
    this.#facts = facts;
    this.#members = members;
    this.#modules = modules;
    this.#reach = reach;
    this.#numbers = surroundings.numbers;
    this.#calls = new Calls(places, surroundings, reach);
    this.#definitions = new Definitions(places, (target, value) => this.#bind(target, value));
  }

  /** `inHelpers` are the nodes of the project's helpers. */
  connect(file: FileScopes, inHelpers?: ReadonlySet<Node>): void {
    const nodes = file.nodes.keys();
    this.#untype(nodes);
    this.#modules.connect(file);
    for (const node of nodes) {
      this.#places.graph.mayBeInHelper = inHelpers?.has(node) === true;
      this.#visit(node, file);
    }
    for (const binding of file.declared) {
      if (!binding.unseen) continue;
      this.#calls.giveAway(this.#places.ofBinding(binding));
      this.#places.ofBinding(binding)?.add(OPAQUE | FOREIGN);
    }
    // At the top of a script, `this` is the module's exports or the global object.
    const { self } = file.units.get(file.source)!;
    if (self === undefined) return;
    this.#modules.of(file.source).exports.flowTo(this.#places.ofBinding(self));
    this.#places.ofBinding(self)?.add(OPAQUE | FOREIGN);
  }

  /** Adds the flows of a copy of a helper, whose nodes these are. */
  connectCopy(nodes: readonly Node[], file: FileScopes): void {
    this.#untype(nodes);
    for (const node of nodes) this.#visit(node, file);
  }

  #untype(nodes: readonly Node[]): void {
    for (const node of nodes)
      if (this.#members.noteOfNode(node)?.note.resultType !== undefined || this.#members.isConstant(node))
        this.#places.untype(node);
  }

  #visit(node: Node, file: FileScopes): void {
    const places = this.#places;
    const { graph } = places;
    const unit = (): Unit => file.nodes.get(node)!;
    if (ts.isIdentifier(node)) this.#identifier(node, file);
    else if (syntax.isAccess(node)) this.#access(node);
    else if (syntax.isCall(node)) this.#calls.connect(node, (call) => this.#baseOf(syntax.enclosingClass(call)));
    else if (syntax.isFunction(node)) this.#definitions.connectFunction(node);
    else if (syntax.isClass(node)) this.#class(node);
    else if (syntax.isLiteralHolder(node)) {
      if (!syntax.isTarget(node)) this.#literal(node);
    } else if (ts.isVariableDeclaration(node)) {
      if (ts.isCatchClause(node.parent)) {
        this.#bind(node.name, graph.thrown);
        this.#bind(node.name, graph.flagged(OPAQUE));
      } else this.#bind(node.name, places.of(node.initializer));
    } else if (ts.isForOfStatement(node)) this.#loop(node);
    else if (ts.isReturnStatement(node)) this.#definitions.returned(unit(), places.of(node.expression));
    else if (ts.isThrowStatement(node)) places.of(node.expression)?.flowTo(graph.thrown);
    else if (ts.isAwaitExpression(node)) graph.awaitInto(places.of(node.expression), places.of(node));
    else if (ts.isYieldExpression(node)) this.#definitions.connectYield(node, unit());
    else if (ts.isBinaryExpression(node) || ts.isConditionalExpression(node)) this.#choice(node);
    else if (ts.isModuleDeclaration(node)) this.#namespace(node, file);
    else if (ts.isAsExpression(node) || ts.isTypeAssertion(node)) places.cast(node);
    else if (ts.isDecorator(node)) this.#decorator(node);
    else if (ts.isMetaProperty(node)) this.#metaProperty(node);
    else if (ts.isJsxExpression(node) || ts.isJsxSpreadAttribute(node))
      this.#calls.giveAway(places.of(node.expression));
    else if (ts.isJsxOpeningLikeElement(node)) this.#calls.giveAway(places.of(node.tagName));
    else if (ts.isWithStatement(node)) this.#calls.giveAway(places.of(node.expression));
  }

  #identifier(node: ts.Identifier, file: FileScopes): void {
    const places = this.#places;
    const binding = file.bindings.get(node);
    if (binding?.kind === "import") places.ofBinding(binding)!.flowTo(places.of(node));
    if (binding !== undefined || places.of(node) === undefined) return;
    const type = this.#types.typeOf(node);
    const isPlatform = (type?.declared ?? type?.parts[0]?.declared)?.origin.package === "standard";
    this.#modules.global(node, isPlatform).flowTo(places.of(node));
  }

  #access(node: syntax.AccessNode): void {
    const places = this.#places;
    const [base, result] = [places.of(node.expression), places.of(node)];
    if (this.#members.isConstant(node)) return places.graph.load(base, accessKey(node), result, true);
    if (this.#numbers.has(node)) return places.graph.loadNumber(base, accessKey(node), result);
    const noted = this.#members.noteOfNode(node);
    const isNoted = noted !== undefined && this.#members.isLibrary(noted);
    places.graph.load(base, accessKey(node), result, isNoted || this.#calls.givesPrimitive(node, node.expression));
    const name = syntax.isCallee(node) ? undefined : accessKey(node);
    // One of the platform's methods may be read as a value, and called on anything.
    if (name !== undefined) base?.onShape(({ kind }) => this.#members.noteOnKind(kind, name) && result?.add(OPAQUE));
    if (isNoted) this.#calls.connectResult(node, noted, base, result);
    else if (this.#members.namesLibrary(node)) result?.add(OPAQUE | FOREIGN | LIBRARY);
  }

  #choice(node: ts.BinaryExpression | ts.ConditionalExpression): void {
    const places = this.#places;
    const isGuard = ts.isBinaryExpression(node) && node.operatorToken.kind === K.AmpersandAmpersandToken;
    const branches = syntax.branchesOf(node);
    // An object is never the value of the left side of `&&`.
    for (const branch of branches?.slice(isGuard ? 1 : 0) ?? []) places.of(branch)?.flowTo(places.of(node));
    // The `=` of a default is part of its pattern.
    if (branches !== undefined && syntax.isAssignment(node) && !syntax.isTarget(node))
      this.#bind(node.left, places.of(node.right));
  }

  #loop(node: ts.ForOfStatement): void {
    const { graph } = this.#places;
    const { initializer } = node;
    const [element, awaited] = [graph.place(), graph.place()];
    graph.iterateInto(this.#places.of(node.expression), element);
    if (node.awaitModifier !== undefined) graph.awaitInto(element, awaited);
    const target = ts.isVariableDeclarationList(initializer) ? initializer.declarations[0].name : initializer;
    this.#bind(target, node.awaitModifier === undefined ? element : awaited);
  }

  /** Gives `value` to a name, a property, or the parts of a pattern. */
  #bind(given: Node, value: Value): void {
    const places = this.#places;
    const { graph } = places;
    const target = syntax.unwrap(given);
    if (syntax.isAccess(target)) graph.store(places.of(target.expression), accessKey(target), value);
    else if (ts.isIdentifier(target) && !places.fileOf(target).bindings.has(target)) {
      if (target.text === "exports") value?.flowTo(this.#modules.of(target.getSourceFile()).exports);
      else this.#calls.giveAway(value);
    }
    value?.flowTo(places.of(target));
    if (syntax.isAnyPattern(target) && !this.#patterns.has(target))
      this.#destructure(target, places.of(target) ?? graph.place());
  }

  readonly #patterns = new Set<Node>();

  #destructure(pattern: Node, source: NonNullable<Value>): void {
    const { graph } = this.#places;
    this.#patterns.add(pattern);
    for (const { node, key, target, fallback, rest } of syntax.elementsOf(pattern)) {
      if (target === undefined) continue;
      const part = graph.place();
      if (syntax.isArrayPattern(pattern))
        graph.iterateInto(source, rest ? graph.shape("array", part).at("items") : part);
      else if (rest) graph.copy(source, part, graph.shape("record", part));
      else if (this.#numbers.has(node)) graph.loadNumber(source, memberKey(key ?? target), part);
      else graph.load(source, memberKey(key ?? target), part, this.#calls.givesPrimitive(target, pattern));
      this.#places.of(fallback)?.flowTo(part);
      this.#bind(target, part);
    }
  }

  #literal(node: ts.ArrayLiteralExpression | ts.ObjectLiteralExpression): void {
    const places = this.#places;
    const { graph } = places;
    // The literal's place may gain `OPAQUE` from its type, so the literal is built in a separate place.
    const own = graph.place();
    own.flowTo(places.of(node));
    if (ts.isArrayLiteralExpression(node)) {
      const items = graph.shape("array", own).at("items");
      for (const element of node.elements) {
        if (ts.isSpreadElement(element)) graph.iterateInto(places.of(element.expression), items);
        else places.of(element)?.flowTo(items);
      }
      return;
    }
    const shape = graph.shape("record", own);
    shape.maker = node;
    for (const property of node.properties) {
      if (ts.isSpreadAssignment(property)) graph.copy(places.of(property.expression), own, shape);
      else if (syntax.isFunction(property)) this.#definitions.connectMember(property, own, shape);
      else
        graph.store(
          own,
          memberKey(property.name),
          places.of(ts.isPropertyAssignment(property) ? property.initializer : property.name),
        );
    }
  }

  /** The class that `node` extends. `Managed` has no members, and keeps nothing. */
  #baseOf(node: syntax.ClassNode): Value {
    const base = syntax.baseOf(node);
    const place = base === undefined || this.#members.isManagedClass(base) ? undefined : this.#places.of(base);
    return place && (this.#reach?.base(node, place) ?? place);
  }

  #class(node: syntax.ClassNode): void {
    this.#definitions.connectClass(node, this.#baseOf(node));
    const base = syntax.baseOf(node);
    if (base === undefined) return;
    const instance = this.#definitions.instanceOf(node);
    const type = this.#types.typeOf(base.parent);
    if (this.#members.isManagedClass(base) || this.#facts.isManaged(type)) instance.add(COUNTED | NOT_PLAIN);
    instance.add(this.#facts.sieveOf(type)?.(0) ?? 0);
  }

  #namespace(node: ts.ModuleDeclaration, file: FileScopes): void {
    const { body } = node;
    const binding = file.bindings.get(node.name);
    if (binding === undefined || body === undefined) return;
    const namespace = this.#places.graph.shape("module", this.#places.ofBinding(binding));
    if (ts.isModuleBlock(body)) this.#modules.exportAll(body.statements, namespace);
    else if (ts.isModuleDeclaration(body)) this.#places.of(body.name)?.flowTo(namespace.field(body.name.text));
  }

  /** A decorator is given the class or the member, and what it gives may take that one's place. */
  #decorator(node: ts.Decorator): void {
    const places = this.#places;
    const { graph } = places;
    const owner = syntax.isClass(node.parent) ? node.parent : syntax.enclosingClass(node);
    const [unknown, result] = [graph.flagged(OPAQUE), graph.place()];
    graph.call(places.of(node.expression), { args: [], rest: unknown, result });
    for (const each of [places.of(owner), places.of(node.expression), result]) graph.escape(each, OPAQUE);
    // What wraps the member is called with the member's operands, which the graph does not show it.
    const wrapper = graph.place();
    this.#definitions.shapeOf(node.parent).at("traffic").feed(wrapper);
    result.onShape((shape) => wrapper.feed(shape.at("traffic")));
    if (node.parent === owner) places.of(owner)!.add(OPAQUE);
  }

  #metaProperty(node: ts.MetaProperty): void {
    const place = this.#places.of(node);
    place?.add(OPAQUE);
    if (node.keywordToken !== K.NewKeyword) return;
    const binding = this.#places.fileOf(node).nodes.get(node)!.node;
    this.#places.of(binding.kind === K.Constructor ? binding.parent : binding)?.flowTo(place);
  }
}
