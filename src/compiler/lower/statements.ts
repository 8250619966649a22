// Statements and scopes. A scope's `finally` releases its variables, whichever way it is left.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { HIDDEN } from "../classify/counted.ts";
import type { Binding } from "../classify/scopes.ts";
import { at, type Code, settled, span, splice } from "../emit/code.ts";
import * as syntax from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { lowerClass } from "./classes.ts";
import { lower, lowerFull } from "./expressions.ts";
import { isUsedAsValue, lowerFunction, lowerResult } from "./functions.ts";
import { lowerLoop } from "./loops.ts";
import { declarePattern, movedDeclaration } from "./patterns.ts";
import { boxDeclarations, captured, capturesAt, declareVariables, isInitialised, writeVariable } from "./variables.ts";

/** Lowers a scope that declares the variables of `nodes`. With `forced`, its `finally` also covers its temporaries. */
export function scoped(
  b: Builder,
  nodes: readonly Node[],
  forced: boolean,
  lowerBody: (bindings: Binding[]) => Code,
): Code {
  let bindings: Binding[] = [];
  const [body, slots] = b.region(() => {
    bindings = nodes.flatMap((node) => declareVariables(b, b.file.scopes.scopes.get(node)));
    const disposes = nodes.some((node) =>
      [...(b.file.scopes.scopes.get(node)?.bindings.values() ?? [])].some(({ kind }) => kind === "using"),
    );
    // A `dealloc` or a dispose method can throw after a `return`.
    if (!disposes && bindings.every((binding) => b.variables.get(binding)!.plain)) return lowerBody(bindings);
    const [code] = b.jumps.inside("cleanup", undefined, () => lowerBody(bindings));
    if (disposes) b.use([], true);
    return code;
  });
  if (slots.some((slot) => !slot.plain && slot.kind === "variable")) b.use([], true);
  return b.guarded(nodes[0], body, slots, forced ? undefined : bindings.map((binding) => b.variables.get(binding)!));
}

export function boxStatements(b: Builder, bindings: readonly Binding[]): Code {
  return boxDeclarations(b, bindings).map((declaration) => ["const ", declaration, "; "]);
}

/** A function declaration exists from the start of its block, so it is marked and counted there. */
export function hoistFunctions(b: Builder, statements: readonly Node[]): Code[] {
  const { analysis } = b;
  return statements.flatMap((node): Code[] => {
    if (!ts.isFunctionDeclaration(node) || syntax.isErased(node)) return [];
    const marks = analysis.returnsCounted(node) && isUsedAsValue(b.file, node);
    if (node.name === undefined)
      return marks
        ? [b.runtime("compiled", `Object.defineProperty(${b.name("default")}, "name", { value: "default" })`)]
        : [];
    const fn = marks ? b.runtime("compiled", node.name.text) : node.name.text;
    const binding = analysis.bindingOf(node.name)!;
    const captures = capturesAt(b, node).map((each) => captured(b, each));
    if (captures.length === 0) return marks ? [fn] : [];
    const code = b.full(node.name, () => {
      const operands = [fn, ...captures.map((each) => each.code)];
      const value = b.own(
        node.name!,
        analysis.cellOf(binding).bits,
        captures,
        (frame, slot) => b.runtime("closure", frame, slot, ...operands),
        "a closure, which owns what it captures",
      );
      return writeVariable(b, node.name!, binding, value, value.code, true);
    });
    return [code];
  });
}

/** The statements between `start` and `end`. */
export function lowerStatements(
  b: Builder,
  statements: readonly Node[],
  start: number,
  end: number,
  hoists = true,
): Code {
  const hoisted = hoists ? hoistFunctions(b, statements).map((code) => [code, "; "]) : [];
  const children = statements
    .filter((node) => !syntax.isErased(node))
    .map((node): [Node, Code] => [node, listed(b, node)]);
  return [hoisted, splice({ start, end }, children)];
}

