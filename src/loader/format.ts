// Decides which files run as ES modules and which as CommonJS.
import { dirname } from "node:path";
import { transform } from "esbuild";
import { ModuleKind } from "typescript/sync";
import { nearestManifest, type OnRead } from "../config/packages.ts";
import type { Format } from "./build.ts";
import { transformOptions, type Unit } from "./transpile.ts";

/** Under these, `tsc` writes CommonJS in a package that is not of type `module`. */
const commonJsKinds = new Set([
  ModuleKind.CommonJS,
  ModuleKind.Node16,
  ModuleKind.Node18,
  ModuleKind.Node20,
  ModuleKind.NodeNext,
]);

/**
 * The extension or `"type": "module"` decides, and then syntax that works one way only. The files that remain all go
 * the same way, because a default import means something else across the two systems.
 */
export async function chooseFormats(units: readonly Unit[], onRead: OnRead): Promise<Format[]> {
  const types = units.map(({ file }) => nearestManifest(dirname(file), onRead)?.type);
  const declared = units.map(({ file }, i): Format | undefined => {
    if (/\.c[jt]s$/.test(file)) return "commonjs";
    return /\.m[jt]s$/.test(file) || types[i] === "module" ? "module" : undefined;
  });
  const needed = await Promise.all(units.map(async (unit, i) => (declared[i] ? undefined : neededFormat(unit))));
  return units.map(({ options }, i) => {
    const leansCommonJs =
      needed.includes("commonjs") || types[i] === "commonjs" || commonJsKinds.has(options.module ?? ModuleKind.None);
    return declared[i] ?? needed[i] ?? (leansCommonJs && !needed.includes("module") ? "commonjs" : "module");
  });
}

async function neededFormat(unit: Unit): Promise<Format | undefined> {
  // Each free use of a CommonJS name becomes a marker, which leaves out comments, strings and local names.
  const marker = "$arcCommonJs";
  const define = Object.fromEntries(
    ["require", "module", "exports", "__dirname", "__filename"].map((name) => [name, marker]),
  );
  try {
    await transform(unit.code, {
      ...transformOptions(unit, "commonjs"),
      logOverride: { "empty-import-meta": "error" },
    });
  } catch {
    // Top-level `await` or `import.meta`. Any other error comes back when the file is transpiled.
    return "module";
  }
  const { code } = await transform(unit.code, { ...transformOptions(unit, "module"), define });
  // `export =` and `import x = require()` gain their CommonJS names after the markers are placed.
  return code.includes(marker) || /^(module\.exports =|const \S+ = require\()/m.test(code) ? "commonjs" : undefined;
}
