// Compiles modules of packages as untyped code. Each is taken out of its folder, so that it finds neither its
// declarations nor its imports, and its output depends on its text alone.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { transformSync } from "esbuild";
import type { CompiledFile } from "../../compiler/api.ts";
import { Project } from "../../compiler/index.ts";
import type { Format } from "../format.ts";

export interface Source {
  text: string;
  format: Format;
}

export type Outcome = { code: string } | { failure: string };

export function compileSources(sources: readonly Source[], plainBodies: boolean): Outcome[] {
  const folder = join(tmpdir(), `tsarc-${process.pid}`);
  const files = sources.map(({ format }, index) => join(folder, `${index}.${format === "module" ? "mjs" : "cjs"}`));
  let project: Project | undefined;
  try {
    const overlay = new Map(files.map((file, index) => [file, sources[index].text]));
    project = new Project({ files, overlay, open: true, plainBodies });
    return files.map((file) => outcomeOf(project!.compile(file)));
  } catch (error) {
    if (sources.length === 1) return [failureOf(error)];
    // One module must not cost the others their counting.
    const half = sources.length >> 1;
    return [sources.slice(0, half), sources.slice(half)].flatMap((part) => compileSources(part, plainBodies));
  } finally {
    project?.close();
  }
}

function outcomeOf({ code, diagnostics }: CompiledFile): Outcome {
  const error = diagnostics.find(({ severity }) => severity === "error");
  if (error !== undefined) return { failure: `line ${error.line}: ${error.message}` };
  // Users cannot mend a package, so output that does not parse must never reach them. This throws if it does not.
  transformSync(code, { logLevel: "silent" });
  return { code: withCopiedEntries(code) };
}

/**
 * A bundler gives `require` the runtime's exports as getters, which the engine does not inline. That made each call of
 * a CommonJS package four times as slow, so a module copies the entry points that it uses.
 */
function withCopiedEntries(code: string): string {
  return code.replace(/(?<=const ([\w$]+) = )require\("tsarc\/runtime"\)/, (load, runtime: string) => {
    const uses = code.split(`${runtime}.`).slice(1);
    const names = [...new Set(uses.map((after) => /^\w+/.exec(after)?.[0]))].filter(Boolean).join(", ");
    return `(({ ${names} }) => ({ ${names} }))(${load})`;
  });
}

/** A message may start with the name that the module had here, which would mean nothing to users. */
function failureOf(error: unknown): Outcome {
  const [line] = (error instanceof Error ? error.message : String(error)).split("\n");
  return { failure: line.replace(/^.*\.[cm]js:\d+:\d+: /, "") };
}
