// The utility packages of one project, compiled so that counting stays exact through them.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { foreignImports } from "../../compiler/classify/reached.ts";
import type { Project } from "../../compiler/index.ts";
import type { OnRead } from "../../config/packages.ts";
import type { Format } from "../format.ts";
import { packageOf, type Plan, planPackages, type Rules } from "./plan.ts";
import { readChoice } from "./rule.ts";
import { outcomesOf } from "./store.ts";
import type { Import, Resolver } from "./survey.ts";

export interface PackageModule {
  /** What was compiled. */
  text: string;
  /** On the same lines. */
  code: string;
  format: Format;
}

export interface CompiledPackages {
  plan: Plan;
  modules: Map<string, PackageModule>;
  /** Why each of the others stays as it is. */
  failures: Map<string, string>;
}

export class Packages {
  /** The imports of each package that a counted value reaches, by its folder. */
  readonly roots: Map<string, Import[]> = new Map();
  readonly #rules: Rules;

  constructor(project: Project, onRead?: OnRead) {
    const { analysis, files } = project;
    const choice = readChoice(dirname(files[0] ?? "."), onRead);
    this.#rules = { choice, noted: project.notedPackages, onRead };
    const imports = foreignImports(analysis);
    const folders = imports.map((each) => packageOf(each, onRead));
    // A function that is given nothing counted may still make part of a pipeline that is.
    const reached = new Set(folders.filter((_, index) => imports[index].isReached));
    for (const folder of reached) {
      if (folder !== undefined)
        this.roots.set(
          folder,
          imports.filter((_, index) => folders[index] === folder),
        );
    }
  }

  plan(resolver: Resolver, roots: ReadonlyMap<string, Import[]> = this.roots): Plan {
    return planPackages(roots, resolver, this.#rules);
  }
}

export function compilePlan(plan: Plan): CompiledPackages {
  const used = [...plan.packages.values()].flatMap(({ used }) => [...used]);
  const sources = used.map(([file, format]) => ({ text: readFileSync(file, "utf8").replace(/^\uFEFF/, ""), format }));
  const result: CompiledPackages = { plan, modules: new Map(), failures: new Map() };
  outcomesOf(sources).forEach((outcome, index) => {
    const [file] = used[index];
    if ("failure" in outcome) result.failures.set(file, outcome.failure);
    else if (outcome.code !== sources[index].text) result.modules.set(file, { ...sources[index], code: outcome.code });
  });
  return result;
}
