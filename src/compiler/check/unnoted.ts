// Warns about a package whose objects look as if they need freeing, and that has no notes: nothing frees them.
import { readdirSync } from "node:fs";
import { isAwaitExpression, isCallExpression, isNewExpression, type Node, type SourceFile } from "typescript/ast";
import { type Checker, SignatureKind, type Type, TypeFlags } from "typescript/sync";
import type { Diagnostic } from "../api.ts";
import type { Notebook } from "../classify/notebook.ts";
import { isManualFile } from "../syntax.ts";
import type { OpenProgram } from "../types/program.ts";
import { Reporter } from "./report.ts";

/** Plain JavaScript objects often have the last two, so those count only in a package that ships native code. */
const FREE_METHODS = ["free", "delete", "dispose", "destroy"];
const COMMON = new Set(["dispose", "destroy"]);

const PACKAGE = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)(?=\/)/;
const PLATFORM = /^(@types\/node$|undici-types$|@?typescript(\/|$))/;

interface Suspect {
  package: string;
  method: string;
}

function creationsIn(source: SourceFile): Node[] {
  const found: Node[] = [];
  const visit = (node: Node): void => {
    if (isCallExpression(node) || isNewExpression(node) || isAwaitExpression(node)) found.push(node);
    node.forEachChild(visit);
  };
  visit(source);
  return found;
}

function shipsNativeCode(folder: string): boolean {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).some((name) => /\.(wasm|node)$/.test(name));
}

function suspectOf(checker: Checker, type: Type, isKnown: (name: string) => boolean): Suspect | undefined {
  for (const method of FREE_METHODS) {
    const symbol = checker.getPropertyOfType(type, method);
    const [folder, name] = PACKAGE.exec(symbol?.declarations[0]?.path ?? "") ?? [];
    if (symbol === undefined || folder === undefined || PLATFORM.test(name) || isKnown(name)) continue;
    const [signature] = checker.getSignaturesOfType(checker.getTypeOfSymbol(symbol), SignatureKind.Call);
    if (signature === undefined || signature.parameters.length > 0) continue;
    if ((checker.getReturnTypeOfSignature(signature).flags & TypeFlags.Void) === 0) continue;
    if (!COMMON.has(method) || shipsNativeCode(folder)) return { package: name, method };
  }
  return undefined;
}

/** One warning for each such package, at the first place where compiled code gets one of its objects. */
export function unnotedWarnings(program: OpenProgram, notebook: Notebook): Diagnostic[] {
  const { checker } = program.project;
  const seen = new Set<Type>();
  const warned = new Set<string>();
  const isKnown = (name: string): boolean =>
    warned.has(name) || notebook.packageOf({ origin: { kind: "outside", package: name } }) !== undefined;
  return program.sources.flatMap((source) => {
    const reporter = new Reporter(source);
    const nodes = isManualFile(source) ? [] : creationsIn(source);
    checker.getTypeAtLocation(nodes).forEach((whole, index) => {
      if (whole === undefined || seen.has(whole)) return;
      seen.add(whole);
      for (const type of whole.isUnionType() ? whole.getTypes() : [whole]) {
        const suspect = type.flags & TypeFlags.Object ? suspectOf(checker, type, isKnown) : undefined;
        if (suspect === undefined) continue;
        warned.add(suspect.package);
        reporter.report("unnoted-package", nodes[index], { ...suspect });
      }
    });
    return reporter.diagnostics;
  });
}
