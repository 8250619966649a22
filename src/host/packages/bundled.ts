// Serves the modules of packages to a bundler, which may resolve a package to any of its builds.
import { hash } from "node:crypto";
import { dirname, resolve } from "node:path";
import type { Project } from "../../compiler/index.ts";
import { findPackage } from "../../config/packages.ts";
import { ownModules } from "../../installation.ts";
import { compilePlan, type PackageModule, Packages } from "./index.ts";
import type { Plan } from "./plan.ts";
import type { Resolver } from "./survey.ts";

const RESOLVERS: Resolver[] = ["browser", "server", "node"];

export class BundledPackages {
  /** What the plans were made from. Most edits leave that as it is. */
  #key = "";
  #analysis: unknown;
  #plans: Plan[] = [];
  readonly #compiled = new Map<Plan, Map<string, PackageModule>>();

  /** Changes whenever other modules would be compiled, or the same ones differently. */
  get digest(): string {
    return hash("sha1", JSON.stringify(this.#plans.slice(0, 1).map((plan) => [...this.#modulesOf(plan)])));
  }

  /** Takes in which packages the project's counted values reach now. */
  follow(project: Project): this {
    if (project.analysis === this.#analysis) return this;
    const packages = new Packages(project);
    this.#analysis = project.analysis;
    if (packages.key === this.#key) return this;
    this.#key = packages.key;
    this.#plans = RESOLVERS.map((resolver) => packages.plan(resolver));
    this.#compiled.clear();
    return this;
  }

  /** Whether the file is one that is compiled, as far as shows without compiling it. */
  has(file: string): boolean {
    return this.#planOf(resolve(file)) !== undefined;
  }

  /** Returns nothing if the module stays as it is, or if another plugin has changed it. */
  compile(file: string, text: string): string | undefined {
    const path = resolve(file);
    const plan = this.#planOf(path);
    const module = plan && this.#modulesOf(plan).get(path);
    if (module?.text !== text.replace(/^\uFEFF/, "")) return undefined;
    if (findPackage("tsarc", dirname(path)) !== undefined) return module.code;
    // A package manager need not let a package see what it has not asked for.
    return module.code.replace('"tsarc/runtime"', () => JSON.stringify(ownModules.get("tsarc/runtime")));
  }

  #planOf(file: string): Plan | undefined {
    return this.#plans.find(({ packages }) => [...packages.values()].some(({ used }) => used.has(file)));
  }

  #modulesOf(plan: Plan): Map<string, PackageModule> {
    if (!this.#compiled.has(plan)) this.#compiled.set(plan, compilePlan(plan).modules);
    return this.#compiled.get(plan)!;
  }
}