const ENDS_IN_SEMICOLON = new Set([
  K.ExpressionStatement,
  K.VariableStatement,
  K.ReturnStatement,
  K.ThrowStatement,
  K.DoStatement,
  K.ExportAssignment,
]);

function isEnded(node: Node): boolean {
  return !ENDS_IN_SEMICOLON.has(node.kind) || node.getSourceFile().text[node.end - 1] === ";";
}

/** A statement among others. */
function listed(b: Builder, node: Node): Code {
  if (ts.isFunctionDeclaration(node)) return lowerFunction(b.file, node);
  const point = b.point(node);
  // At the top of a module no function's `finally` is there to release temporaries after a throw.
  const isTop = b.unit.parent === undefined && (ts.isSourceFile(node.parent) || ts.isModuleBlock(node.parent));
  const declares =
    ts.isVariableStatement(node) ||
    ts.isClassDeclaration(node) ||
    ts.isExportAssignment(node) ||
    ts.isModuleDeclaration(node) ||
    ts.isEnumDeclaration(node);
  const lowerIt = (): Code => ({ statement: lowerStatement(b, node), ended: isEnded(node) });
  return [point, isTop && !declares ? scoped(b, [node.parent], true, lowerIt) : lowerIt()];
}

/** The body of an `if` or a loop. `prologue` runs first, in a scope that declares the variables of `loop`. */
export function lowerBody(b: Builder, node: Node, loop?: Node, prologue?: () => Code): Code {
  const lowerIt = (): Code => (ts.isBlock(node) ? lowerBlock(b, node) : listed(b, node));
  if (loop === undefined) return ts.isBlock(node) ? lowerIt() : { braced: lowerIt() };
  return {
    braced: scoped(b, [loop], false, (bindings) => [boxStatements(b, bindings), prologue?.() ?? "", lowerIt()]),
  };
}

export function lowerBlock(
  b: Builder,
  node: ts.Block,
  forced = false,
  outer: readonly Node[] = [],
  prologue?: () => Code,
): Code {
  const start = node.getStart() + 1;
  const inner = scoped(b, [node, ...outer], forced, (bindings) => [
    boxStatements(b, bindings),
    prologue?.() ?? "",
    lowerStatements(b, node.statements, start, node.end - 1),
    bindings.length > 0 ? { separated: b.point(at(node.end - 1)) } : "",
  ]);
  return splice(node, [[{ start, end: node.end - 1 }, inner]]);
}

