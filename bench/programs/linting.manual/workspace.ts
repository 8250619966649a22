// @tsarc manual
// The open documents of an editor, each with its syntax tree.
import type { Node, Tree } from "web-tree-sitter";
import { json, Parser } from "../../../test/corpus/probes/tree-sitter.mjs";

async function read(version: number): Promise<string> {
  await Promise.resolve();
  return JSON.stringify({ name: `app${version}`, port: version % 2000, tags: version % 3 ? ["web"] : [] });
}

export class Document {
  constructor(
    readonly version: number,
    private readonly tree: Tree,
  ) {}

  get root(): Node {
    return this.tree.rootNode;
  }

  dispose(): void {
    this.tree.delete();
  }
}

export class Workspace {
  private readonly parser = new Parser().setLanguage(json);
  private readonly documents = new Map<string, Document>();

  async open(path: string, version: number): Promise<Document> {
    const known = this.documents.get(path);
    if (known?.version === version) return known;
    const document = new Document(version, this.parser.parse(await read(version))!);
    known?.dispose();
    this.documents.set(path, document);
    return document;
  }

  dispose(): void {
    for (const document of this.documents.values()) document.dispose();
    this.parser.delete();
  }
}
