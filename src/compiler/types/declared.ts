// A named thing: a type's symbol, a member, a function.
import type { Node } from "typescript/ast";
import { type Symbol, SymbolFlags } from "typescript/sync";
import type { Origin } from "./origins.ts";
import type { TypeTable } from "./table.ts";

export class Declared {
  readonly name: string;
  readonly origin: Origin;
  readonly isMethod: boolean;
  readonly isAccessor: boolean;
  /** A function, class, method or variable of a module, as opposed to a property. */
  readonly isStandalone: boolean;
  readonly isNamespace: boolean;
  /** The same for every instantiation of one declaration. */
  readonly id: object;
  readonly #symbol: Symbol;
  readonly #table: TypeTable;
  #nodes: readonly Node[] | undefined;
  #parent: { name: string | undefined } | undefined;

  constructor(symbol: Symbol, table: TypeTable) {
    const { flags } = symbol;
    const first = symbol.valueDeclaration ?? symbol.declarations.at(0);
    this.#symbol = symbol;
    this.#table = table;
    this.name = symbol.name;
    this.origin = table.origins.of(first?.path);
    this.isMethod = (flags & (SymbolFlags.Method | SymbolFlags.Function)) !== 0;
    this.isAccessor = (flags & SymbolFlags.Accessor) !== 0;
    this.isNamespace = (flags & SymbolFlags.ValueModule) !== 0;
    this.isStandalone = (flags & (SymbolFlags.Function | SymbolFlags.Class | SymbolFlags.Variable)) !== 0;
    this.id = first === undefined ? this : table.idOf(first);
  }

  /** Its declarations, in any file. */
  nodes(): Node[] {
    this.#nodes ??= this.#symbol.declarations.flatMap((each) => each.resolve(this.#table.project) ?? []);
    return this.#nodes.map((node) => this.#table.current(node));
  }

  /** The name of the class, interface or namespace that declares it. */
  parentName(): string | undefined {
    return (this.#parent ??= { name: this.#symbol.getParent()?.name }).name;
  }
}
