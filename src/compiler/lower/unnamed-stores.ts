// Stores that do not name their field: through a computed key, `Object.assign` and the like.
import type { Node } from "typescript/ast";
import type { Qualifier } from "../classify/qualifiers.ts";
import { type Code, quote } from "../emit/code.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Builder } from "./builder.ts";

function fieldsOf(b: Builder, type: TypeInfo | undefined, qualifier: Qualifier): string[] {
  const { types, qualifiers, notebook } = b.analysis;
  if (type === undefined || type.shape === "primitive" || type.declared?.name === "Array") return [];
  if (type.shape !== "object") return type.parts.flatMap((part) => fieldsOf(b, part, qualifier));
  if (notebook.packageOf(type.declared) !== undefined && !type.isMapped) return [];
  return [...types.members(type)].flatMap(([key, { declared }]) =>
    !/^(#|__[#@])/.test(key) && qualifiers.ofDeclared(declared) === qualifier ? [key] : [],
  );
}

/** The code of `holder`, which also names its weak fields. `sources` are the objects whose keys are stored, if known. */
export function qualifiedHolder(b: Builder, holder: Node, code: Code, sources?: readonly Node[]): Code {
  const { types, usesQualifiers } = b.analysis;
  if (!usesQualifiers) return code;
  const type = types.typeOf(holder);
  const gives = (source: Node, key: string): boolean => {
    const given = types.typeOf(source);
    return given !== undefined && types.member(given, key) !== undefined;
  };
  const copied = fieldsOf(b, type, "Copy").find((key) => sources?.some((source) => gives(source, key)) ?? true);
  if (copied !== undefined) {
    b.file.reporter.report("unsupported", holder, {
      construct: `a store that may reach the \`Copy\` field \`${copied}\` without naming it`,
      advice: "Assign to each field by its name.",
    });
  }
  const weak = new Set(fieldsOf(b, type, "Weak"));
  return weak.size === 0 ? code : b.runtime("withWeakFields", code, ...[...weak].map(quote));
}
