// The first act of a package's function: to run its body as written, if nothing that it can reach is counted.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { reachOf } from "../classify/plain-bodies.ts";
import type { Code } from "../emit/code.ts";
import { onOneLine } from "../emit/one-line.ts";
import * as syntax from "../syntax.ts";
import type { Builder } from "./builder.ts";
import type { Parameters } from "./parameters.ts";

export function plainBody(b: Builder, node: syntax.FunctionNode, { given, isRewritten }: Parameters): Code {
  const reach = b.analysis.hasPlainBodies && given !== undefined ? reachOf(b.analysis, node) : undefined;
  if (reach === undefined || given === undefined) return "";
  const body = node.body!;
  const usesArguments = b.unit.args !== undefined;
  // In a block, a function declaration means something else.
  const needsScope = isRewritten || (ts.isBlock(body) && body.statements.some(ts.isFunctionDeclaration));
  if (needsScope && (syntax.isAsync(node) || (usesArguments && !isRewritten))) return "";

  const test = (entry: string, ...operands: string[]): Code => [" && ", b.runtime(entry, ...operands)];
  const isConstructible = ts.isFunctionDeclaration(node) || ts.isFunctionExpression(node);
  const tests: Code = [
    b.runtime("isUnannounced"),
    reach.self === undefined ? "" : test(reach.self === "private" ? "isUncounted" : "isPlain", "this"),
    reach.self && isConstructible ? [" && !(new.target && ", b.runtime("isBornCounted", "this"), ")"] : "",
    (usesArguments ? ["...arguments"] : given).map((name) =>
      name.startsWith("...") ? test("arePlain", name.slice(3)) : test("isPlain", name),
    ),
    reach.captures.map((name) => test("isPlainCapture", name)),
  ];
  return ["if (", tests, ") ", needsScope ? inArrow(node, given) : inPlace(body), " "];
}

function inPlace(body: Node): string {
  return body.kind === K.Block ? `{ ${onOneLine(body)} return; }` : `return (${onOneLine(body)});`;
}

function inArrow(node: syntax.FunctionNode, given: string[]): string {
  return `return ((${node.parameters.map(onOneLine).join(", ")}) => ${onOneLine(node.body!)})(${given.join(", ")});`;
}
