// Runs a module of notes and gives back its default export.
import { createRequire } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import type { BuildFailure } from "esbuild";
import { UsageError } from "../compiler/api.ts";
import { defineNotes } from "../notes/define.ts";
import type { OnRead } from "./packages.ts";

export function evaluateDefault(file: string, onRead?: OnRead): unknown {
  const require = createRequire(file);
  const module = { exports: {} as { default?: unknown; __esModule?: boolean } };
  const code = bundle(file, onRead);
  try {
    compileFunction(code, ["module", "exports", "require"], { filename: file })(
      module,
      module.exports,
      (name: string): unknown => (/^tsarc(\/notes)?$/.test(name) ? { defineNotes } : require(name)),
    );
  } catch (error) {
    throw new UsageError(`${relative(".", file)} failed as it loaded: ${String(error)}`);
  }
  return module.exports.__esModule ? module.exports.default : module.exports;
}

/** Nothing is lowered and no helper is added, because functions in notes are copied into output as source text. */
function bundle(file: string, onRead: OnRead): string {
  // Loaded here because most projects have no notes of their own.
  const { buildSync } = createRequire(import.meta.url)("esbuild") as typeof import("esbuild");
  const directory = dirname(file);
  onRead?.(file, "content");
  try {
    const { outputFiles, metafile } = buildSync({
      entryPoints: [file],
      absWorkingDir: directory,
      bundle: true,
      external: ["tsarc"],
      format: "cjs",
      platform: "node",
      tsconfigRaw: {},
      define: { "import.meta.url": JSON.stringify(pathToFileURL(file).href) },
      write: false,
      metafile: true,
      logLevel: "silent",
    });
    for (const input of Object.keys(metafile.inputs)) {
      onRead?.(resolve(directory, input), "content");
      onRead?.(dirname(resolve(directory, input)), "listing");
    }
    return outputFiles[0].text;
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    const at = first.location;
    const place = at ? `${resolve(directory, at.file)}:${at.line}:${at.column + 1}` : file;
    throw new UsageError(`${relative(".", place)}: ${first.text}`);
  }
}
