// Traces statements and their scopes.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Binding } from "../../compiler/classify/scopes.ts";
import { isErased } from "../../compiler/syntax.ts";
import { traceCall } from "./calls.ts";
import { free } from "./cleanup.ts";
import { defineClass } from "./classes.ts";
import { isFew, lengthOf, singleOutConstant, startWalk } from "./elements.ts";
import { assume, evaluate, traceUnknownSyntax } from "./expressions.ts";
import { closureOf } from "./functions.ts";
import { Consumer } from "./generators.ts";
import { ANY_KEY, CONTENT, Heap, type Key, PRIMITIVE, type Value } from "./heap.ts";
import { forgetUnused } from "./lifetimes.ts";
import {
  arrive,
  catchJumps,
  either,
  guarded,
  inTurn,
  jump,
  repeat,
  step,
  TooComplex,
  withTemporaries,
} from "./paths.ts";
import { assign, iterate } from "./patterns.ts";
import { cellsOf, elementOf, load, ofType, release, writeVariable } from "./places.ts";
import type { Trace } from "./trace.ts";

/** The most statements, from an `if` to the end of its block, through which its paths stay apart. */
const APART = 3;

export function execute(trace: Trace, node: Node): void {
  if (trace.heap.isUnreached || isErased(node)) return;
  step(trace, () => statement(trace, node));
  // This path may have freed and dropped what a path that jumped still holds.
  if (trace.jumps.has(node) && !trace.heap.isUnreached) trace.sweep();
  arrive(trace, node);
}

export function executeAll(trace: Trace, statements: readonly Node[]): void {
  hoist(trace, statements);
  for (const each of statements) execute(trace, each);
}

function hoist(trace: Trace, statements: readonly Node[]): void {
  for (const each of statements) {
    if (ts.isFunctionDeclaration(each) && each.name && each.body)
      writeVariable(trace, each.name, closureOf(trace, each));
  }
}

/**
 * One branch may free what the other stores. So the paths of an `if` that frees near the end of its block stay apart,
 * until the block's variables have gone.
 */
function block(trace: Trace, node: ts.Block): void {
  const ends: Heap[] = [];
  const runFrom = (start: number): void => {
    for (let index = start; index < node.statements.length && !trace.heap.isUnreached; index++) {
      const each = node.statements[index];
      if (!ts.isIfStatement(each) || node.statements.length - index > APART) {
        execute(trace, each);
        continue;
      }
      const { frees } = trace;
      const heaps = branch(trace, each);
      if (trace.frees === frees) continue;
      for (const heap of heaps) {
        trace.heap = heap;
        runFrom(index + 1);
        ends.push(trace.heap);
        jump(trace, trace.heap);
      }
    }
  };
  inScope(trace, node, () => {
    hoist(trace, node.statements);
    runFrom(0);
  });
  const all = trace.heap;
  for (const end of ends) {
    trace.heap = new Heap();
    arrive(trace, end);
    trace.sweep();
    all.join(trace.heap);
  }
  trace.heap = all;
}

/** Runs `body` with the variables that `node` declares. */
export function inScope(trace: Trace, node: Node, body: () => void): void {
  const bindings = trace.facts.variablesOf(node);
  if (bindings.length === 0) return body();
  const { thing } = trace.frame;
  const fields = new Map(trace.heap.entry(thing).fields);
  for (const binding of bindings) {
    // Each pass of a `for` has a copy of its own, which a closure can keep.
    const isMany = binding.captured && ts.isForStatement(node);
    fields.set(binding, [trace.make(binding, "variable", { kind: "variable", isMany }, [[CONTENT, PRIMITIVE]])]);
  }
  trace.heap.update(thing, { fields });
  guarded(trace, body, () => {
    for (const binding of bindings.toReversed()) leave(trace, binding);
    const left = new Map(trace.heap.entry(thing).fields);
    for (const binding of bindings) left.delete(binding);
    trace.heap.update(thing, { fields: left });
  });
}

/** Returns from the function. */
export function finish(trace: Trace, result: Node | undefined): void {
  const give = (value: Value): void => trace.heap.setField(trace.frame.thing, CONTENT, value);
  if (result) withTemporaries(trace, result, () => give(evaluate(trace, result)));
  else give(PRIMITIVE);
  jump(trace, result ?? "return");
}

