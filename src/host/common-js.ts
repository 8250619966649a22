// For a host that must `require` a finished ES module.
import { createRequire } from "node:module";

/** The result has its source map inline, and leads to whatever the map of `code` led to. */
export function toCommonJs(code: string, file: string): string {
  // Loaded here because most runs have no use for it.
  const { transformSync } = createRequire(import.meta.url)("esbuild") as typeof import("esbuild");
  return transformSync(code, {
    format: "cjs",
    sourcefile: file,
    sourcemap: "inline",
    keepNames: true,
    banner: `"use strict"; const $arcMeta = { url: require("node:url").pathToFileURL(__filename).href, filename: __filename, dirname: __dirname };`,
    define: { "import.meta": "$arcMeta" },
    logLevel: "silent",
  }).code;
}
