// Functions, their results, and other code that is a unit of its own.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { returnsRetained } from "../classify/annotations.ts";
import { COUNTED, LASTING } from "../classify/flow/flags.ts";
import type { Unit } from "../classify/scopes.ts";
import { isOnlyText } from "../classify/source-text.ts";
import { assign, at, type Code, constant, form, type Replacement, span, type Span, splice } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { Builder } from "./builder.ts";
import { lowerSubstitute, storeParameterProperties } from "./classes.ts";
import { lower } from "./expressions.ts";
import type { FileLowering } from "./file.ts";
import { lowerParameters } from "./parameters.ts";
import { plainBody } from "./plain-bodies.ts";
import { boxStatements, lowerStatements } from "./statements.ts";
import { declareVariables } from "./variables.ts";

/** Whether anything can call the function without the compiler seeing that it does. */
export function isUsedAsValue(file: FileLowering, node: Node): boolean {
  // A function that is called on the spot can still call itself by its own name.
  const isCalled = (each: Node): boolean => syntax.isCallee(each) && !ts.isNewExpression(syntax.rewrap(each).parent);
  if (isCalled(node)) return (node as ts.FunctionExpression).name !== undefined;
  const declaration = ts.isFunctionDeclaration(node) ? node : syntax.rewrap(node).parent;
  if (!ts.isFunctionDeclaration(declaration) && !ts.isVariableDeclaration(declaration)) return true;
  const binding = declaration.name && file.analysis.bindingOf(declaration.name);
  if (
    binding === undefined ||
    (binding.kind !== "const" && binding.kind !== "function") ||
    (node !== declaration && (node as ts.FunctionExpression).name !== undefined)
  )
    return true;
  return binding.exported || binding.reassigned || binding.unseen || !binding.references.every(isCalled);
}

/** `return expression`, or the expression that is an arrow function's body. */
export function lowerResult(b: Builder, statement: Node, expression: Node | undefined): Code {
  if (expression === undefined) return span(statement);
  const fn = b.unit.node as syntax.FunctionNode;
  const counted = (b.analysis.bitsOf(expression) & COUNTED) !== 0;
  const isGenerator = syntax.isGenerator(fn);
  const hands = counted && !isGenerator && b.analysis.returnsCounted(fn);
  const delayed = hands && b.jumps.returnIsDelayed;
  const code = b.full(
    expression,
    () => {
      const value = lower(b, expression);
      if (hands)
        return assign(b.name("result"), b.store(expression, delayed ? b.pendingResult! : b.result, value, value.code));
      b.use([value]);
      if (counted && ts.isConstructorDeclaration(fn)) return lowerSubstitute(b, fn, expression, value);
      if (!counted || !isGenerator) return value.code;
      return runtime("returned", b.job(), value.code);
    },
    !delayed,
  );
  if (statement === expression) return code;
  return delayed ? form("leave", code) : splice(statement, [[expression, code]]);
}

/** An expression outside any function's body. With `isDeferred`, it is given as a function that evaluates it. */
export function lowerAlone(
  file: FileLowering,
  unit: Unit,
  node: Node,
  isDeferred: boolean,
  lowerIt: (b: Builder) => Code,
): Code {
  const b = new Builder(file, unit, false);
  const code = b.full(node, () => lowerIt(b), true);
  return form("alone", b.graph, code, isDeferred);
}

/** Where the statements start, after any directives, and whether there are any. */
export function afterDirectives(statements: readonly Node[], start: number): [Node[], number, boolean] {
  const all = statements.filter(syntax.isWritten);
  const count = all.findIndex((each) => !ts.isExpressionStatement(each) || !ts.isStringLiteral(each.expression));
  const last = all.slice(0, count < 0 ? all.length : count).at(-1);
  return [count < 0 ? [] : all.slice(count), last?.end ?? start, last !== undefined];
}

/** `before` replaces parts in front of the parameters: a computed name, decorators. */
export function lowerFunction(file: FileLowering, node: syntax.FunctionNode, before: [Node | Span, Code][] = []): Code {
  const { analysis } = file;
  if (isOnlyText(analysis, node)) return span(node);
  const body = node.body!;
  const isGenerator = syntax.isGenerator(node);
  const b = new Builder(file, file.scopes.units.get(node)!, isGenerator || syntax.isAsync(node));
  const hands = analysis.returnsCounted(node);
  b.graph.isAnnounced = hands;
  if (hands && !isGenerator) b.pendingResult = b.slot("pending", "the result", LASTING);

  const parameters = lowerParameters(b, node, hands);
  const scopes = [node, body].map((each) => file.scopes.scopes.get(each));
  const boxes = boxStatements(
    b,
    scopes.flatMap((scope) => declareVariables(b, scope)),
  );
  // Called with `new`, a plain function is a class's constructor.
  const constructs =
    !b.graph.suspends &&
    !syntax.isClass(node.parent) &&
    ((analysis.places.instances.get(node)?.bits ?? 0) & COUNTED) !== 0;
  const start: Code = [
    constructs ? form("when", form("newTarget"), runtime("born", "this", constant([]))) : "",
    boxes,
    parameters.moved(),
    ts.isConstructorDeclaration(node) ? storeParameterProperties(b, node) : "",
  ];
  let range: Span = span(body);
  let code: Code;
  let followsDirective = false;
  if (ts.isBlock(body)) {
    const [statements, position, hasDirectives] = afterDirectives(body.statements, range.start + 1);
    range = { start: position, end: body.end - 1 };
    followsDirective = hasDirectives;
    const lowerAll = (): Code => lowerStatements(b, statements, range.start, range.end);
    const disposes = [...scopes[1]!.bindings.values()].some(({ kind }) => kind === "using");
    code = disposes ? b.jumps.inside("cleanup", undefined, lowerAll)[0] : lowerAll();
  } else code = lowerResult(b, body, body);

  // An anonymous default export needs a name by which to be marked.
  const anonymous = ts.isFunctionDeclaration(node) && node.name === undefined && analysis.markOf(node) !== undefined;
  const name: Replacement[] = anonymous
    ? [[at((node.typeParameters ?? node.parameters).pos - 1), b.name("default")]]
    : [];
  const written = syntax.parametersOf(node);
  const last = written.at(-1);
  return form("function", {
    unit: b.graph,
    isAsync: syntax.isAsync(node),
    isGenerator,
    hands,
    returnsRetained: hands && returnsRetained(node) === true,
    throwsCounted: analysis.throwsCounted,
    head: [...before, ...name, ...parameters.children],
    list: {
      rest: last?.dotDotDotToken && { node: last, name: last.name, position: written.length - 1 },
      end: node.parameters.end,
      needsComma: node.parameters.length > 0 && !node.parameters.hasTrailingComma,
    },
    entry: parameters.entry,
    start,
    alwaysStarts: constructs || parameters.moves,
    range,
    isExpression: !ts.isBlock(body),
    followsDirective,
    body: code,
    variables: [...b.variables].flatMap(([{ scope }, slot]) =>
      scope.node === node || scope.node === body ? [slot] : [],
    ),
    plain: plainBody(b, node, parameters),
  });
}
