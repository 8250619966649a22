// Finds the modules that some imports load, and how much of each they use. esbuild resolves them and drops the rest.
import { dirname, resolve } from "node:path";
import { type BuildOptions, buildSync } from "esbuild";
import type { ForeignImport } from "../../compiler/classify/reached.ts";
import type { Format } from "../format.ts";

/** Who resolves the imports. Each may be led to other files of the same package. */
export type Resolver = "node" | "browser" | "server";

export type Import = Omit<ForeignImport, "isReached">;

export interface SurveyedModule {
  /** A script that neither imports nor exports has none. */
  format: Format | undefined;
  /** The size of what is used of the module, once minified. */
  bytes: number;
  /** The modules that it loads, by their paths, and those that were left out, by their specifiers. */
  imports: string[];
}

export interface Survey {
  entries: string[];
  modules: Map<string, SurveyedModule>;
}

const resolution: Record<Resolver, BuildOptions> = {
  node: { platform: "node", mainFields: ["main"], conditions: ["module-sync"] },
  browser: { platform: "browser" },
  server: { platform: "node", mainFields: ["module", "main"] },
};

/** `imports` must resolve alike from each of their importers. Returns nothing if a module cannot be found or parsed. */
export function survey(imports: readonly Import[], resolver: Resolver, external: string[]): Survey | undefined {
  const folder = dirname(imports[0].importer);
  try {
    const { inputs, outputs } = buildSync({
      ...resolution[resolver],
      stdin: { contents: imports.map(useOf).join("\n"), resolveDir: folder },
      absWorkingDir: folder,
      tsconfigRaw: {},
      external,
      bundle: true,
      minify: true,
      format: "esm",
      metafile: true,
      write: false,
      logLevel: "silent",
    }).metafile;
    const used = Object.values(outputs)[0].inputs;
    const loadedBy = (name: string): string[] =>
      inputs[name].imports.map(({ path, external }) => (external ? path : resolve(folder, path)));
    const modules = Object.entries(inputs).map(([name, { format }]): [string, SurveyedModule] => [
      resolve(folder, name),
      {
        format: format && (format === "esm" ? "module" : "commonjs"),
        bytes: used[name]?.bytesInOutput ?? 0,
        imports: loadedBy(name),
      },
    ]);
    return { entries: loadedBy("<stdin>"), modules: new Map(modules) };
  } catch {
    return undefined;
  }
}

function useOf({ specifier, isRequired, names }: Import, index: number): string {
  const from = JSON.stringify(specifier);
  if (isRequired) return `use(require(${from}));`;
  // A name that is only a type is no export, and reading it from the namespace is no error.
  const uses = names?.map((name) => `m${index}[${JSON.stringify(name)}]`) ?? [`m${index}`];
  return `import * as m${index} from ${from}; use(${uses.join(", ")});`;
}
