// Where a declaration comes from, which decides whose rules apply to it.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isManualFile } from "../syntax.ts";
import type { OpenProgram } from "./program.ts";

export interface Origin {
  /** `outside` is any declaration file or package: notes, if it has any, say how it behaves. */
  kind: "compiled" | "manual" | "outside";
  /** `standard` stands for the language's, the browser's and Node's own declarations. */
  package?: string;
}

const STANDARD = /(^|\/)lib\.[a-z0-9.]+\.d\.ts$|\/node_modules\/(@types\/node|undici-types)\//;
const COMPILED: Origin = { kind: "compiled" };

/** The package whose declarations the package `name` holds: `@types/a__b` has those of `@a/b`. */
export function describedBy(name: string): string {
  return name.replace(/^@types\/(.+)__/, "@$1/").replace(/^@types\//, "");
}

export class Origins {
  readonly #byPath = new Map<string, Origin>();
  readonly #packages = new Map<string, string | undefined>();

  constructor(program: OpenProgram) {
    for (const source of program.sources)
      this.#byPath.set(source.path, isManualFile(source) ? { kind: "manual" } : COMPILED);
  }

  of(path: string | undefined): Origin {
    // Tuples and other types that the checker makes up have no declaration.
    if (path === undefined) return { kind: "outside", package: "standard" };
    let origin = this.#byPath.get(path);
    if (origin === undefined) {
      let name = STANDARD.test(path) ? "standard" : this.#packageAt(dirname(path));
      // Other files in tsarc's own checkout are not part of it.
      if (name === "tsarc" && !path.includes("/dist/")) name = undefined;
      this.#byPath.set(path, (origin = { kind: "outside", package: name }));
    }
    return origin;
  }

  #packageAt(directory: string): string | undefined {
    const installed = /.*\/node_modules\/((@[^/]+\/)?[^/.][^/]*)/.exec(directory);
    if (installed !== null) return describedBy(installed[1]);
    if (!this.#packages.has(directory)) {
      const manifest = join(directory, "package.json");
      const parent = dirname(directory);
      const name = existsSync(manifest)
        ? /"name"\s*:\s*"([^"]+)"/.exec(readFileSync(manifest, "utf8"))?.[1]
        : parent === directory
          ? undefined
          : this.#packageAt(parent);
      this.#packages.set(directory, name);
    }
    return this.#packages.get(directory);
  }
}
