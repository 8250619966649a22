// The utility packages of one project, compiled so that counting stays exact through them.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { foreignImports } from "../../compiler/classify/reached.ts";
import type { Project } from "../../compiler/index.ts";
import type { OnRead } from "../../config/packages.ts";
import type { Format } from "../format.ts";
import { packageOf, type Plan, planPackages, type Rules } from "./plan.ts";
import { readChoices } from "./rule.ts";
import { outcomesOf } from "./store.ts";
import type { Import, Resolver } from "./survey.ts";

export interface PackageModule {
  /** The module's original text. */
  text: string;
  /** The compiled text, on the same lines. */
  code: string;
  format: Format;
}

export interface CompiledPackages {
  modules: Map<string, PackageModule>;
  /** The reason for each module that failed to compile, and so stays as it is. */
  failures: Map<string, string>;
}

export class Packages {
  /** Two projects with the same key have the same plans, until something is installed. */
  readonly key: string;
  /** The imports of each package that a counted value reaches, by its folder. */
  readonly #roots = new Map<string, Import[]>();
  readonly #rules: Rules;

  constructor(project: Project, onRead?: OnRead) {
    const choices = readChoices(dirname(project.files[0] ?? "."), onRead);
    const { facts, types, near, scopes } = project.analysis;
    // A plain body may move what a GC-owned holder has, and the collector cannot keep a Managed object alive for it.
    const calls = [...near].flatMap((source) => scopes.get(source)!.calls);
    const plainBodies = !calls.some((call) => facts.mentionsManaged(types.typeOf(call)));
    this.#rules = { choices, noted: project.notedPackages, plainBodies, onRead };
    const imports = [...foreignImports(project.analysis).values()];
    const folders = imports.map((each) => packageOf(each, onRead));
    for (const [index, folder] of folders.entries()) {
      if (folder === undefined || !imports[index].isReached || this.#roots.has(folder)) continue;
      // A function that is given nothing counted may still make part of a pipeline that is.
      const all = imports.filter((_, other) => folders[other] === folder);
      this.#roots.set(folder, all);
    }
    this.key = JSON.stringify([[...this.#roots], [...choices], plainBodies]);
  }

  plan(resolver: Resolver): Plan {
    return planPackages(this.#roots, resolver, this.#rules);
  }
}

export function compilePlan(plan: Plan): CompiledPackages {
  const used = [...plan.packages.values()].flatMap(({ used }) => [...used]);
  const sources = used.map(([file, format]) => ({ text: readFileSync(file, "utf8").replace(/^\uFEFF/, ""), format }));
  const result: CompiledPackages = { modules: new Map(), failures: new Map() };
  outcomesOf(sources, plan.plainBodies).forEach((outcome, index) => {
    const [file] = used[index];
    if ("failure" in outcome) result.failures.set(file, outcome.failure);
    else if (outcome.code !== sources[index].text) result.modules.set(file, { ...sources[index], code: outcome.code });
  });
  return result;
}
