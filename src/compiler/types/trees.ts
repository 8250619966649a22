// Decodes a file's tree once, where TypeScript's client would decode a node's kind, text and children at every use.
// This reaches into that client, whose version is pinned. A test compares each decoded node with the client's own.
import { type Node, type SourceFile, SyntaxKind as K } from "typescript/ast";

/** The client's node: a view of one record in its file's table. */
declare class ClientNode {
  constructor(view: DataView, index: number, parent: unknown, file: ClientFile, start: number);
  _sourceFile: SourceFile;
  get text(): string | undefined;
  getStart(file?: SourceFile, withComment?: boolean): number;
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

type List = unknown[] & { pos: number; end: number; next: number; hasTrailingComma: boolean };

/** The size of a record, and the offsets of its fields. Records are in source order, and the file's own is number 1. */
const RECORD = { size: 28, kind: 0, pos: 4, end: 8, next: 12, parent: 16, length: 20, flags: 24 };
/** The kind of a record that stands for a list of children. */
const LIST = -1;

/** The client does not export the class that its nodes must extend. */
function extend(Base: typeof ClientNode) {
  return class DecodedNode extends Base {
    kind: K = K.Unknown;
    expression: unknown = undefined;
    name: unknown = undefined;
    arguments: unknown = undefined;
    operatorToken: unknown = undefined;
    firstChild: DecodedNode | undefined = undefined;
    nextSibling: DecodedNode | undefined = undefined;
    #start = -1;
    #text: string | undefined = undefined;

    // oxlint-disable-next-line no-useless-constructor -- the implicit one gathers and spreads its arguments
    constructor(view: DataView, index: number, parent: unknown, file: ClientFile, start: number) {
      super(view, index, parent, file, start);
    }

    getSourceFile(): SourceFile {
      return this._sourceFile;
    }

    override getStart(file?: SourceFile, withComment?: boolean): number {
      if (withComment === true) return super.getStart(file, true);
      return this.#start >= 0 ? this.#start : (this.#start = super.getStart());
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

/** Replaces any nodes that were read from `source` before. */
export function decodeTree(source: SourceFile): SourceFile {
  if (decoded.has(source)) return source;
  decoded.add(source);
  Decoded ??= extend(Object.getPrototypeOf(source.constructor) as typeof ClientNode);
  const file = source as unknown as ClientFile;
  const nodes = file.nodes.fill(undefined, 2);
  /** For each record, the node that it is a child of, directly or through a list. */
  const parents = new Int32Array(nodes.length);
  for (let index = 2; index < nodes.length; index++) {
    const above = field(file, index, RECORD.parent);
    parents[index] = nodes[above] === undefined ? parents[above] : above;
    const kind = field(file, index, RECORD.kind);
    if (kind === LIST) continue;
    const node = new Decoded(file.view, index, nodes[parents[index]], file, file._offsetNodes);
    node.kind = kind;
    nodes[index] = node;
  }
  // Backwards, so that a node's children are complete before it is.
  for (let index = nodes.length - 1; index > 1; index--) {
    const node = nodes[index] as DecodedNode | undefined;
    if (node !== undefined) readChildren(node);
    // The file itself stays the client's, and keeps the client's lists.
    if (parents[index] === 1) continue;
    if (node === undefined) nodes[index] = listAt(file, index);
    else if (node.kind !== K.JSDoc) {
      const parent = nodes[parents[index]] as DecodedNode;
      node.nextSibling = parent.firstChild;
      parent.firstChild = node;
    }
  }
  return source;
}

function field({ view, _offsetNodes }: ClientFile, index: number, offset: number): number {
  return view.getInt32(_offsetNodes + index * RECORD.size + offset, true);
}

/** The children that are read most. The client's getters still give the others. */
function readChildren(node: DecodedNode): void {
  if (node.firstChild === undefined) return;
  if (node.kind === K.BinaryExpression) return void (node.operatorToken = node.getNamedChild("operatorToken"));
  node.expression = node.getNamedChild("expression");
  if (node.kind === K.CallExpression || node.kind === K.NewExpression) node.arguments = node.getNamedChild("arguments");
  else node.name = node.getNamedChild("name");
}

/** A plain array, where the client's has a getter for each element. */
function listAt(file: ClientFile, index: number): List {
  // oxlint-disable-next-line no-new-array -- one that grows takes room for seventeen
  const list = new Array<unknown>(field(file, index, RECORD.length)) as List;
  for (let at = 0, item = index + 1; at < list.length; at++, item = field(file, item, RECORD.next))
    list[at] = file.nodes[item];
  list.pos = field(file, index, RECORD.pos);
  list.end = field(file, index, RECORD.end);
  list.next = field(file, index, RECORD.next);
  list.hasTrailingComma = (field(file, index, RECORD.flags) & 1) !== 0;
  return list;
}
