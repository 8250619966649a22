// Decodes a file's tree once, where TypeScript's client would decode a node's kind, text and children at every use.
// This reaches into that client, whose version is pinned. A test compares each decoded node with the client's own.
import { type Node, type SourceFile, SyntaxKind as K } from "typescript/ast";

/** The client's node: a view of one record in its file's table. */
declare class ClientNode {
  constructor(view: DataView, index: number, parent: unknown, file: ClientFile, start: number);
  _sourceFile: SourceFile;
  get text(): string | undefined;
  getNamedChild(name: string): unknown;
  forEachChild<T>(visit: (node: Node) => T, visitList?: (list: unknown) => T): T | undefined;
}

interface ClientFile {
  view: DataView;
  /** Where the table starts. */
  _offsetNodes: number;
  /** By record. The client makes a node or a list only where there is none yet. */
  nodes: unknown[];
}

/** The size of a record, and the offsets of its fields. Records are in source order, and the file's own is number 1. */
const RECORD = { size: 28, kind: 0, pos: 4, end: 8, next: 12, parent: 16, flags: 24 };
/** The kind of a record that stands for a list of children. */
const LIST = -1;

/** The client does not export the class that its nodes must extend. */
function extend(Base: typeof ClientNode) {
  return class DecodedNode extends Base {
    kind: K = K.Unknown;
    expression: unknown = undefined;
    name: unknown = undefined;
    firstChild: DecodedNode | undefined = undefined;
    nextSibling: DecodedNode | undefined = undefined;
    #text: string | undefined = undefined;

    // oxlint-disable-next-line no-useless-constructor -- the implicit one gathers and spreads its arguments
    constructor(view: DataView, index: number, parent: unknown, file: ClientFile, start: number) {
      super(view, index, parent, file, start);
    }

    getSourceFile(): SourceFile {
      return this._sourceFile;
    }

    override get text(): string | undefined {
      return (this.#text ??= super.text);
    }

    override forEachChild<T>(visit: (node: Node) => T, visitList?: (list: unknown) => T): T | undefined {
      if (visitList !== undefined) throw new Error("Only a file's own lists can be visited.");
      for (let child = this.firstChild; child !== undefined; child = child.nextSibling) {
        const result = visit(child as unknown as Node);
        if (result) return result;
      }
      return undefined;
    }
  };
}

type DecodedNode = InstanceType<ReturnType<typeof extend>>;
let Decoded: ReturnType<typeof extend> | undefined;
const decoded = new WeakSet<SourceFile>();

/** A node's place among those of its file. */
export function indexOf(node: Node): number {
  return (node as Node & { index: number }).index;
}

/** One more than the greatest index in the file. */
export function sizeOf(source: SourceFile): number {
  return (source as unknown as ClientFile).nodes.length;
}

/** Call it before any node of `source` is read. */
export function decodeTree(source: SourceFile): void {
  if (decoded.has(source)) return;
  decoded.add(source);
  Decoded ??= extend(Object.getPrototypeOf(source.constructor) as typeof ClientNode);
  const file = source as unknown as ClientFile;
  const { view, nodes, _offsetNodes: start } = file;
  const field = (index: number, offset: number): number => view.getInt32(start + index * RECORD.size + offset, true);
  /** For each record, its node's; a list goes by that of its owner. */
  const owners = new Int32Array(nodes.length).fill(1);
  for (let index = 2; index < nodes.length; index++) {
    const kind = field(index, RECORD.kind);
    const parent = owners[field(index, RECORD.parent)];
    owners[index] = kind === LIST ? parent : index;
    if (kind === LIST) continue;
    const node = new Decoded(view, index, nodes[parent], file, start);
    node.kind = kind;
    nodes[index] = node;
  }
  // Backwards, so that a node's children are complete before it is.
  for (let index = nodes.length - 1; index > 1; index--) {
    const parent = owners[field(index, RECORD.parent)];
    if (owners[index] !== index) {
      // The file itself stays the client's, which knows only its own lists.
      if (parent === 1) continue;
      const items: unknown[] = [];
      const first = index + 1 < nodes.length && field(index + 1, RECORD.parent) === index ? index + 1 : 0;
      for (let item = first; item !== 0; item = field(item, RECORD.next)) items.push(nodes[item]);
      const list = items as unknown[] & { pos: number; end: number; next: number; hasTrailingComma: boolean };
      list.pos = field(index, RECORD.pos);
      list.end = field(index, RECORD.end);
      list.next = field(index, RECORD.next);
      list.hasTrailingComma = (field(index, RECORD.flags) & 1) !== 0;
      nodes[index] = list;
      continue;
    }
    const node = nodes[index] as DecodedNode;
    if (node.firstChild !== undefined) {
      node.expression = node.getNamedChild("expression");
      node.name = node.getNamedChild("name");
    }
    if (parent === 1 || node.kind === K.JSDoc) continue;
    const owner = nodes[parent] as DecodedNode;
    node.nextSibling = owner.firstChild;
    owner.firstChild = node;
  }
}
