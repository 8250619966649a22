// What the checker says about the project's nodes. Each kind of question is asked in large batches.
import * as ts from "typescript/ast";
import type { Node, SourceFile } from "typescript/ast";
import { type Checker, type Project, SymbolFlags, type Type } from "typescript/sync";
import { type CallNode, type FunctionNode, isCallee } from "../syntax.ts";
import { CHUNK, chunks } from "./batch.ts";
import { overlap } from "./client.ts";
import { declaresGlobals, withImporters } from "./importers.ts";
import { NodeMap } from "./node-map.ts";
import type { Origins } from "./origins.ts";
import { haveSameOutline } from "./outline.ts";
import type { Edits, OpenProgram } from "./program.ts";
import { type Declared, type Member, type SignatureInfo, type TypeInfo, TypeTable } from "./table.ts";

/** Each checker that is kept takes memory in TypeScript's process. */
const MAX_CHECKERS = 4;

/** An answer is never replaced. A file keeps its answers, and the checker that gave them, until an edit can affect it. */
export class Types {
  readonly #program: OpenProgram;
  #latest: TypeTable;
  readonly #tables = new WeakMap<SourceFile, TypeTable>();
  /** The declaration files that the latest checker was asked about. */
  readonly #others = new Set<SourceFile>();
  readonly #ofNode = new NodeMap<TypeInfo>();
  /**
   * The types that `typeOfAny` fetched. They are kept apart, so that `typeOf` does not depend on which passes have run.
   */
  readonly #ofOtherNode = new NodeMap<TypeInfo>();
  readonly #symbols = new NodeMap<Declared | null>();
  readonly #signatures = new NodeMap<SignatureInfo>();

  constructor(program: OpenProgram) {
    this.#program = program;
    this.#latest = new TypeTable(program);
    for (const source of program.sources) this.#tables.set(source, this.#latest);
  }

  get origins(): Origins {
    return this.#latest.origins;
  }