export function lowerStatement(b: Builder, node: Node, labels: ts.LabeledStatement[] = []): Code {
  const replace = (child: Node | undefined, code: () => Code): Code =>
    splice(node, child === undefined ? [] : [[child, code()]]);
  switch (node.kind) {
    case K.ExpressionStatement:
      return lowerExpressionStatement(b, node as ts.ExpressionStatement);
    case K.VariableStatement: {
      const { declarationList } = node as ts.VariableStatement;
      return replace(declarationList, () => lowerDeclarations(b, declarationList));
    }
    case K.Block:
      return lowerBlock(b, node as ts.Block);
    case K.IfStatement:
      return lowerIf(b, node as ts.IfStatement);
    case K.ForStatement:
    case K.ForInStatement:
    case K.ForOfStatement:
    case K.WhileStatement:
    case K.DoStatement:
      return lowerLoop(b, node, labels);
    case K.LabeledStatement:
      return lowerLabelled(b, node as ts.LabeledStatement, labels);
    case K.BreakStatement:
    case K.ContinueStatement:
      b.jumps.jump(node.kind === K.BreakStatement ? "break" : "continue", (node as ts.BreakStatement).label?.text);
      return span(node);
    case K.ReturnStatement: {
      const code = lowerResult(b, node, (node as ts.ReturnStatement).expression);
      b.jumps.jump("return");
      return code;
    }
    case K.ThrowStatement: {
      const { expression } = node as ts.ThrowStatement;
      const code = b.full(
        expression,
        () => {
          const value = lower(b, expression);
          b.use([value]);
          return b.analysis.isCounted(expression)
            ? b.marked("retain", expression, "for the catch", b.runtime("thrown", value.code))
            : value.code;
        },
        true,
      );
      b.ends = [];
      return replace(expression, () => code);
    }
    case K.SwitchStatement:
      return lowerSwitch(b, node as ts.SwitchStatement);
    case K.TryStatement:
      return lowerTry(b, node as ts.TryStatement);
    case K.ClassDeclaration:
      return lowerClassDeclaration(b, node as ts.ClassDeclaration);
    case K.ExportAssignment: {
      const { expression } = node as ts.ExportAssignment;
      return replace(expression, () =>
        b.full(expression, () => {
          const value = lower(b, expression);
          b.use([value]);
          return b.analysis.isCounted(expression)
            ? b.runtime("assignBox", b.runtime("moduleBox"), value.code)
            : value.code;
        }),
      );
    }
    case K.ModuleDeclaration: {
      const { body } = node as ts.ModuleDeclaration;
      if (body === undefined || !ts.isModuleBlock(body)) return replace(body, () => lowerStatement(b, body!));
      const inner = { start: body.getStart() + 1, end: body.end - 1 };
      return splice(node, [[inner, lowerStatements(b, body.statements, inner.start, inner.end)]]);
    }
    case K.EnumDeclaration:
      return splice(
        node,
        (node as ts.EnumDeclaration).members.flatMap(({ initializer }) =>
          initializer === undefined ? [] : [[initializer, lowerFull(b, initializer)] as const],
        ),
      );
    case K.WithStatement:
      b.file.reporter.report("unsupported", node, {
        construct: "a `with` statement",
        advice: "Name the object in each access.",
      });
      return span(node);
    default:
      return span(node);
  }
}

function lowerExpressionStatement(b: Builder, node: ts.ExpressionStatement): Code {
  const { expression } = node;
  if (!ts.isCallExpression(expression) || expression.expression.kind !== K.SuperKeyword)
    return splice(node, [[expression, lowerFull(b, expression)]]);
  // `super(…)` stays a statement of its own, where TypeScript expects it.
  const [code] = b.region(() => {
    const count = b.graph.slots.length;
    const call = lower(b, expression).code;
    const after = b.point(
      node,
      undefined,
      b.graph.slots.slice(count).filter((slot) => slot.kind === "temporary" && slot.last === Infinity),
    );
    return [splice(node, [[expression, call]]), { separated: [after, b.afterSuper] }];
  });
  return code;
}

export function lowerDeclarations(b: Builder, list: ts.VariableDeclarationList, before: readonly Code[] = []): Code {
  const children = list.declarations.map((declaration): [Node, Code] => [
    declaration,
    lowerDeclaration(b, declaration),
  ]);
  return splice(list, [[at(list.declarations[0].getStart()), before.map((code) => [code, ", "])], ...children]);
}

function lowerDeclaration(b: Builder, node: ts.VariableDeclaration): Code {
  const { name, initializer } = node;
  if (initializer === undefined) return span(node);
  if (syntax.isPattern(name)) {
    let declarator: Code = "";
    let counts = false;
    const counting = b.full(initializer, () => {
      const count = b.graph.slots.length;
      const [pattern, source, after] = declarePattern(b, name, initializer, lower(b, initializer));
      declarator = splice(node, [
        [name, pattern],
        [initializer, source],
      ]);
      counts = after !== undefined || b.graph.slots.length > count;
      return after ?? "0";
    });
    return counts ? [declarator, ", {} = ", counting] : declarator;
  }
  const binding = b.analysis.bindingOf(name)!;
  const code = b.full(initializer, () => {
    const value = lower(b, initializer);
    if (b.analysis.holds(binding) && b.analysis.qualifier(binding) === "Weak")
      value.code = b.runtime("loadWeak", value.code);
    if (isInitialised(binding) && !b.analysis.isCounted(initializer)) return value.code;
    return writeVariable(b, initializer, binding, value, value.code, isInitialised(binding));
  });
  return splice(node, [[initializer, code]]);
}

