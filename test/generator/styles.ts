// Turns the TypeScript that the grammar prints into the files of each style, and those into what Node runs.
import { transformSync } from "esbuild";
import type { Style } from "./program.ts";

export const EXTENSIONS: Record<Style, string> = { typed: ".ts", loose: ".ts", erased: ".js", commonjs: ".cjs" };

const EXPORTED = /^export ((?:async )?(?:function\*?|const|var|class) (\w+))/gm;

/** CommonJS as people write it, and in sloppy mode. A bundler's would export getters, through helpers. */
function toCommonJs(module: string): string {
  const names = [...module.matchAll(EXPORTED)].map((match) => match[2]);
  const body = module
    .replaceAll(/^import (?:\* as )?(\w+|\{[^}]*\}) from (".*");/gm, "const $1 = require($2);")
    .replaceAll(/^import (".*");/gm, "require($1);")
    .replaceAll(EXPORTED, "$1")
    .replace(/^export \{\s*\};/m, "");
  if (!/\bexports\b/.test(body)) return `${body}module.exports = { ${names.join(", ")} };\n`;
  return body + names.map((name) => `exports.${name} = ${name};\n`).join("");
}

export function inStyle(source: string, style: Style): string {
  if (EXTENSIONS[style] === ".ts") return source;
  const { code } = transformSync(source, { loader: "ts", legalComments: "inline" });
  const module = code.replaceAll('.ts";', `${EXTENSIONS[style]}";`);
  return style === "commonjs" ? toCommonJs(module) : module;
}

export function runnablePath(path: string): string {
  return path.replace(/\.ts$/, ".js");
}

export function runnable(path: string, code: string): string {
  // The target lowers only what the oldest supported Node lacks: `using`, decorators and `accessor`.
  const loader = path.endsWith(".ts") ? "ts" : "js";
  // In sloppy mode, esbuild renames a function that is declared in a block.
  const keepNames = path.endsWith(".cjs");
  return transformSync(code, { loader, target: "node20", keepNames }).code.replaceAll('.ts";', '.js";');
}
