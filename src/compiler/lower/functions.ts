// Functions: the frame, the `finally` that empties it, and the hand-off of the result.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { returnsRetained } from "../classify/annotations.ts";
import { COUNTED } from "../classify/flow/graph.ts";
import type { Unit } from "../classify/scopes.ts";
import { isOnlyText } from "../classify/source-text.ts";
import { at, type Code, type Span, span, splice } from "../emit/code.ts";
import * as syntax from "../syntax.ts";
import { Builder } from "./builder.ts";
import { atScopeEnd, guardDirect, guarded } from "./cleanup.ts";
import { lowerSubstitute, storeParameterProperties } from "./classes.ts";
import { lower } from "./expressions.ts";
import type { FileLowering } from "./file.ts";
import { lowerParameters, withHiddenParameter } from "./parameters.ts";
import { operations } from "./patterns.ts";
import { plainBody } from "./plain-bodies.ts";
import { boxStatements, lowerStatements } from "./statements.ts";
import { declareVariables } from "./variables.ts";

/** Whether anything can call the function without the compiler seeing that it does. */
export function isUsedAsValue(file: FileLowering, node: Node): boolean {
  // One that is called on the spot can still call itself by its own name.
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
        return [b.name("result"), " = ", b.store(expression, delayed ? b.pendingResult! : b.result, value, value.code)];
      b.use([value]);
      if (counted && ts.isConstructorDeclaration(fn)) return lowerSubstitute(b, fn, expression, value);
      if (!counted || !isGenerator) return value.code;
      b.forcesFrame = true;
      return b.runtime("returned", b.name("job"), value.code);
    },
    !delayed,
  );
  if (statement === expression) return code;
  if (!delayed) return splice(statement, [[expression, code]]);
  b.pendingResult!.unused = false;
  return ["{ ", code, `; break ${b.name("body")}; }`];
}

function declarations(b: Builder, constants: Code[], variables: string[]): Code {
  const hidden = [...variables, ...b.stashes];
  return [
    constants.map((each, index) => [index === 0 ? "const " : ", ", each]),
    constants.length > 0 ? "; " : "",
    hidden.length > 0 ? `let ${hidden.join(", ")}; ` : "",
  ];
}

/** `body`, with the frame of a unit that has no result to hand off and cannot suspend. */
export function withFrame(b: Builder, body: Code): Code {
  return () => {
    if (b.frameSize() === 0) return [declarations(b, [], []), guardDirect(b, body, b.graph.slots)];
    const slots = b.graph.slots.filter((slot) => slot !== b.result);
    return [declarations(b, [[b.frame, " = ", b.newFrame()]], []), guarded(b, b.unit.node, body, slots)];
  };
}

/** An expression outside any function's body. If it needs a frame, `code` is a function to call in its place. */
export function lowerAlone(
  file: FileLowering,
  unit: Unit,
  node: Node,
  lowerIt: (b: Builder) => Code,
): { code: Code; isFunction: () => boolean } {
  const b = new Builder(file, unit, false);
  const code = b.full(node, () => lowerIt(b), true);
  const isFunction = (): boolean => b.frameSize() > 0 || b.stashes.length > 0;
  return { code: () => (isFunction() ? ["() => { ", withFrame(b, ["return (", code, ");"]), " }"] : code), isFunction };
}

/** Where the statements start, after any directives. */
export function afterDirectives(statements: readonly Node[], start: number): [Node[], number, string] {
  const all = statements.filter(syntax.isWritten);
  const count = all.findIndex((each) => !ts.isExpressionStatement(each) || !ts.isStringLiteral(each.expression));
  const last = all.slice(0, count < 0 ? all.length : count).at(-1);
  return [count < 0 ? [] : all.slice(count), last?.end ?? start, last === undefined ? "" : ";"];
}

