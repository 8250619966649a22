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
import type { OpenProgram } from "./program.ts";

/** What bundlers load as data, text or an address. */
const asset =
  /\?|\.(css|s[ac]ss|less|styl|html|svg|a?png|jpe?g|gif|webp|avif|ico|bmp|mp[34]|webm|ogg|wav|flac|woff2?|[ot]tf|eot|wasm|bin|json|txt|md|csv|ya?ml|toml|pdf|glsl|wgsl|vert|frag)$/i;

/** From each specifier in `source` that resolves to its file, which for a package is a declaration file. */
export function resolvedImports(api: API, program: Program, source: SourceFile): Map<string, string> {
  const nodes = specifiers(source);
  const modules = api.batch(
    ...nodes.map((node) => program.getResolvedModuleFromModuleSpecifier.gen(node, source.fileName)),
  );
  const result = new Map<string, string>();
  modules.forEach((module, i) => module?.resolvedFileName && result.set(nodes[i].text, module.resolvedFileName));
  return result;
}

/** The specifiers that bind something and name neither a file nor a declared module. */
export function unresolvedImports(program: OpenProgram, source: SourceFile): Node[] {
  const resolved = resolvedImports(program.api, program.project.program, source);
  const missing = specifiers(source).filter(
    (node) =>
      !resolved.has(node.text) && !isBuiltin(node.text) && !asset.test(node.text) && bindsSomething(node.parent),
  );
  if (missing.length === 0) return [];
  const declared = program.project.checker.getSymbolAtLocation(missing);
  return missing.filter((node, i) => !declared[i] && !node.text.startsWith("node:"));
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
