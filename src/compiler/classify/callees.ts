// What a call reaches, as far as the compiler can be sure. The runtime decides the rest from the function's mark.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Declared } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import { COUNTED, FOREIGN, LIBRARY, OPAQUE } from "./flow/flags.ts";
import { nameOf, type Noted } from "./members.ts";
import { definitionOf } from "./scopes.ts";
import { alternativesOf } from "./type-facts.ts";

export type Callee =
  | Noted
  /** The callee is certain to be this function of the same file. */
  | { kind: "exact"; name: string; definition: syntax.FunctionNode }
  /** The runtime decides. `definitions` are the project's functions and classes that the callee may be. */
  | { kind: "dynamic"; name: string; declared: Declared | undefined; definitions: Node[] };

export function resolveCallee(analysis: Analysis, call: syntax.CallNode): Callee {
  const { places, members } = analysis;
  const target = syntax.unwrap(syntax.calleeOf(call));
  const name = nameOf(target);
  const definition = call.kind === K.NewExpression ? undefined : exactOf(analysis, target);
  if (definition !== undefined) return { kind: "exact", name, definition };
  const callee = places.of(target.kind === K.SuperKeyword ? syntax.baseOf(syntax.enclosingClass(call)) : target);
  const shapes = new Set(callee?.shapes?.map(({ root }) => root));
  // The graph takes `super` as `this`, which has the overriding method too.
  const isInherited = syntax.isAccess(target) && target.expression.kind === K.SuperKeyword;
  const noted = shapes.size === 0 || isInherited ? noteOf(analysis, call, target) : undefined;
  return (
    noted ?? {
      kind: "dynamic",
      name,
      declared: members.declaredAt(target),
      // A merged shape may stand for thousands of functions, so its list is shared. Copies repeat a definition.
      definitions:
        shapes.size === 1 ? [...shapes][0].definitions : [...new Set([...shapes].flatMap((each) => each.definitions))],
    }
  );
}

/** With more possible callees than this, the declared one is the better guess. */
const MAX_GUESSED = 8;

/** The project's functions that a call is likely to reach. There are none if it may well reach something else. */
function likelyCallees(analysis: Analysis, call: syntax.CallNode): syntax.FunctionNode[] {
  const callee = analysis.calleeOf(call);
  if (callee.kind !== "dynamic" || call.kind !== K.CallExpression) return [];
  const { definitions, declared } = callee;
  const valueOf = (node: Node): Node => (ts.isVariableDeclaration(node) && node.initializer) || node;
  const isCompiled = (node: Node): node is syntax.FunctionNode =>
    analysis.files.has(node.getSourceFile()) && analysis.places.results.has(node);
  if (definitions.length <= MAX_GUESSED) return definitions.every(isCompiled) ? definitions : [];
  return declared?.origin.kind === "compiled" ? declared.nodes().map(valueOf).filter(isCompiled) : [];
}

/** The mark that the callee is expected to have. The call tests for it, so a wrong guess costs only time. */
export function expectedMarkOf(analysis: Analysis, call: syntax.CallNode): "gives" | "borrows" | undefined {
  // A callee with no mark is mostly for a copy of a helper that runs its plain body.
  const [mark, ...others] = likelyCallees(analysis, call).flatMap((each) => analysis.markOf(each) ?? []);
  const fits = mark === (analysis.announces(call) ? "gives" : "borrows");
  return fits && others.every((each) => each === mark) ? mark : undefined;
}

/** Whether the callee is expected to be a class's method. That is no closure, so the caller need not keep it alive. */
export function callsMethod(analysis: Analysis, call: syntax.CallNode): boolean {
  const target = syntax.unwrap(syntax.calleeOf(call));
  if (!ts.isPropertyAccessExpression(target) || analysis.isReplaced(target.name.text)) return false;
  const isMethod = (node: Node): boolean =>
    ts.isMethodDeclaration(node) && syntax.isClass(node.parent) && !syntax.hasModifier(node, K.Decorator);
  const isClosure = (analysis.places.of(target)?.held ?? 0) & COUNTED;
  return !isClosure && expectedMarkOf(analysis, call) !== undefined && likelyCallees(analysis, call).every(isMethod);
}

function exactOf(analysis: Analysis, target: Node): syntax.FunctionNode | undefined {
  if (syntax.isClosure(target)) return target;
  const binding = analysis.bindingOf(target);
  const definition = binding?.unseen === false ? definitionOf(binding) : undefined;
  if (definition !== undefined) return syntax.isFunction(definition) ? definition : undefined;
  if (!ts.isPropertyAccessExpression(target) || !ts.isPrivateIdentifier(target.name)) return undefined;
  const methods = analysis.members.declaredAt(target)?.nodes().filter(ts.isMethodDeclaration) ?? [];
  return methods.find((each) => each.body !== undefined && !syntax.hasModifier(each, K.Decorator));
}

function noteOf(analysis: Analysis, call: syntax.CallNode, target: Node): Noted | undefined {
  const { places, members } = analysis;
  const typed = members.noteOfNode(call);
  if (syntax.isAccess(target) && call.kind !== K.NewExpression) {
    if (typed !== undefined) return isTrue(analysis, typed, target) ? typed : undefined;
    const { shapes = [], flags = OPAQUE } = places.of(target.expression) ?? {};
    const name = syntax.memberName(target);
    const [kind, other] = new Set(shapes.map((each) => each.kind));
    if (!(flags & OPAQUE) && other === undefined && kind !== undefined && kind !== "module" && name !== undefined)
      return members.noteOnKind(kind, name);
  }
  const flags = places.of(target)?.flags ?? 0;
  if (call.kind === K.NewExpression) {
    // A variable with the type of a library's class may hold a subclass of it, or a stub.
    return flags & FOREIGN && !members.declaredAt(target)?.isStandalone && analysis.bindingOf(target) !== undefined
      ? undefined
      : typed;
  }
  return typed ?? ((flags & (LIBRARY | FOREIGN)) === LIBRARY ? members.noteOfSignature(target) : undefined);
}

/** Whether the receiver's type can be believed, and says that the member is this one alone. */
export function isTrue(analysis: Analysis, noted: Noted, { expression }: syntax.AccessNode): boolean {
  const { types, places, notebook, members } = analysis;
  const parts = alternativesOf(types.typeOf(expression));
  const homes = new Set(
    parts.map(
      (part) => notebook.handleOf(part) ?? (part.shape === "primitive" ? undefined : notebook.packageOf(part.declared)),
    ),
  );
  // Different counted types of one package share most of their members.
  const isMixed =
    parts.length > 1 &&
    new Set([...homes].map((home) => (home !== undefined && "notes" in home ? home.notes : home))).size > 1;
  if (isMixed) return false;
  const { flags = 0 } = places.of(expression) ?? {};
  if (members.isLibrary(noted) || noted.notes.name !== "standard" || analysis.isHeldToType(expression)) return true;
  // JavaScript's types come from the first value that a place is given.
  return (flags & (FOREIGN | LIBRARY)) === 0 || analysis.bindingOf(syntax.rootOf(expression))?.reassigned !== true;
}
