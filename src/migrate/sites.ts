// Finds the places where a project frees by hand.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Analysis } from "../compiler/classify/analysis.ts";
import { isAccess, memberName, unwrap } from "../compiler/syntax.ts";
import type { TypeInfo } from "../compiler/types/table.ts";

/** A call, or the declarations of a `using`. */
export interface FreeSite {
  /** What the site frees. `elements`: those of its receiver, as `list.forEach(dispose)` does. */
  kind: "receiver" | "arguments" | "elements" | "scope" | "using";
  /** The package whose notes say so. Without one, the receiver's type does not tell, and only its value can. */
  library?: string;
  method?: string;
}

export function findSites(analysis: Analysis): Map<Node, FreeSite> {
  const sites = new Map<Node, FreeSite>();
  const methods = new Set(
    analysis.libraries
      .filter(({ name }) => name !== "standard")
      .flatMap(({ handles }) => [...handles.values()].flatMap(({ note }) => note.frees ?? [])),
  );
  const freesOf = (type: TypeInfo | undefined): string[] =>
    type?.shape === "union"
      ? type.parts.flatMap(freesOf)
      : ((type && analysis.notebook.handleOf(type)?.note.frees) ?? []);

  const siteOf = (call: ts.CallExpression): FreeSite | undefined => {
    const noted = analysis.notedAt(call);
    const library = noted?.notes.name;
    const callee = unwrap(call.expression);
    if (noted?.note.manual === "freesArguments") return { kind: "arguments", library };
    if (noted?.note.manual === "runsCallback") return { kind: "scope", library };
    if (!isAccess(callee)) return undefined;
    if (noted?.note.manual === "freesReceiver") return { kind: "receiver", library };
    const [first] = call.arguments;
    if (library === "standard" && call.arguments.length === 1 && analysis.types.typeOf(first)?.declared?.isMethod) {
      const given = analysis.members.noteAt("call", unwrap(first));
      if (given?.note.manual === "freesArguments") return { kind: "elements", library: given.notes.name };
    }
    const method = memberName(callee);
    if (method === undefined || call.arguments.length > 0) return undefined;
    const type = analysis.types.typeOf(callee.expression);
    const isOpen = type?.shape === "any" || (type?.shape === "parameter" && !type.isThis);
    return (isOpen && methods.has(method)) || freesOf(type).includes(method) ? { kind: "receiver", method } : undefined;
  };

  for (const { calls, declared } of analysis.files.values()) {
    for (const call of calls) {
      const site = ts.isCallExpression(call) ? siteOf(call) : undefined;
      if (site) sites.set(call, site);
    }
    for (const { kind, node, declaration } of declared) {
      if (kind === "using" && freesOf(analysis.types.typeOf(node)).length > 0)
        sites.set(declaration.parent, { kind: "using" });
    }
  }
  return sites;
}
