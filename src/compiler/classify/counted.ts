// Which types are counted. Each has a cell of facts that only ever grow, and that spread along edges.
import type { Types } from "../types/queries.ts";
import type { SignatureInfo, TypeInfo } from "../types/table.ts";
import type { Handle, Notebook } from "./notebook.ts";

/** A value of it may have a header. */
export const COUNTED = 1;
/** It may be or hold something other than plain memory, so it lasts to the end of its scope. */
export const PRECISE = 2;
/** Its declared shape shows a Managed or library object. */
export const EXPOSES = 4;
/** What spreads through a conversion, where the value's shape is lost. */
export const HIDDEN = COUNTED | PRECISE;
const ALL = HIDDEN | EXPOSES;

/** Whichever of `mask` one cell has, the other has too. Most cells have few, so they are chained and not listed. */
interface Edge {
  from: Cell;
  to: Cell;
  mask: number;
  nextOut: Edge | undefined;
  nextIn: Edge | undefined;
}

export class Cell {
  bits = 0;
  /** The bits that it was given outright, and not along an edge. */
  given = 0;
  /** Code feeds it, so its bits do not follow from the structure of a type. */
  isInput = false;
  #out: Edge | undefined;
  #in: Edge | undefined;

  /** The cells that feed it, each with its mask. */
  get sources(): [Cell, number][] {
    const sources: [Cell, number][] = [];
    for (let edge = this.#in; edge !== undefined; edge = edge.nextIn) sources.push([edge.from, edge.mask]);
    return sources;
  }

  add(bits: number): void {
    this.given |= bits;
    this.receive(bits);
  }

  receive(bits: number): void {
    if ((bits & ~this.bits) === 0) return;
    this.bits |= bits;
    if (this.#out === undefined) return;
    const grown: Cell[] = [this];
    for (const cell of grown) {
      for (let edge = cell.#out; edge !== undefined; edge = edge.nextOut) {
        const missing = cell.bits & edge.mask & ~edge.to.bits;
        if (missing === 0) continue;
        edge.to.bits |= missing;
        grown.push(edge.to);
      }
    }
  }

  /** From now on, `next` has whichever of `mask` this has. */
  feeds(next: Cell, mask = HIDDEN): void {
    this.#out = next.#in = { from: this, to: next, mask, nextOut: this.#out, nextIn: next.#in };
    next.receive(this.bits & mask);
  }
}

/** Gives a new cell what is known of it from files that are not being analysed. */
export type Seed = (owner: TypeInfo | string, cell: Cell, types: Types) => void;

/** One of these holds only its elements, so one that is counted says nothing about the others. */
const COLLECTIONS = /^(Readonly)?(Array|Map|Set)$/;

export class Countedness {
  /** Whether anything in the project is counted at all. */
  found = false;
  /** What the project throws. */
  readonly thrown: Cell;
  /** Whether a Managed or library type is among those described. */
  metHandle = false;
  readonly cells = new Map<TypeInfo | string, Cell>();
  readonly #seed: Seed | undefined;
  readonly #types: Types;
  readonly #notebook: Notebook;

  constructor(types: Types, notebook: Notebook, seed?: Seed) {
    this.#seed = seed;
    this.#types = types;
    this.#notebook = notebook;
    types.onDescribed = (type) => this.#connect(type);
    this.thrown = this.cell("thrown");
    this.thrown.feeds(this.cell(types.unknown));
  }

  /** The cell of a type, or of a declaration by its id. */
  cell(key: TypeInfo | string): Cell {
    let cell = this.cells.get(key);
    if (cell === undefined) {
      this.cells.set(key, (cell = new Cell()));
      cell.isInput = typeof key === "string";
      if (cell.isInput) this.#seed?.(key, cell, this.#types);
    }
    return cell;
  }

  /** The cell of a type that is about to be fed from something other than its own parts. */
  input(type: TypeInfo): Cell {
    const cell = this.cell(type);
    cell.isInput = true;
    return cell;
  }

  bits(type: TypeInfo | undefined): number {
    return type === undefined ? 0 : (this.cells.get(type)?.bits ?? 0);
  }

  /** The cell to feed in order to make `type` counted. All instantiations of a declaration share it. */
  mark(type: TypeInfo): Cell {
    const cell = this.#markOf(type);
    cell.isInput = true;
    return cell;
  }

  /** The cells that a conversion to `type` may feed. */
  cellsMarkedBy(type: TypeInfo): Cell[] {
    return [this.#markOf(type), this.cell(type)];
  }

  #markOf(type: TypeInfo): Cell {
    if (type.isThis) return this.#markOf(type.parts[0]);
    const { declared } = type;
    const mapped = declared?.origin.package === "standard" && type.type.isMappedType();
    if (declared === undefined || mapped || (declared.origin.package === "standard" && COLLECTIONS.test(declared.name)))
      return this.cell(type);
    const side = type.type.isClassOrInterface() || type.type.isTypeReference() ? "instance" : "value";
    return this.cell(`${side} ${declared.id}`);
  }

  /** The cell of the class itself, as opposed to its instances. */
  constructorOf(instance: TypeInfo): Cell {
    return this.cell(`value ${instance.declared?.id}`);
  }

  isManaged(type: TypeInfo): boolean {
    if (type.declared?.name === "Managed" && type.declared.origin.package === "tsarc")
      return type.type.isClassOrInterface();
    return (type.shape !== "object" ? type.parts : type.target ? [type.target] : type.bases).some((base) =>
      this.isManaged(base),
    );
  }

  /** The library types that a type mentions, outermost first. */
  handlesIn(type: TypeInfo | undefined): Handle[] {
    if (type === undefined || (this.bits(type) & EXPOSES) === 0) return [];
    const own = type.shape === "object" ? this.#notebook.handleOf(type) : undefined;
    if (own !== undefined) return [own];
    const handles = new Set<Handle>();
    const seen = new Set([type]);
    for (const each of seen) {
      if ((this.bits(each) & EXPOSES) === 0) continue;
      const handle = this.#notebook.handleOf(each);
      if (handle !== undefined) handles.add(handle);
      if (handle !== undefined && each.shape === "object") continue;
      for (const inner of each.parts.concat(each.fields, each.index, each.target ?? [])) seen.add(inner);
    }
    return [...handles];
  }

  #connect(type: TypeInfo): void {
    const cell = this.cell(type);
    this.#seed?.(type, cell, this.#types);
    if (type.shape === "any" || type.shape === "unknown" || this.#notebook.isUncounted(type)) return;
    const handle = this.#notebook.handleOf(type);
    if (handle !== undefined || (type.shape === "object" && this.isManaged(type))) {
      this.found = this.metHandle = true;
      cell.add(handle?.note.plain ? COUNTED | EXPOSES : ALL);
    }
    const { target, declared } = type;
    const own = declared !== undefined && declared.origin.kind !== "outside";
    // A project's generic is compiled once, for every argument that it is given.
    if (target !== undefined && own) type.parts.forEach((part, index) => this.instantiate(target.parts[index], part));
    if (handle !== undefined && !own) return;
    for (const inner of type.parts.concat(type.fields, type.index, target ?? [], own ? type.bases : [])) {
      if (inner.shape !== "primitive") this.cell(inner).feeds(cell, ALL);
    }
    if (type.shape !== "object") return;
    const mark = this.#markOf(type);
    if (mark !== cell) mark.feeds(cell);
    // A promise owns its rejection.
    if (declared?.name === "Promise" && !own) this.thrown.feeds(cell);
  }

  /** `argument` is given for the type parameter `parameter`. */
  instantiate(parameter: TypeInfo | undefined, argument: TypeInfo): void {
    if (parameter === undefined || argument.shape === "primitive" || parameter === argument) return;
    this.cell(argument).feeds(this.input(parameter));
    this.instantiations.push([parameter, argument]);
  }

  /** The cell of a fact about a name that the program uses, such as an event's. */
  named(fact: string, name: string): Cell {
    return this.cell(`${fact}:${name.replaceAll(/[ ?]/g, "_")}`);
  }

  idOf(parameter: TypeInfo): string | undefined {
    return this.#types.declared(parameter.type.getSymbol())?.id;
  }

  /** It has bits if a Managed or library object, or something that shows one, is given for the type parameter. */
  exposed(parameter: TypeInfo): Cell {
    return this.cell(`exposed ${this.idOf(parameter)}`);
  }

  mayExpose(type: TypeInfo | undefined): boolean {
    if (type === undefined || this.bits(type) === 0) return false;
    if (this.bits(type) & EXPOSES) return true;
    if (type.type.isTypeParameter()) return !type.isThis && this.exposed(type).bits !== 0;
    return type.shape === "union" && type.parts.some((part) => this.mayExpose(part));
  }

  /** The cells of a generic signature's type parameters, which an override shares with what it overrides. */
  typeArguments(signature: SignatureInfo): Cell[] {
    return signature.origin.kind === "outside"
      ? []
      : signature.typeParameters().map((parameter) => this.input(parameter));
  }

  readonly instantiations: [TypeInfo, TypeInfo][] = [];

  /** The cell of what a signature gives, which can be counted even where its declared result is `void`. */
  resultsOf(callee: TypeInfo | undefined): number {
    let bits = 0;
    for (const { id } of callee === undefined ? [] : this.#types.signatures(callee))
      bits |= this.cell(`result ${id}`).bits;
    return bits;
  }
}
