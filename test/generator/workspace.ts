// Lays a batch of programs out as a project on disk.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { NEXT_FILE, TOP_LEVEL } from "./grammar/modules.ts";
import { withOwnHelpers } from "./isolation.ts";
import type { Program } from "./program.ts";
import { EXTENSIONS, inStyle } from "./styles.ts";

const template = fileURLToPath(new URL("project", import.meta.url));
const repository = join(template, "../../..");

/** Programs that share a pair of files. Paths are relative to the workspace's `src`. */
export interface Group {
  main: string;
  other: string;
  indices: number[];
  topLevel: boolean;
}

export interface Workspace {
  root: string;
  /** Each program, as the grammar printed it. */
  texts: string[];
  /** The files to compile. */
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
  return [...new Set(names)].filter((name) => !/^(held|run|(main|serve|reset)_\d+)$/.test(name));
}

function importOf(source: string, path: string): string {
  const names = exportsOf(source);
  return names.length === 0 ? "" : `import { ${names.join(", ")} } from "./${path}";\n`;
}

function read(path: string): string {
  return readFileSync(join(template, path), "utf8");
}

function modulesOf(flavour: string): Record<string, string> {
  return flavour === "model"
    ? { "objects.ts": read("objects.ts"), "manual.ts": read("manual.ts") }
    : { "flavour.ts": read(`flavours/${flavour}.ts`), "support.ts": read("support.ts") };
}

const FOREIGN_NAMES = exportsOf(read("foreign.d.ts"));
const ENGINE_CALLS = ["Proxy", "Pledge", "PromiseLike", "extends Promise"];
const FOREIGN_USE = new RegExp(`\\b(${[...FOREIGN_NAMES, ...ENGINE_CALLS].join("|")}|foreign|serve_\\d+)\\b`);

/** Whether a program's text has anything foreign in it, so that its handles may wait for the JavaScript collector. */
export function isForeign(text: string): boolean {
  return FOREIGN_USE.test(text);
}

const LANGUAGE_IMPORTS = `import { EventEmitter } from "node:events";
import { cue, dispose, flip, see, tick, tidy, type Part, type Twig } from "handles";\n`;
const FOREIGN_IMPORTS = `import * as foreign from "../foreign.js";
import { ${FOREIGN_NAMES.join(", ")} } from "../foreign.js";\n`;
const MODEL_IMPORTS = `import { autoreleasepool, bridge, bridgeRetained, bridgeTransfer, out } from "tsarc";
import type { Autoreleasing, Out, Strong, Unretained, Weak } from "tsarc";
import { see } from "handles";\n`;

/** Type stripping keeps a comment that starts like this. */
const MARKER = "//! program ";

function createRoot(): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tsarc-generator-")));
  cpSync(join(template, "handles"), join(root, "node_modules/handles"), { recursive: true });
  symlinkSync(repository, join(root, "node_modules/tsarc"), "junction");
  symlinkSync(join(repository, "node_modules/@types"), join(root, "node_modules/@types"), "junction");
  for (const name of ["tsconfig.json", "runner.js"]) write(join(root, name), read(name));
  for (const name of ["foreign.js", "foreign.d.ts"]) write(join(root, "src", name), read(name));
  write(join(root, "package.json"), '{ "type": "module" }');
  return root;
}

export function createWorkspace(programs: Program[], perFile: number, sharesHelpers = false): Workspace {
  const texts = programs.map((program, index) => program.source(`_${index}`));
  const workspace: Workspace = { root: createRoot(), texts, sources: new Map(), groups: [] };
  // A program that shared helpers with a foreign one would have something foreign in it too.
  const folders = programs.map(
    ({ flavour, style }, i) => `${flavour}-${style}${isForeign(texts[i]) ? "-foreign" : ""}`,
  );
  const isTopLevel = (index: number): boolean => texts[index].includes(TOP_LEVEL);
  for (const folder of new Set(folders)) {
    const all = [...programs.keys()].filter((index) => folders[index] === folder);
    const { flavour, style } = programs[all[0]];
    const add = (name: string, source: string): string => {
      const path = `${folder}/${name.replace(/\.ts$/, EXTENSIONS[style])}`;
      workspace.sources.set(path, inStyle(source, style));
      return path;
    };
    let shared = flavour === "model" ? MODEL_IMPORTS : LANGUAGE_IMPORTS;
    for (const [name, source] of Object.entries(modulesOf(flavour))) {
      add(name, source);
      shared += importOf(source, name);
    }
    const files = all.filter(isTopLevel).map((index) => [index]);
    // Only a file that the project does not import is taken to have other callers.
    for (const serves of [true, false]) {
      const rest = all.filter((index) => !isTopLevel(index) && texts[index].includes("serve_") === serves);
      while (rest.length > 0) files.push(rest.splice(0, perFile));
    }
    for (const indices of files) {
      const parts = indices.map((index) =>
        (sharesHelpers || flavour === "model" ? texts[index] : withOwnHelpers(texts[index], `_${index}`)).split(
          NEXT_FILE,
        ),
      );
      const [other, main] = [0, 1].map((side) =>
        parts.map((part, i) => `${MARKER}${indices[i]}\n${part[side]}\n`).join(""),
      );
      const header = shared + (isForeign(other + main) ? FOREIGN_IMPORTS : "");
      const [mainName, otherName] = ["main", "other"].map((name) => `${name}${workspace.groups.length}.ts`);
      workspace.groups.push({
        main: add(mainName, `${header}import * as other from "./${otherName}";\n${importOf(other, otherName)}${main}`),
        other: add(otherName, header + importOf(main, mainName) + other),
        indices,
        topLevel: isTopLevel(indices[0]),
      });
    }
  }
  for (const [path, source] of workspace.sources) write(join(workspace.root, "src", path), source);
  return workspace;
}

/** The program that holds `offset` of a file, or undefined in a shared module. */
export function programAt(source: string, offset: number): number | undefined {
  const marker = source.lastIndexOf(MARKER, offset);
  return marker < 0 ? undefined : Number.parseInt(source.slice(marker + MARKER.length));
}
