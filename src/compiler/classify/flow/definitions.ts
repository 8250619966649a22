// The flows of functions and classes: what they are given, what they give, and what they capture.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../../syntax.ts";
import type { Unit } from "../scopes.ts";
import { READS_THIS } from "./flags.ts";
import type { Place } from "./place.ts";
import type { Shape } from "./shape.ts";
import type { Key, Value } from "./operations.ts";
import type { Places } from "./places.ts";

/** The name under which the graph keeps a member. */
export function memberKey(name: Node): Key {
  if (!ts.isComputedPropertyName(name)) return /^\d+$/.test(syntax.keyOf(name) ?? "0") ? undefined : syntax.keyOf(name);
  const { expression } = name;
  const isSymbol = ts.isPropertyAccessExpression(expression) && syntax.keyOf(expression.expression) === "Symbol";
  return isSymbol ? `[${expression.name.text}]` : syntax.keyOf(name);
}

export class Definitions {
  readonly #places: Places;
  readonly #bind: (target: Node, value: Value) => void;
  /** What each function's `return` gives its value to, and each generator's own shape. */
  readonly #results = new Map<Node, Place>();
  readonly #generators = new Map<Node, Shape>();

  /** `bind` gives a value to a name or a pattern. */
  constructor(places: Places, bind: (target: Node, value: Value) => void) {
    this.#places = places;
    this.#bind = bind;
  }

