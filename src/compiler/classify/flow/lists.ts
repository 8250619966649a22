// The graph has a few short lists for every expression, so their size decides much of its memory.

export const NONE: readonly never[] = [];

/** Most lists are short, and the engine's first `push` would make room for seventeen more. */
export function appended<T>(list: T[] | undefined, element: T): T[] {
  if (list === undefined || list.length === 0) return [element];
  if (list.length === 1) return [list[0], element];
  if (list.length === 2) return [list[0], list[1], element];
  if (list.length < 8) return list.toSpliced(list.length, 0, element);
  list.push(element);
  return list;
}
