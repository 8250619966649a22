// Opens a TypeScript program and says which of its files are the project's own.
import { resolve } from "node:path";
import type { SourceFile } from "typescript/ast";
import { API, type Project } from "typescript/sync";
import type { ProjectOptions } from "../api.ts";

export interface OpenProgram {
  readonly api: API;
  /** Replaced by each update. */
  readonly project: Project;
  /** The files to compile. */
  readonly sources: readonly SourceFile[];
  close(): void;
}

export function openProgram(options: ProjectOptions): OpenProgram {
  const cwd = options.cwd ?? process.cwd();
  const api = new API({ cwd });
  const config = api.parseConfigFile(resolve(cwd, options.tsconfig ?? "tsconfig.json"));
  const roots = options.files?.map((file) => resolve(cwd, file)) ?? config.fileNames;
  const program = api.createProgram(roots, config.options);
  const sources = program
    .getSourceFileNames()
    .filter((name) => !/\.d\.[cm]?ts$|\/node_modules\//.test(name))
    .map((name) => program.getSourceFile(name)!);
  return { api, project: program.getProject(), sources, close: () => api.close() };
}
