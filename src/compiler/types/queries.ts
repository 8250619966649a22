// What the checker says about the project's nodes. Each kind of question is asked in large batches.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { SymbolFlags, type Type } from "typescript/sync";
import { type CallNode, type FunctionNode, isCallee } from "../syntax.ts";
import { chunks } from "./batch.ts";
import { NodeMap } from "./node-map.ts";
import { type Declared, type SignatureInfo, type TypeInfo, TypeTable } from "./table.ts";

export class Types extends TypeTable {
  readonly #ofNode = new NodeMap<TypeInfo>();
  readonly #symbols = new NodeMap<Declared | null>();
  readonly #signatures = new NodeMap<SignatureInfo>();

  askTypes(nodes: Node[]): void {
    for (const some of chunks(nodes))
      this.#typesAt(some).forEach((type, index) => this.#ofNode.set(some[index], this.intern(type)));
    this.describeAll();
  }

  /** The checker panics on some valid programs. Types only remove work, so a node that it fails on is taken as `any`. */
  #typesAt(nodes: Node[]): Type[] {
    const { checker } = this.project;
    try {
      return checker.getTypeAtLocation(nodes);
    } catch (error) {
      if (!(error as Error).message.startsWith("panic:")) throw error;
      if (nodes.length === 1) return [checker.getAnyType()];
      const half = nodes.length >> 1;
      return [...this.#typesAt(nodes.slice(0, half)), ...this.#typesAt(nodes.slice(half))];
    }
  }

  /** `names` are identifiers and property names. Imports are followed to what they name. */
  askSymbols(all: Node[]): void {
    const names = all.filter((name) => !this.#symbols.has(name));
    const { checker } = this.project;
    const symbols = chunks(names).flatMap((some) => checker.getSymbolAtLocation(some));
    const aliases = [...new Set(symbols)].flatMap((symbol) =>
      symbol !== undefined && symbol.flags & SymbolFlags.Alias ? [symbol] : [],
    );
    const targets = this.batch(aliases.map((alias) => checker.getAliasedSymbol.gen(alias)));
    const resolved = new Map(aliases.map((alias, index) => [alias, targets[index]]));
    names.forEach((name, index) => {
      const symbol = symbols[index];
      this.#symbols.set(name, this.declared((symbol && resolved.get(symbol)) ?? symbol) ?? null);
    });
  }

  askSignatures(nodes: (CallNode | FunctionNode)[]): void {
    const { checker } = this.project;
    const signatures = this.batch(
      nodes.map((node) =>
        ts.isFunctionLikeDeclaration(node)
          ? checker.getSignatureFromDeclaration.gen(node)
          : checker.getResolvedSignature.gen(node),
      ),
    );
    nodes.forEach((node, index) => this.#signatures.set(node, this.signature(signatures[index])));
    this.answers.fetchResults(signatures);
    for (const signature of signatures) this.intern(this.answers.resultOf(signature));
    this.describeAll();
  }

  /** The type of an expression or a declared name. Literals, which were not asked about, have none. */
  typeOf(node: Node): TypeInfo | undefined {
    return this.#ofNode.get(node);
  }

  /** The type of a node that was not part of a batch. */
  typeOfAny(node: Node): TypeInfo {
    if (!this.#ofNode.has(node)) this.askTypes([node]);
    return this.#ofNode.get(node)!;
  }

  /** The type that an expression's place asks for. */
  contextOf(node: Node): TypeInfo | undefined {
    const type = this.project.checker.getContextualType(node as ts.Expression);
    return type && this.described(type);
  }

  setType(node: Node, type: TypeInfo): void {
    this.#ofNode.set(node, type);
  }

  symbolOf(name: Node): Declared | undefined {
    if (!this.#symbols.has(name)) this.askSymbols([name]);
    return this.#symbols.get(name) ?? undefined;
  }

  setSymbol(name: Node, declared: Declared | undefined): void {
    this.#symbols.set(name, declared ?? null);
  }

  /** Whether a name's symbol is likely to be needed: it is called, or gives something that is not a primitive. */
  matters(expression: Node): boolean {
    return isCallee(expression) || this.typeOf(expression)?.shape !== "primitive";
  }

  signatureOf(node: CallNode | FunctionNode): SignatureInfo {
    if (!this.#signatures.has(node)) this.askSignatures([node]);
    return this.#signatures.get(node)!;
  }
}
