// The lower pass, for one file: its top level, and the import and declarations that the output adds.
import type * as ts from "typescript/ast";
import { type Code, quote } from "../emit/code.ts";
import { Builder } from "./builder.ts";
import type { FileLowering } from "./file.ts";
import { afterDirectives } from "./functions.ts";
import { lowerStatements } from "./statements.ts";

export function importOf(source: ts.SourceFile, name: string, runtime: string): string {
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
    file.usesRuntime ||= b.frameSize() > 0;
    const frame =
      b.frameSize() > 0
        ? [
            `${b.frame} = ${b.name("arc")}.frame(${b.frameSize()})`,
            `${b.name("job")} = { slots: ${b.frame}, suspended: true }`,
          ]
        : [];
    const variables = [...frame, ...b.stashes, ...file.moduleBoxes];
    const text =
      (file.usesRuntime ? importOf(source, b.name("arc"), runtime) + file.iteratedKinds() : "") +
      (variables.length > 0 ? `var ${variables.join(", ")}; ` : "");
    return text === "" ? "" : separator + text;
  };
  return [{ start: 0, end: start }, { last: preamble }, body, { last: () => file.hoistedDeclarations() }];
}
