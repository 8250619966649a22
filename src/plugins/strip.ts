// Removes types with TypeScript itself. Rollup and webpack cannot, and Vite's Oxc assigns parameter properties too
// early when `super()` stands in a `try`, as it does in compiled constructors.
import { JsxEmit, ModuleKind, ScriptTarget } from "typescript/sync";
import { chainMaps, type SourceMapJson } from "../build/maps.ts";
import { type EmitOptions, emitOptions } from "../build/options.ts";
import type { Module } from "./session.ts";

export interface Output {
  code: string;
  map: SourceMapJson;
}

/** The compiled text as it is, for a bundler that strips types correctly. */
export function withTypes(file: string, { source, compiled }: Module): Output {
  const { names, mappings } = compiled.map();
  return { code: compiled.code, map: { ...frame(file, source), names, mappings } };
}

/** `bundlerLowers`: JSX and new syntax are left for the bundler, which has settings of its own for them. */
export function withoutTypes(file: string, { project, source, compiled }: Module, bundlerLowers: boolean): Output {
  const written = emitOptions(project.program.tsconfigOf(file));
  const target = written.target ?? ScriptTarget.ES2025;
  const compilerOptions: EmitOptions = {
    ...written,
    useDefineForClassFields: written.useDefineForClassFields ?? target >= ScriptTarget.ES2022,
    ...(bundlerLowers
      ? { target: ScriptTarget.ESNext, jsx: JsxEmit.Preserve }
      : { jsx: written.jsx ?? JsxEmit.ReactJSX }),
    module: ModuleKind.Preserve,
    moduleResolution: undefined,
    rewriteRelativeImportExtensions: false,
    sourceMap: true,
    inlineSourceMap: false,
    emitBOM: false,
  };
  const { outputText, sourceMapText } = project.program.api.transpileModule(compiled.code, {
    fileName: file,
    compilerOptions,
  });
  const stripped = JSON.parse(sourceMapText!) as SourceMapJson;
  return {
    code: outputText.replace(/\/\/# sourceMappingURL=.*$/, ""),
    map: chainMaps(frame(file, source), compiled.changed ? [stripped, compiled.map()] : [stripped]),
  };
}

function frame(file: string, source: string): SourceMapJson {
  return { version: 3, sources: [file], sourcesContent: [source], names: [], mappings: "" };
}
