// Counting untyped code is slow, and a package is mostly called with plain data. So each of its functions also keeps a
// plain body, as written, and runs that when nothing in reach is counted. A plain body is foreign code in every
// respect, so this module finds what a function can reach: all of that must be uncounted or GC-owned.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import type { Binding, FileScopes, Unit } from "./scopes.ts";

/** A function that is this long, and is most of its file, is taken to wrap a whole library. */
const WRAPPER_LENGTH = 20_000;

/** What must be tested on each call, besides the arguments. */
export interface Reach {
  /** The names of the variables that the function captures. */
  captures: string[];
  /**
   * Whether the function uses `this`, and if so whether it uses private fields, which stay counted when `this` escapes.
   */
  self: "public" | "private" | undefined;
}

/** Any plain body may use the variables of the code that runs once, so what those hold is GC-owned. */
export function shareStaticVariables({ declared }: FileScopes): void {
  for (const binding of declared) {
    if (!/^(import|this|arguments|self)$/.test(binding.kind) && runsOnce(binding.scope.unit)) binding.unseen = true;
  }
}

/** Whether the unit seems to run only once. A wrong yes only makes some values GC-owned. */
function runsOnce({ node, parent }: Unit): boolean {
  if (parent === undefined) return true;
  if (!syntax.isFunction(node) || !runsOnce(parent)) return false;
  if (node.end - node.pos > Math.max(WRAPPER_LENGTH, node.getSourceFile().end / 2)) return true;
  const outer = syntax.rewrap(node).parent;
  const call = ts.isPropertyAccessExpression(outer) && outer.name.text === "call" ? outer.parent : outer;
  if (!ts.isCallExpression(call)) return false;
  // The function is called on the spot, or is the factory that a UMD wrapper is given.
  const callee = syntax.unwrap(call === outer ? call.expression : (outer as ts.PropertyAccessExpression).expression);
  return syntax.isClosure(callee);
}

/** What to test before running the function's plain body. Returns nothing if the function must always count. */
export function reachOf(analysis: Analysis, node: syntax.FunctionNode): Reach | undefined {
  const file = analysis.fileOf(node);
  const unit = file.units.get(node)!;
  if (node.kind === K.Constructor || syntax.isGenerator(node) || runsOnce(unit)) return undefined;
  // This callback is made only by a counting run of the function around it, so it must count too.
  if (ts.isCallExpression(syntax.rewrap(node).parent) && !runsOnce(unit.parent!)) return undefined;
  const own = [...file.scopes.get(node)!.bindings.values()];
  const named = own.filter(({ kind, references }) => kind === "self" && references.length > 0);
  const captures = [...analysis.capturesOf(unit), ...named];
  if (!captures.every((binding) => isSettled(file, binding, unit))) return undefined;
  const self = unit.self ?? [...unit.captures].find(({ kind }) => kind === "this");
  // In a derived class's constructor, reading `this` may throw.
  if (self?.scope.node.kind === K.Constructor && syntax.baseOf(syntax.enclosingClass(self.scope.node)))
    return undefined;
  const holders: Node[] = [];
  syntax.walk(node, (each) => {
    if (ts.isPropertyAccessExpression(each) && ts.isPrivateIdentifier(each.name)) holders.push(each.expression);
  });
  if (holders.some((each) => self === undefined || file.bindings.get(each) !== self)) return undefined;
  return {
    captures: captures.flatMap(({ kind, name }) => (kind === "this" ? [] : [name])),
    self: self && (holders.length > 0 ? "private" : "public"),
  };
}

/** Whether the variable has its last value by the time that `user` exists. */
function isSettled(file: FileScopes, binding: Binding, user: Unit): boolean {
  if (!binding.reassigned || binding.scope.unit === user) return !binding.capturedEarly && !binding.reassigned;
  const home = binding.scope.unit;
  let closure = user;
  while (closure.parent !== home) closure = closure.parent!;
  if (closure.node.kind === K.FunctionDeclaration) return false;
  for (let outer = closure.node; outer !== home.node; outer = outer.parent)
    if (ts.isIterationStatement(outer, false)) return false;
  const declarations = home.typed.filter((each) => file.bindings.get(each) === binding && !file.nodes.has(each));
  return [...declarations, ...binding.references.filter(syntax.isTarget)].every(
    (write) => (file.nodes.get(write) ?? home) === home && statementOf(write).end <= closure.node.pos,
  );
}

/** The statement that `node` is part of, or for one of several variables that it declares, that one. */
function statementOf(node: Node): Node {
  const isWhole = ts.isStatement(node) || ts.isVariableDeclaration(node) || ts.isParameterDeclaration(node);
  return isWhole ? node : statementOf(node.parent);
}
