// What `tsarc explain` says about code that is not the project's: which packages are compiled, and what is GC-owned.
import { relative } from "node:path";
import type { SourceFile } from "typescript/ast";
import type { Remark } from "../compiler/api.ts";
import { foreignImports, handOvers } from "../compiler/classify/reached.ts";
import type { Project } from "../compiler/index.ts";
import { compilePlan, Packages } from "../host/packages/index.ts";
import { packageOf, type PackagePlan } from "../host/packages/plan.ts";

export function explainPackages(project: Project, source: SourceFile): { remarks: Remark[]; lines: string[] } {
  const plan = new Packages(project).plan("node");
  const { failures } = compilePlan(plan);
  const imports = foreignImports(project.analysis);
  const isCounting = (folder: string | undefined): boolean => {
    const { objection, used } = plan.packages.get(folder ?? "") ?? {};
    return used !== undefined && objection === undefined && ![...used.keys()].some((file) => failures.has(file));
  };
  const remarks = handOvers(project.analysis, source).flatMap(({ node, specifiers }): Remark[] => {
    const foreign = [...imports].filter(([each, found]) => specifiers.includes(each) && !isCounting(packageOf(found)));
    if (specifiers.length > 0 && foreign.length === 0) return [];
    const names = [...new Set(foreign.map(([{ text }]) => text))].join(" or ");
    const reason = names ? `given to ${names}, which is not compiled` : "if the code that is given it is not compiled";
    return [{ offset: node.end, operation: "GC-owned", reason }];
  });
  const lines = [...plan.packages].flatMap(([folder, each]) => [
    `  ${each.name}: ${verdictOf(each, failures)}`,
    ...[...each.used.keys()]
      .filter((file) => failures.has(file))
      .map((file) => `    ${relative(folder, file)} is not compiled: ${failures.get(file)}`),
  ]);
  return { remarks, lines: lines.length === 0 ? [] : ["", "Packages that counted values reach:", ...lines] };
}

function verdictOf({ objection, isBuilt, used }: PackagePlan, failures: ReadonlyMap<string, string>): string {
  if (objection !== undefined) return `not compiled, because ${objection}`;
  if (isBuilt) return "built by tsarc";
  const count = [...used.keys()].filter((file) => !failures.has(file)).length;
  return `compiled, ${count} ${count === 1 ? "module" : "modules"}`;
}
