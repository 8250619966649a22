// A referenced project is often imported by its package's name, which leads to its output. That may not be built yet,
// and its declarations would make it foreign code, so such an import is led to the source instead.
import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { file as findFile } from "empathic/find";
import { UsageError } from "../api.ts";
import type { Tsconfig } from "./tsconfig.ts";

interface Manifest {
  name?: string;
  types?: string;
  main?: string;
}

const withoutExtension = (path: string): string => path.replace(/(\.d)?\.([cm]?[jt]s|[jt]sx)$/, "");

export class References {
  /** By the path of an output, without its extension. */
  readonly #sources = new Map<string, string>();
  readonly #packages: { config: Tsconfig; folder: string; manifest: Manifest }[] = [];

  constructor(configs: readonly Tsconfig[]) {
    for (const config of configs) {
      const { outDir, declarationDir, rootDir = dirname(config.path) } = config.options;
      for (const folder of [outDir ?? [], declarationDir ?? []].flat()) {
        for (const file of config.fileNames)
          this.#sources.set(withoutExtension(join(folder, relative(rootDir, file))), file);
      }
      const path = findFile("package.json", { cwd: dirname(config.path) });
      if (path === undefined) continue;
      this.#packages.push({ config, folder: dirname(path), manifest: readManifest(path) });
    }
  }

  sourceOf(output: string): string | undefined {
    return this.#sources.get(withoutExtension(output));
  }

  /** `resolveInside` resolves `name` from within a project, where TypeScript leads a package's own `exports` to sources. */
  unbuiltSource(name: string, resolveInside: (config: Tsconfig) => string | undefined): string | undefined {
    for (const { config, folder, manifest } of this.#packages) {
      if (manifest.name === undefined || !`${name}/`.startsWith(`${manifest.name}/`)) continue;
      const path =
        name === manifest.name ? (manifest.types ?? manifest.main ?? "index") : name.slice(manifest.name.length + 1);
      const source = resolveInside(config) ?? this.sourceOf(resolve(folder, path));
      if (source !== undefined) return source;
    }
    return undefined;
  }
}

function readManifest(path: string): Manifest {
  try {
    return JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, "")) as Manifest;
  } catch (error) {
    throw new UsageError(`${path} is not valid JSON: ${(error as Error).message}`);
  }
}
