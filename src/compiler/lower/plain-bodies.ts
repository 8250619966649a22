// The first act of a package's function or a helper: to run its body as written, if nothing that it can reach is counted.
import * as ts from "typescript/ast";
import { reachOf } from "../classify/plain-bodies.ts";
import { type Code, form } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import type { PlainBody } from "../ir/units.ts";
import * as syntax from "../syntax.ts";
import type { Builder } from "./builder.ts";
import type { Parameters } from "./parameters.ts";

export function plainBody(
  b: Builder,
  node: syntax.FunctionNode,
  { given, isRewritten }: Parameters,
): PlainBody | undefined {
  const reach = b.analysis.mayRunPlain(node) && given !== undefined ? reachOf(b.analysis, node) : undefined;
  if (reach === undefined || given === undefined) return undefined;
  const body = node.body!;
  const usesArguments = b.unit.args !== undefined;
  // In a block, a function declaration means something else.
  const needsScope = isRewritten || (ts.isBlock(body) && body.statements.some(ts.isFunctionDeclaration));
  if (needsScope && (syntax.isAsync(node) || (usesArguments && !isRewritten))) return undefined;

  const tests: Code[] = [];
  if (reach.self !== undefined) tests.push(runtime(reach.self === "private" ? "isUncounted" : "isPlain", "this"));
  if (reach.self && (ts.isFunctionDeclaration(node) || ts.isFunctionExpression(node)))
    tests.push(form("not", form("binary", form("newTarget"), "&&", runtime("isBornCounted", "this"))));
  for (const { name, isRest } of usesArguments ? [{ name: "arguments", isRest: true }] : given)
    tests.push(runtime(isRest ? "arePlain" : "isPlain", name));
  for (const name of reach.captures) tests.push(runtime("isPlainCapture", name));
  const test = tests.reduce((left, right) => form("binary", left, "&&", right), runtime("isUnannounced"));
  if (!needsScope) return { test, body };
  const passed = given.map(({ name, isRest }) => (isRest ? form("spread", name) : name));
  return { test, body, scope: { parameters: syntax.parametersOf(node), given: passed } };
}
