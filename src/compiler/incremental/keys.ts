// Names for cells that outlast a checker, so that what one analysis found can be given to the next.
import type { TypeTable, TypeInfo } from "../types/table.ts";

/** From a declaration's id to the one that it goes by, or to nothing if only its own file can reach it. */
export type Rename = (id: string) => string | undefined;

/** Ids stand between NUL characters, which no path has. Different types can share a key. */
export function keyOfCell(cell: TypeInfo | string, types: TypeTable): string {
  if (typeof cell === "string") return cell.replace(/ (.*)$/s, (_, id: string) => quoted(id));
  const keyOf = (type: TypeInfo, depth: number): string => {
    if (type.shape === "primitive") return type.primitiveName ?? "literal";
    const declared = type.type.isTypeParameter() ? types.declared(type.type.getSymbol()) : type.declared;
    const parts = depth > 0 && !type.type.isTypeParameter() ? type.parts.map((part) => keyOf(part, depth - 1)) : [];
    return `${type.isThis ? "this" : type.shape}${declared ? quoted(declared.id) : ""}(${parts.join()})`;
  };
  return keyOf(cell, 4);
}

/** What has no declaration is numbered afresh by each checker. */
export const UNDECLARED = "?";

function quoted(id: string): string {
  return /^\d/.test(id) ? `\0${id}\0` : UNDECLARED;
}

export function renamed(key: string, rename: Rename): string | undefined {
  const pieces = key.split("\0").map((piece, index) => (index % 2 === 1 ? rename(piece) : piece));
  return pieces.includes(undefined) ? undefined : pieces.join("\0");
}
