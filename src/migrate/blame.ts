// Finds the removed frees that are behind a new type error.
import { diffLines } from "diff";
import * as ts from "typescript/ast";
import type { Diagnostic } from "../compiler/types/type-errors.ts";
import { contains, walk } from "../compiler/syntax.ts";

/**
 * The removed frees in the nearest code around the error that has any, preferring those that name what the error does.
 */
export function blame(
  error: Diagnostic,
  { source, text, removed }: { source: ts.SourceFile; text: string; removed: ReadonlySet<ts.Node> },
): ts.Node[] {
  const line = lineBefore(source.text, text, error.startPosition?.line ?? 0);
  const position = source.getLineStarts()[line] ?? 0;
  const end = source.getLineStarts()[line + 1] ?? source.end;
  const name = text.slice(error.pos, error.end);
  const isName = (node: ts.Node): boolean =>
    (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) && node.text === name;
  const all = [...removed];
  const naming = all.filter((site) => contains(site, isName));
  const suspects = naming.length > 0 ? naming : all;
  let nearest = suspects;
  walk(source, (node) => {
    if (node.end <= position || node.getStart() >= end) return false;
    const inside = suspects.filter((site) => site.pos >= node.pos && site.end <= node.end);
    if (inside.length > 0) nearest = inside;
    return inside.length > 0;
  });
  return nearest;
}

/** The line of `before` that a line of `after` came from. */
function lineBefore(before: string, after: string, line: number): number {
  let [old, now] = [0, 0];
  for (const { added, removed, count } of diffLines(before, after, { ignoreWhitespace: true })) {
    if (!removed && line < now + count) return added ? Math.max(old - 1, 0) : old + line - now;
    if (!added) old += count;
    if (!removed) now += count;
  }
  return old;
}
