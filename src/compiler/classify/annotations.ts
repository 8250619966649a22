// Ownership that users write down: JSDoc tags and the naming families.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { isClosure, keyOf, rewrap } from "../syntax.ts";

/** Whether the name's first word is `alloc`, `new`, `copy` or `mutableCopy`. */
export function isOwningName(name: string): boolean {
  return /^[#_]*(alloc|new|copy|mutableCopy)(?![a-z])/.test(name);
}

/** The declaration that carries a function's name and comments. */
function carrierOf(node: Node): Node {
  return isClosure(node) && (node as ts.FunctionExpression).name === undefined ? rewrap(node).parent : node;
}

function commentsOf(node: Node): string {
  const carrier = carrierOf(node);
  const commented = ts.isVariableDeclaration(carrier) ? carrier.parent.parent : carrier;
  return commented.getSourceFile().text.slice(commented.pos, commented.getStart());
}

/** What a function's tags, or else its name, say of its result. `undefined`: they say nothing. */
export function returnsRetained(node: Node): boolean | undefined {
  const comments = commentsOf(node);
  if (/@returnsRetained\b/.test(comments)) return true;
  if (/@returnsNotRetained\b/.test(comments)) return false;
  const { name } = carrierOf(node) as { name?: Node };
  return isOwningName((name && keyOf(name)) ?? "") || undefined;
}

/** The positions of the parameters that a function's `@consumes` tags name. */
export function taggedConsumes(node: Node): number[] {
  const comments = commentsOf(node);
  if (!comments.includes("@consumes")) return [];
  const names = [...comments.matchAll(/@consumes\s+([\p{ID_Continue}$]+)/gu)].map((match) => match[1]);
  if (names.length === 0) return [];
  const parameters = [...((node as { parameters?: readonly ts.ParameterDeclaration[] }).parameters ?? [])].filter(
    ({ name }) => keyOf(name) !== "this",
  );
  return parameters.flatMap(({ name }, index) => (names.includes(keyOf(name) ?? "") ? [index] : []));
}
