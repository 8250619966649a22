// Warns about a package whose objects look as if they need freeing, and that has no notes: nothing frees them.
import { readdirSync } from "node:fs";
import { isAwaitExpression, isCallExpression, isNewExpression, type Node, type SourceFile } from "typescript/ast";
import { type Checker, SignatureKind, type Type, TypeFlags } from "typescript/sync";
import type { Notes } from "../../notes/define.ts";
import type { Diagnostic } from "../api.ts";
import type { OpenProgram } from "../types/program.ts";

/** Plain JavaScript objects often have the last two, so those count only in a package that ships native code. */
const FREE_METHODS = ["free", "delete", "dispose", "destroy"];
const COMMON = new Set(["dispose", "destroy"]);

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

function suspectOf(checker: Checker, type: Type, noted: ReadonlySet<string>): Suspect | undefined {
  for (const method of FREE_METHODS) {
    const symbol = checker.getPropertyOfType(type, method);
    const [folder, name] =
      /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)(?=\/)/.exec(symbol?.declarations[0]?.path ?? "") ?? [];
    if (
      symbol === undefined ||
      folder === undefined ||
      noted.has(name) ||
      /^(@types\/node$|@?typescript(\/|$))/.test(name)
    )
      continue;
    const [signature] = checker.getSignaturesOfType(checker.getTypeOfSymbol(symbol), SignatureKind.Call);
    if (signature === undefined || signature.parameters.length > 0) continue;
    if ((checker.getReturnTypeOfSignature(signature).flags & TypeFlags.Void) === 0) continue;
    if (!COMMON.has(method) || shipsNativeCode(folder)) return { package: name, method };
  }
  return undefined;
}

/** One warning for each such package, at the first place where the project gets one of its objects. */
export function unnotedWarnings(program: OpenProgram, notes: readonly Notes[]): Diagnostic[] {
  const { checker } = program.project;
  const noted = new Set(notes.flatMap((each) => [each.package, ...(each.also ?? [])]));
  const seen = new Set<Type>();
  const warnings: Diagnostic[] = [];
  for (const source of program.sources) {
    const nodes = creationsIn(source);
    checker.getTypeAtLocation(nodes).forEach((whole, index) => {
      if (whole === undefined || seen.has(whole)) return;
      seen.add(whole);
      for (const type of whole.isUnionType() ? whole.getTypes() : [whole]) {
        const suspect = type.flags & TypeFlags.Object ? suspectOf(checker, type, noted) : undefined;
        if (suspect === undefined) continue;
        noted.add(suspect.package);
        const start = nodes[index].getStart();
        const { line, character } = source.getLineAndCharacterOfPosition(start);
        warnings.push({
          severity: "warning",
          code: "unnoted-package",
          file: source.fileName,
          start,
          end: nodes[index].end,
          line: line + 1,
          column: character + 1,
          message: `This object has a ${suspect.method}() method, but ${suspect.package} has no API notes, so tsarc does not free its objects.`,
          fix: `Run \`tsarc notes ${suspect.package} --out tsarc.config.ts\` if it is made by wasm-bindgen or Embind, or write its notes by hand.`,
        });
      }
    });
  }
  return warnings;
}
