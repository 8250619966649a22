// Refuses the files that the compiler cannot read.
import { relative, resolve } from "node:path";
import * as ts from "typescript/ast";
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
/**
 * The passes are recursive, so Node's stack bounds a tree's depth. Each kind of level takes the share of it that was
 * measured, and a chain's links take less than other nesting does. A method call is two, and
 * a plain chain of those is lowered in stretches.
 */
const depthLimits = { nesting: 400, elseIf: 500, link: 1000, method: 24_000, operator: 12_000 };

/** Throws `UnreadableFiles`. */
export function checkReadable(program: Program, sources: readonly ts.SourceFile[], cwd: string): void {
  const reasons = new Map<string, string>();
  const errors = sources.length > 0 ? program.getSyntacticDiagnostics(sources.map((source) => source.fileName)) : [];
  for (const error of errors.filter((found) => !isSloppyJavaScript(found))) {
    const file = resolve(error.fileName!);
    // Later errors in a file are mostly echoes of its first.
    if (reasons.has(file) || isInComment(error, sources)) continue;
    reasons.set(file, describeError(error, "syntax error", cwd, cwd));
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
function findExcess(source: ts.SourceFile): { node: ts.Node; reason: string } | undefined {
  const waiting: [node: ts.Node, depth: number, literals: number][] = [[source, 0, 0]];
  for (let next; (next = waiting.pop());) {
    const [node, depth, outer] = next;
    const literals = outer + Number(ts.isArrayLiteralExpression(node) || ts.isObjectLiteralExpression(node));
    if (literals > literalLimit) {
      return { node, reason: `arrays and objects may be ${literalLimit} deep. Move the data to a JSON file.` };
    }
    if (depth > 1) {
      const { nesting, elseIf, method, operator } = depthLimits;
      const chains = `${elseIf} else-if branches, ${method / 2} method calls or ${operator} operators`;
      return { node, reason: `code may be ${nesting} levels deep, and a chain may have ${chains}. Split it up.` };
    }
    node.forEachChild((child) => void waiting.push([child, depth + 1 / depthLimits[levelOf(child, node)], literals]));
  }
  return undefined;
}

function levelOf(child: ts.Node, parent: ts.Node): keyof typeof depthLimits {
  if (ts.isBinaryExpression(parent) && parent.left === child) return "operator";
  if (ts.isIfStatement(parent) && parent.elseStatement === child && ts.isIfStatement(child)) return "elseIf";
  const isChain = ts.isCallExpression(parent) || ts.isPropertyAccessExpression(parent);
  if (!isChain || parent.expression !== child) return "nesting";
  const isMethod = ts.isCallExpression(parent) ? ts.isPropertyAccessExpression(child) : ts.isCallExpression(child);
  return isMethod && !(parent.flags & ts.NodeFlags.OptionalChain) ? "method" : "link";
}

function isSloppyJavaScript({ code, fileName }: Diagnostic): boolean {
  return sloppyCodes.has(code) && !typescriptName.test(fileName!);
}

/** TypeScript parses the types in a JavaScript file's JSDoc, but to the program they are only comments. */
function isInComment({ fileName, pos }: Diagnostic, sources: readonly ts.SourceFile[]): boolean {
  const source = sources.find((each) => each.fileName === fileName);
  if (source === undefined || typescriptName.test(source.fileName)) return false;
  const { text } = source;
  const holds = ({ pos: start, end }: ts.CommentRange): boolean => start < pos && pos < end && text.endsWith("*/", end);
  for (let waiting: ts.Node[] = [source], node; (node = waiting.pop());) {
    if (node.pos > pos || node.end < pos) continue;
    if (ts.getLeadingCommentRanges(text, node.pos)?.some(holds)) return true;
    if (ts.getTrailingCommentRanges(text, node.pos)?.some(holds)) return true;
    node.forEachChild((child) => void waiting.push(child));
  }
  return false;
}
