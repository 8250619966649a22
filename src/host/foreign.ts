// JavaScript that the project does not reach as source, and that a bundler asks for, may be someone's finished output.
import { dirname, resolve } from "node:path";
import { file as findFile } from "empathic/find";
import { typescriptName } from "../file-names.ts";

const relativeImport = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?(?:\/[^"']*)?)["']/g;

export class ForeignFiles {
  /** What foreign files import, without the parts of a path that an import may leave out. */
  readonly #imported = new Set<string>();

  /**
   * Records what a foreign file imports. A bundler does not say who imports a module, but it asks for the importer
   * first.
   */
  add(file: string, text: string): undefined {
    for (const [, specifier] of text.matchAll(relativeImport))
      this.#imported.add(stemOf(resolve(dirname(file), specifier)));
  }

  /** Whether `file` is JavaScript that foreign code imports, or that is in another package than `cwd`. */
  has(file: string, cwd: string): boolean {
    if (typescriptName.test(file)) return false;
    const manifestOf = (folder: string): string | undefined => findFile("package.json", { cwd: folder });
    return this.#imported.has(stemOf(file)) || manifestOf(dirname(file)) !== manifestOf(cwd);
  }
}

function stemOf(path: string): string {
  return path.replace(/([\\/]index)?(\.[cm]?jsx?)?$/, "");
}
