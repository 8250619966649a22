// Where a TypeScript file is not held to its types, because `@ts-ignore` or `@ts-expect-error` hides an error.
import type { Node } from "typescript/ast";
import type { FileScopes } from "./scopes.ts";

/** A comment that silences errors, with the rest of its line and the next line that is not empty or a comment. */
const SILENCED = /@ts-(?:ignore|expect-error).*(?:\s*\/\/.*)*\s*.*/g;

const contains = (outer: Node, position: number): boolean => position >= outer.pos && position < outer.end;

/** The top-level statements that have a silenced line, or that declare a name which such a line uses. */
export function silencedIn({ source, declared }: FileScopes): Node[] {
  const lines = [...source.text.matchAll(SILENCED)].map(({ index, 0: text }) => [index, index + text.length]);
  if (lines.length === 0) return [];
  const isSilenced = ({ end }: Node): boolean => lines.some(([first, last]) => end > first && end <= last);
  const names = declared.filter(({ references }) => references.some(isSilenced)).map(({ node }) => node.end - 1);
  const positions = [...lines.map(([first]) => first), ...names];
  return source.statements.filter((statement) => positions.some((position) => contains(statement, position)));
}

/** Whether what the checker calls a primitive at `node` is one. */
export function isHeldToType({ isTyped, silenced }: FileScopes, node: Node): boolean {
  return isTyped && !silenced.some((statement) => contains(statement, node.pos));
}