function lowerClassDeclaration(b: Builder, node: ts.ClassDeclaration): Code {
  let declaration: Value = uncounted("");
  const binding = node.name && b.analysis.bindingOf(node.name);
  const store = b.full(node, () => {
    declaration = lowerClass(b, node);
    return declaration.slot === undefined || binding === undefined
      ? "0"
      : writeVariable(b, node, binding, declaration, binding.name, true);
  });
  return [
    declaration.code,
    () => (settled(store) === "0" || settled(store) === binding?.name ? "" : [" ", store, ";"]),
  ];
}

function lowerIf(b: Builder, node: ts.IfStatement): Code {
  const children: [Node, Code][] = [[node.expression, lowerFull(b, node.expression)]];
  let others = b.ends;
  children.push([node.thenStatement, lowerBody(b, node.thenStatement)]);
  if (node.elseStatement !== undefined) {
    [b.ends, others] = [others, b.ends];
    children.push([node.elseStatement, lowerBody(b, node.elseStatement)]);
  }
  b.merge(others);
  return splice(node, children);
}

function lowerLabelled(b: Builder, node: ts.LabeledStatement, outer: ts.LabeledStatement[]): Code {
  const labels = [...outer, node];
  const { statement } = node;
  // A loop's labels must stay right in front of it, inside anything that is put around it.
  if (ts.isLabeledStatement(statement) || ts.isIterationStatement(statement, false))
    return lowerStatement(b, statement, labels);
  const [code, { breaks }] = b.jumps.inside(
    "label",
    labels.map(({ label }) => label.text),
    () => lowerBody(b, statement),
  );
  b.merge(breaks);
  return splice(labels[0], [[statement, code]]);
}

/** esbuild turns a function in a `case` into a `let` there, so one is touched before its case only if it must be. */
function isUsedByOtherCases(b: Builder, { name, parent }: ts.FunctionDeclaration): boolean {
  return b.analysis.bindingOf(name!)?.references.some(({ pos }) => pos < parent.pos || pos >= parent.end) === true;
}

function lowerSwitch(b: Builder, node: ts.SwitchStatement): Code {
  const { caseBlock, expression } = node;
  const { clauses } = caseBlock;
  return scoped(b, [caseBlock], false, (bindings) => {
    const boxes = boxStatements(b, bindings);
    const subject = lowerFull(b, expression);
    // The functions that the cases declare are in scope from the first test on.
    const functions = clauses.flatMap((clause) => clause.statements.filter(ts.isFunctionDeclaration));
    const shared = functions.filter((fn) => isUsedByOtherCases(b, fn));
    let hoisted = hoistFunctions(b, shared);
    const entries = new Map<Node, typeof b.ends>();
    const tests = new Map<Node, Code>();
    for (const clause of clauses.filter(ts.isCaseClause)) {
      const test = lowerFull(b, clause.expression);
      tests.set(clause, hoisted.length === 0 ? test : ["(", hoisted.map((code) => [code, ", "]), test, ")"]);
      hoisted = [];
      entries.set(clause, b.ends);
    }
    let unmatched = b.ends;
    b.ends = [];
    const [children, { breaks }] = b.jumps.inside("switch", undefined, () =>
      clauses.map((clause): [Node, Code] => {
        b.merge(entries.get(clause) ?? unmatched);
        if (!entries.has(clause)) unmatched = [];
        const body = { start: clause.statements.pos, end: clause.end };
        const statements = [
          hoisted.splice(0).map((code) => [code, "; "]),
          hoistFunctions(
            b,
            functions.filter((fn) => fn.parent === clause && !shared.includes(fn)),
          ).map((code) => [code, "; "]),
          lowerStatements(b, clause.statements, body.start, body.end, false),
        ];
        return [
          clause,
          splice(clause, [
            ...(ts.isCaseClause(clause) ? [[clause.expression, tests.get(clause)!] as const] : []),
            [body, statements],
          ]),
        ];
      }),
    );
    b.merge([...breaks, ...unmatched]);
    return [boxes, splice(node, [[expression, subject], ...children])];
  });
}

