// What the whole project's analysis found, in a form against which a few files can be analysed alone.
import type { Node, SourceFile } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import { type Cell, COUNTED, HIDDEN, PRECISE } from "../classify/counted.ts";
import type { TypeInfo } from "../types/table.ts";
import { keyOfCell, type Rename, renamed, UNDECLARED } from "./keys.ts";

/** In place of a key's bits: the cells that share the key do not agree. */
export const AMBIGUOUS = -1;

export interface Facts {
  /** The bits of each cell that code, and not the structure of a type, has made counted. */
  bits: Map<string, number>;
  /** The type parameters that something is cast to, and those whose argument may be a function. */
  casts: Set<string>;
  callables: Set<string>;
  /** Files whose bodies bear on another file's analysis, or the reverse. */
  entangled: ReadonlySet<SourceFile>;
  consumes: ReadonlyMap<Node, Set<number>>;
  used: ReadonlyMap<string, ReadonlySet<string>>;
  accessorNames: ReadonlySet<string>;
  found: boolean;
  switches: string;
}

/** The settings that the text of any one file can change for all. */
export function switchesOf({ importsCounted, usesQualifiers, tagsConsumes }: Analysis): string {
  return [importsCounted, usesQualifiers, tagsConsumes].join();
}

export function genericUses({ types, counted, notebook, casts }: Analysis): Pick<Facts, "casts" | "callables"> {
  const callables = counted.instantiations.filter(([, argument]) => notebook.handleOf(argument) === undefined);
  const keys = (parameters: TypeInfo[]): Set<string> =>
    new Set([...new Set(parameters)].map((parameter) => keyOfCell(parameter, types)));
  return { casts: keys(casts.map(([, target]) => target)), callables: keys(callables.map(([parameter]) => parameter)) };
}

export function factsOf(analysis: Analysis): Facts {
  const { counted, types } = analysis;
  const bits = new Map<string, number>();
  const kindOf = (owner: TypeInfo | string): unknown =>
    typeof owner === "string" ? "named" : (owner.declared ?? owner.shape);
  const kinds = new Set<unknown>();
  for (const [owner, cell] of counted.cells) {
    if (!cell.isInput || cell.bits === 0) continue;
    const key = keyOfCell(owner, types);
    bits.set(key, key.includes(UNDECLARED) ? AMBIGUOUS : cell.bits & HIDDEN);
    kinds.add(kindOf(owner));
  }
  for (const [owner, cell] of counted.cells) {
    const key = kinds.has(kindOf(owner)) ? keyOfCell(owner, types) : "";
    if (bits.has(key) && bits.get(key) !== (cell.bits & HIDDEN)) bits.set(key, AMBIGUOUS);
  }
  const { entangled, consumes, used, accessorNames } = analysis;
  const rest = { entangled, consumes, used, accessorNames, found: counted.found, switches: switchesOf(analysis) };
  return { bits, ...genericUses(analysis), ...rest };
}

/** The same facts, after an edit has given some declarations new ids. */
export function renamedFacts(facts: Facts, rename: Rename): Facts {
  const all = (keys: Set<string>): Set<string> => new Set([...keys].flatMap((key) => renamed(key, rename) ?? []));
  const bits = new Map<string, number>();
  for (const [key, value] of facts.bits) {
    const now = renamed(key, rename);
    if (now !== undefined) bits.set(now, value);
  }
  return { ...facts, bits, casts: all(facts.casts), callables: all(facts.callables) };
}

/** One way in which some files make a shared cell counted: from another such cell, or with no `from`, outright. */
export interface Support {
  from: string;
  to: string;
  bit: number;
}

/** `shared` names the cells that were given the project's facts. */
export function supportsOf({ counted, conversions }: Analysis, shared: ReadonlyMap<Cell, string>): Support[] {
  // A conversion feeds nothing if its target is counted already, as these were from the start.
  const converted = new Map<Cell, [Cell, number][]>([...shared.keys()].map((cell) => [cell, []]));
  for (const [cell, target] of conversions.marks) {
    for (const fed of counted.cellsMarkedBy(target)) converted.get(fed)?.push([cell, HIDDEN]);
  }
  const supports: Support[] = [];
  for (const [target, to] of shared) {
    for (const bit of [COUNTED, PRECISE].filter((each) => target.bits & each)) {
      const reached = new Set([target]);
      const sources = new Set<string>();
      for (const cell of reached) {
        if (cell.given & bit) sources.add("");
        if (cell !== target && shared.has(cell)) sources.add(shared.get(cell)!);
        else {
          for (const [source, mask] of [...cell.sources, ...(converted.get(cell) ?? [])])
            if (source.bits & mask & bit) reached.add(source);
        }
      }
      for (const from of sources.has("") ? [""] : sources) supports.push({ from, to, bit });
    }
  }
  return supports;
}
