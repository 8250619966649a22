// The compiler's names are the same in every file, and start with `$`. That will not do for scripts that share a scope,
// or for Svelte, which keeps `$` for stores.
import MagicString from "magic-string";
import * as ts from "typescript/ast";
import { walk } from "../compiler/syntax.ts";
import { declaredNames } from "./components/parts.ts";

/** Turns each `$name` that `compiled` declares, and `source` does not mention, into `_name` and `suffix`. */
export function renameGenerated(compiled: ts.SourceFile, source: string, suffix: string): MagicString {
  const written = new Set(source.match(/\$[\w$]*/g));
  const generated = new Set<string>();
  const uses: ts.Identifier[] = [];
  const visit = (node: ts.Node): void => {
    for (const name of declaredNames(node)) if (name.startsWith("$") && !written.has(name)) generated.add(name);
    if (ts.isIdentifier(node)) uses.push(node);
  };
  walk(compiled, visit);

  const edits = new MagicString(compiled.text);
  for (const use of uses) {
    const { parent, text } = use;
    const isKey = (ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) && parent.name === use;
    if (!generated.has(text) || isKey) continue;
    const name = `_${text.slice(1)}${suffix}`;
    edits.update(use.getStart(), use.end, ts.isShorthandPropertyAssignment(parent) ? `${text}: ${name}` : name);
  }
  return edits;
}
