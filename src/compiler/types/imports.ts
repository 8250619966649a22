// What a file's imports resolve to.
import { isStringLiteralLikeNode, type SourceFile, type StringLiteralLikeNode } from "typescript/ast";
import type { API, Program } from "typescript/sync";
import { batch } from "./batch.ts";

/** What bundlers load as data, text or an address. */
const asset =
  /\?|\.(css|s[ac]ss|less|styl|html|svg|a?png|jpe?g|gif|webp|avif|ico|bmp|mp[34]|webm|ogg|wav|flac|woff2?|[ot]tf|eot|wasm|bin|json|txt|md|csv|ya?ml|toml|pdf|glsl|wgsl|vert|frag)$/i;

/** From each specifier in `source` that resolves to its file, which for a package is a declaration file. */
export function resolvedImports(api: API, program: Program, source: SourceFile): Map<string, string> {
  const nodes = specifiers(source);
  const files = resolveAll(api, program, nodes);
  return new Map(nodes.flatMap(({ text }, index) => (files[index] ? [[text, files[index]]] : [])));
}

export const isAsset = (specifier: string): boolean => asset.test(specifier);

function resolveAll(api: API, program: Program, nodes: StringLiteralLikeNode[]): (string | undefined)[] {
  const requests = nodes.map((node) =>
    program.getResolvedModuleFromModuleSpecifier.gen(node, node.getSourceFile().fileName),
  );
  return batch(api, requests).map((module) => module?.resolvedFileName);
}

/** TypeScript also lists imports that it invents, such as the JSX runtime's. They have no place in the text. */
function specifiers(source: SourceFile): StringLiteralLikeNode[] {
  return source.imports.filter((node): node is StringLiteralLikeNode => node.pos >= 0 && isStringLiteralLikeNode(node));
}
