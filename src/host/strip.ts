// Turns compiled text into JavaScript, with TypeScript itself. Node, Rollup and webpack cannot, and Vite's Oxc assigns
// parameter properties too early when `super()` stands in a `try`, as it does in compiled constructors.
import * as ts from "typescript/ast";
import { JsxEmit, ModuleKind, ScriptTarget } from "../compiler/types/options.ts";
import { someNode } from "../compiler/syntax.ts";
import type { CompiledFile } from "../compiler/api.ts";
import type { OpenProgram } from "../compiler/types/program.ts";
import { typescriptName } from "../file-names.ts";
import { arrowsAsFunctions } from "./arrows.ts";
import { asWritten, hasModuleSyntax, withRequire } from "./as-written.ts";
import { chainMaps, type SourceMapJson } from "./maps.ts";
import { type EmitOptions, emitOptions, targetsEs5 } from "./options.ts";
import { withoutTypeExports } from "./type-exports.ts";

/** One file as the compiler left it. */
export interface Compiled {
  program: OpenProgram;
  file: string;
  source: ts.SourceFile;
  compiled: CompiledFile;
}

export interface Output {
  code: string;
  map: SourceMapJson;
}

export interface StripOptions {
  /**
   * How JSX and new syntax are lowered: for every Node that is supported, as the tsconfig says, or not at all, for a
   * bundler that has settings of its own for them.
   */
  syntax: "node" | "tsconfig" | "keep";
  /** Turns imports and exports into CommonJS. `"all"` does so for `import()` too. */
  commonJs?: "static" | "all";
}

/** The compiled text as it is, for a bundler that strips types correctly. */
export function withTypes({
  file,
  source,
  compiled,
}: {
  file: string;
  source: { text: string };
  compiled: CompiledFile;
}): Output {
  const { names, mappings } = compiled.map();
  return { code: compiled.code, map: { ...frame(file, source.text), names, mappings } };
}

/** Returns nothing if the file on disk will do as it is. */
export function toJavaScript(input: Compiled, options: StripOptions): Output | undefined {
  const { program, file, source } = input;
  const compiled = options.commonJs ? withRequire(source, input.compiled) : input.compiled;
  if (!typescriptName.test(file) && !needsLowering(source, options)) {
    return compiled.changed ? withTypes({ ...input, compiled }) : undefined;
  }
  const config = program.tsconfigOf(file);
  const written = emitOptions(config);
  const name = options.commonJs ? file.replace(/\.m([jt]s)$/, ".$1") : file;
  const mayExportTypes = typescriptName.test(file) && !written.isolatedModules && !written.verbatimModuleSyntax;
  const typed = mayExportTypes ? withoutTypeExports(program, source, compiled.code) : compiled.code;
  const output = program.typescript.transpile(name, typed, stripOptions(written, options));
  const stripped = JSON.parse(output.map) as SourceMapJson;
  const text = output.text.replace(/\/\/# sourceMappingURL=.*$/, "");
  const code = asWritten(program.typescript, text, source, written);
  const arrows =
    options.syntax !== "keep" && targetsEs5(config) ? arrowsAsFunctions(program.typescript, code) : undefined;
  const steps = [arrows?.generateMap({ hires: "boundary" }) ?? [], stripped, compiled.changed ? compiled.map() : []];
  return { code: arrows?.toString() ?? code, map: chainMaps(frame(file, source.text), steps.flat()) };
}

function stripOptions(written: EmitOptions, { syntax, commonJs }: StripOptions): EmitOptions {
  const target = written.target ?? ScriptTarget.ES2025;
  const lowering: Record<StripOptions["syntax"], EmitOptions> = {
    // This target leaves out only what no released language has: decorators and `using`.
    node: { target: ScriptTarget.ES2025, jsx: runnableJsx(written), importHelpers: false, noEmitHelpers: false },
    tsconfig: { jsx: written.jsx ?? JsxEmit.ReactJSX },
    keep: { target: ScriptTarget.ESNext, jsx: JsxEmit.Preserve },
  };
  return {
    ...written,
    useDefineForClassFields: written.useDefineForClassFields ?? target >= ScriptTarget.ES2022,
    ...lowering[syntax],
    module: commonJs ? { static: ModuleKind.NodeNext, all: ModuleKind.CommonJS }[commonJs] : ModuleKind.Preserve,
    moduleResolution: undefined,
    moduleDetection: undefined,
    rewriteRelativeImportExtensions: false,
    sourceMap: true,
    inlineSourceMap: false,
    emitBOM: false,
  };
}

function runnableJsx({ jsx, jsxFactory, jsxImportSource }: EmitOptions): JsxEmit {
  return jsx === JsxEmit.React || (jsxFactory !== undefined && !jsxImportSource) ? JsxEmit.React : JsxEmit.ReactJSX;
}

/** Whether a JavaScript file has syntax that its consumer does not take. */
function needsLowering(source: ts.SourceFile, { syntax, commonJs }: StripOptions): boolean {
  if (commonJs && hasModuleSyntax(source)) return true;
  // A bundler has rules of its own for JavaScript.
  if (syntax !== "node") return false;
  const isUnrunnable = (node: ts.Node): boolean =>
    ts.isJsxOpeningLikeElement(node) ||
    ts.isJsxFragment(node) ||
    ts.isDecorator(node) ||
    (ts.isVariableDeclarationList(node) && (node.flags & ts.NodeFlags.Using) !== 0) ||
    (commonJs === "all" && node.kind === ts.SyntaxKind.ImportKeyword);
  return someNode(source, isUnrunnable);
}

function frame(file: string, text: string): SourceMapJson {
  return { version: 3, sources: [file], sourcesContent: [text], names: [], mappings: "" };
}
