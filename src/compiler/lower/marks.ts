// The methods and accessors of a class or a literal that are marked as compiled.
import { SyntaxKind as K } from "typescript/ast";
import { type Code, form } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import type { FunctionNode } from "../syntax.ts";
import type { Builder } from "./builder.ts";

export class Marks {
  readonly #keys = { gives: [] as Code[], borrows: [] as Code[] };

  add(b: Builder, member: FunctionNode, key: Code): void {
    const mark = b.analysis.markOf(member);
    // A getter is given nothing, so it needs a mark only to hand over its result.
    if (mark === "gives" || (mark === "borrows" && member.kind !== K.GetAccessor)) this.#keys[mark].push(key);
  }

  /** The call that marks them on `owner`, if any needs it. For a literal, the call gives that back. */
  on(owner: Code, entry: "markMembers" | "markMethods" = "markMethods"): Code | undefined {
    const { gives, borrows } = this.#keys;
    if (gives.length + borrows.length === 0) return undefined;
    return runtime(entry, owner, form("array", gives), borrows.length > 0 ? form("array", borrows) : undefined);
  }
}
