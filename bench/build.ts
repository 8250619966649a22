// Compiles a benchmark program to files that plain Node runs, so that no loader is part of what is timed.
// A program is one file, or a folder with a `main.ts`, and its path starts at the checkout.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { transformSync } from "esbuild";
import { formatDiagnostic, Project } from "../dist/compiler/index.js";
import type { Notes } from "../dist/notes/define.js";
import { root } from "./row.ts";

export const output = join(root, ".scratch/bench");

export interface Options {
  /** Without it, a file that is marked manual is compiled as any other is, with its frees in. */
  keepsManual?: boolean;
  /** Strips the program's types before it is compiled, and makes what the probes export `any`. */
  untyped?: boolean;
  /** Only strips the types. */
  uncompiled?: boolean;
  optimise?: boolean;
  notes?: Notes[];
  /** The folder of a copy of `dist` to take the runtime from. */
  dist?: string;
}

export const nameOf = (program: string): string => basename(program, ".ts");
export const twinOf = (program: string, kind = "manual"): string => program.replace(/(\.ts)?$/, `.${kind}$1`);

/** The programs in a folder, without their twins. With `names`, only those. */
export function programsIn(folder: string, names: string[] = []): string[] {
  return readdirSync(join(root, folder))
    .filter((name) => /^[\w-]+(\.ts)?$/.test(name) && (names.length === 0 || names.includes(nameOf(name))))
    .map((name) => join(folder, name));
}

/** The output for each file of the program that starts at `entry`. */
export function compile(entry: string, { optimise = true, notes }: Options = {}): Map<string, string> {
  const project = new Project({ files: [entry], optimise, notes });
  try {
    const errors = project.diagnostics().filter(({ severity }) => severity === "error");
    if (errors.length > 0) throw new Error(errors.map((each) => formatDiagnostic(each)).join("\n"));
    return new Map(project.files.map((file) => [file, project.compile(file).code]));
  } finally {
    project.close();
  }
}

/** Builds in a copy of the folders that the program needs, named `label`, and returns the file to run. */
export function buildProgram(program: string, label: string, options: Options = {}): string {
  const copy = join(output, nameOf(program), label);
  rmSync(copy, { recursive: true, force: true });
  const isFile = program.endsWith(".ts");
  const folder = isFile ? dirname(program) : program;
  const isSupport = (path: string): boolean => !/(?<!\.d)\.ts$|\.out$/.test(path);
  for (const each of [folder, "test/corpus/probes"])
    cpSync(join(root, each), join(copy, each), { recursive: true, filter: isSupport });
  write(join(copy, "tsconfig.json"), JSON.stringify({ extends: join(root, "bench/tsconfig.json") }));
  if (options.untyped) eraseDeclarations(join(copy, "test/corpus/probes"));

  const sources = new Map<string, string>();
  for (const file of isFile ? [program] : readdirSync(join(root, program)).map((name) => join(program, name))) {
    const text = readFileSync(join(root, file), "utf8");
    const source = options.keepsManual ? text : text.replace("// @tsarc manual", "");
    const path = join(copy, options.untyped ? javaScriptName(file) : file);
    sources.set(path, options.untyped ? strip(source) : source);
    write(path, sources.get(path)!);
  }
  const entry = [...sources.keys()].find((path) => isFile || basename(path).startsWith("main."))!;
  const dist = options.dist ?? join(root, "dist");
  for (const [file, code] of options.uncompiled ? sources : compile(entry, options)) {
    if (!sources.has(file)) continue;
    const linked = strip(code).replaceAll(/from "tsarc(\/runtime)?"/g, (_, folder = "") => {
      return `from "${pathToFileURL(join(dist, folder, "index.js")).href}"`;
    });
    write(javaScriptName(file), linked);
  }
  return relative(root, javaScriptName(entry));
}

const javaScriptName = (file: string): string => file.replace(/\.ts$/, ".js");

function strip(code: string): string {
  return transformSync(code, { loader: "ts", target: "esnext" }).code.replaceAll(/(from "\.[^"]*)\.ts"/g, '$1.js"');
}

function eraseDeclarations(folder: string): void {
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".d.mts"))) {
    const text = readFileSync(join(folder, file), "utf8");
    const exported = [...text.matchAll(/^export (?:(?:const|function|class) (\w+)|\{ (.*) \})/gm)];
    const names = new Set(exported.flatMap(([, name, list]) => name ?? list.split(", ")));
    write(join(folder, file), [...names].map((name) => `export const ${name}: any;\n`).join(""));
  }
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
