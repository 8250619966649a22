// Which methods may be taken off their class, and so outlive both it and its instances.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import type { Shape } from "./flow/shape.ts";

/** Whether the access is the `a.b` of `a.b.bind(a)`, or of a `call` or an `apply`, which has the object too. */
function staysWithObject(access: syntax.AccessNode): boolean {
  const { parent } = syntax.rewrap(access);
  if (!syntax.isAccess(parent) || !syntax.isCallee(parent)) return false;
  const receiver = syntax.argumentsOf(syntax.rewrap(parent).parent as syntax.CallNode).at(0);
  return (
    /^(bind|call|apply)$/.test(syntax.memberName(parent) ?? "") && receiver?.getText() === access.expression.getText()
  );
}

/** The node whose shapes a read takes: a method as a value, or an object or a class for its prototype. */
function takenBy(node: Node): Node | undefined {
  if (ts.isBindingElement(node)) return node.name;
  if (ts.isCallExpression(node) && syntax.isAccess(node.expression))
    return syntax.memberName(node.expression) === "getPrototypeOf" ? node.arguments.at(0) : undefined;
  return syntax.isAccess(node) && !syntax.isCallee(node) && !staysWithObject(node) ? node : undefined;
}

export class Detachments {
  readonly #analysis: Analysis;
  readonly #values = new Set<Shape>();
  /** The instances that stand for a prototype which is read. */
  readonly #prototypes = new Set<Shape>();

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
    for (const source of analysis.near)
      for (const node of analysis.scopes.get(source)!.nodes.keys()) {
        const isPrototype = syntax.isAccess(node)
          ? /^(prototype|__proto__)$/.test(syntax.memberName(node) ?? "")
          : ts.isCallExpression(node);
        for (const { root } of analysis.places.of(takenBy(node))?.shapes ?? [])
          (isPrototype ? this.#prototypes : this.#values).add(root);
      }
  }

  /** Whether one of `methods` may be detached from the class. */
  has(node: syntax.ClassNode, methods: readonly Node[]): boolean {
    const { shapes, instances } = this.#analysis.places;
    return (
      methods.some((method) => this.#values.has(shapes.get(method)!.root)) ||
      (instances.get(node)?.shapes ?? []).some(({ root }) => this.#prototypes.has(root))
    );
  }
}
