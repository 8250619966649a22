// Finds the helpers: small functions and classes, such as `last` or a queue, through which both counted values and
// others pass. In one graph they would mix those, and all that any caller gets back would be counted.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import type { Helpers } from "./flow/copies.ts";
import { COUNTED, OPAQUE } from "./flow/flags.ts";
import type { Place } from "./flow/place.ts";
import { sourcesFrom } from "./reached.ts";

/** The most nodes that a helper may have. */
const MAX_NODES = { function: 800, class: 4000 };
/** A call that may reach more functions than this says little about any of them. */
const MAX_CALLEES = 8;
/** How far into its holders an operand is compared with those of other calls. */
const DEPTH = 2;
const OPEN_TYPES = new Set([K.TypeParameter, K.AnyKeyword, K.UnknownKeyword, K.ObjectKeyword]);
/** The most nodes that all the copies of base classes may have. */
const MAX_INHERITED = 200_000;

/** `analysis` must have a solved graph that has no copies. Returns nothing if no copy would help. */
export function findHelpers(analysis: Analysis): Helpers | undefined {
  if (analysis.hasPlainBodies) return undefined;
  const callers = callersIn(analysis);
  const mixes = (node: Node): boolean => hasMixedOperands(analysis, callers.get(node) ?? []);
  const shared = [...callers]
    .filter(([node, calls]) => calls.length > 1 && (mixes(node) || (syntax.isClass(node) && node.members.some(mixes))))
    .map(([node]) => node)
    .filter((node) => isGeneral(analysis, node))
    .sort(largestFirst);
  const ancestors = ancestorsIn(analysis);
  const bases = new Set([...ancestors.values()].flat());
  const related = heirsWithSiblings(analysis, ancestors, bases);
  if (shared.length + related.length === 0) return undefined;

  const foreign = sourcesFrom(analysis.modules.foreign.values());
  const helpers = new Map<Node, Node[]>();
  const [tried, taken] = [new Set<Node>(), new Set<Node>()];
  const add = (node: Node): boolean => {
    const nodes = tried.has(node) || taken.has(node) ? undefined : nodesIfCopyable(analysis, node, foreign);
    tried.add(node);
    // One helper cannot be inside another.
    if (nodes === undefined || nodes.some((each) => helpers.has(each))) return helpers.has(node);
    for (const each of nodes) taken.add(each);
    return helpers.set(node, nodes).has(node);
  };
  let spare = MAX_INHERITED;
  const fits = (base: Node): boolean => add(base) && (spare -= helpers.get(base)!.length) >= 0;
  const heirs = new Set(related.filter((heir) => ancestors.get(heir)!.every(fits)));
  const addCalled = (node: Node): unknown =>
    !bases.has(node) && !ancestors.has(node) && isGeneral(analysis, node) && add(node);
  shared.forEach(addCalled);
  // What a helper calls would mix its copies' values again.
  for (const nodes of helpers.values()) {
    const called = nodes.filter(syntax.isCall).flatMap((call) => calleesOf(analysis, call));
    called.sort(largestFirst).forEach(addCalled);
  }
  return helpers.size === 0 ? undefined : { nodes: helpers, bases, heirs };
}

/** Whether the definition's types let it pass on values of any sort. Any other mixes only what its types do. */
function isGeneral(analysis: Analysis, node: Node): boolean {
  if (!analysis.fileOf(node).isTyped) return true;
  const isOpen = (each: Node): boolean =>
    OPEN_TYPES.has(each.kind) || (ts.isParameterDeclaration(each) && !each.type && each.parent === node);
  const { typeParameters } = node.parent as { typeParameters?: unknown };
  return (syntax.isClass(node.parent) && typeParameters !== undefined) || syntax.someNode(node, isOpen);
}

/** A class then comes before its methods. */
const largestFirst = (a: Node, b: Node): number => b.end - b.pos - (a.end - a.pos);

/** Each class that extends another, with the project's classes and functions that it descends from. */
function ancestorsIn({ near, scopes, places }: Analysis): Map<Node, Node[]> {
  const ancestors = new Map<Node, Node[]>();
  for (const node of [...near].flatMap((source) => scopes.get(source)!.nodes.keys().filter(syntax.isClass))) {
    const base = syntax.baseOf(node);
    if (base !== undefined) ancestors.set(node, places.of(base)?.shapes?.flatMap(({ root }) => root.definitions) ?? []);
  }
  return ancestors;
}

