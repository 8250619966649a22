// The classify pass: works out what is counted, project-wide.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Notes } from "../../notes/define.ts";
import { isAssignment, isCallee, isManualFile, isTarget, keyOf, rewrap, unwrap } from "../syntax.ts";
import type { OpenProgram } from "../types/program.ts";
import { Types } from "../types/queries.ts";
import { Analysis, type Part, type Typed } from "./analysis.ts";
import { findHiddenConsumers, inferConsumes } from "./consumes.ts";
import { Countedness } from "./counted.ts";
import { eraseGenerics } from "./erasure.ts";
import { findEscapes } from "./escapes.ts";
import { Flows } from "./flows.ts";
import { findHiddenHandles } from "./hidden-handles.ts";
import { undoEmptyNarrowing } from "./narrowing.ts";
import { Notebook } from "./notebook.ts";
import { askDeclarations, askTypes } from "./questions.ts";
import type { FileScopes } from "./scopes.ts";
import { traceViews } from "./views.ts";

export function classify(program: OpenProgram, notes: readonly Notes[], part?: Part): Analysis {
  const analysis = new Analysis(program, typeFiles(program, notes, part), part);
  const { types, counted } = analysis;
  counted.found ||= analysis.importsCounted || part?.found === true;
  if (!counted.found) return analysis;

  const files = [...analysis.files.values()];
  /** For the steps that can stray into another file. */
  const inEachFile = (step: (file: FileScopes) => void): void => {
    for (const file of files) {
      analysis.current = file.source;
      step(file);
    }
    analysis.current = undefined;
  };
  for (const file of files) undoEmptyNarrowing(types, file);
  for (const file of files) findAccessors(analysis, file);
  askDeclarations(types, files);
  for (const file of files) eraseGenerics(analysis, file);
  if (analysis.usesQualifiers) for (const file of files) followOwnFunctions(analysis, file);
  const flows = new Flows(analysis);
  inEachFile((file) => traceViews(analysis, file));
  flows.prepare(files);
  inEachFile((file) => flows.connect(file));
  flows.settle();
  findEscapes(analysis, flows.sites);
  findHiddenHandles(analysis, flows);
  inferConsumes(analysis);
  findHiddenConsumers(analysis, flows);
  return analysis;
}

function typeFiles(program: OpenProgram, notes: readonly Notes[], part: Part | undefined): Typed {
  const types = new Types(program);
  const notebook = new Notebook(notes);
  const counted = new Countedness(types, notebook, part?.seed);
  const compiled = (part ?? program).sources.filter((source) => !isManualFile(source));
  const files = new Map(askTypes(types, compiled).map((file) => [file.source, file]));
  return { types, notebook, counted, files };
}

function findAccessors({ accessorNames }: Analysis, file: FileScopes): void {
  for (const node of file.units.keys()) {
    if (ts.isGetAccessorDeclaration(node) || ts.isSetAccessorDeclaration(node))
      accessorNames.add(keyOf(node.name) ?? "");
  }
}

/** What tsarc's own functions mean for variables: `out(x)` assigns `x`, and one that only bridges fill is a `void *`. */
function followOwnFunctions(analysis: Analysis, file: FileScopes): void {
  const isBridge = (node: Node): boolean =>
    ["bridge", "bridgeRetained"].some((name) => analysis.isCallOf(name, unwrap(node)));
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
