// Node knows nothing of `paths`, `baseUrl` or another project's sources, so imports that use them are made relative.
import { existsSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import MagicString from "magic-string";
import * as ts from "typescript/ast";
import { walk } from "../compiler/syntax.ts";
import { JsxEmit } from "../compiler/types/options.ts";
import type { Resolver, TypeScript } from "../compiler/types/process.ts";
import { describedBy } from "../file-names.ts";
import { outputPath, type Share } from "./units.ts";

export class Specifiers {
  readonly #typescript: TypeScript;
  readonly #unit: Share;
  readonly #resolve: Resolver;
  /** By the absolute path of a source file. */
  readonly #owners: ReadonlyMap<string, Share>;

  constructor(typescript: TypeScript, unit: Share, owners: ReadonlyMap<string, Share>) {
    this.#typescript = typescript;
    this.#unit = unit;
    this.#owners = owners;
    this.#resolve = typescript.resolver(unit.options);
  }

  /** The edits to `text`, which was emitted from `source` as `output`, if it needs any. */
  redirect(source: string, output: string, text: string): MagicString | undefined {
    const { options, config } = this.#unit;
    if (Object.keys(options.paths ?? {}).length === 0 && !config.projectReferences?.length) return undefined;
    const edits = new MagicString(text);
    const visit = (node: ts.Node): void => {
      const target = ts.isStringLiteral(node) && isSpecifier(node) && this.#target(node.text, source, output);
      if (target) edits.update(node.getStart(), node.end, JSON.stringify(target));
    };
    this.#typescript.withTree(output, text, (tree) => walk(tree, visit));
    return edits.hasChanged() ? edits : undefined;
  }

  #target(specifier: string, source: string, output: string): string | undefined {
    const isRelative = ts.isExternalModuleNameRelative(specifier);
    if (!isRelative && !Object.keys(this.#unit.options.paths ?? {}).some((p) => matches(p, specifier)))
      return undefined;
    const found = this.#resolve(specifier, dirname(source));
    if (!found || found.isInstalled) return undefined;
    const owner = this.#owners.get(found.file);
    if (isRelative && (!owner || owner === this.#unit)) return undefined;
    const file = owner
      ? outputPath(owner, found.file, owner.options.jsx === JsxEmit.Preserve)
      : describedBy(found.file);
    if (!owner && !existsSync(file)) return undefined;
    const path = relative(dirname(output), file).replaceAll(sep, "/");
    return path.startsWith("../") ? path : `./${path}`;
  }
}

function matches(pattern: string, specifier: string): boolean {
  const [prefix, suffix] = pattern.split("*");
  return suffix === undefined ? specifier === pattern : specifier.startsWith(prefix) && specifier.endsWith(suffix);
}

function isSpecifier(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent)) return parent.moduleSpecifier === node;
  if (ts.isLiteralTypeNode(parent)) return ts.isImportTypeNode(parent.parent) && parent.parent.argument === parent;
  if (ts.isCallExpression(parent)) {
    return parent.arguments[0] === node && ["import", "require"].includes(parent.expression.getText());
  }
  return ts.isExternalModuleReference(parent) || ts.isModuleDeclaration(parent);
}