/** The classes that nothing extends, and that share a counted base class with another. Each would count if one did. */
function heirsWithSiblings({ places }: Analysis, ancestors: Map<Node, Node[]>, bases: Set<Node>): Node[] {
  const isSettled = (node: Node): boolean =>
    // A constructor that returns another object, or a class that is made more than once, has no one place in a family.
    ts.isClassDeclaration(node) && ts.isSourceFile(node.parent) && !places.shapes.get(node)!.at("result").shapes;
  const leaves = [...ancestors].filter(([node, above]) => {
    const { flags = OPAQUE } = places.of(syntax.baseOf(node as syntax.ClassNode)) ?? {};
    const isCounted = above.some((base) => (places.instances.get(base)?.bits ?? 0) & COUNTED);
    return !bases.has(node) && !(flags & OPAQUE) && isCounted && above.every(isSettled);
  });
  const heirsOf = new Map<Node, number>();
  for (const base of leaves.flatMap(([, above]) => above)) heirsOf.set(base, (heirsOf.get(base) ?? 0) + 1);
  return leaves.flatMap(([node, above]) => (above.some((base) => heirsOf.get(base)! > 1) ? [node] : []));
}

/** The functions and classes that the call may reach, of those that meet something counted. */
function calleesOf({ places }: Analysis, call: syntax.CallNode): Node[] {
  const { shapes = [] } = places.of(syntax.calleeOf(call)) ?? {};
  if (shapes.length > MAX_CALLEES) return [];
  return shapes.flatMap((shape) => (shape.bitsOf("traffic") & COUNTED ? shape.definitions.slice(0, 1) : []));
}

function callersIn(analysis: Analysis): Map<Node, syntax.CallNode[]> {
  const callers = new Map<Node, syntax.CallNode[]>();
  for (const source of analysis.near)
    for (const call of analysis.scopes.get(source)!.calls)
      for (const node of calleesOf(analysis, call))
        if (callers.get(node)?.push(call) === undefined) callers.set(node, [call]);
  return callers;
}

/** Whether, in some position, the calls pass values of more than one sort. */
function hasMixedOperands({ places }: Analysis, calls: syntax.CallNode[]): boolean {
  const operands = calls.map((call) => syntax.argumentsOf(call).map((each) => places.of(each)));
  const longest = operands.reduce((most, { length }) => Math.max(most, length), 0);
  for (let index = 0; index < longest; index++) {
    const sorts = operands.flatMap((each) => (index < each.length ? sortsIn(each[index], DEPTH) : []));
    if (new Set(sorts).size > 1) return true;
  }
  return false;
}

/** Names for what is in a place, which are the same wherever values of one sort are made. */
function sortsIn(place: Place | undefined, depth: number): string[] {
  const { flags = 0, shapes = [] } = place ?? {};
  const ofShapes = shapes.slice(0, MAX_CALLEES).flatMap((shape) => {
    const { kind, maker } = shape;
    if (kind === "record") return shape.bitsOf("contents") & COUNTED ? keysOf(maker) : "plain";
    if (!((shape.bitsOf("contents") | shape.bitsOf("traffic")) & COUNTED)) return "plain";
    const inner = depth === 0 ? [""] : sortsIn(shape.at(kind === "function" ? "result" : "items"), depth - 1);
    return [...new Set(inner)].map((sort) => `${kind} of ${sort}`);
  });
  if (flags & COUNTED) return ["handle", ...ofShapes];
  return ofShapes.length > 0 ? ofShapes : ["plain"];
}

function keysOf(maker: Node | undefined): string {
  const { properties, members } = (maker ?? {}) as Record<string, readonly { name?: Node }[] | undefined>;
  return `{${(properties ?? members ?? []).map(({ name }) => name && syntax.keyOf(name)).join()}}`;
}

/** The nodes that a copy would have. There are none if the definition is too large, or a copy could miss a flow. */
function nodesIfCopyable(analysis: Analysis, node: Node, foreign: ReadonlyMap<Place, unknown>): Node[] | undefined {
  const { places } = analysis;
  const file = analysis.files.get(node.getSourceFile());
  if (file === undefined || ts.isAccessorDeclaration(node)) return undefined;
  const isClass = syntax.isClass(node);
  const shape = places.shapes.get(node)!;
  if (isClass && (shape.bitsOf("prototypeRead") || shape.bitsOf("read"))) return undefined;
  const nodes: Node[] = [];
  const isBarred = (each: Node): boolean => {
    const binding = file.bindings.get(each);
    if (binding?.unseen || each.kind === K.Decorator || each.kind === K.MetaProperty) return true;
    if (each !== node && syntax.isClass(each) && syntax.baseOf(each) !== undefined) return true;
    // The packages that counted values reach are traced through the project's own places.
    return syntax.isCall(each) && foreign.has(places.of(syntax.calleeOf(each))!);
  };
  let isCopyable = true;
  syntax.walk(node, (each) => {
    const isStatic =
      isClass && each.parent === node && (syntax.isStatic(each) || ts.isClassStaticBlockDeclaration(each));
    if (isStatic || !isCopyable || !file.nodes.has(each)) return false;
    isCopyable = nodes.push(each) <= MAX_NODES[isClass ? "class" : "function"] && !isBarred(each);
    return true;
  });
  return isCopyable ? nodes : undefined;
}
