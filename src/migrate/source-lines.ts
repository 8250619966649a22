import { diffLines } from "diff";

/** For each line of `after`, the line of `before` that it came from, from 1. */
export function sourceLines(before: string, after: string): number[] {
  const lines: number[] = [];
  let next = 1;
  for (const { added, removed, count } of diffLines(before, after, { ignoreWhitespace: true })) {
    if (removed) next += count;
    else for (let i = 0; i < count; i++) lines.push(added ? Math.max(next - 1, 1) : next++);
  }
  return lines;
}
