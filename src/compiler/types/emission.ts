// Programs that are opened under their own options, for TypeScript to turn into JavaScript and declarations.
import type { SourceFile } from "typescript/ast";
import { createFileSystemLayer } from "typescript/fs";
import type { CreateSnapshotProgramParams, EmitOutput, Program, Snapshot } from "typescript/sync";
import type { CompilerOptions } from "./options.ts";
import type { TypeScript } from "./process.ts";
import type { Tsconfig } from "./tsconfig.ts";

export type { EmitOutput };

export interface EmitProgram {
  config: Tsconfig;
  options: CompilerOptions;
}

export class Emission {
  #snapshot: Snapshot;
  readonly #programs = new Map<EmitProgram, Program["id"]>();

  constructor({ api }: TypeScript) {
    this.#snapshot = api.createSnapshot();
  }

  /** Every file that such a program would have. It is not kept open. */
  fileNames(program: EmitProgram): readonly string[] {
    const snapshot = this.#snapshot.update({ createPrograms: [request(program)] });
    const names = snapshot.operation.createdPrograms[0].getSourceFileNames();
    snapshot.dispose();
    return names;
  }

  /** Takes in files that were edited or written. */
  update(changed: string[]): void {
    if (changed.length > 0)
      this.#advance(this.#snapshot.update({ fileNotifications: { changed }, ensurePrograms: true }));
  }

  source(program: EmitProgram, file: string): SourceFile {
    return this.#open(program).getSourceFile(file)!;
  }

  declarations(program: EmitProgram, files: string[]): EmitOutput {
    return this.#open(program).getDeclarationEmit(files);
  }

  /** `texts` are emitted in place of what is on disk. */
  javascript(program: EmitProgram, files: string[], texts: (readonly [string, string])[]): EmitOutput {
    const { id } = this.#open(program);
    const overlaid = this.#snapshot.update({ fileSystem: createFileSystemLayer(texts), ensurePrograms: true });
    try {
      return overlaid.getProgram(id)!.getJavaScriptEmit(files);
    } finally {
      overlaid.dispose();
    }
  }

  /** A program is opened at its first use, when the projects that it references have been written. */
  #open(program: EmitProgram): Program {
    if (!this.#programs.has(program)) {
      const snapshot = this.#snapshot.update({ createPrograms: [request(program)] });
      this.#programs.set(program, snapshot.operation.createdPrograms[0].id);
      this.#advance(snapshot);
    }
    return this.#snapshot.getProgram(this.#programs.get(program)!)!;
  }

  #advance(next: Snapshot): void {
    this.#snapshot.dispose();
    this.#snapshot = next;
  }
}

function request({ config, options }: EmitProgram): CreateSnapshotProgramParams {
  const { fileNames, projectReferences } = config;
  return { rootFiles: fileNames, compilerOptions: options, options: { projectReferences } };
}
