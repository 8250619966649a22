// Which types are counted. Each has a cell of facts that only ever grow, and that spread along edges.
import type { Types } from "../types/queries.ts";
import type { TypeInfo } from "../types/table.ts";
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

export class Cell {
  bits = 0;
  readonly #edges: [Cell, number][] = [];

  add(bits: number): void {
    const work: [Cell, number][] = [[this, bits]];
    for (const [cell, incoming] of work) {
      if ((incoming & ~cell.bits) === 0) continue;
      cell.bits |= incoming;
      for (const [next, mask] of cell.#edges) work.push([next, cell.bits & mask]);
    }
  }

  /** From now on, `next` has whichever of `mask` this has. */
  feeds(next: Cell, mask = HIDDEN): void {
    this.#edges.push([next, mask]);
    if (this.bits !== 0) next.add(this.bits & mask);
  }
}

/** One of these holds only its elements, so one that is counted says nothing about the others. */
const COLLECTIONS = /^(Readonly)?(Array|Map|Set)$/;

export class Countedness {
  /** Whether anything in the project is counted at all. */
  found = false;
  /** What the project throws. */
  readonly thrown = new Cell();
  readonly #types: Types;
  readonly #notebook: Notebook;
  readonly #cells = new Map<TypeInfo | string, Cell>();

  constructor(types: Types, notebook: Notebook) {
    this.#types = types;
    this.#notebook = notebook;
    types.onDescribed = (type) => this.#connect(type);
    this.thrown.feeds(this.cell(types.unknown));
  }

  /** The cell of a type, or of a declaration by its id. */
  cell(key: TypeInfo | string): Cell {
    let cell = this.#cells.get(key);
    if (cell === undefined) this.#cells.set(key, (cell = new Cell()));
    return cell;
  }

  bits(type: TypeInfo | undefined): number {
    return type === undefined ? 0 : (this.#cells.get(type)?.bits ?? 0);
  }

  /** The cell to feed in order to make `type` counted. All instantiations of a declaration share it. */
  mark(type: TypeInfo): Cell {
    if (type.isThis) return this.mark(type.parts[0]);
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
    const handles = new Set<Handle>();
    const seen = new Set(type === undefined ? [] : [type]);
    for (const each of seen) {
      if ((this.bits(each) & EXPOSES) === 0) continue;
      const handle = this.#notebook.handleOf(each);
      if (handle !== undefined) handles.add(handle);
      if (handle !== undefined && each.shape === "object") continue;
      for (const inner of [each.parts, each.fields, each.index, each.target ?? []].flat()) seen.add(inner);
    }
    return [...handles];
  }

  #connect(type: TypeInfo): void {
    const cell = this.cell(type);
    if (type.shape === "any" || type.shape === "unknown" || this.#notebook.isUncounted(type)) return;
    const handle = this.#notebook.handleOf(type);
    if (handle !== undefined || (type.shape === "object" && this.isManaged(type))) {
      this.found = true;
      cell.add(handle?.note.plain ? COUNTED | EXPOSES : ALL);
    }
    const { target, declared } = type;
    const own = declared !== undefined && declared.origin.kind !== "outside";
    // A project's generic is compiled once, for every argument that it is given.
    if (target !== undefined && own) type.parts.forEach((part, index) => this.instantiate(target.parts[index], part));
    if (handle !== undefined && !own) return;
    for (const inner of [type.parts, type.fields, type.index, target ?? [], own ? type.bases : []].flat()) {
      if (inner.shape !== "primitive") this.cell(inner).feeds(cell, ALL);
    }
    if (type.shape !== "object") return;
    const mark = this.mark(type);
    if (mark !== cell) mark.feeds(cell);
    // A promise owns its rejection.
    if (declared?.name === "Promise" && !own) this.thrown.feeds(cell);
  }

  /** `argument` is given for the type parameter `parameter`. */
  instantiate(parameter: TypeInfo | undefined, argument: TypeInfo): void {
    if (parameter === undefined || argument.shape === "primitive" || parameter === argument) return;
    this.cell(argument).feeds(this.cell(parameter));
    this.instantiations.push([parameter, argument]);
  }

  readonly instantiations: [TypeInfo, TypeInfo][] = [];

  /** The cell of what a signature gives, which can be counted even where its declared result is `void`. */
  resultsOf(callee: TypeInfo | undefined): number {
    let bits = 0;
    for (const { id } of callee === undefined ? [] : this.#types.signatures(callee))
      bits |= this.#cells.get(`result ${id}`)?.bits ?? 0;
    return bits;
  }
}
