// Decides whether a free is redundant. Its function is traced knowing nothing of its callers. If that does not show
// it, and all the callers are known, each of them is traced in turn, and so on upwards.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { definitionOf } from "../compiler/classify/scopes.ts";
import { hasModifier, isClass, isStatic, rewrap } from "../compiler/syntax.ts";
import type { Facts } from "./facts.ts";
import type { Reason } from "./reasons.ts";
import { type Findings, traceFromStart } from "./trace/functions.ts";

/** The most functions and classes between a free and the caller that shows it to be redundant. */
const HEIGHT = 7;

/** `idle`: nothing in that trace runs the free. */
type Verdict = Reason | "redundant" | "idle";

export class Judge {
  readonly #facts: Facts;
  readonly #traces = new Map<Node, Findings | undefined>();

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  /** Why the free has to stay. Returns nothing if it is redundant. */
  reasonToKeep(site: Node): Reason | undefined {
    const verdict = this.#from(site, [this.#facts.codeAround(site)]);
    if (verdict === "idle") return { kind: "unreached" };
    return verdict === "redundant" ? undefined : verdict;
  }

  /** `chain` leads from the free's own function up to the code that is traced. */
  #from(site: Node, chain: Node[]): Verdict {
    const code = chain.at(-1)!;
    if (!this.#traces.has(code)) this.#traces.set(code, traceFromStart(this.#facts, code));
    const trace = this.#traces.get(code);
    if (!trace) return { kind: "complex" };
    const lossOf = (node: Node): Reason | undefined =>
      trace.lost.has(node)
        ? { kind: "callers", at: trace.lost.get(node) }
        : isClass(node)
          ? node.members.map(lossOf).find(Boolean)
          : undefined;

    const reason = chain.slice(0, -1).map(lossOf).find(Boolean) ?? trace.kept.get(site);

    if (!reason) return trace.reached.has(site) ? "redundant" : "idle";
    const above = this.#above(site, chain);
    if (above === "redundant") return above;
    // A caller's trace knows more, if it saw where the value came from.
    const isVague = ({ kind }: Reason): boolean =>
      kind === "argument" || kind === "field" || kind === "complex" || kind === "callers";
    return typeof above === "object" && (!isVague(above) || (reason.kind === "argument" && above.kind === "callers"))
      ? above
      : reason;
  }

  #above(site: Node, chain: Node[]): Verdict | undefined {
    const owners = chain.length < HEIGHT ? this.#ownersOf(chain.at(-1)!) : undefined;
    if (!owners || owners.some((owner) => chain.includes(owner))) return undefined;
    let verdict: Verdict = "idle";
    for (const owner of owners) {
      const each = isClass(owner) ? this.#above(site, [...chain, owner]) : this.#from(site, [...chain, owner]);
      if (each === "redundant") verdict = each;
      else if (each !== "idle") return each;
    }
    return verdict;
  }

  /** All the code that can get hold of a function or a class. Returns nothing if code outside the file can. */
  #ownersOf(code: Node): Node[] | undefined {
    const facts = this.#facts;
    if (ts.isSourceFile(code) || (ts.isPropertyDeclaration(code) && isStatic(code))) return undefined;
    if (isClass(code.parent)) return facts.definitions.isOrdinary(code.parent) ? [code.parent] : undefined;
    const holder = ts.isDeclarationStatement(code) ? code : rewrap(code).parent;
    const { name } = holder as { name?: Node };
    const binding = name && facts.bindingOf(name);
    if (!binding?.scope.isModule || definitionOf(binding) !== code)
      return hasModifier(code, K.ExportKeyword) ? undefined : [facts.codeAround(code)];
    if (facts.definitions.isShared(binding)) return undefined;
    // What a class's members do with it is seen by the traces that run them.
    const outside = binding.references.filter(({ pos, end }) => !isClass(code) || pos < code.pos || end > code.end);
    const statics =
      isClass(code) &&
      outside.length < binding.references.length &&
      code.members.some((member) => ts.isPropertyDeclaration(member) && isStatic(member));
    // Whoever has a subclass has this class too.
    const ownerOf = (reference: Node): Node => {
      const above = reference.parent.parent?.parent;
      const isBase = ts.isHeritageClause(reference.parent.parent ?? reference) && isClass(above);
      return isBase && facts.definitions.isOrdinary(above) ? above : facts.codeAround(reference);
    };
    return statics ? undefined : [...new Set(outside.map(ownerOf))];
  }
}
