// Maps keyed by node, kept as one array for each file. With an entry for most nodes, they are far faster than a `Map`.
import type { Node, SourceFile } from "typescript/ast";

export class NodeMap<T> {
  readonly #files = new WeakMap<SourceFile, (T | undefined)[]>();
  #lastFile: SourceFile | undefined;
  #last: (T | undefined)[] = [];

  #valuesAround(node: Node): (T | undefined)[] {
    const file = node.getSourceFile();
    if (file !== this.#lastFile) {
      let values = this.#files.get(file);
      if (values === undefined) this.#files.set(file, (values = slotsFor(file)));
      this.#lastFile = file;
      this.#last = values;
    }
    return this.#last;
  }

  get(node: Node): T | undefined {
    return this.#valuesAround(node)[indexOf(node)];
  }

  has(node: Node): boolean {
    return this.get(node) !== undefined;
  }

  set(node: Node, value: T): void {
    this.#valuesAround(node)[indexOf(node)] = value;
  }

  forget(file: SourceFile): void {
    this.#files.delete(file);
    this.#lastFile = undefined;
  }
}

/** Holds the nodes of one file, and knows the order in which they came. */
export class FileMap<T> {
  readonly #file: SourceFile;
  readonly #values: (T | undefined)[];
  readonly #keys: Node[] = [];

  constructor(file: SourceFile) {
    this.#file = file;
    this.#values = slotsFor(file);
  }

  get(node: Node): T | undefined {
    return node.getSourceFile() === this.#file ? this.#values[indexOf(node)] : undefined;
  }

  has(node: Node): boolean {
    return this.get(node) !== undefined;
  }

  set(node: Node, value: T): void {
    if (!this.has(node)) this.#keys.push(node);
    this.#values[indexOf(node)] = value;
  }

  keys(): readonly Node[] {
    return this.#keys;
  }
}

/** TypeScript's client numbers the nodes of each file, but does not declare that. Its version is pinned. */
function indexOf(node: Node): number {
  return (node as Node & { index: number }).index;
}

function slotsFor<T>(file: SourceFile): (T | undefined)[] {
  // oxlint-disable-next-line no-new-array -- `Array.from` fills it slowly, and holes read as undefined
  return new Array<T | undefined>((file as unknown as { nodes: unknown[] }).nodes.length);
}
