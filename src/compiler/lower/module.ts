// The lower pass, for one file.
import * as ts from "typescript/ast";
import { unitsWithAddresses } from "../classify/addresses.ts";
import { form } from "../ir/code.ts";
import { counts, keepToEnd } from "../ir/graph.ts";
import type { FileCode } from "../ir/units.ts";
import { isCommonJs, isWritten, someNode } from "../syntax.ts";
import { Builder } from "./builder.ts";
import type { FileLowering } from "./file.ts";
import { afterDirectives } from "./functions.ts";
import { lowerStatements } from "./statements.ts";

export function lowerModule(file: FileLowering): FileCode {
  const { analysis, scopes, graphs, prefix } = file;
  const { source } = scopes;
  const b = new Builder(file, scopes.units.get(source)!, true);
  const first = source.statements.find(isWritten);
  const [statements, start, followsDirective] = afterDirectives(source.statements, first?.getStart() ?? 0);
  const body = lowerStatements(b, statements, start, source.text.length);
  const addressing = unitsWithAddresses(analysis, scopes);
  // A unit that can tell when something is released must see it happen at the end of its scope.
  for (const { node, slots } of graphs.filter(counts))
    if (scopes.units.get(node)!.aliases || analysis.seesReleases(node) || addressing.has(node))
      slots.forEach(keepToEnd);
  const tables = analysis.notebook.tables.filter(
    ({ name, notes }) => analysis.libraries.includes(notes) && looksUp(source, name),
  );
  const counting = {
    tables,
    unit: b.graph,
    boxes: file.moduleBoxes,
    libraries: [...new Set([analysis.notebook.named("standard")!, ...analysis.libraries])],
    refreshes:
      source.text.includes("refresh") &&
      scopes.calls.some((call) => analysis.calleeOf(call).name.split(".").at(-1) === "refresh"),
    needsRuntime:
      tables.length > 0 ||
      (/\.refresh\(/.test(source.text) && analysis.usesEntryPoint("timer")) ||
      // A leak check fails if the runtime was never loaded, which it takes to mean that the compiler was left out.
      /["']tsarc\/testing["']/.test(source.text),
  };
  const code = form("module", { source, isCommonJs: isCommonJs(source), start, followsDirective, body, counting });
  return { code, graphs, prefix, libraries: analysis.libraries };
}

/** Whether the file names a table, other than to list its keys. */
function looksUp(source: ts.SourceFile, table: string): boolean {
  const isListed = ({ parent }: ts.Node): boolean =>
    ts.isCallExpression(parent) && parent.expression.getText() === "Object.keys";
  const isUse = (node: ts.Node): boolean => ts.isIdentifier(node) && node.text === table && !isListed(node.parent);
  return source.text.includes(table) && someNode(source, isUse);
}