/** `before` replaces parts in front of the parameters: a computed name, decorators. */
export function lowerFunction(file: FileLowering, node: syntax.FunctionNode, before: [Node | Span, Code][] = []): Code {
  const { analysis } = file;
  if (isOnlyText(analysis, node)) return span(node);
  const body = node.body!;
  const isGenerator = syntax.isGenerator(node);
  const b = new Builder(file, file.scopes.units.get(node)!, isGenerator || syntax.isAsync(node));
  const hands = analysis.returnsCounted(node);
  b.forcesFrame = hands;
  if (hands && !isGenerator) b.reservePendingResult();

  const parameters = lowerParameters(b, node, hands);
  const scopes = [node, body].map((each) => file.scopes.scopes.get(each));
  const boxes = boxStatements(
    b,
    scopes.flatMap((scope) => declareVariables(b, scope)),
  );
  // Called with `new`, a plain function is a class's constructor.
  const constructs =
    !b.suspends && !syntax.isClass(node.parent) && ((analysis.places.instances.get(node)?.bits ?? 0) & COUNTED) !== 0;
  const start: Code = [
    constructs ? ["if (new.target) ", b.runtime("born", "this", "[]"), "; "] : "",
    boxes,
    parameters.moved(),
    ts.isConstructorDeclaration(node) ? storeParameterProperties(b, node) : "",
  ];
  let range: Span = span(body);
  let code: Code;
  let separator = "";
  if (ts.isBlock(body)) {
    const [statements, position, semicolon] = afterDirectives(body.statements, range.start + 1);
    range = { start: position, end: body.end - 1 };
    separator = semicolon;
    const lowerAll = (): Code => lowerStatements(b, statements, range.start, range.end);
    const disposes = [...scopes[1]!.bindings.values()].some(({ kind }) => kind === "using");
    code = disposes ? b.jumps.inside("cleanup", undefined, lowerAll)[0] : lowerAll();
  } else code = lowerResult(b, body, body);

  b.placePendingResult();
  const isWrapped = (): boolean => b.frameSize() > 0 || b.stashes.length > 0;
  const wrapped = (): Code => {
    if (!isWrapped()) {
      const entry = isGenerator ? "" : operations(parameters.entry, "; ");
      const first = constructs || parameters.moves ? [separator, " ", entry, start] : [entry, start];
      return ts.isBlock(body) ? [first, code] : parameters.moves ? ["{ ", first, "return (", code, "); }"] : code;
    }
    const inner: Code = ts.isBlock(body) ? [start, code] : [start, "return (", code, ");"];
    const whole = frameFor(b, node, isGenerator ? inner : [operations(parameters.entry, "; "), inner]);
    const plain = plainBody(b, node, parameters);
    return ts.isBlock(body) ? [separator, " ", plain, whole, " "] : ["{ ", plain, whole, " }"];
  };
  return () => {
    const frame: [string, Code][] = [
      [b.frame, b.newFrame()],
      [b.name("job"), ["(", operations(parameters.entry, ", "), b.runtime("generator", b.frame), ")"]],
    ];
    const children =
      isGenerator && b.frameSize() > 0 ? withHiddenParameter(b, node, parameters.children, frame) : parameters.children;
    // An anonymous default export needs a name by which to be marked.
    const anonymous = ts.isFunctionDeclaration(node) && node.name === undefined && analysis.markOf(node) !== undefined;
    const name: [Span, Code][] = anonymous
      ? [[at((node.typeParameters ?? node.parameters).pos - 1), ` ${b.name("default")}`]]
      : [];
    return splice(node, [...before, ...name, ...children, [range, wrapped]]);
  };
}

function frameFor(b: Builder, node: syntax.FunctionNode, inner: Code): Code {
  const hands = b.analysis.returnsCounted(node);
  if (b.frameSize() === 0 || (!hands && !b.suspends)) return withFrame(b, inner);
  const [job, result, error] = ["job", "result", "error"].map((name) => b.name(name));
  const { pendingResult } = b;
  const body: Code =
    pendingResult === undefined || pendingResult.unused
      ? inner
      : [
          b.name("body"),
          ": { ",
          inner,
          "; return; } return ",
          b.runtime("move", b.frame, "0", String(pendingResult.index), result),
          ";",
        ];
  const frame: Code = [b.frame, " = ", b.newFrame()];
  let constants: Code[];
  let caught: Code | undefined;
  let end: Code;
  if (syntax.isGenerator(node)) {
    constants = [];
    if (syntax.isAsync(node)) caught = b.runtime("failed", job, error);
    end = b.runtime("finished", job);
  } else if (b.suspends) {
    constants = [frame, [job, " = ", b.runtime("begin", b.frame, ...(hands ? ["true"] : []))]];
    if (hands) caught = [result, " = ", b.runtime("caught", b.frame, "0", error, "true")];
    end = b.runtime("end", job, ...(hands ? [result] : []));
  } else {
    constants = [[b.name("caller"), " = ", b.runtime("enter")], frame];
    end = b.runtime("exit", b.frame, b.name("caller"), result, ...(returnsRetained(node) ? ["true"] : []));
  }
  const handler = caught !== undefined && b.analysis.throwsCounted ? [` catch (${error}) { throw `, caught, "; }"] : "";
  const variables = [...b.variables].flatMap(([binding, slot]) =>
    binding.scope.node === node || binding.scope.node === node.body ? [slot] : [],
  );
  const hidden = declarations(b, constants, hands && !syntax.isGenerator(node) ? [result] : []);
  return [
    hidden,
    "try { ",
    guardDirect(b, body, b.graph.slots),
    " }",
    handler,
    " finally { ",
    atScopeEnd(b, node, variables, end),
    "; }",
  ];
}