  #unitOf(node: Node): Unit {
    return this.#places.fileOf(node).units.get(node)!;
  }

  /** The `this` of a function, a field initialiser or a static block, if it mentions one. */
  #selfOf(node: Node): Value {
    const { self } = this.#unitOf(node);
    return self && this.#places.ofBinding(self);
  }

  #capture(node: Node, owner: Shape): void {
    for (const binding of this.#unitOf(node).captures) owner.own(this.#places.ofBinding(binding));
  }

  /** A name that stands for the function or class inside and outside it. */
  #name(node: syntax.FunctionNode | syntax.ClassNode, value: Place): void {
    const { name } = node as { name?: Node };
    const binding = name && this.#places.fileOf(node).bindings.get(name);
    if (binding !== undefined) value.flowTo(this.#places.ofBinding(binding));
  }

  shapeOf(node: Node): Shape {
    const { shapes, graph } = this.#places;
    let shape = shapes.get(node);
    if (shape === undefined) {
      shapes.set(node, (shape = graph.shape("function")));
      shape.definitions.push(node);
    }
    return shape;
  }

  connectFunction(node: syntax.FunctionNode): void {
    const places = this.#places;
    const { graph } = places;
    const shape = this.shapeOf(node.kind === K.Constructor ? node.parent : node);
    const value = places.of(node);
    const unit = this.#unitOf(node);
    if (!places.isCopyOf(node)) value?.addShape(shape);
    if (unit.self !== undefined) value?.add(READS_THIS);
    if (ts.isFunctionDeclaration(node) || ts.isFunctionExpression(node)) {
      this.#name(node, value!);
      const instance = graph.place();
      places.instances.set(node, instance);
      value!.flowTo(graph.shape("record", instance).field("constructor"));
      instance.flowTo(shape.field("prototype"));
    }
    this.#capture(node, shape);
    if (node.kind !== K.ArrowFunction) shape.at("self").flowTo(this.#selfOf(node));
    this.#connectParameters(node, shape);

    const result = graph.place();
    const given = graph.place();
    this.#results.set(node, result);
    places.results.set(node, given);
    given.flowTo(shape.at("result"));
    if (syntax.isGenerator(node)) {
      const generator = graph.shape("iterator", given);
      this.#generators.set(node, generator);
      generator.root.isAsync ||= syntax.isAsync(node);
      result.flowTo(generator.at("items"));
      // A generator owns its whole frame.
      for (const each of [graph.thrown, shape.at("traffic"), ...unit.typed.map((inner) => places.of(inner))])
        generator.own(each);
      this.#capture(node, generator);
    } else result.flowTo(syntax.isAsync(node) ? graph.shape("promise", given).at("items") : given);
    if (!ts.isBlock(node.body!)) places.of(node.body)?.flowTo(result);
  }

  #connectParameters(node: syntax.FunctionNode, shape: Shape): void {
    const places = this.#places;
    const { graph } = places;
    const gathered = (first: number): Place => {
      const list = graph.place();
      const items = graph.shape("array", list).at("items");
      shape.parameters.eachField(items, (position, place) => Number(position) >= first && place.flowTo(items));
      shape.parameters.at("written").flowTo(items);
      return list;
    };
    syntax.parametersOf(node).forEach((parameter, index) => {
      this.#bind(parameter.name, parameter.dotDotDotToken ? gathered(index) : shape.parameters.field(String(index)));
      if (parameter.initializer !== undefined) this.#bind(parameter.name, places.of(parameter.initializer));
      // A parameter may be counted for its type alone.
      for (const name of syntax.boundNames(parameter.name)) places.of(name)?.feed(shape.at("traffic"));
      if (syntax.isParameterProperty(parameter) && node.kind === K.Constructor)
        graph.store(this.instanceOf(node.parent), syntax.keyOf(parameter.name), places.of(parameter.name));
    });
    const { args, aliases } = this.#unitOf(node);
    if (args === undefined) return;
    const list = gathered(0);
    list.flowTo(places.ofBinding(args));
    for (const { name } of aliases ? node.parameters : []) {
      graph.addItem(list, places.of(name));
      graph.itemsInto(list, places.of(name));
    }
  }

  returned(unit: Unit, value: Value): void {
    value?.flowTo(this.#results.get(unit.node));
  }

  connectYield(node: ts.YieldExpression, unit: Unit): void {
    const places = this.#places;
    const { graph } = places;
    const generator = this.#generators.get(unit.node)!;
    const [operand, items] = [places.of(node.expression), generator.at("items")];
    if (node.asteriskToken === undefined) {
      generator.own(operand);
      if (syntax.isAsync(unit.node)) graph.awaitInto(operand, items);
      else operand?.flowTo(items);
      generator.field("[sent]").flowTo(places.of(node));
      return;
    }
    graph.iterateInto(operand, items);
    graph.iterateInto(operand, places.of(node));
    graph.store(operand, "[sent]", generator.field("[sent]"));
  }

  instanceOf(node: Node): Place {
    const { instances, graph } = this.#places;
    if (!instances.has(node)) instances.set(node, graph.place());
    return instances.get(node)!;
  }

  /** `base` is the class that `node` extends, unless that is `Managed` itself. */
  connectClass(node: syntax.ClassNode, base: Value): void {
    const places = this.#places;
    const { graph } = places;
    const [value, instance, shape] = [places.of(node)!, this.instanceOf(node), this.shapeOf(node)];
    const own = graph.shape("record", instance);
    const isCopy = places.isCopyOf(node);
    own.maker = node;
    if (!isCopy) value.addShape(shape);
    this.#name(node, value);
    instance.flowTo(shape.field("prototype"));
    instance.flowTo(shape.at("self"));
    value.flowTo(own.field("constructor"));
    // A subclass is also its base, and so has the base's members, and is made by the base's constructor.
    if (!isCopy) base?.flowTo(value);
    shape.own(base);
    graph.loadPrototype(base, instance);
    graph.escapeThrough(base, instance);
    for (const member of node.members) {
      if (!places.fileOf(node).units.has(member)) continue;
      const isStatic = syntax.isStatic(member) || ts.isClassStaticBlockDeclaration(member);
      if (isStatic && isCopy) continue;
      const [holder, home] = isStatic ? [value, shape] : [instance, own];
      this.#capture(member, shape);
      instance.onShape((each) => this.#capture(member, each));
      if (!syntax.isFunction(member)) holder.flowTo(this.#selfOf(member));
      if (ts.isPropertyDeclaration(member)) {
        const initial = places.of(member.initializer);
        holder.onShape((each) => initial?.flowTo(this.#fieldOf(each, member.name)));
      } else if (syntax.isFunction(member) && member.kind !== K.Constructor) this.connectMember(member, holder, home);
    }
  }

  #fieldOf(shape: Shape, name: Node): Place {
    const key = memberKey(name);
    return key === undefined ? shape.at("written") : shape.field(key);
  }

  /** A method or an accessor of `home`, whose objects are in `holder`. */
  connectMember(node: syntax.FunctionNode, holder: Place, home: Shape): void {
    const shape = this.shapeOf(node);
    const field = this.#fieldOf(home, (node as ts.MethodDeclaration).name);
    holder.flowTo(shape.at("self"));
    if (node.kind === K.MethodDeclaration && this.#unitOf(node).self !== undefined) field.add(READS_THIS);
    if (node.kind === K.MethodDeclaration) field.addShape(shape);
    else if (node.kind === K.SetAccessor) field.flowTo(shape.parameters.field("0"));
    else {
      shape.at("result").flowTo(field);
      shape.at("result").feed(home.at("getters"));
    }
    if (node.kind !== K.MethodDeclaration) home.own(shape.at("contents"));
  }
}
