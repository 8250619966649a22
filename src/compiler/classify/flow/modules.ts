// Imports and exports, in both module systems, and the globals that a file names.
import { isBuiltin } from "node:module";
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { hasDefaults } from "../../../notes/lookup.ts";
import { boundNames, hasModifier, isCommonJs, keyOf } from "../../syntax.ts";
import { isAsset } from "../../types/imports.ts";
import { GLOBAL_OBJECTS } from "../members.ts";
import type { Notebook, Package } from "../notebook.ts";
import { type FileScopes, specifierOf } from "../scopes.ts";
import { FOREIGN, LIBRARY, OPAQUE } from "./flags.ts";
import type { Place } from "./place.ts";
import type { Shape } from "./shape.ts";
import type { Value } from "./operations.ts";
import type { Places } from "./places.ts";

/** What a specifier leads to: a file of the project, a package with notes, or neither. */
export type Resolve = (source: ts.SourceFile, specifier: string) => ts.SourceFile | Package | undefined;

interface Module {
  /** The object whose properties are its exports. */
  namespace: Shape;
  /** CommonJS's `module`, and its `exports`, which is also what importing the file gives. */
  module: Place;
  exports: Place;
}

export class Modules {
  /** The files that some file of the project imports. */
  readonly imported = new Set<ts.SourceFile>();
  /** For each file, those whose variables it may export as its own. */
  readonly #reexported = new Map<ts.SourceFile, Set<ts.SourceFile>>();
  /** Whether the project imports a module whose name is computed, which may be any of its own. */
  loadsAny = false;
  /** The specifiers that lead to foreign code, each with what it gives. */
  readonly foreign = new Map<ts.StringLiteralLikeNode, Place>();
  readonly #places: Places;
  readonly #notebook: Notebook;
  readonly #resolve: Resolve;
  /** The namespaces of ES modules. Such shapes are never merged. */
  readonly #esNamespaces = new Set<Shape>();
  readonly #modules = new Map<ts.SourceFile, Module>();

  constructor(places: Places, notebook: Notebook, resolve: Resolve) {
    this.#places = places;
    this.#notebook = notebook;
    this.#resolve = resolve;
  }

  of(source: ts.SourceFile): Module {
    let module = this.#modules.get(source);
    if (module === undefined) {
      const { graph } = this.#places;
      const place = graph.place();
      const exports = graph.shape("module", place).field("exports");
      this.#modules.set(source, (module = { namespace: graph.shape("module", exports), module: place, exports }));
    }
    return module;
  }