function lowerTry(b: Builder, node: ts.TryStatement): Code {
  const { tryBlock, catchClause, finallyBlock } = node;
  const protectedPart = (): [Node, Code][] => {
    if (catchClause === undefined) return [[tryBlock, lowerBlock(b, tryBlock, true)]];
    const [body, throwing] = b.jumps.catching(() => lowerBlock(b, tryBlock, true));
    const ends = b.ends;
    b.ends = [];
    b.jumps.handler(throwing);
    const handler = lowerCatch(b, catchClause, finallyBlock !== undefined);
    b.merge(ends);
    return [
      [tryBlock, body],
      [catchClause, handler],
    ];
  };
  if (finallyBlock === undefined) return splice(node, protectedPart());

  const lowerWhole = (): Code => {
    // While the block runs, it owns what is being thrown: it may never go on to rethrow it.
    const held = b.analysis.throwsCounted
      ? { slot: b.slot("variable", "the thrown value", HIDDEN), stash: b.stash() }
      : undefined;
    const [[children, throwing], { breaks, onward }] = b.jumps.inside("finally", undefined, () =>
      b.jumps.catching(protectedPart),
    );
    const completes = b.ends.length > 0;
    b.ends = [...b.ends, ...breaks];
    b.jumps.handler(throwing);
    let cleanup = lowerBlock(b, finallyBlock);
    const ends = b.ends;
    for (const resume of onward.values()) {
      b.ends = ends;
      resume();
    }
    b.ends = completes ? ends : [];
    if (held === undefined) return splice(node, [...children, [finallyBlock, cleanup]]);
    const error = b.name("error");
    const index = String(held.slot.index);
    const intercept = [
      ` catch (${error}) { throw ${held.stash} = `,
      b.runtime("caught", b.frame, index, error, ...(b.suspends ? ["true"] : [])),
      "; }",
    ];
    cleanup = ["{ ", cleanup, " ", b.runtime("rethrown", b.frame, index, held.stash), "; }"];
    const last = children.at(-1)!;
    last[1] = catchClause === undefined ? [last[1], intercept] : [last[1], " }", intercept];
    return [catchClause === undefined ? "" : "try { ", splice(node, [...children, [finallyBlock, cleanup]])];
  };
  return b.analysis.throwsCounted ? scoped(b, [node], true, lowerWhole) : lowerWhole();
}

function lowerCatch(b: Builder, node: ts.CatchClause, forced: boolean): Code {
  const { analysis } = b;
  const name = node.variableDeclaration?.name;
  if (!analysis.throwsCounted) return splice(node, [[node.block, lowerBlock(b, node.block, forced, [node])]]);
  const binding = name && ts.isIdentifier(name) ? analysis.bindingOf(name) : undefined;
  const error = binding?.name ?? b.name("error");
  const take = (frame: Code, slot: Code): Code =>
    b.runtime("caught", frame, slot, error, ...(b.suspends ? ["true"] : []));
  const block = lowerBlock(b, node.block, true, [node], () => {
    if (binding !== undefined && analysis.owns(binding)) {
      const code = b.full(name!, () => {
        const value = b.own(name!, HIDDEN, [], take, "the thrown value");
        return writeVariable(b, name!, binding, value, value.code, true);
      });
      return [code, "; "];
    }
    const slot = b.slot("variable", "the thrown value", name === undefined ? 0 : HIDDEN);
    b.step({ op: "own", fills: slot });
    const moved =
      name !== undefined && syntax.isPattern(name)
        ? movedDeclaration(b, "let", name, { code: error, keepers: [slot] })
        : "";
    return [take(b.frame, String(slot.index)), "; ", moved];
  });
  if (name === undefined) return splice(node, [[node.block, [`(${error}) `, block]]]);
  return splice(node, [...(binding === undefined ? [[name, error] as const] : []), [node.block, block]]);
}
