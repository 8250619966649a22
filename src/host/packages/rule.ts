// The rule that says whether a package is a utility, and the option that overrides it.
import { readFileSync } from "node:fs";
import { UsageError } from "../../compiler/api.ts";
import { type Manifest, nearestManifest, type OnRead } from "../../config/packages.ts";
import { hasNativeFile } from "../../config/unnoted.ts";
import type { SurveyedModule } from "./survey.ts";

/** The most of a package that may be in use, once minified. It bounds compile time and what is added to a bundle. */
const MAX_KILOBYTES = 200;

/** Node's modules for files, the network, processes and threads. */
const OUTSIDE = /^(node:)?(fs|net|tls|dgram|http[s2]?|child_process|cluster|worker_threads|vm)(\/|$)/;

/** A worker may be sent a function as text, which cannot run there once it is compiled. */
const SIGNS: [pattern: RegExp, reason: string][] = [
  [/\bWebAssembly\.(instantiate|compile|Instance|Module)/, "it loads WebAssembly"],
  [/\bdocument\.create(Element|TextNode)/, "it makes DOM nodes"],
  [/\bnew (Shared)?Worker\(/, "it starts workers"],
];

/** The packages that the project asks to have compiled, or left alone. The name `*` stands for all the rest. */
export type Choices = ReadonlyMap<string, boolean>;

/** Reads `"tsarc": { "packages": … }` from the `package.json` around `folder`. */
export function readChoices(folder: string, onRead: OnRead): Choices {
  const given = nearestManifest(folder, onRead)?.tsarc?.packages ?? {};
  const isTable = typeof given === "object" && !Array.isArray(given);
  const choices = new Map<string, unknown>(isTable ? Object.entries(given) : []);
  if (!isTable || [...choices.values()].some((value) => typeof value !== "boolean")) {
    throw new UsageError(
      `package.json: "tsarc.packages" is ${JSON.stringify(given)}. ` +
        `Give each name true or false, as in { "one": true, "other": false }. The name "*" stands for all the rest.`,
    );
  }
  return choices as Choices;
}

export function choiceFor(name: string, choices: Choices): boolean | undefined {
  return choices.get(name) ?? choices.get("*");
}

/** Why the package is no utility, as far as shows without reading its code. */
export function objectionToPackage(folder: string, { exports }: Manifest): string | undefined {
  if (typeof exports === "object" && exports !== null && "./jsx-runtime" in exports) return "it is a UI framework";
  return hasNativeFile({ folder }) ? "it has native code or WebAssembly" : undefined;
}

/** Why the package is no utility, given those of its modules that are loaded. */
export function objectionToCode(modules: readonly [string, SurveyedModule][]): string | undefined {
  const kilobytes = Math.ceil(modules.reduce((sum, [, { bytes }]) => sum + bytes, 0) / 1000);
  if (kilobytes > MAX_KILOBYTES) return `${kilobytes} kB of it is in use, and the limit is ${MAX_KILOBYTES}`;
  const outside = modules.flatMap(([, { imports }]) => imports).find((name) => OUTSIDE.test(name));
  if (outside !== undefined) return `it uses ${outside}`;
  const texts = modules.map(([file]) => readFileSync(file, "utf8"));
  return SIGNS.find(([pattern]) => texts.some((text) => pattern.test(text)))?.[1];
}
