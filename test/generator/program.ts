// What the two families of programs have in common, and the family that covers the language.
import fc from "fast-check";
import { Trees, print } from "./grammar/tree.ts";

/** As written; with `any` for some of its types; as JavaScript modules; as CommonJS. */
export const STYLES = ["typed", "loose", "erased", "commonjs"] as const;
export type Style = (typeof STYLES)[number];

export interface Program {
  /** The kind of handle that it uses, which names the module that it imports for them. */
  flavour: string;
  style: Style;
  /** Its text, in which every top-level name ends in `suffix`. `main` is its entry point, and `reset` its last step. */
  source(suffix: string): string;
  /** Each gives a run in which one step throws, that fraction of the way through. They place the collections too. */
  chances: number[];
  /** What the model says that it prints. Without it, the oracle is the program uncompiled. */
  expected?: Expected;
}

export interface Expected {
  ordered: string[];
  /** Printed afterwards, in any order, by the cycle collector. */
  collected: string[];
}

const ASKS = ["library", "asks"];
const FLAVOURS: Record<string, { traits: string[]; weight: number }> = {
  plain: { traits: ASKS, weight: 4 },
  scoped: { traits: ASKS, weight: 2 },
  mixed: { traits: ASKS, weight: 2 },
  global: { traits: ASKS, weight: 1 },
  bare: { traits: ["library"], weight: 1 },
  managed: { traits: [], weight: 2 },
};

/** The traits that a program may add, each with the one that it needs. */
const EXTRAS = { frees: "library", foreign: "asks" };
const MIXES: (keyof typeof EXTRAS)[][] = [[], [], ["frees"], ["foreign"], ["foreign"], ["frees", "foreign"]];

const TYPE_NAME = /(?<!new |instanceof |create\()\b(H|Maybe|Pair|Rec|Dict|Nest|Fn|Op|Sink|Action|Task|Gen|Stream)\b/g;

/** Turns a third of the type names into `any`. The choice depends on nothing around them, so it survives shrinking. */
function loosen(text: string, salt: number): string {
  return text.replace(TYPE_NAME, (name, _, offset) => ((text.length + offset + salt) % 3 === 0 ? "any" : name));
}

function programsOf(flavour: string, style: Style, traits: string[]): fc.Arbitrary<Program> {
  const chances = fc.noShrink(fc.array(fc.noBias(fc.nat(999)), { minLength: 4, maxLength: 4 }));
  return fc.tuple(new Trees(traits), chances).map(([tree, points]) => ({
    flavour,
    style,
    source: (suffix) =>
      print(tree, traits, suffix, (text) => (style === "loose" ? loosen(text, points[0]) : text)).replace(
        /MAIN|RESET|SERVE/g,
        (name) => name.toLowerCase() + suffix,
      ),
    chances: points.map((point) => point / 1000),
  }));
}

/** One Managed program makes its whole batch import tsarc, which turns off some of what other projects get. */
export function languagePrograms(styles: readonly Style[] = STYLES, hasManaged = true): fc.Arbitrary<Program> {
  const flavours = Object.entries(FLAVOURS).filter(([name]) => hasManaged || name !== "managed");
  const choices = flavours.flatMap(([flavour, { traits, weight }]) =>
    styles.flatMap((style) =>
      MIXES.map((mix) => {
        const extras = mix.filter((extra) => traits.includes(EXTRAS[extra]));
        return { weight, arbitrary: programsOf(flavour, style, [...traits, ...extras, style]) };
      }),
    ),
  );
  return fc.oneof(...choices);
}
