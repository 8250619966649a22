// From entry files to JavaScript that Node can run.
import { hash } from "node:crypto";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { init, parse } from "cjs-module-lexer";
import * as ts from "typescript/ast";
import { someNode } from "../compiler/syntax.ts";
import { formatDiagnostic } from "../compiler/check/format.ts";
import type { SharedTypeScript } from "../compiler/index.ts";
import { compilerFiles } from "../host/cache.ts";
import { chooseFormats, type Format } from "../host/format.ts";
import { type Input, Inputs } from "../host/inputs.ts";
import { withListed } from "../host/listed.ts";
import { LiveProject } from "../host/live.ts";
import { inlineMap } from "../host/maps.ts";
import { compilePlan, Packages } from "../host/packages/index.ts";
import { type Compiled, toJavaScript } from "../host/strip.ts";
import { installedPath } from "../project-files.ts";
import type { Build, BuildRequest, BuiltFile } from "./build.ts";
import { writeCache } from "./cache.ts";

/** A build with errors is not kept. */
export async function compileAndCache(request: BuildRequest, shared: SharedTypeScript): Promise<Build> {
  const { build, inputs } = await compileBuild(request, shared);
  if (Object.keys(build.errors).length === 0) writeCache(request, build, inputs);
  return build;
}

async function compileBuild(
  request: BuildRequest,
  shared: SharedTypeScript,
): Promise<{ build: Build; inputs: Input[] }> {
  const { entries, wide, open, colour } = request;
  const inputs = new Inputs();
  for (const file of compilerFiles()) inputs.record(file, "content");
  const finished = new Set(request.finished);
  const options = { open, shared, isFinished: (file: string): boolean => finished.has(file) };
  const live = new LiveProject(
    (onRead) => (wide ? withListed({ ...options, onRead }, entries) : { ...options, files: entries }),
    { followsPackages: true },
  );
  try {
    if (!wide && live.open().program.sources.some(hasComputedImport)) {
      // The file that it loads will be compiled when these are running, and may pass them anything.
      options.open = true;
      live.close();
    }
    const diagnostics = live.diagnostics();
    const build: Build = {
      ...request,
      open: options.open,
      files: {},
      packages: {},
      errors: {},
      syntaxErrors: Object.fromEntries(live.syntaxErrors),
      warnings: [],
    };
    for (const diagnostic of diagnostics) {
      const [file, text] = [resolve(diagnostic.file), formatDiagnostic(diagnostic, { colour })];
      if (diagnostic.severity === "warning") build.warnings.push(text);
      else build.errors[file] = `${build.errors[file] ?? ""}${text}\n\n`;
    }
    const sound = live.open().files.filter((file) => !(file in build.errors || file in build.syntaxErrors));
    const compiled = sound.map((file) => live.compile(file)!);
    const formats = await chooseFormats(compiled, (path, use) => inputs.record(path, use));
    compiled.forEach((one, i) => (build.files[one.file] = builtFile(one, formats[i])));
    await init();
    for (const file of Object.values(build.files)) {
      file.exports = [...new Set(exportedNames(file, build.files, new Set()))];
    }
    const packages = new Packages(live.open(), (path, use) => inputs.record(path, use));
    for (const [file, { code, format }] of compilePlan(packages.plan("node")).modules)
      build.packages[file] = { code, format };
    return { build, inputs: [...live.inputs, ...inputs.list()] };
  } finally {
    live.close();
  }
}

function hasComputedImport(source: ts.Node): boolean {
  return someNode(source, (node) => {
    const isLoad = ts.isCallExpression(node) && /^(import|require)$/.test(nameOf(node.expression));
    return isLoad && node.arguments.length > 0 && !ts.isStringLiteralLikeNode(node.arguments[0]);
  });
}

function nameOf(callee: ts.Node): string {
  return callee.kind === ts.SyntaxKind.ImportKeyword || ts.isIdentifier(callee) ? callee.getText() : "";
}

function builtFile(input: Compiled, format: Format): BuiltFile {
  const { program, file, source, compiled } = input;
  const output = toJavaScript(input, { syntax: "node", commonJs: format === "commonjs" ? "static" : undefined });
  const map = output && inlineMap({ ...output.map, sources: [pathToFileURL(file).href], sourcesContent: undefined });
  const imports = [...program.importsOf(source)]
    .filter(([, target]) => !installedPath.test(target))
    .map(([specifier, target]) => [specifier, resolve(target)] as const);
  return {
    code: output ? `${output.code}\n//# sourceMappingURL=${map}` : source.text,
    format,
    digest: hash("sha1", compiled.code),
    imports: Object.fromEntries(imports),
    exports: [],
  };
}

function exportedNames(file: BuiltFile | undefined, files: Build["files"], seen: Set<BuiltFile>): string[] {
  if (file?.format !== "commonjs" || seen.has(file)) return [];
  seen.add(file);
  const { exports, reexports } = parse(file.code);
  return [...exports, ...reexports.flatMap((name) => exportedNames(files[file.imports[name]], files, seen))];
}
