// Decides which files Node runs as ES modules and which as CommonJS.
import { dirname } from "node:path";
import { type Loader, transform, type TransformOptions } from "esbuild";
import { ModuleKind } from "../compiler/types/options.ts";
import { nearestManifest, type OnRead } from "../config/packages.ts";
import { typescriptName } from "../file-names.ts";
import { hasModuleSyntax } from "./as-written.ts";
import { nodeModuleKinds } from "./options.ts";
import type { Compiled } from "./strip.ts";

export type Format = "module" | "commonjs";

/**
 * The extension or `"type": "module"` decides, and then syntax that works one way only. The files that remain all go
 * the same way, because a default import means something else across the two systems.
 */
export async function chooseFormats(files: readonly Compiled[], onRead: OnRead): Promise<Format[]> {
  const types = files.map(({ file }) => nearestManifest(dirname(file), onRead)?.type);
  const declared = files.map(({ file }): Format | undefined => {
    if (/\.c[jt]s$/.test(file)) return "commonjs";
    return isDeclaredModule(file) ? "module" : undefined;
  });
  const needed = await Promise.all(files.map(async (file, i) => (declared[i] ? undefined : neededFormat(file))));
  const [needsModule, needsCommonJs] = [needed.includes("module"), needed.includes("commonjs")];
  return files.map(({ program, file, source }, i) => {
    const kind = program.tsconfigOf(file)?.options.module ?? ModuleKind.None;
    // Under these kinds, `tsc` writes CommonJS in a package that is not of type `module`.
    const leansCommonJs =
      needsCommonJs || types[i] === "commonjs" || kind === ModuleKind.CommonJS || nodeModuleKinds.has(kind);
    // Node runs JavaScript with no imports as CommonJS, where it is not in strict mode.
    const isScript = !typescriptName.test(file) && !hasModuleSyntax(source);
    return declared[i] ?? needed[i] ?? (isScript || (leansCommonJs && !needsModule) ? "commonjs" : "module");
  });
}

export function isDeclaredModule(file: string): boolean {
  return /\.m[jt]s$/.test(file) || nearestManifest(dirname(file))?.type === "module";
}

async function neededFormat({ file, source }: Compiled): Promise<Format | undefined> {
  const loader: Loader = file.endsWith(".ts") ? "ts" : file.endsWith(".tsx") ? "tsx" : "jsx";
  const options: TransformOptions = {
    loader,
    logLevel: "silent",
    // TypeScript's older decorators may stand on parameters.
    tsconfigRaw: { compilerOptions: { experimentalDecorators: true } },
  };
  // Each free use of a CommonJS name becomes a marker, which leaves out comments, strings and local names.
  const marker = "$arcCommonJs";
  const define = Object.fromEntries(
    ["require", "module", "exports", "__dirname", "__filename"].map((name) => [name, marker]),
  );
  try {
    await transform(source.text, { ...options, format: "cjs", logOverride: { "empty-import-meta": "error" } });
  } catch {
    // Top-level `await` or `import.meta`. Node reports any other error when the file runs.
    return "module";
  }
  const { code } = await transform(source.text, { ...options, define });
  // `export =` and `import x = require()` gain their CommonJS names after the markers are placed.
  return code.includes(marker) || /^(module\.exports =|const \S+ = require\()/m.test(code) ? "commonjs" : undefined;
}
