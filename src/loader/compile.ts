// From entry files to JavaScript that Node can run.
import { hash } from "node:crypto";
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { init, parse } from "cjs-module-lexer";
import { formatDiagnostic } from "../compiler/check/format.ts";
import type { Project } from "../compiler/index.ts";
import { resolvedImports } from "../compiler/types/imports.ts";
import { openProject } from "../config/open.ts";
import type { OnRead } from "../config/packages.ts";
import { packageRoot } from "../installation.ts";
import type { Build, BuildRequest, BuiltFile } from "./build.ts";
import { chooseFormats } from "./format.ts";
import { toJavaScript, type Unit } from "./transpile.ts";

export async function compileBuild(
  request: BuildRequest,
  onRead: NonNullable<OnRead>,
  colour: boolean,
): Promise<Build> {
  for (const file of compilerFiles()) onRead(file, "content");
  let project = openProject({ files: request.entries, onRead });
  const listed = request.wide ? project.program.tsconfigOf(request.entries[0])?.fileNames : undefined;
  if (listed) {
    project.close();
    project = openProject({ files: [...new Set([...request.entries, ...listed])], onRead });
  }

  const errors: Build["errors"] = {};
  for (const diagnostic of project.diagnostics()) {
    if (diagnostic.severity !== "error") continue;
    const file = resolve(diagnostic.file);
    errors[file] = `${errors[file] ?? ""}${formatDiagnostic(diagnostic, { colour })}\n\n`;
  }
  const units = unitsOf(project).filter((unit) => !(unit.file in errors));
  project.close();

  const formats = await chooseFormats(units, onRead);
  const files: Build["files"] = {};
  await Promise.all(
    units.map(async (unit, i) => {
      const code = await toJavaScript(unit, formats[i]);
      files[unit.file] = {
        code,
        format: formats[i],
        digest: hash("sha1", unit.code),
        imports: unit.imports,
        exports: [],
      };
    }),
  );
  await init();
  for (const file of Object.values(files)) file.exports = [...new Set(exportedNames(file, files, new Set()))];
  return { ...request, files, errors };
}

function unitsOf(project: Project): Unit[] {
  const { program } = project;
  return program.sources.map((source) => {
    const compiled = project.compile(source.fileName);
    const imports = [...resolvedImports(program.api, program.project.program, source)]
      .filter(([, file]) => !file.includes("/node_modules/"))
      .map(([specifier, file]) => [specifier, resolve(file)] as const);
    return {
      file: resolve(source.fileName),
      code: compiled.code,
      map: compiled.changed ? compiled.map() : undefined,
      options: program.tsconfigOf(source.fileName)?.options ?? {},
      imports: Object.fromEntries(imports),
    };
  });
}

function exportedNames(file: BuiltFile | undefined, files: Build["files"], seen: Set<BuiltFile>): string[] {
  if (file?.format !== "commonjs" || seen.has(file)) return [];
  seen.add(file);
  const { exports, reexports } = parse(file.code);
  return [...exports, ...reexports.flatMap((name) => exportedNames(files[file.imports[name]], files, seen))];
}

/** A version number would miss a copy that was patched or built from a checkout. */
function compilerFiles(): string[] {
  const require = createRequire(import.meta.url);
  const dist = join(packageRoot, "dist");
  return [
    join(packageRoot, "package.json"),
    ...["typescript", "esbuild"].map((name) => require.resolve(`${name}/package.json`)),
    ...readdirSync(dist, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".js"))
      .map((name) => join(dist, name)),
  ];
}
