// Has TypeScript emit JavaScript from the compiled text, and declarations from the source.
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { createFileSystemLayer } from "typescript/fs";
import type { API, CreateSnapshotProgramParams, EmitOutput, Program, Snapshot } from "typescript/sync";
import { UsageError } from "../compiler/api.ts";
import { startTypeScript } from "../compiler/types/start.ts";
import { describeError, type Tsconfig } from "../compiler/types/tsconfig.ts";
import { declarationName } from "../file-names.ts";
import { asWritten } from "../host/as-written.ts";
import { chainMaps, inlineMap, type SourceMapJson } from "../host/maps.ts";
import { type EmitOptions, emitOptions } from "../host/options.ts";
import type { Compiled } from "../host/strip.ts";
import { installedPath } from "../project-files.ts";
import { type Emittable, emittable, withTrailer } from "./scripts.ts";
import { Specifiers } from "./specifiers.ts";
import { type BuildOptions, planUnits, type Unit } from "./units.ts";

/** Texts by path. */
export type Outputs = Map<string, string>;

export class Emitter {
  readonly #build: BuildOptions;
  readonly #api: API;
  #snapshot: Snapshot;
  readonly #programs = new Map<Unit, Program["id"]>();

  constructor(build: BuildOptions) {
    this.#build = build;
    this.#api = startTypeScript({ cwd: build.cwd });
    this.#snapshot = this.#api.createSnapshot();
  }

  plan(): Unit[] {
    return planUnits(this.#api, this.#build, (config) => {
      const snapshot = this.#snapshot.update({ createPrograms: [request(config, emitOptions(config))] });
      const names = snapshot.operation.createdPrograms[0].getSourceFileNames();
      snapshot.dispose();
      return names.filter((name) => !declarationName.test(name) && !installedPath.test(name));
    });
  }

  /** Takes in files that were edited or written. */
  update(changed: string[]): void {
    if (changed.length > 0)
      this.#advance(this.#snapshot.update({ fileNotifications: { changed }, ensurePrograms: true }));
  }

  declarations(unit: Unit, files: string[], owners: ReadonlyMap<string, Unit>): Outputs {
    const sources = files.filter((file) => !file.endsWith(".json"));
    if (!unit.options.declaration || sources.length === 0) return new Map();
    const emitted = this.#program(unit).getDeclarationEmit(sources);
    return this.#finish(emitted, unit, owners, new Map());
  }

  /** `changed` has the files that the compiler changed. */
  javascript(unit: Unit, files: string[], owners: ReadonlyMap<string, Unit>, changed: Map<string, Compiled>): Outputs {
    if (unit.options.emitDeclarationOnly || files.length === 0) return new Map();
    const { id } = this.#program(unit);
    const compiled = new Map(
      files.flatMap((file) => (changed.has(file) ? [[file, emittable(changed.get(file)!)]] : [])),
    );
    const layer = [...compiled].map(([file, { code }]) => [file, code] as const);
    const overlaid = this.#snapshot.update({ fileSystem: createFileSystemLayer(layer), ensurePrograms: true });
    try {
      return this.#finish(overlaid.getProgram(id)!.getJavaScriptEmit(files), unit, owners, compiled);
    } finally {
      overlaid.dispose();
    }
  }

  close(): void {
    this.#api.close();
  }

  /** Opened at first use, when the projects that it references have been written. */
  #program(unit: Unit): Program {
    if (!this.#programs.has(unit)) {
      const snapshot = this.#snapshot.update({ createPrograms: [request(unit.config, unit.options)] });
      this.#programs.set(unit, snapshot.operation.createdPrograms[0].id);
      this.#advance(snapshot);
    }
    return this.#snapshot.getProgram(this.#programs.get(unit)!)!;
  }

  #advance(next: Snapshot): void {
    this.#snapshot.dispose();
    this.#snapshot = next;
  }

  #finish(
    emitted: EmitOutput,
    unit: Unit,
    owners: ReadonlyMap<string, Unit>,
    compiled: Map<string, Emittable>,
  ): Outputs {
    const { cwd } = this.#build;
    if (emitted.diagnostics.length > 0) {
      const lines = emitted.diagnostics.map((error) => describeError(error, "cannot emit", cwd, unit.config.path));
      throw new UsageError(lines.join("\n"));
    }
    const files = new Map<string, { text: string; sourceFileName?: string }>(emitted.outputFiles);
    const specifiers = new Specifiers(this.#api, unit, owners);
    const outputs: Outputs = new Map();
    for (const [path, { text: emittedText, sourceFileName: source }] of files) {
      if (path.endsWith(".map")) continue;
      if (owners.has(path)) {
        throw new UsageError(`The output would overwrite ${relative(cwd, path)}. Set "outDir", or pass --outDir DIR.`);
      }
      const isScript = /\.[cm]?jsx?$/.test(path);
      const text = isScript
        ? asWritten(this.#api, emittedText, this.#program(unit).getSourceFile(source!)!, unit.options)
        : emittedText;
      const edits = path.endsWith(".json") ? undefined : specifiers.redirect(source!, path, text);
      outputs.set(path, withTrailer(edits?.toString() ?? text, compiled.get(source!)));
      if (!files.has(`${path}.map`)) continue;

      const own = JSON.parse(files.get(`${path}.map`)!.text) as SourceMapJson;
      const steps = [edits?.generateMap({ hires: "boundary" }), own, compiled.get(source!)?.map()];
      const map = chainMaps(
        own,
        steps.flatMap((step) => step ?? []),
      );
      if (map.sourcesContent) map.sourcesContent = [readFileSync(source!, "utf8").replace(/^\uFEFF/, "")];
      if (unit.config.options.inlineSourceMap && !declarationName.test(path)) {
        outputs.set(path, outputs.get(path)!.replace(/(?<=\/\/# sourceMappingURL=).*$/, inlineMap(map)));
      } else outputs.set(`${path}.map`, JSON.stringify(map));
    }
    return outputs;
  }
}

function request(config: Tsconfig, compilerOptions: EmitOptions): CreateSnapshotProgramParams {
  return { rootFiles: config.fileNames, compilerOptions, options: { projectReferences: config.projectReferences } };
}
