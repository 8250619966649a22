// Lays a batch of programs out as a project on disk.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { NEXT_FILE, TOP_LEVEL } from "./grammar/modules.ts";
import type { Program } from "./program.ts";

const template = fileURLToPath(new URL("project", import.meta.url));
const repository = join(template, "../../..");

/** Programs that share a pair of files. Paths are relative to the workspace. */
export interface Group {
  main: string;
  other: string;
  indices: number[];
  topLevel: boolean;
}

export interface Workspace {
  root: string;
  sources: Map<string, string>;
  groups: Group[];
}

export function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function exportsOf(source: string): string[] {
  const declared = /export (?:async )?(?:function\*?|const|let|class|namespace|interface|type) (\w+)/g;
  const names = [...source.matchAll(declared)].map((match) => match[1]);
  return [...new Set(names)].filter((name) => !/^(held|run)$/.test(name));
}

function importOf(source: string, path: string): string {
  const names = exportsOf(source);
  return names.length === 0 ? "" : `import { ${names.join(", ")} } from "./${path}";\n`;
}

function modulesOf(flavour: string): Record<string, string> {
  const read = (path: string): string => readFileSync(join(template, path), "utf8");
  return flavour === "model"
    ? { "objects.ts": read("objects.ts"), "manual.ts": read("manual.ts") }
    : { "flavour.ts": read(`flavours/${flavour}.ts`), "support.ts": read("support.ts") };
}

const LANGUAGE_IMPORTS =
  'import { EventEmitter } from "node:events";\nimport { cue, flip, see, tick, type Part } from "handles";\n';
const MODEL_IMPORTS = `import { autoreleasepool, bridge, bridgeRetained, bridgeTransfer, out } from "tsarc";
import type { Autoreleasing, Out, Strong, Unretained, Weak } from "tsarc";
import { see } from "handles";\n`;

export function createWorkspace(programs: Program[], perFile: number): Workspace {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tsarc-generator-")));
  cpSync(join(template, "handles"), join(root, "node_modules/handles"), { recursive: true });
  symlinkSync(repository, join(root, "node_modules/tsarc"), "junction");
  symlinkSync(join(repository, "node_modules/@types"), join(root, "node_modules/@types"), "junction");
  for (const name of ["tsconfig.json", "runner.js"]) cpSync(join(template, name), join(root, name));
  write(join(root, "package.json"), '{ "type": "module" }');

  const sources = new Map<string, string>();
  const groups: Group[] = [];
  for (const flavour of new Set(programs.map((program) => program.flavour))) {
    let header = flavour === "model" ? MODEL_IMPORTS : LANGUAGE_IMPORTS;
    for (const [name, source] of Object.entries(modulesOf(flavour))) {
      sources.set(`${flavour}/${name}`, source);
      header += importOf(source, name);
    }
    const all = [...programs.keys()].filter((index) => programs[index].flavour === flavour);
    const texts = new Map(all.map((index) => [index, programs[index].source(`_${index}`)]));
    const isTopLevel = (index: number): boolean => texts.get(index)!.includes(TOP_LEVEL);
    const files = all.filter(isTopLevel).map((index) => [index]);
    for (const rest = all.filter((index) => !isTopLevel(index)); rest.length > 0;) files.push(rest.splice(0, perFile));
    for (const indices of files) {
      const parts = indices.map((index) => texts.get(index)!.split(NEXT_FILE));
      const [other, main] = [0, 1].map((side) =>
        parts.map((part, i) => `// program ${indices[i]}\n${part[side]}\n`).join(""),
      );
      const [mainName, otherName] = [`main${groups.length}.ts`, `other${groups.length}.ts`];
      sources.set(`${flavour}/${mainName}`, header + importOf(other, otherName) + main);
      sources.set(`${flavour}/${otherName}`, header + importOf(main, mainName) + other);
      groups.push({
        main: `${flavour}/${mainName}`,
        other: `${flavour}/${otherName}`,
        indices,
        topLevel: isTopLevel(indices[0]),
      });
    }
  }
  for (const [path, source] of sources) write(join(root, path), source);
  return { root, sources, groups };
}

/** The program that holds `offset` of a file, or undefined in a shared module. */
export function programAt(source: string, offset: number): number | undefined {
  const marker = source.lastIndexOf("// program ", offset);
  return marker < 0 ? undefined : Number.parseInt(source.slice(marker + "// program ".length));
}
