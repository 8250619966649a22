// Where this copy of tsarc is. Programs get its runtime and its types whether or not they have installed one.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";

interface Manifest {
  version: string;
  exports: Record<string, string | { default: string }>;
}

export const packageRoot: string = fileURLToPath(new URL("..", import.meta.url));

const manifest = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")) as Manifest;

export const version: string = manifest.version;

/** From `tsarc`, `tsarc/runtime` and the like to their JavaScript files. */
export const ownModules: ReadonlyMap<string, string> = new Map(
  Object.entries(manifest.exports).map(([subpath, target]) => [
    posix.join("tsarc", subpath),
    join(packageRoot, typeof target === "string" ? target : target.default),
  ]),
);
