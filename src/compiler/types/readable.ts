// Refuses the files that the compiler cannot read.
import { relative, resolve } from "node:path";
import { isArrayLiteralExpression, isObjectLiteralExpression, type Node, type SourceFile } from "typescript/ast";
import type { Diagnostic, Program } from "typescript/sync";
import { typescriptName } from "../../file-names.ts";
import { UsageError } from "../api.ts";
import { describeError } from "./tsconfig.ts";

export class UnreadableFiles extends UsageError {
  /** One line for each file, by its absolute path. */
  readonly reasons: ReadonlyMap<string, string>;

  constructor(reasons: ReadonlyMap<string, string>) {
    super([...reasons.values()].join("\n"));
    this.reasons = reasons;
  }
}

/** Octal literals and escapes, and decimals with a leading zero. JavaScript allows them outside strict mode. */
const sloppyCodes = new Set([1121, 1487, 1488, 1489]);

/** The checker's time grows with a high power of the depth of literals: 100 take a moment, and 500 take minutes. */
const literalLimit = 100;
/** The passes are recursive, and a tree this deep still fits in Node's stack. */
const depthLimit = 1000;

/** Throws `UnreadableFiles`. */
export function checkReadable(program: Program, sources: readonly SourceFile[], cwd: string): void {
  const reasons = new Map<string, string>();
  const errors = sources.length > 0 ? program.getSyntacticDiagnostics(sources.map((source) => source.fileName)) : [];
  for (const error of errors.filter((found) => !isSloppyJavaScript(found))) {
    const file = resolve(error.fileName!);
    // Later errors in a file are mostly echoes of its first.
    if (!reasons.has(file)) reasons.set(file, describeError(error, "syntax error", cwd, cwd));
  }
  for (const source of sources) {
    const excess = reasons.has(resolve(source.fileName)) ? undefined : findExcess(source);
    if (excess === undefined) continue;
    const { line, character } = source.getLineAndCharacterOfPosition(excess.node.getStart());
    const place = `${relative(cwd, source.fileName)}:${line + 1}:${character + 1}`;
    reasons.set(resolve(source.fileName), `${place}: too deeply nested: ${excess.reason}`);
  }
  if (reasons.size > 0) throw new UnreadableFiles(reasons);
}

/** The first node past a limit. It has a stack of its own, because the tree may be too deep for Node's. */
function findExcess(source: SourceFile): { node: Node; reason: string } | undefined {
  const waiting: [node: Node, depth: number, literals: number][] = [[source, 0, 0]];
  for (let next; (next = waiting.pop());) {
    const [node, depth, outer] = next;
    const literals = outer + Number(isArrayLiteralExpression(node) || isObjectLiteralExpression(node));
    if (literals > literalLimit) {
      return { node, reason: `arrays and objects may be ${literalLimit} deep. Move the data to a JSON file.` };
    }
    if (depth > depthLimit) {
      return { node, reason: `code may be ${depthLimit} levels deep, where each link of a chain is one. Split it up.` };
    }
    node.forEachChild((child) => void waiting.push([child, depth + 1, literals]));
  }
  return undefined;
}

function isSloppyJavaScript({ code, fileName }: Diagnostic): boolean {
  return sloppyCodes.has(code) && !typescriptName.test(fileName!);
}
