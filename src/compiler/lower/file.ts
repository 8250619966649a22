// What the units of one file share: hidden names, hoisted notes, and the list of graphs.
import type { Node } from "typescript/ast";
import type { Reporter } from "../check/report.ts";
import type { Analysis } from "../classify/analysis.ts";
import type { Binding, FileScopes } from "../classify/scopes.ts";
import { type Code, join } from "../emit/code.ts";
import type { Graph } from "../ir.ts";
import { Hoisted } from "./hoisted.ts";

/** The names that output declares, after its prefix. */
const HIDDEN = "arc|s|job|caller|result|error|body|value|default|[tbnpu]\\d+";

export class FileLowering {
  readonly analysis: Analysis;
  readonly scopes: FileScopes;
  readonly reporter: Reporter;
  readonly graphs: Graph[] = [];
  /** Starts every hidden name. It is longer than `$` where the source has names like the compiler's own. */
  readonly prefix: string;
  /** Callbacks that need no mark, because their call says that they are compiled. */
  readonly unmarked = new Set<Node>();
  /** Constructors in which a closure captures `this` before `super(…)` has made it. Their instances are GC-owned. */
  readonly capturesEarly = new Set<Node>();
  usesRuntime = false;
  readonly #boxes = new Map<Binding, string>();
  readonly notes: Hoisted;

  constructor(analysis: Analysis, scopes: FileScopes, reporter: Reporter) {
    this.analysis = analysis;
    this.scopes = scopes;
    this.reporter = reporter;
    const taken = [...scopes.source.text.matchAll(new RegExp(`(\\$+)(${HIDDEN})\\b`, "g"))];
    this.prefix = "$".repeat(taken.reduce((longest, match) => Math.max(longest, match[1].length), 0) + 1);
    this.notes = new Hoisted(this.prefix, analysis.libraries);
  }

  /** A call of one of the runtime's entry points. */
  runtime(name: string, ...operands: Code[]): Code {
    return () => {
      this.usesRuntime = true;
      return [`${this.prefix}arc.${name}(`, join(operands), ")"];
    };
  }

  boxName(binding: Binding): string {
    if (!this.#boxes.has(binding)) this.#boxes.set(binding, `${this.prefix}b${this.#boxes.size + 1}`);
    return this.#boxes.get(binding)!;
  }

  get moduleBoxes(): string[] {
    return [...this.#boxes].flatMap(([binding, name]) => (binding.scope.isModule ? [name] : []));
  }
}
