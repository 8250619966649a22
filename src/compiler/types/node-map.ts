// A map from nodes that is an array for each file. With an entry for most nodes, it is far faster than a `Map`.
import type { Node, SourceFile } from "typescript/ast";
import type { NodeHandle } from "typescript/sync";

/** A node's place among those of its file. */
export function indexOf(node: Node): number {
  return (node as Node & Pick<NodeHandle, "index">).index;
}

export class NodeMap<T> {
  readonly #files = new Map<SourceFile, (T | undefined)[]>();
  #lastFile: SourceFile | undefined;
  #last: (T | undefined)[] = [];

  #valuesAround(node: Node): (T | undefined)[] {
    const file = node.getSourceFile();
    if (file !== this.#lastFile) {
      if (!this.#files.has(file)) this.#files.set(file, []);
      this.#lastFile = file;
      this.#last = this.#files.get(file)!;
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
    const values = this.#valuesAround(node);
    // An array with wide gaps turns into a hash table.
    while (values.length < indexOf(node)) values.push(undefined);
    values[indexOf(node)] = value;
  }
}
