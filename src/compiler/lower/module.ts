// The lower pass, for one file: its top level, and the import and declarations that the output adds.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { qualifierOf } from "../classify/annotations.ts";
import { at, type Code, quote, type Span, splice } from "../emit/code.ts";
import { isStatic, keyOf } from "../syntax.ts";
import { Builder } from "./builder.ts";
import type { FileLowering } from "./file.ts";
import { afterDirectives } from "./functions.ts";
import { lowerStatements } from "./statements.ts";

function importOf(source: ts.SourceFile, name: string, runtime: string): string {
  const requires =
    source.fileName.endsWith(".cjs") ||
    (source.externalModuleIndicator === undefined && source.commonJsModuleIndicator !== undefined);
  return requires ? `const ${name} = require(${quote(runtime)}); ` : `import * as ${name} from ${quote(runtime)}; `;
}

export function lowerModule(file: FileLowering, runtime: string): Code {
  const { source } = file.scopes;
  const b = new Builder(file, file.scopes.units.get(source)!, true);
  const [statements, start, separator] = afterDirectives(source.statements, source.statements[0]?.getStart() ?? 0);
  const body = lowerStatements(b, statements, start, source.text.length);
  const preamble = (): string => {
    const frame =
      b.frameSize() > 0 ? [`${b.frame} = []`, `${b.name("job")} = { slots: ${b.frame}, suspended: true }`] : [];
    const variables = [...frame, ...b.stashes, ...file.moduleBoxes];
    const text =
      (file.usesRuntime ? importOf(source, b.name("arc"), runtime) + file.iteratedKinds() : "") +
      (variables.length > 0 ? `var ${variables.join(", ")}; ` : "");
    return text === "" ? "" : separator + text;
  };
  return [{ start: 0, end: start }, { last: preamble }, body, { last: () => file.hoistedDeclarations() }];
}

/** A manual file gets nothing but the setters that its fields' qualifiers ask for. */
export function lowerManualFile(source: ts.SourceFile, runtime: string): Code {
  const name =
    "$".repeat(1 + Math.max(0, ...[...source.text.matchAll(/(\$+)arc/g)].map((match) => match[1].length))) + "arc";
  const children: [Span, Code][] = [];
  const visit = (node: Node): void => {
    node.forEachChild(visit);
    const qualifier = ts.isPropertyDeclaration(node) ? qualifierOf(node) : undefined;
    const key = ts.isPropertyDeclaration(node) && !ts.isPrivateIdentifier(node.name) ? keyOf(node.name) : undefined;
    if (key === undefined || (qualifier !== "Strong" && qualifier !== "Copy" && qualifier !== "Weak")) return;
    const setter = `${name}.property(this, ${quote(key)}, ${quote(qualifier)})`;
    const separator = source.text[node.end - 1] === ";" ? "" : ";";
    children.push([
      at(node.end),
      isStatic(node) ? `${separator} static { ${setter}; }` : `${separator} #${name}${children.length} = ${setter};`,
    ]);
  };
  visit(source);
  const [, start, separator] = afterDirectives(source.statements, source.statements[0]?.getStart() ?? 0);
  if (children.length > 0) children.unshift([at(start), separator + importOf(source, name, runtime)]);
  return splice({ start: 0, end: source.text.length }, children);
}
