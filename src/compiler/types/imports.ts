// What a file's imports resolve to.
import { isStringLiteralLikeNode, type SourceFile, type StringLiteralLikeNode } from "typescript/ast";
import type { API, Program } from "typescript/sync";
import { batch } from "./batch.ts";

/** What bundlers load as data, text or an address. */
const asset =
  /\?|\.(css|s[ac]ss|less|styl|html|svg|a?png|jpe?g|gif|webp|avif|ico|bmp|mp[34]|webm|ogg|wav|flac|woff2?|[ot]tf|eot|wasm|bin|json|txt|md|csv|ya?ml|toml|pdf|glsl|wgsl|vert|frag)$/i;

export const isAsset = (specifier: string): boolean => asset.test(specifier);

export class Imports {
  readonly #api: API;
  readonly #program: Program;
  readonly #sources: readonly SourceFile[];
  #resolved = new WeakMap<SourceFile, Map<string, string>>();

  /** The first question is asked for all of `sources` at once. */
  constructor(api: API, program: Program, sources: readonly SourceFile[]) {
    this.#api = api;
    this.#program = program;
    this.#sources = sources;
  }

  /** Takes over the answers for an earlier program, which had the same files. */
  inherit(earlier: Imports): void {
    this.#resolved = earlier.#resolved;
  }

  /** Maps each specifier in `source` that resolves to the file that it leads to. */
  of(source: SourceFile): ReadonlyMap<string, string> {
    if (!this.#resolved.has(source))
      this.#resolve([...new Set([source, ...this.#sources])].filter((each) => !this.#resolved.has(each)));
    return this.#resolved.get(source)!;
  }

  #resolve(sources: SourceFile[]): void {
    const nodes = sources.flatMap(specifiers);
    const modules = batch(
      this.#api,
      nodes.map((node) => this.#program.getResolvedModuleFromModuleSpecifier.gen(node, node.getSourceFile().fileName)),
    );
    for (const source of sources) this.#resolved.set(source, new Map());
    nodes.forEach((node, index) => {
      const file = modules[index]?.resolvedFileName;
      if (file) this.#resolved.get(node.getSourceFile())!.set(node.text, file);
    });
  }
}

/** TypeScript also lists imports that it invents, such as the JSX runtime's. They have no place in the text. */
function specifiers(source: SourceFile): StringLiteralLikeNode[] {
  return source.imports.filter((node): node is StringLiteralLikeNode => node.pos >= 0 && isStringLiteralLikeNode(node));
}
