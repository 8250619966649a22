// Compiles a benchmark program to a file that plain Node runs, so that no loader is part of what is timed.
import { mkdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import { formatDiagnostic, Project } from "../dist/compiler/index.js";
import type { Notes } from "../dist/notes/define.js";
import { root } from "./row.ts";

export const output = join(root, ".scratch/bench");

export interface Options {
  optimise?: boolean;
  notes?: Notes[];
  /** The folder of a copy of `dist` to take the runtime from. */
  dist?: string;
}

export function compile(file: string, { optimise = true, notes }: Options = {}): string {
  const project = new Project({ files: [resolve(root, file)], optimise, notes });
  try {
    const { code, diagnostics } = project.compile(resolve(root, file));
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (errors.length > 0) throw new Error(errors.map((each) => formatDiagnostic(each)).join("\n"));
    return code;
  } finally {
    project.close();
  }
}

export async function buildProgram(file: string, options: Options = {}): Promise<string> {
  mkdirSync(output, { recursive: true });
  const outfile = join(
    output,
    `${basename(file, ".ts")}${options.optimise === false ? ".naive" : ""}${options.dist ? ".counted" : ""}.mjs`,
  );
  const dist = options.dist ?? join(root, "dist");
  const own: Record<string, string> = {
    tsarc: join(dist, "index.js"),
    "tsarc/runtime": join(dist, "runtime/index.js"),
  };
  await build({
    stdin: { contents: compile(file, options), loader: "ts" },
    outfile,
    bundle: true,
    format: "esm",
    target: "esnext",
    plugins: [
      {
        name: "imports stay imports",
        setup: (plugin) =>
          plugin.onResolve({ filter: /./ }, ({ path }) => ({
            path: own[path] ?? (path.startsWith(".") ? resolve(root, file, "..", path) : path),
            external: true,
          })),
      },
    ],
  });
  return outfile;
}
