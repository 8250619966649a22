// Vite's server bundles packages ahead of time, with none of the project's plugins and before it asks for any module.
import { readFileSync } from "node:fs";
import type { Plugin as EsbuildPlugin } from "esbuild";
import type { DepOptimizationOptions, Rolldown } from "vite";
import { UsageError } from "../compiler/api.ts";
import { openProject } from "../config/open.ts";
import type { ModuleOptions } from "../host/modules.ts";
import { BundledPackages } from "../host/packages/bundled.ts";

/** What makes that step compile the packages that the project at `cwd` reaches. Vite 8 uses Rolldown, and others esbuild. */
export function prebundling(options: ModuleOptions, cwd: string, usesRolldown: boolean): DepOptimizationOptions {
  const packages = reachedPackages(options, cwd);
  if (packages === undefined) return {};
  // Vite bundles them again when the name of one of these plugins changes.
  const name = `tsarc-packages-${packages.digest}`;
  const load = (file: string): string | undefined =>
    packages.has(file) ? packages.compile(file, readFileSync(file, "utf8")) : undefined;
  const forRolldown: Rolldown.Plugin = { name, load };
  const forEsbuild: EsbuildPlugin = {
    name,
    setup: (build) =>
      build.onLoad({ filter: /node_modules/, namespace: "file" }, ({ path }) => {
        const contents = load(path);
        return contents === undefined ? undefined : { contents };
      }),
  };
  return usesRolldown ? { rolldownOptions: { plugins: [forRolldown] } } : { esbuildOptions: { plugins: [forEsbuild] } };
}

function reachedPackages(options: ModuleOptions, cwd: string): BundledPackages | undefined {
  try {
    const project = openProject({ ...options, cwd });
    try {
      return new BundledPackages().follow(project);
    } finally {
      project.close();
    }
  } catch (error) {
    // A project that does not open says why when its modules are asked for.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