  /** The files whose exported variables code outside the graph can read. The graph must have been solved. */
  publicFiles(): Set<ts.SourceFile> {
    const files = new Set(
      [...this.#modules].flatMap(([source, { namespace }]) => (namespace.bitsOf("escaped") ? [source] : [])),
    );
    for (const file of files) for (const other of this.#reexported.get(file) ?? []) files.add(other);
    return files;
  }

  #reexport(source: ts.SourceFile, specifier: Node | undefined): void {
    const target = specifier && this.#resolve(source, keyOf(specifier) ?? "");
    if (target !== undefined && "statements" in target)
      this.#reexported.set(source, (this.#reexported.get(source) ?? new Set()).add(target));
  }

  /** What importing `specifier` gives. */
  load(specifier: Node | undefined): Place {
    const { graph } = this.#places;
    const text = specifier !== undefined && ts.isStringLiteralLikeNode(specifier) ? specifier.text : undefined;
    const target = text === undefined ? undefined : this.#resolve(specifier!.getSourceFile(), text);
    if (target !== undefined && "statements" in target) {
      this.imported.add(target);
      return this.of(target).exports;
    }
    if (target !== undefined) return graph.flagged(hasDefaults(target) ? OPAQUE | LIBRARY : OPAQUE);
    if (text !== undefined && (isBuiltin(text) || isAsset(text))) return graph.flagged(OPAQUE);
    this.loadsAny ||= text === undefined;
    const place = graph.flagged(OPAQUE | FOREIGN);
    if (text !== undefined) this.foreign.set(specifier as ts.StringLiteralLikeNode, place);
    return place;
  }

  /** The value of a name that the file does not declare. `isPlatform` says that the platform's types declare it. */
  global(node: ts.Identifier, isPlatform: boolean): Place {
    const { text } = node;
    const source = node.getSourceFile();
    if (text === "module" || text === "exports") return this.of(source)[text];
    const { graph } = this.#places;
    if (this.#notebook.withGlobal(text) !== undefined && !isPlatform) return graph.flagged(OPAQUE | FOREIGN | LIBRARY);
    const isInert =
      (isPlatform || text in globalThis || /^(require|__dirname|__filename)$/.test(text)) && !GLOBAL_OBJECTS.has(text);
    return graph.flagged(isInert ? OPAQUE : OPAQUE | FOREIGN);
  }

  connect(file: FileScopes): void {
    const { source } = file;
    const { graph } = this.#places;
    const { namespace, exports } = this.of(source);
    const variable = (name: Node | undefined): Value => {
      const binding = name && (file.bindings.get(name) ?? file.scopes.get(source)!.bindings.get(keyOf(name) ?? ""));
      return binding && this.#places.ofBinding(binding);
    };
    const take = (from: Place, name: string | undefined, to: Value): void => {
      graph.load(from, name, to);
      // The default import of a CommonJS module is the whole of its exports.
      if (name === "default") from.onShape((shape) => !this.#esNamespaces.has(shape) && to?.addShape(shape));
      if (name === "default") from.onBits((bits) => to?.add(bits));
    };
    if (source.externalModuleIndicator !== undefined && !isCommonJs(source)) this.#esNamespaces.add(namespace);
    for (const node of source.statements) {
      if (ts.isImportDeclaration(node)) {
        const from = this.load(node.moduleSpecifier);
        const { name, namedBindings } = node.importClause ?? {};
        if (name !== undefined) take(from, "default", variable(name));
        if (namedBindings === undefined) continue;
        if (!ts.isNamedImports(namedBindings)) from.flowTo(variable(namedBindings.name));
        else
          for (const each of namedBindings.elements)
            take(from, keyOf(each.propertyName ?? each.name), variable(each.name));
      } else if (ts.isImportEqualsDeclaration(node)) {
        const reference = node.moduleReference;
        if (ts.isExternalModuleReference(reference)) this.load(reference.expression).flowTo(variable(node.name));
        else this.#entity(reference, variable)?.flowTo(variable(node.name));
      } else if (ts.isExportDeclaration(node) && !node.isTypeOnly) {
        const from = node.moduleSpecifier && this.load(node.moduleSpecifier);
        const clause = node.exportClause;
        this.#reexport(source, node.moduleSpecifier);
        if (clause === undefined) from?.flowTo(exports);
        else if (!ts.isNamedExports(clause)) from?.flowTo(namespace.field(keyOf(clause.name)!));
        else {
          for (const { name, propertyName = name } of clause.elements) {
            if (from !== undefined) take(from, keyOf(propertyName), namespace.field(keyOf(name)!));
            else variable(propertyName)?.flowTo(namespace.field(keyOf(name)!));
          }
        }
      } else if (ts.isExportAssignment(node))
        this.#places.of(node.expression)?.flowTo(node.isExportEquals ? exports : namespace.field("default"));
    }
    for (const binding of file.declared)
      if (binding.kind === "import" && binding.exported) this.#reexport(source, specifierOf(binding));
    this.exportAll(source.statements, namespace);
  }

  #entity(name: ts.EntityName, variable: (name: Node) => Value): Value {
    return ts.isIdentifier(name)
      ? variable(name)
      : this.#places.graph.read(this.#entity(name.left, variable), name.right.text);
  }

  /** Makes the declarations that have an `export` keyword properties of `namespace`. */
  exportAll(statements: readonly Node[], namespace: Shape): void {
    const places = this.#places;
    for (const node of statements) {
      if (!hasModifier(node, K.ExportKeyword)) continue;
      if (hasModifier(node, K.DefaultKeyword)) places.of(node)?.flowTo(namespace.field("default"));
      const names = ts.isVariableStatement(node)
        ? node.declarationList.declarations.flatMap(({ name }) => boundNames(name))
        : boundNames((node as ts.FunctionDeclaration).name);
      for (const name of hasModifier(node, K.DefaultKeyword) ? [] : names) {
        const binding = places.fileOf(node).bindings.get(name);
        const place = binding && places.ofBinding(binding);
        place?.flowTo(namespace.field(name.text));
        // Other code can store to a namespace's variable.
        if (node.parent.kind === K.ModuleBlock) namespace.field(name.text).flowTo(place);
      }
    }
  }
}
