// The few uses that have no safe answer: a Managed object in foreign hands, a use after a move, and what a note refuses.
import { existsSync, readFileSync } from "node:fs";
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import { taggedConsumes } from "../classify/annotations.ts";
import type { FileScopes } from "../classify/scopes.ts";
import { alternativesOf } from "../classify/type-facts.ts";
import type { Graph } from "../ir/graph.ts";
import { Liveness } from "../ir/liveness.ts";
import { Needs } from "../ir/needs.ts";
import { argumentsOf, type CallNode, calleeOf, isAccess, isCall, isErased, leavesOf, unwrap } from "../syntax.ts";
import type { Reporter } from "./report.ts";

export function checkOwnership(analysis: Analysis, file: FileScopes, reporter: Reporter): void {
  for (const node of file.nodes.keys()) {
    if (!isCall(node) && !isAccess(node)) continue;
    const advice = analysis.notedAt(node)?.note.refuse;
    const target = isCall(node) ? unwrap(calleeOf(node)) : node;
    if (advice !== undefined)
      reporter.report("refused-call", ts.isPropertyAccessExpression(target) ? target.name : node, {
        name: target.getText(),
        advice,
      });
    if (isCall(node) && analysis.usesQualifiers) checkManagedArguments(analysis, node, reporter);
  }
}

/** Whether the declaration is of code that tsarc is sure not to have compiled. */
function isForeign(declaration: Node): boolean {
  const { fileName, isDeclarationFile } = declaration.getSourceFile();
  if (!isDeclarationFile) return isErased(declaration) && (declaration.flags & ts.NodeFlags.Ambient) !== 0;
  // A package that tsarc has built names tsarc, in its manifest or in its script.
  const manifest = `${/^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(fileName)?.[0]}/package.json`;
  const script = fileName.replace(/\.d\.([cm]?)ts$/, ".$1js");
  return ![manifest, script].some(
    (path) => existsSync(path) && /["']tsarc(\/runtime)?["']/.test(readFileSync(path, "utf8")),
  );
}

function checkManagedArguments(analysis: Analysis, call: CallNode, reporter: Reporter): void {
  const { types, facts, notebook } = analysis;
  const callee = analysis.calleeOf(call);
  if (callee.kind !== "dynamic" || callee.definitions.length > 0 || callee.declared === undefined) return;
  // The runtime applies the note, though the compiler could not be sure of the callee.
  if (analysis.members.noteOfNode(call) !== undefined) return;
  const { declared } = callee;
  const leaves = argumentsOf(call).flatMap((argument, index) => leavesOf(argument).map((leaf) => ({ leaf, index })));
  const managed = leaves.filter(
    ({ leaf }) => !analysis.isBridge(leaf) && alternativesOf(types.typeOf(leaf)).some((part) => facts.isManaged(part)),
  );
  const isCode = declared.isMethod || declared.isStandalone;
  if (
    managed.length === 0 ||
    !isCode ||
    notebook.packageOf(declared)?.name === "tsarc" ||
    !declared.nodes().every(isForeign)
  )
    return;
  const consumed = declared.nodes().flatMap(taggedConsumes);
  for (const { leaf, index } of managed)
    if (!consumed.includes(index))
      reporter.report("managed-to-foreign", leaf, { callee: callee.name, type: types.text(types.typeOf(leaf)!) });
}

/** A variable that a call frees must not be needed afterwards. */
export function checkMoves(graph: Graph, reporter: Reporter): void {
  let needs: Needs | undefined;
  for (const step of graph.steps) {
    const { operation } = step;
    for (const [slot, operand] of operation.kind === "call" ? operation.consumes : []) {
      const twice = operation.uses.filter((each) => each === slot).length > 1;
      if (twice || new Liveness(graph, slot, (needs ??= new Needs(graph)).of(slot)).after(step))
        reporter.report("used-after-move", operand, { name: slot.name.slice(1, -1) });
    }
  }
}

/** A store that does not name its field cannot make the copy that a `Copy` field needs. */
export function checkUnnamedStore(
  { types, qualifiers }: Analysis,
  holder: Node,
  sources: readonly Node[] | undefined,
  reporter: Reporter,
): void {
  const gives = (source: Node, key: string): boolean => {
    const given = types.typeOf(source);
    return given !== undefined && types.member(given, key) !== undefined;
  };
  const fields = qualifiers.fieldsOf(types.typeOf(holder), "Copy");
  const copied = fields.find((key) => sources?.some((source) => gives(source, key)) ?? true);
  if (copied !== undefined) reporter.report("unnamed-copy", holder, { name: copied });
}
