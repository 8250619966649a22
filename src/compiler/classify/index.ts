// The classify pass: works out what is counted, project-wide.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { ProjectOptions } from "../api.ts";
import { isAssignment, isCallee, isTarget, rewrap, unwrap } from "../syntax.ts";
import type { OpenProgram } from "../types/program.ts";
import { Analysis } from "./analysis.ts";
import { inferConsumes } from "./consumes.ts";
import { Builder } from "./flow/build.ts";
import { Copies, type Helpers } from "./flow/copies.ts";
import { FOREIGN, OPAQUE, UNKNOWN } from "./flow/flags.ts";
import { Events } from "./flow/platform.ts";
import { findHelpers } from "./helpers.ts";
import { shareStaticVariables } from "./plain-bodies.ts";
import { findNumbers } from "./numbers.ts";
import { findPlainHelpers } from "./plain-helpers.ts";
import { countHoldersOfPackages } from "./reached.ts";
import type { FileScopes } from "./scopes.ts";
import type { Typing } from "./typing.ts";

/** How much more work than the first graph the second may take. Copies that keep values apart shorten its lists. */
const EXTRA_WORK = 1_000_000;

export function classify(program: OpenProgram, typing: Typing, options: ProjectOptions): Analysis {
  let analysis = new Analysis(program, typing, options);
  if (analysis.near.size === 0) return analysis;
  typing.askDeclarations(filesOf(analysis));
  solve(analysis, options);
  // Only a solved graph shows which helpers mix counted values with others, and which reads give numbers.
  const [helpers, numbers] = [findHelpers(analysis), findNumbers(analysis)];
  if (helpers !== undefined || numbers.size > 0) {
    const second = new Analysis(program, typing, options);
    second.numbers = numbers;
    second.places.graph.leastWork = analysis.places.graph.spareWork - EXTRA_WORK;
    solve(second, options, helpers);
    if (!second.places.graph.isAbandoned) analysis = second;
  }
  inferConsumes(analysis);
  return analysis;
}

const filesOf = ({ scopes, near }: Analysis): FileScopes[] =>
  [...scopes.values()].filter(({ source }) => near.has(source));

function solve(analysis: Analysis, options: ProjectOptions, helpers?: Helpers): void {
  const { types, facts, members, places, modules, numbers } = analysis;
  const files = filesOf(analysis);
  if (analysis.usesQualifiers) for (const file of files) followOwnFunctions(analysis, file);
  places.graph.isUntypedPackage = options.open === true && files.every(({ isTyped }) => !isTyped);
  if (places.graph.isUntypedPackage) places.graph.thrown.add(UNKNOWN);
  if (analysis.hasPlainBodies) files.forEach(shareStaticVariables);
  const surroundings = { types, facts, members, modules, numbers, events: new Events(places.graph) };
  const seesHeaders = analysis.usesQualifiers || files.some(({ source }) => source.text.includes("WeakMap"));
  const copies = helpers && new Copies(places, surroundings, helpers, seesHeaders);
  const builder = new Builder(places, surroundings, copies?.reachFrom(undefined));
  for (const file of files) builder.connect(file, copies?.nodes);
  copies?.start();
  // What no file of the project imports is there for other code.
  for (const { source } of files) {
    if (options.open || modules.loadsAny || !modules.imported.has(source))
      places.graph.escape(modules.of(source).exports, OPAQUE | FOREIGN);
  }
  places.graph.solve();
  if (places.graph.isAbandoned) return;
  copies?.settle();
  countHoldersOfPackages(analysis);
  copies?.finish();
  if (copies !== undefined) findPlainHelpers(analysis, copies);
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
