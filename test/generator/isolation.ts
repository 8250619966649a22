// Gives a program its own copies of the helpers that it uses. Through shared ones, each program's values flow to all the
// others, so that everything is counted and a flow that the compiler misses does not show.
import { readFileSync } from "node:fs";

const support = readFileSync(new URL("project/support.ts", import.meta.url), "utf8");
const helpers = new Map(
  [...support.matchAll(/^export (?:async )?(?:function\*?|class) (\w+)[^]*?^\}$/gm)].map(([text, name]) => [
    name,
    text,
  ]),
);

/** A helper's name, where it is not a string, a property or a key. */
const USE = new RegExp(`(?<![\\w"]|[^.]\\.)(${[...helpers.keys()].join("|")})\\b(?!:)`, "g");

export function withOwnHelpers(text: string, suffix: string): string {
  const namesIn = (code: string): string[] => code.match(USE) ?? [];
  const used = new Set(namesIn(text));
  for (const name of used) for (const inner of namesIn(helpers.get(name)!)) used.add(inner);
  return [...[...used].map((name) => helpers.get(name)), text].join("\n").replace(USE, `$1${suffix}`);
}
