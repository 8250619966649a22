// What a file's imports resolve to. One that resolves to nothing turns handles into `any`.
import { isBuiltin } from "node:module";
import {
  isCallExpression,
  isExportDeclaration,
  isExpressionStatement,
  isAwaitExpression,
  isImportDeclaration,
  isNamedExports,
  isNamedImports,
  isStringLiteralLikeNode,
  type Node,
  type SourceFile,
  type StringLiteralLikeNode,
} from "typescript/ast";
import type { API, Program } from "typescript/sync";
import { batch } from "./batch.ts";
import type { OpenProgram } from "./program.ts";

/** What bundlers load as data, text or an address. */
const asset =
  /\?|\.(css|s[ac]ss|less|styl|html|svg|a?png|jpe?g|gif|webp|avif|ico|bmp|mp[34]|webm|ogg|wav|flac|woff2?|[ot]tf|eot|wasm|bin|json|txt|md|csv|ya?ml|toml|pdf|glsl|wgsl|vert|frag)$/i;

/** From each specifier in `source` that resolves to its file, which for a package is a declaration file. */
export function resolvedImports(api: API, program: Program, source: SourceFile): Map<string, string> {
  const nodes = specifiers(source);
  const files = resolveAll(api, program, nodes);
  return new Map(nodes.flatMap(({ text }, index) => (files[index] ? [[text, files[index]]] : [])));
}

/** For each file, the specifiers that bind something and name neither a file nor a declared module. */
export function unresolvedImports(program: OpenProgram, sources: readonly SourceFile[]): Map<SourceFile, Node[]> {
  const nodes = sources.flatMap(specifiers);
  const files = resolveAll(program.api, program.project.program, nodes);
  const keyOf = (node: StringLiteralLikeNode): string => `${node.getSourceFile().path}\0${node.text}`;
  const resolved = new Set(nodes.filter((_, index) => files[index]).map(keyOf));
  const missing = nodes.filter(
    (node) =>
      !resolved.has(keyOf(node)) && !isBuiltin(node.text) && !asset.test(node.text) && bindsSomething(node.parent),
  );
  const declared = missing.length > 0 ? program.project.checker.getSymbolAtLocation(missing) : [];
  const result = new Map(sources.map((source): [SourceFile, Node[]] => [source, []]));
  missing.forEach((node, index) => {
    if (!declared[index] && !node.text.startsWith("node:")) result.get(node.getSourceFile())!.push(node);
  });
  return result;
}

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

function bindsSomething(use: Node): boolean {
  if (isImportDeclaration(use)) {
    const bindings = use.importClause?.namedBindings;
    if (use.importClause?.name) return true;
    return bindings !== undefined && (!isNamedImports(bindings) || bindings.elements.length > 0);
  }
  if (isExportDeclaration(use)) {
    return !use.exportClause || !isNamedExports(use.exportClause) || use.exportClause.elements.length > 0;
  }
  if (isCallExpression(use))
    return !isExpressionStatement(isAwaitExpression(use.parent) ? use.parent.parent : use.parent);
  return true;
}
