// Strips the types from compiled output, and lowers what this Node does not have, such as decorators and `using`.
import { extname, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { type Loader, transform, type TransformFailure, type TransformOptions } from "esbuild";
import type { SourceMap } from "magic-string";
import { type CompilerOptions, JsxEmit, ScriptTarget } from "typescript/sync";
import { UsageError } from "../compiler/api.ts";
import type { Format } from "./build.ts";

/** One file as the compiler left it. */
export interface Unit {
  file: string;
  code: string;
  /** Absent if the compiler changed nothing. */
  map: SourceMap | undefined;
  /** Of the user's tsconfig. */
  options: CompilerOptions;
  imports: Record<string, string>;
}

export async function toJavaScript(unit: Unit, format: Format): Promise<string> {
  const url = pathToFileURL(unit.file).href;
  const map =
    unit.map &&
    JSON.stringify({ version: 3, sources: [url], sourcesContent: [""], names: [], mappings: unit.map.mappings });
  const comment = map
    ? `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString("base64")}`
    : "";
  try {
    const options = { ...transformOptions(unit, format), sourcefile: url, sourcesContent: false };
    return (await transform(unit.code + comment, { ...options, sourcemap: "inline" })).code;
  } catch (error) {
    const [first] = (error as Partial<TransformFailure>).errors ?? [];
    if (!first) throw error;
    throw new UsageError(`${relative(".", unit.file)}:${first.location?.line ?? 1}: ${first.text}`);
  }
}

export function transformOptions({ file, options }: Unit, format: Format): TransformOptions {
  const loader = extname(file).replace(/^\.[cm]?/, "") as Loader;
  const isClassicJsx = options.jsx === JsxEmit.React || (options.jsxFactory !== undefined && !options.jsxImportSource);
  return {
    loader,
    // Told to write an ES module, esbuild would wrap one that mentions `module.exports`.
    format: format === "commonjs" ? "cjs" : undefined,
    platform: "node",
    target: `node${process.versions.node}`,
    // esbuild renames a function that shadows another.
    keepNames: true,
    jsx: isClassicJsx ? "transform" : "automatic",
    logLevel: "silent",
    tsconfigRaw: {
      compilerOptions: {
        alwaysStrict: loader.startsWith("ts"),
        experimentalDecorators: options.experimentalDecorators,
        useDefineForClassFields:
          options.useDefineForClassFields ?? (options.target ?? ScriptTarget.ESNext) >= ScriptTarget.ES2022,
        verbatimModuleSyntax: options.verbatimModuleSyntax,
        jsxFactory: options.jsxFactory,
        jsxFragmentFactory: options.jsxFragmentFactory,
        jsxImportSource: options.jsxImportSource,
      },
    },
  };
}
