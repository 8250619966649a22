// A classic script, or a UMD module, may be loaded by a script tag, where nothing can be imported and top-level names
// are shared. So it gets names of its own, and carries the part of the runtime that it uses. Copies of that act as one.
import { hash } from "node:crypto";
import { buildSync } from "esbuild";
import type { SourceFile } from "typescript/ast";
import { hasModuleSyntax, runtimeImport } from "../host/as-written.ts";
import { chainMaps, type SourceMapJson } from "../host/maps.ts";
import { renameGenerated } from "../host/rename.ts";
import type { Compiled } from "../host/strip.ts";
import { ownModules } from "../installation.ts";

/** A compiled file as it is given to TypeScript to emit. */
export interface Emittable {
  code: string;
  map(): Pick<SourceMapJson, "names" | "mappings">;
  /** JavaScript to add after the last statement. */
  trailer?: string;
}

export function emittable({ program, source, compiled }: Compiled): Emittable {
  const [statement, name] = runtimeImport.exec(compiled.code) ?? [];
  if (statement === undefined || !mayBeScript(source)) return compiled;
  const suffix = `$${hash("sha1", source.text).slice(0, 8)}`;
  const edits = program.typescript.withTree(source.fileName, compiled.code, (tree) =>
    renameGenerated(tree, source.text, suffix),
  );
  const start = compiled.code.indexOf(statement);
  edits.overwrite(start, start + statement.length, `var _${name.slice(1)}${suffix} = _runtime${suffix}();`);
  const used = [...compiled.code.matchAll(/\$arc\.(\w+)/g)].map(([, member]) => member);
  const frame = { version: 3, sources: [], names: [], mappings: "" };
  return {
    code: edits.toString(),
    map: () => chainMaps(frame, [edits.generateMap({ hires: "boundary" }), compiled.map()]),
    trailer: `/* Compiled for "tsarc/runtime". */ function _runtime${suffix}() { ${bundleOf(used)} return runtime; }\n`,
  };
}

/** `text` is what TypeScript emitted for `file`. */
export function withTrailer(text: string, file: Emittable | undefined): string {
  const trailer = file?.trailer;
  return trailer === undefined ? text : text.replace(/(\/\/# sourceMappingURL=.*)?$/, (comment) => trailer + comment);
}

function mayBeScript(source: SourceFile): boolean {
  if (hasModuleSyntax(source) || /\.[cm][jt]s$/.test(source.fileName)) return false;
  return source.commonJsModuleIndicator === undefined || /\btypeof\s*\(?\s*(module|exports|define)\b/.test(source.text);
}

function bundleOf(names: string[]): string {
  const runtime = JSON.stringify(ownModules.get("tsarc/runtime"));
  return buildSync({
    stdin: { contents: `export { ${[...new Set(names)].join(", ")} } from ${runtime};`, resolveDir: "." },
    bundle: true,
    minify: true,
    globalName: "runtime",
    write: false,
    logLevel: "silent",
  }).outputFiles[0].text;
}