function leave(trace: Trace, binding: Binding): void {
  const value = load(trace, cellsOf(trace, binding) ?? [], CONTENT);
  if (binding.kind === "using") {
    const site = binding.declaration.parent;
    if (!trace.facts.sites.has(site) || !free(trace, site, value)) trace.runUnknown(value, binding.node);
  }
  release(trace, binding, binding.node);
}

function fullExpression(trace: Trace, node: Node | undefined): void {
  if (node && ts.isVariableDeclarationList(node)) {
    for (const { name, initializer } of node.declarations) {
      if (initializer) withTemporaries(trace, name, () => assign(trace, name, () => evaluate(trace, initializer)));
      const names = ts.isIdentifier(name) ? [name] : name.elements.flatMap((element) => element.name ?? []);
      for (const each of names) singleOutConstant(trace, trace.facts.bindingOf(each));
    }
  } else if (node) withTemporaries(trace, node, () => evaluate(trace, node));
}

function statement(trace: Trace, node: Node): void {
  if (ts.isExpressionStatement(node)) discard(trace, node);
  else if (ts.isVariableStatement(node)) fullExpression(trace, node.declarationList);
  else if (ts.isBlock(node)) block(trace, node);
  else if (ts.isIfStatement(node)) branch(trace, node);
  else if (ts.isForOfStatement(node) || ts.isForInStatement(node)) forEach(trace, node);
  else if (ts.isForStatement(node)) inScope(trace, node, () => loop(trace, node));
  else if (ts.isWhileStatement(node) || ts.isDoStatement(node)) loop(trace, node);
  else if (ts.isSwitchStatement(node)) choose(trace, node);
  else if (ts.isTryStatement(node)) attempt(trace, node);
  else if (ts.isLabeledStatement(node)) execute(trace, node.statement);
  else if (ts.isBreakOrContinueStatement(node)) jump(trace, targetOf(node));
  else if (ts.isReturnStatement(node)) finish(trace, node.expression);
  else if (ts.isThrowStatement(node)) {
    withTemporaries(trace, node, () => trace.escape(evaluate(trace, node.expression), { kind: "handedOut", at: node }));
    jump(trace, "throw");
  } else if (ts.isClassDeclaration(node)) {
    const value = defineClass(trace, node);
    if (node.name) writeVariable(trace, node.name, value);
  } else if (ts.isModuleDeclaration(node)) {
    if (node.body) execute(trace, node.body);
  } else if (ts.isModuleBlock(node)) executeAll(trace, node.statements);
  else if (node.kind === K.WithStatement) throw new TooComplex();
  else if (node.kind !== K.FunctionDeclaration && node.kind !== K.EmptyStatement)
    withTemporaries(trace, node, () => traceUnknownSyntax(trace, node));
}

function discard(trace: Trace, node: ts.ExpressionStatement): void {
  withTemporaries(trace, node.expression, () => {
    const value = evaluate(trace, node.expression);
    if (trace.facts.holdsDropped(trace.frame.code, node)) trace.escape(value, { kind: "measured", at: node });
  });
}

/** Returns the heaps of the two paths. The trace's own is their join. */
function branch(trace: Trace, node: ts.IfStatement): Heap[] {
  const heaps: Heap[] = [];
  const { expression, thenStatement, elseStatement } = node;
  fullExpression(trace, expression);
  const path = (outcome: boolean, body: Node | undefined) => (): void => {
    assume(trace, expression, outcome);
    if (body) {
      execute(trace, body);
      forgetUnused(trace, node);
      trace.sweep();
    }
    heaps.push(trace.heap);
  };
  either(trace, [path(true, thenStatement), path(false, elseStatement)]);
  return heaps;
}

/** A `continue` goes to the end of its loop's body. */
function targetOf(node: ts.BreakOrContinueStatement): Node {
  const isBreak = ts.isBreakStatement(node);
  let target = ts.findAncestor(node, (above) =>
    node.label
      ? ts.isLabeledStatement(above) && above.label.text === node.label.text
      : ts.isIterationStatement(above, false) || (isBreak && ts.isSwitchStatement(above)),
  )!;
  if (isBreak) return target;
  while (ts.isLabeledStatement(target)) target = target.statement;
  return (target as ts.WhileStatement).statement;
}

