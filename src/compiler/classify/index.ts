// The classify pass: works out what is counted, project-wide.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { ProjectOptions } from "../api.ts";
import { isAssignment, isCallee, isTarget, rewrap, unwrap } from "../syntax.ts";
import type { OpenProgram } from "../types/program.ts";
import { Analysis } from "./analysis.ts";
import { inferConsumes } from "./consumes.ts";
import { Builder } from "./flow/build.ts";
import { FOREIGN, OPAQUE, UNKNOWN } from "./flow/flags.ts";
import { shareStaticVariables } from "./plain-bodies.ts";
import { countHoldersOfPackages } from "./reached.ts";
import type { FileScopes } from "./scopes.ts";
import type { Typing } from "./typing.ts";

export function classify(program: OpenProgram, typing: Typing, options: ProjectOptions): Analysis {
  const analysis = new Analysis(program, typing, options);
  if (analysis.near.size === 0) return analysis;
  const { types, facts, members, places, modules } = analysis;
  const files = [...analysis.scopes.values()].filter(({ source }) => analysis.near.has(source));
  typing.askDeclarations(files);
  if (analysis.usesQualifiers) for (const file of files) followOwnFunctions(analysis, file);
  places.graph.isUntypedPackage = options.open === true && files.every(({ isTyped }) => !isTyped);
  if (places.graph.isUntypedPackage) places.graph.thrown.add(UNKNOWN);
  if (analysis.hasPlainBodies) files.forEach(shareStaticVariables);
  const builder = new Builder(places, types, facts, members, modules);
  for (const file of files) builder.connect(file);
  // What no file of the project imports is there for other code.
  for (const { source } of files) {
    if (options.open || modules.loadsAny || !modules.imported.has(source))
      places.graph.escape(modules.of(source).exports, OPAQUE | FOREIGN);
  }
  places.graph.solve();
  countHoldersOfPackages(analysis);
  inferConsumes(analysis);
  return analysis;
}

/**
 * Applies what tsarc's own functions mean for variables: `out(x)` assigns `x`, and an `unknown` variable that only
 * bridge casts fill owns nothing, like a `void *`.
 */
function followOwnFunctions(analysis: Analysis, file: FileScopes): void {
  const isBridge = (node: Node): boolean => analysis.isBridge(unwrap(node));
  for (const binding of file.declared) {
    const { declaration, references } = binding;
    if (references.some((each) => analysis.isCallOf("out", rewrap(each).parent) && !isCallee(each)))
      binding.reassigned = true;
    if (
      !ts.isVariableDeclaration(declaration) ||
      declaration.type?.kind !== K.UnknownKeyword ||
      binding.kind === "catch"
    )
      continue;
    const stores = references.filter(isTarget).map((each) => rewrap(each).parent);
    const values = [
      declaration.initializer ?? [],
      stores.map((each) => (isAssignment(each) ? each.right : each)),
    ].flat();
    if (values.length > 0 && values.every(isBridge)) analysis.bridged.add(binding);
  }
}
