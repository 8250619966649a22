// Has TypeScript emit JavaScript from the compiled text, and declarations from the source.
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { UsageError } from "../compiler/api.ts";
import { Emission, type EmitOutput } from "../compiler/types/emission.ts";
import { TypeScript } from "../compiler/types/process.ts";
import { describeError } from "../compiler/types/tsconfig.ts";
import { declarationName } from "../file-names.ts";
import { arrowsAsFunctions } from "../host/arrows.ts";
import { asWritten } from "../host/as-written.ts";
import { chainMaps, inlineMap, type SourceMapJson } from "../host/maps.ts";
import { emitOptions, targetsEs5 } from "../host/options.ts";
import type { Compiled } from "../host/strip.ts";
import { installedPath } from "../project-files.ts";
import { type Emittable, emittable, withTrailer } from "./scripts.ts";
import { Specifiers } from "./specifiers.ts";
import { type BuildOptions, planUnits, type Share } from "./units.ts";

/** Texts by path. */
export type Outputs = Map<string, string>;

export class Emitter {
  readonly #build: BuildOptions;
  readonly #typescript: TypeScript;
  readonly #emission: Emission;

  constructor(build: BuildOptions) {
    this.#build = build;
    this.#typescript = new TypeScript({ cwd: build.cwd });
    this.#emission = new Emission(this.#typescript);
  }

  plan(): Share[] {
    return planUnits(this.#typescript, this.#build, (config) => {
      const names = this.#emission.fileNames({ config, options: emitOptions(config) });
      return names.filter((name) => !declarationName.test(name) && !installedPath.test(name));
    });
  }

  /** Takes in files that were edited or written. */
  update(changed: string[]): void {
    this.#emission.update(changed);
  }

  declarations(unit: Share, files: string[], owners: ReadonlyMap<string, Share>): Outputs {
    const sources = files.filter((file) => !file.endsWith(".json"));
    if (!unit.options.declaration || sources.length === 0) return new Map();
    const emitted = this.#emission.declarations(unit, sources);
    // TypeScript cannot declare all JavaScript. That must not stop a project which did not ask for declarations.
    const isAsked = unit.config.options.declaration || unit.config.options.composite;
    return this.#finish(isAsked ? emitted : { ...emitted, diagnostics: [] }, unit, owners, new Map());
  }

  /** `changed` has the files that the compiler changed. */
  javascript(
    unit: Share,
    files: string[],
    owners: ReadonlyMap<string, Share>,
    changed: Map<string, Compiled>,
  ): Outputs {
    if (unit.options.emitDeclarationOnly || files.length === 0) return new Map();
    const compiled = new Map(
      files.flatMap((file) => (changed.has(file) ? [[file, emittable(changed.get(file)!)]] : [])),
    );
    const layer = [...compiled].map(([file, { code }]) => [file, code] as const);
    return this.#finish(this.#emission.javascript(unit, files, layer), unit, owners, compiled);
  }

  close(): void {
    this.#typescript.close();
  }

  #finish(
    emitted: EmitOutput,
    unit: Share,
    owners: ReadonlyMap<string, Share>,
    compiled: Map<string, Emittable>,
  ): Outputs {
    const { cwd } = this.#build;
    if (emitted.diagnostics.length > 0) {
      const lines = emitted.diagnostics.map((error) => describeError(error, "cannot emit", cwd, unit.config.path));
      throw new UsageError(lines.join("\n"));
    }
    const files = new Map<string, { text: string; sourceFileName?: string }>(emitted.outputFiles);
    const specifiers = new Specifiers(this.#typescript, unit, owners);
    const outputs: Outputs = new Map();
    for (const [path, { text: emittedText, sourceFileName: source }] of files) {
      if (path.endsWith(".map")) continue;
      if (owners.has(path)) {
        throw new UsageError(`The output would overwrite ${relative(cwd, path)}. Set "outDir", or pass --outDir DIR.`);
      }
      const isScript = /\.[cm]?jsx?$/.test(path);
      const written = isScript
        ? asWritten(this.#typescript, emittedText, this.#emission.source(unit, source!), unit.options)
        : emittedText;
      const arrows = isScript && targetsEs5(unit.config) ? arrowsAsFunctions(this.#typescript, written) : undefined;
      const text = arrows?.toString() ?? written;
      const edits = path.endsWith(".json") ? undefined : specifiers.redirect(source!, path, text);
      outputs.set(path, withTrailer(edits?.toString() ?? text, compiled.get(source!)));
      if (!files.has(`${path}.map`)) continue;

      const own = JSON.parse(files.get(`${path}.map`)!.text) as SourceMapJson;
      const edited = [edits, arrows].map((each) => each?.generateMap({ hires: "boundary" }));
      const steps = [...edited, own, compiled.get(source!)?.map()];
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
