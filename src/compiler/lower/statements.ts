// Statements and scopes. A scope's `finally` releases its variables, whichever way it is left.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { type Binding, namespaceOf } from "../classify/scopes.ts";
import { at, type Code, constant, form, span, splice } from "../ir/code.ts";
import { owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { lowerIf, lowerLabelled, lowerSwitch } from "./branches.ts";
import { type Builder, remarked } from "./builder.ts";
import { lowerClassDeclaration, lowerDeclarations } from "./declarations.ts";
import { lowerTry } from "./exceptions.ts";
import { lower, lowerFull } from "./expressions.ts";
import { isUsedAsValue, lowerFunction, lowerResult } from "./functions.ts";
import { keptByInstances, ownsProperties } from "./literals.ts";
import { lowerLoop } from "./loops.ts";
import { boxDeclarations, captured, capturesAt, declareVariables, writeVariable } from "./variables.ts";

/** Lowers a scope that declares the variables of `nodes`. With `forced`, its `finally` also covers its temporaries. */
export function scoped(
  b: Builder,
  nodes: readonly Node[],
  forced: boolean,
  lowerBody: (bindings: Binding[]) => Code,
): Code {
  const region = b.open();
  const bindings = nodes.flatMap((node) => declareVariables(b, b.file.scopes.scopes.get(node)));
  const variables = bindings.map((binding) => b.variables.get(binding)!);
  const disposes = nodes.some((node) =>
    [...(b.file.scopes.scopes.get(node)?.bindings.values() ?? [])].some(({ kind }) => kind === "using"),
  );
  // A `dealloc` or a dispose method can throw after a `return`.
  const isQuiet = !disposes && variables.every(({ plain }) => plain);
  const body = isQuiet ? lowerBody(bindings) : b.jumps.inside("cleanup", undefined, () => lowerBody(bindings))[0];
  if (disposes) b.use([], true);
  const code = b.closeBlock(region, nodes[0], body, forced ? undefined : variables);
  const slots = b.graph.slots.slice(region.count);
  if (slots.some((slot) => !slot.plain && slot.kind === "variable")) b.use([], true);
  return code;
}

export function boxStatements(b: Builder, bindings: readonly Binding[]): Code {
  return form(
    "statements",
    boxDeclarations(b, bindings).map((declaration) => form("declare", "const", declaration)),
  );
}

/** A function declaration exists from the start of its block, so it is marked and counted there. */
export function hoistFunctions(b: Builder, statements: readonly Node[]): Code[] {
  const { analysis } = b;
  return statements.flatMap((node): Code[] => {
    if (!ts.isFunctionDeclaration(node) || syntax.isErased(node)) return [];
    const mark = isUsedAsValue(b.file, node) ? analysis.markOf(node) : undefined;
    if (node.name === undefined) {
      const name = [
        b.name("default"),
        constant("name"),
        form("record", [form("property", "value", constant("default"))]),
      ];
      return mark ? [runtime(mark, form("call", form("member", "Object", "defineProperty"), name))] : [];
    }
    const fn = mark ? runtime(mark, node.name.text) : node.name.text;
    const binding = analysis.bindingOf(node.name)!;
    const captures = capturesAt(b, node).map((each) => captured(b, each));
    if (captures.length === 0 && !ownsProperties(b, node)) return mark ? [fn] : [];
    const code = b.full(node.name, () => {
      const operands = [fn, ...captures.map((each) => each.code)] as const;
      const closure = b.own(
        node.name!,
        analysis.variableBits(binding),
        captures,
        owning("closure", ...operands),
        "a closure, which owns what it captures",
      );
      const value = keptByInstances(b, node, closure);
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
  const hoisted = form("statements", hoists ? hoistFunctions(b, statements) : []);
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
  const lowerIt = (): Code => form("statement", lowerStatement(b, node), isEnded(node));
  return [point, isTop && !declares ? scoped(b, [node.parent], true, lowerIt) : lowerIt()];
}

/** The body of an `if` or a loop. `prologue` runs first, in a scope that declares the variables of `loop`. */
export function lowerBody(b: Builder, node: Node, loop?: Node, prologue?: () => Code): Code {
  const lowerIt = (): Code => (ts.isBlock(node) ? lowerBlock(b, node) : listed(b, node));
  if (loop === undefined) return ts.isBlock(node) ? lowerIt() : form("braced", lowerIt());
  return form(
    "braced",
    scoped(b, [loop], false, (bindings) => [boxStatements(b, bindings), prologue?.() ?? "", lowerIt()]),
  );
}

export function lowerBlock(
  b: Builder,
  node: ts.Block,
  forced = false,
  outer: readonly Node[] = [],
  prologue?: () => Code,
): Code {
  const start = node.getStart() + 1;
  const measures = node.statements.some((each) => b.analysis.isMeasured(b.unit.node, each));
  const inner = scoped(b, [node, ...outer], forced || measures, (bindings) => [
    boxStatements(b, bindings),
    prologue?.() ?? "",
    lowerStatements(b, node.statements, start, node.end - 1),
    bindings.length > 0 ? form("separated", b.point(at(node.end - 1))) : "",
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
            ? remarked("retain", expression, "for the catch", runtime("thrown", value.code))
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
          if (!b.analysis.isCounted(expression)) return value.code;
          const code = runtime("assignBox", runtime("moduleBox"), value.code);
          return b.analysis.isPublic(node.getSourceFile()) ? runtime("published", code) : code;
        }),
      );
    }
    case K.ModuleDeclaration: {
      const { body } = node as ts.ModuleDeclaration;
      if (body === undefined || !ts.isModuleBlock(body)) return replace(body, () => lowerStatement(b, body!));
      const inner = { start: body.getStart() + 1, end: body.end - 1 };
      const variables = [...b.file.scopes.scopes.get(body)!.bindings.values()];
      // A namespace's variables are properties, which code outside it can store to.
      const owns = variables.some((each) => namespaceOf(each) !== undefined && b.analysis.holds(each));
      const start = owns ? form("statements", [runtime("rooted", (node as ts.ModuleDeclaration).name.text)]) : "";
      return splice(node, [[inner, [start, lowerStatements(b, body.statements, inner.start, inner.end)]]]);
    }
    case K.EnumDeclaration:
      return splice(
        node,
        (node as ts.EnumDeclaration).members.flatMap(({ initializer }) =>
          initializer === undefined ? [] : [[initializer, lowerFull(b, initializer)] as const],
        ),
      );
    case K.WithStatement: {
      const { expression, statement } = node as ts.WithStatement;
      const object = b.full(expression, () => b.escaping(expression, lower(b, expression)).code);
      b.withs++;
      const body = lowerBody(b, statement);
      b.withs--;
      return splice(node, [
        [expression, object],
        [statement, body],
      ]);
    }
    default:
      return span(node);
  }
}

function lowerExpressionStatement(b: Builder, node: ts.ExpressionStatement): Code {
  const { expression } = node;
  if (b.analysis.isMeasured(b.unit.node, node)) {
    const slot = b.slot("variable", "the dropped result", b.analysis.bitsOf(syntax.unwrap(expression)));
    const code = b.full(expression, () => {
      const value = lower(b, expression);
      return b.store(expression, slot, value, value.code, true);
    });
    return splice(node, [[expression, code]]);
  }
  if (!ts.isCallExpression(expression) || expression.expression.kind !== K.SuperKeyword)
    return splice(node, [[expression, lowerFull(b, expression)]]);
  // `super(…)` stays a statement of its own, where TypeScript expects it.
  const region = b.open();
  const call = lower(b, expression).code;
  const after = b.point(node, undefined, b.temporariesSince(region.count));
  b.isPastSuper ||= node.parent.parent === b.unit.node;
  const escapes = form("statements", b.file.afterSuper(b.unit.node));
  b.close(region);
  return [splice(node, [[expression, call]]), form("separated", [after, b.afterSuper, escapes])];
}
