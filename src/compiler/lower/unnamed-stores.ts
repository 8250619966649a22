// Stores that do not name their field: through a computed key, `Object.assign` and the like.
import type { Node } from "typescript/ast";
import { type Code, constant } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import type { Builder } from "./builder.ts";

/** The code of `holder`, which also names its weak fields. `sources` are the objects whose keys are stored, if known. */
export function qualifiedHolder(b: Builder, holder: Node, code: Code, sources?: readonly Node[]): Code {
  const { types, qualifiers, usesQualifiers } = b.analysis;
  if (!usesQualifiers) return code;
  b.file.unnamedStores.push({ holder, sources });
  const weak = new Set(qualifiers.fieldsOf(types.typeOf(holder), "Weak"));
  return weak.size === 0 ? code : runtime("withWeakFields", code, ...[...weak].map((key) => constant(key)));
}