  /** The projects whose checkers may still be asked. */
  get inUse(): Set<Project> {
    return new Set(
      [this.#latest, ...this.#program.sources.map((source) => this.#tableOf(source))].map((each) => each.project),
    );
  }

  /** Follows the program's last update. Returns the files whose answers it has forgotten. */
  update(edits: Edits): Set<SourceFile> {
    const { sources } = this.#program;
    const reshaped = [...edits].filter(([now, old]) => !haveSameOutline(old, now));
    const stale = reshaped.some(([, old]) => declaresGlobals(old))
      ? new Set(sources)
      : withImporters(
          this.#program,
          reshaped.map(([now]) => now),
        );
    for (const source of edits.keys()) stale.add(source);
    const kept = [...this.#byTable(sources.filter((source) => !stale.has(source))).values()];
    const surplus = kept.sort((a, b) => b.length - a.length).slice(MAX_CHECKERS - 1);
    for (const source of surplus.flat()) stale.add(source);

    this.#latest = new TypeTable(this.#program);
    for (const source of stale) this.#tables.set(source, this.#latest);
    for (const source of [...stale, ...this.#others]) {
      for (const answers of [this.#ofNode, this.#ofOtherNode, this.#symbols, this.#signatures]) answers.forget(source);
    }
    this.#others.clear();
    return stale;
  }

  #tableOf(node: Node): TypeTable {
    const source = node.getSourceFile();
    const table = this.#tables.get(source);
    if (table === undefined) this.#others.add(source);
    return table ?? this.#latest;
  }

  #byTable<Each extends Node>(nodes: readonly Each[]): Map<TypeTable, Each[]> {
    const groups = new Map<TypeTable, Each[]>();
    for (const node of nodes) {
      const table = this.#tableOf(node);
      if (groups.get(table)?.push(node) === undefined) groups.set(table, [node]);
    }
    return groups;
  }

  /** If a generator gives the nodes, it runs while the checker answers about earlier ones. It must ask nothing. */
  askTypes(all: Iterable<Node>): void {
    const tables = new Set<TypeTable>();
    const waiting = all[Symbol.iterator]();
    const take = (): Node[] => {
      const nodes: Node[] = [];
      for (let next; nodes.length < CHUNK && !(next = waiting.next()).done;)
        if (!this.#ofNode.has(next.value)) nodes.push(next.value);
      return nodes;
    };
    const ask = (some: Node[]): void => {
      for (const [table, nodes] of this.#byTable(some)) {
        tables.add(table);
        typesAt(table.project.checker, nodes).forEach((type, index) =>
          this.#ofNode.set(nodes[index], table.intern(type)),
        );
      }
    };
    for (let next = take(); next.length > 0;)
      overlap(
        this.#latest.api,
        () => ask(next),
        () => (next = take()),
      );
    for (const table of tables) table.describeAll();
  }

  /** `all` are identifiers and property names. Imports are followed to what they name. */
  askSymbols(all: Node[]): void {
    for (const [table, names] of this.#byTable(all.filter((name) => !this.#symbols.has(name)))) {
      const { checker } = table.project;
      const symbols = chunks(names).flatMap((some) => checker.getSymbolAtLocation(some));
      const aliases = [...new Set(symbols)].flatMap((symbol) =>
        symbol !== undefined && symbol.flags & SymbolFlags.Alias ? [symbol] : [],
      );
      const targets = table.batch(aliases.map((alias) => checker.getAliasedSymbol.gen(alias)));
      const resolved = new Map(aliases.map((alias, index) => [alias, targets[index]]));
      names.forEach((name, index) => {
        const symbol = symbols[index];
        this.#symbols.set(name, table.declared((symbol && resolved.get(symbol)) ?? symbol) ?? null);
      });
    }
  }

  /** Fetches in one batch what `signatures` would fetch one by one. */
  askSignatures(types: readonly TypeInfo[]): void {
    const objects = new Set(types.flatMap((type) => (type.shape === "object" ? type : type.parts)));
    for (const table of new Set([...objects].map((type) => type.table))) {
      const own = [...objects].filter((type) => type.table === table && type.shape === "object" && !type.target);
      table.batch(own.map(({ type }) => table.answers.requestSignaturesOf(type)));
    }
  }

  /** Saves a question: unless `node` has an answer, it takes the type that `model` has. */
  shareType(node: Node, model: Node): void {
    if (!this.#ofNode.has(node)) this.#ofNode.set(node, this.#ofNode.get(model)!);
  }

  /** As `shareType`, for the symbol of a name. */
  shareSymbol(name: Node, model: Node): void {
    if (!this.#symbols.has(name)) this.#symbols.set(name, this.symbolOf(model) ?? null);
  }

  /** The type of an expression or a declared name. Literals, which were not asked about, have none. */
  typeOf(node: Node): TypeInfo | undefined {
    return this.#ofNode.get(node);
  }

  /** The type of a node that was not part of a batch. */
  typeOfAny(node: Node): TypeInfo {
    let type = this.#ofNode.get(node) ?? this.#ofOtherNode.get(node);
    if (type === undefined) {
      const table = this.#tableOf(node);
      this.#ofOtherNode.set(node, (type = table.described(typesAt(table.project.checker, [node])[0])));
    }
    return type;
  }

  /** The type that an expression's place asks for. */
  contextOf(node: Node): TypeInfo | undefined {
    const table = this.#tableOf(node);
    const type = table.project.checker.getContextualType(node as ts.Expression);
    return type && table.described(type);
  }

  symbolOf(name: Node): Declared | undefined {
    if (!this.#symbols.has(name)) this.askSymbols([name]);
    return this.#symbols.get(name) ?? undefined;
  }

  /** Whether a name's symbol is likely to be needed: it is called, or gives something that is not a primitive. */
  matters(expression: Node): boolean {
    return isCallee(expression) || this.typeOf(expression)?.shape !== "primitive";
  }

  signatureOf(node: CallNode | FunctionNode): SignatureInfo {
    if (!this.#signatures.has(node)) {
      const table = this.#tableOf(node);
      const { checker } = table.project;
      const isFunction = ts.isFunctionLikeDeclaration(node);
      const signature = isFunction ? checker.getSignatureFromDeclaration(node) : checker.getResolvedSignature(node);
      this.#signatures.set(node, table.signature(signature));
    }
    return this.#signatures.get(node)!;
  }

  /** Every property, methods included. */
  members(type: TypeInfo): Map<string, Member> {
    return type.table.members(type);
  }

  member(type: TypeInfo, name: string): Member | undefined {
    return type.table.member(type, name);
  }

  /** Its call signatures, or else its construct signatures. */
  signatures(type: TypeInfo): SignatureInfo[] {
    return type.table.signatures(type);
  }

  text(type: TypeInfo): string {
    return type.table.text(type);
  }
}

/** The checker panics on some valid programs. Types only remove work, so a node that it fails on is taken as `any`. */
function typesAt(checker: Checker, nodes: Node[]): Type[] {
  try {
    return checker.getTypeAtLocation(nodes);
  } catch (error) {
    if (!(error as Error).message.startsWith("panic:")) throw error;
    if (nodes.length === 1) return [checker.getAnyType()];
    const half = nodes.length >> 1;
    return [...typesAt(checker, nodes.slice(0, half)), ...typesAt(checker, nodes.slice(half))];
  }
}