function loop(trace: Trace, node: ts.ForStatement | ts.WhileStatement | ts.DoStatement): void {
  const condition = ts.isForStatement(node) ? node.condition : node.expression;
  const test = (): void => {
    fullExpression(trace, condition);
    if (condition && condition.kind !== K.TrueKeyword) trace.send(node, trace.heap.copy());
  };
  if (ts.isForStatement(node)) fullExpression(trace, node.initializer);
  repeat(trace, node, () => {
    if (!ts.isDoStatement(node)) test();
    execute(trace, node.statement);
    if (ts.isDoStatement(node)) test();
    if (ts.isForStatement(node)) fullExpression(trace, node.incrementor);
  });
}

function forEach(trace: Trace, node: ts.ForOfStatement | ts.ForInStatement): void {
  const { initializer, expression } = node;
  const target = ts.isVariableDeclarationList(initializer) ? initializer.declarations[0].name : initializer;
  const body = (element: Value): void =>
    inScope(trace, node, () => {
      withTemporaries(trace, target, () => assign(trace, target, () => element));
      execute(trace, node.statement);
    });
  withTemporaries(trace, node, () => {
    const consumer = ts.isForOfStatement(node) ? new Consumer(trace, node, body) : undefined;
    const isDirect = ts.isCallExpression(expression) && !(expression.flags & ts.NodeFlags.OptionalChain);
    const source = isDirect
      ? ofType(trace, traceCall(trace, expression, consumer), expression)
      : evaluate(trace, expression);
    if (consumer?.hasRun) return;
    trace.temporaries.push(source);
    const elementAt = (key: Key): Value => {
      if (!ts.isForOfStatement(node)) return PRIMITIVE;
      if (node.awaitModifier) trace.pass();
      return elementOf(trace, iterate(trace, source, expression), node, key);
    };
    const passes = (): void => {
      const length = consumer && lengthOf(trace, source);
      const count = isFew(trace, length) && !consumer!.awaits ? length : undefined;
      // The body may change the array.
      const isExact = (): boolean => count !== undefined && lengthOf(trace, source) === count;
      inTurn(trace, node, count ?? 0, (index) => {
        if (!isExact()) trace.send(node, trace.heap.copy());
        body(elementAt(String(index)));
      });
      if (isExact() || trace.heap.isUnreached) return;
      const walk = startWalk(trace, consumer ? source : [], node);
      repeat(trace, node, () => {
        const elements = elementAt(ANY_KEY);
        trace.send(node, trace.heap.copy());
        body(walk(elements));
      });
    };
    // The loop holds its source to the end.
    guarded(trace, passes, () => trace.hold(source, expression));
  });
}

function choose(trace: Trace, node: ts.SwitchStatement): void {
  const { clauses } = node.caseBlock;
  fullExpression(trace, node.expression);
  inScope(trace, node.caseBlock, () => {
    const starts = clauses.map((clause) => {
      if (ts.isCaseClause(clause)) fullExpression(trace, clause.expression);
      return ts.isCaseClause(clause) ? trace.heap.copy() : undefined;
    });
    const unmatched = trace.heap;
    trace.heap = new Heap();
    clauses.forEach((clause, index) => {
      trace.heap.join(starts[index] ?? unmatched);
      executeAll(trace, clause.statements);
    });
    if (!starts.includes(undefined)) trace.heap.join(unmatched);
  });
}

function attempt(trace: Trace, { tryBlock, catchClause, finallyBlock }: ts.TryStatement): void {
  const body = (): void => {
    trace.handlers++;
    const jumps = catchJumps(trace, () => {
      if (catchClause) trace.catches++;
      execute(trace, tryBlock);
      if (catchClause) trace.catches--;
      // Even a read can throw, so every block has a path to its handler.
      trace.send("throw", trace.heap.copy());
    });
    const thrown = catchClause && jumps.get("throw");
    for (const [target, heap] of jumps) if (heap !== thrown) trace.send(target, heap);
    if (thrown) {
      const normal = trace.heap;
      trace.heap = thrown;
      inScope(trace, catchClause, () => handle(trace, catchClause));
      trace.heap.join(normal);
    }
    trace.handlers--;
  };
  guarded(trace, body, () => finallyBlock && execute(trace, finallyBlock));
}

function handle(trace: Trace, { variableDeclaration, block }: ts.CatchClause): void {
  const name = variableDeclaration?.name;
  if (name)
    withTemporaries(trace, name, () => assign(trace, name, () => trace.unknown({ kind: "opaqueResult", at: name })));
  execute(trace, block);
}
