// A rule finds nodes with a query, which is compiled when it is first needed, and judges each one.
import type { Node, Query as CompiledQuery } from "web-tree-sitter";
import { json, Query } from "../../../test/corpus/probes/tree-sitter.mjs";
import type { Document } from "./workspace.ts";

interface Rule {
  pattern: string;
  isFault(node: Node): boolean;
}

export interface Problem {
  rule: Rule;
  node: Node;
}

const rules: Rule[] = [
  { pattern: "(pair value: (number) @port)", isFault: (node) => Number(node.text) < 1024 },
  { pattern: "(array) @list", isFault: (node) => node.namedChildCount === 0 },
  { pattern: "(pair) @pair", isFault: (node) => node.childForFieldName("value")!.text.length > 8 },
];

export class Linter {
  private readonly queries = new Map<string, CompiledQuery>();

  async lint(document: Document): Promise<Problem[]> {
    const found = await Promise.all(rules.map((rule) => this.apply(rule, document)));
    return found.flat();
  }

  private async apply(rule: Rule, document: Document): Promise<Problem[]> {
    let query = this.queries.get(rule.pattern);
    if (query === undefined) this.queries.set(rule.pattern, (query = new Query(json, rule.pattern)));
    return query
      .captures(document.root)
      .filter(({ node }) => rule.isFault(node))
      .map(({ node }) => ({ rule, node }));
  }
}
