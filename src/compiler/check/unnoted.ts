// Warns about a package whose objects look as if they need freeing, and that has no notes: nothing frees them.
import { readdirSync } from "node:fs";
import { isAwaitExpression, isCallExpression, isNewExpression } from "typescript/ast";
import { type Checker, SignatureKind, type Type, TypeFlags } from "typescript/sync";
import type { Diagnostic } from "../api.ts";
import type { Analysis } from "../classify/analysis.ts";
import type { OpenProgram } from "../types/program.ts";
import type { TypeInfo } from "../types/table.ts";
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
export function unnotedWarnings(program: OpenProgram, { notebook, types, files }: Analysis): Diagnostic[] {
  const { checker } = program.project;
  const seen = new Set<TypeInfo>();
  const warned = new Set<string>();
  const isKnown = (name: string): boolean =>
    warned.has(name) || notebook.packageOf({ origin: { kind: "outside", package: name } }) !== undefined;
  /** Saves asking the checker about the project's and the platform's types, unless they can inherit a method. */
  const mayBeForeign = ({ declared, target, bases, type }: TypeInfo): boolean => {
    if (target !== undefined) return mayBeForeign(target);
    if (bases.length > 0 || type.isMappedType()) return true;
    return declared?.origin.kind === "outside" && declared.origin.package !== "standard";
  };
  return [...files.values()].flatMap(({ source, nodes }) => {
    const reporter = new Reporter(source);
    for (const node of nodes.keys()) {
      const creates = isCallExpression(node) || isNewExpression(node) || isAwaitExpression(node);
      const whole = creates ? types.typeOf(node) : undefined;
      if (whole === undefined || seen.has(whole)) continue;
      seen.add(whole);
      for (const part of whole.shape === "union" ? whole.parts : [whole]) {
        const suspect = part.shape === "object" && mayBeForeign(part) && suspectOf(checker, part.type, isKnown);
        if (!suspect) continue;
        warned.add(suspect.package);
        reporter.report("unnoted-package", node, { ...suspect });
      }
    }
    return reporter.diagnostics;
  });
}
