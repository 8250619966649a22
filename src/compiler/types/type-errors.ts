// Finds the type errors that new texts would add to a project, under its own options.
import { dirname } from "node:path";
import { createFileSystemLayer } from "typescript/fs";
import type { CompilerOptions, Diagnostic } from "typescript/sync";
import type { ProjectOptions } from "../api.ts";
import type { OpenProgram } from "./program.ts";
import { findRoots } from "./roots.ts";

export type { Diagnostic };

export class TypeErrors {
  readonly #program: OpenProgram;
  readonly #options: ProjectOptions;
  /** The messages that each file had already. */
  readonly #known = new Map<string, string[]>();

  constructor(program: OpenProgram, options: ProjectOptions) {
    this.#program = program;
    this.#options = options;
  }

  /** The errors that `files` have with `texts` in place, and did not have before. */
  addedBy(texts: ReadonlyMap<string, string>, files: string[]): Diagnostic[] {
    const errors = this.#check(files, texts);
    const unknown = [...new Set(errors.map(({ fileName }) => fileName!))].filter((file) => !this.#known.has(file));
    for (const file of unknown) this.#known.set(file, []);
    for (const { fileName, text } of this.#check(unknown)) this.#known.get(fileName!)?.push(text);
    const unmatched = new Map([...this.#known].map(([file, known]) => [file, [...known]]));
    return errors.filter(({ fileName, text }) => {
      const known = unmatched.get(fileName!)!;
      return !known.includes(text) || known.splice(known.indexOf(text), 1).length === 0;
    });
  }

  #check(files: string[], texts?: ReadonlyMap<string, string>): Diagnostic[] {
    const { api } = this.#program.typescript;
    const configs = new Set(files.map((file) => this.#program.tsconfigOf(file)));
    return [...configs].flatMap((config) => {
      const owned = files.filter((file) => this.#program.tsconfigOf(file) === config);
      const options = { ...this.#options, tsconfig: config?.path, files: owned };
      const { request } = findRoots(api, options, dirname(owned[0]));
      const compilerOptions = {
        ...request.compilerOptions,
        ...(config && strictness(config.options, request.compilerOptions)),
      };
      const snapshot = api.createSnapshot({
        createPrograms: [{ ...request, compilerOptions }],
        fileSystem: texts && createFileSystemLayer([...texts]),
      });
      try {
        const { program } = snapshot.getProject(snapshot.operation.createdPrograms![0].id)!;
        return [...program.getSyntacticDiagnostics(owned), ...program.getSemanticDiagnostics(owned)];
      } finally {
        snapshot.dispose();
      }
    });
  }
}

/** The project's own values for the options that the analysis always turns on. */
function strictness(
  own: CompilerOptions,
  { strict }: Pick<CompilerOptions, "strict">,
): Record<string, boolean | undefined> {
  return {
    noImplicitAny: own.noImplicitAny ?? strict,
    noImplicitThis: own.noImplicitThis ?? strict,
    strictBindCallApply: own.strictBindCallApply ?? strict,
    strictBuiltinIteratorReturn: own.strictBuiltinIteratorReturn ?? strict,
  };
}
