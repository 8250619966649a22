// Decorators see what the graph does not show them: each store to a field, and each instance of a member's class.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { calleeOf, type ClassNode, isCall, isCallee, isStatic, keyOf, unwrap, walk } from "../syntax.ts";
import type { Analysis } from "./analysis.ts";

/** Whether the field may have a decorator. `name` is in the field's declaration, or in an access. */
export function mayBeDecorated(analysis: Analysis, name: Node): boolean {
  const { places, decoratedFields } = analysis;
  const { parent } = name;
  const fields = decoratedFields.get(keyOf(name)) ?? [];
  if (!ts.isPropertyAccessExpression(parent)) return fields.some((field) => field === parent);
  return fields.some((field) => {
    const home = isStatic(field) ? places.shapes.get(field.parent) : places.instances.get(field.parent)?.shapes?.[0];
    return (
      analysis.isOpaque(parent.expression) ||
      analysis.shapesOf(parent.expression).some(({ root }) => root === home?.root)
    );
  });
}

/** A decorator gets an instance through an initialiser or a getter. One of the project's that has neither only wraps. */
function takesInstances(decorator: Node): boolean {
  let found = false;
  walk(decorator, (each) => {
    // A call of `get`, as on a cache, defines no getter.
    if (ts.isIdentifier(each))
      found ||= each.text === "addInitializer" || (each.text === "get" && !isCallee(each.parent));
    return !found;
  });
  return found;
}

/** Whether the decorator of one of the class's methods may keep an instance, as one that binds the method does. */
export function mayKeepInstances(analysis: Analysis, node: ClassNode): boolean {
  const methods = node.members.filter((each) => ts.isMethodDeclaration(each) && !isStatic(each));
  return methods
    .flatMap((each) => (each as ts.MethodDeclaration).modifiers?.filter(ts.isDecorator) ?? [])
    .some(({ expression }) => {
      const given = unwrap(expression);
      const definitions = analysis
        .shapesOf(isCall(given) ? calleeOf(given) : given)
        .flatMap(({ root }) => root.definitions);
      return definitions.length === 0 || definitions.some(takesInstances);
    });
}
