// What the units of one file share: hidden names, and the list of graphs.
import type { Node } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import type { Binding, FileScopes } from "../classify/scopes.ts";
import type { Code } from "../ir/code.ts";
import type { Graph } from "../ir/graph.ts";

/** The names that output declares, after its prefix. */
const HIDDEN = /(\$+)(arc|s|job|caller|result|error|body|value|default|[tbnpu]\d+)\b/g;

/** The start of every hidden name. It is longer than `$` where the source has names like the compiler's own. */
export function prefixFor(text: string, names = HIDDEN): string {
  return "$".repeat([...text.matchAll(names)].reduce((longest, match) => Math.max(longest, match[1].length), 0) + 1);
}

export class FileLowering {
  readonly analysis: Analysis;
  readonly scopes: FileScopes;
  readonly graphs: Graph[] = [];
  readonly prefix: string;
  /** Callbacks that need no mark, because their call says that they are compiled. */
  readonly unmarked = new Set<Node>();
  /** The stores that do not name their field, for the check pass. `sources` have the keys, if those are known. */
  readonly unnamedStores: { holder: Node; sources: readonly Node[] | undefined }[] = [];
  readonly #boxes = new Map<Binding, string>();
  readonly #afterSuper = new Map<Node, Code[]>();

  constructor(analysis: Analysis, scopes: FileScopes) {
    this.analysis = analysis;
    this.scopes = scopes;
    this.prefix = prefixFor(scopes.source.text);
  }

  boxName(binding: Binding): string {
    if (!this.#boxes.has(binding)) this.#boxes.set(binding, `${this.prefix}b${this.#boxes.size + 1}`);
    return this.#boxes.get(binding)!;
  }

  get moduleBoxes(): string[] {
    return [...this.#boxes].flatMap(([binding, name]) => (binding.scope.isModule ? [name] : []));
  }

  /** What follows each `super(…)` of a constructor. Code that is lowered later may still add to it. */
  afterSuper(constructor: Node): Code[] {
    if (!this.#afterSuper.has(constructor)) this.#afterSuper.set(constructor, []);
    return this.#afterSuper.get(constructor)!;
  }
}
