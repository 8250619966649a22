// What the two families of programs have in common, and the family that covers the language.
import fc from "fast-check";
import { Trees, print } from "./grammar/tree.ts";

export interface Program {
  /** The folder whose modules it imports. */
  flavour: string;
  /** Its text, in which every top-level name ends in `suffix`. `main` is its entry point, and `reset` its last step. */
  source(suffix: string): string;
  /** Each gives a run in which one step throws: that fraction of the way through. */
  throws: number[];
  /** What the model says that it prints. Without it, the oracle is the program uncompiled. */
  expected?: Expected;
}

export interface Expected {
  ordered: string[];
  /** Printed afterwards, in any order, by the cycle collector. */
  collected: string[];
}

export const FLAVOURS = ["plain", "scoped", "mixed", "managed"];

function programsOf(flavour: string): fc.Arbitrary<Program> {
  const flags = flavour === "managed" ? [] : ["library"];
  const throws = fc.noShrink(fc.array(fc.noBias(fc.nat(999)), { minLength: 4, maxLength: 4 }));
  return fc.tuple(new Trees(flags), throws).map(([tree, points]) => ({
    flavour,
    source: (suffix) => print(tree, flags, suffix).replace("MAIN", `main${suffix}`).replace("RESET", `reset${suffix}`),
    throws: points.map((point) => point / 1000),
  }));
}

export const languagePrograms: fc.Arbitrary<Program> = fc.oneof(...["plain", ...FLAVOURS].map(programsOf));
