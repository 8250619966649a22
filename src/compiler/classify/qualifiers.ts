// Ownership qualifiers. TypeScript erases them from types, so they are read from annotations, through their symbols.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { keyOf, walk } from "../syntax.ts";
import type { Types } from "../types/queries.ts";
import type { Declared, TypeInfo } from "../types/table.ts";
import type { Notebook } from "./notebook.ts";

const QUALIFIERS = ["Strong", "Weak", "Unretained", "Autoreleasing", "Copy"] as const;
export type Qualifier = (typeof QUALIFIERS)[number];

function nameOf({ typeName }: ts.TypeReferenceNode): Node {
  return ts.isIdentifier(typeName) ? typeName : typeName.right;
}

function fieldAround(type: Node): string | undefined {
  while (ts.isTypeNode(type)) type = type.parent;
  const { name } = type as { name?: Node };
  return name && keyOf(name);
}

export class Qualifiers {
  /** The type references of each file. There are none to ask about unless some file imports from tsarc. */
  readonly references = new Map<ts.SourceFile, ts.TypeReferenceNode[]>();
  readonly #types: Types;
  readonly #notebook: Notebook;
  readonly #found = new Map<Node, Qualifier[]>();
  /** The names of the fields that have a qualifier. */
  #names: Set<string | undefined> | undefined;

  constructor(types: Types, notebook: Notebook, sources: readonly ts.SourceFile[]) {
    this.#types = types;
    this.#notebook = notebook;
    for (const source of sources) {
      const references: ts.TypeReferenceNode[] = [];
      walk(source, (node) => {
        if (ts.isTypeReferenceNode(node)) references.push(node);
      });
      this.references.set(source, references);
      types.askSymbols(references.map(nameOf));
    }
  }

  /** The public fields of a type that have the qualifier. */
  fieldsOf(type: TypeInfo | undefined, qualifier: Qualifier): string[] {
    if (type === undefined || type.shape === "primitive" || type.declared?.name === "Array") return [];
    if (type.shape !== "object") return type.parts.flatMap((part) => this.fieldsOf(part, qualifier));
    if (this.#notebook.packageOf(type.declared) !== undefined && !type.isMapped) return [];
    return [...this.#types.members(type)].flatMap(([key, { declared }]) =>
      !/^(#|__[#@])/.test(key) && this.ofDeclared(declared) === qualifier ? [key] : [],
    );
  }

  /** The qualifiers at the top of a type annotation, outermost first. */
  in(type: Node | undefined): Qualifier[] {
    if (type === undefined || this.references.size === 0) return [];
    if (ts.isUnionTypeNode(type)) return type.types.flatMap((part) => this.in(part));
    if (ts.isParenthesizedTypeNode(type)) return this.in(type.type);
    if (!ts.isTypeReferenceNode(type)) return [];
    if (!this.#found.has(type)) {
      // An alias may mention itself.
      this.#found.set(type, []);
      this.#found.set(type, this.#resolve(type));
    }
    return this.#found.get(type)!;
  }

  #resolve(type: ts.TypeReferenceNode): Qualifier[] {
    const declared = this.#types.symbolOf(nameOf(type));
    const qualifier = declared?.origin.package === "tsarc" && QUALIFIERS.find((each) => each === declared.name);
    if (qualifier) return [qualifier, ...this.in(type.typeArguments?.[0])];
    return this.#declarations(declared).flatMap((node) => (ts.isTypeAliasDeclaration(node) ? this.in(node.type) : []));
  }

  /** A package with notes was not built with tsarc, so its declarations are not worth fetching. */
  #declarations(declared: Declared | undefined): Node[] {
    if (declared === undefined || this.references.size === 0) return [];
    return declared.origin.kind === "outside" && this.#notebook.packageOf(declared) ? [] : declared.nodes();
  }

  /** The qualifier of a variable, parameter or field declaration. */
  of(declaration: Node): Qualifier | undefined {
    return this.in((declaration as { type?: Node }).type).at(0);
  }

  /** Whether any field of this name has a qualifier. */
  namesField(key: string): boolean {
    this.#names ??= new Set(
      [...this.references.values()].flat().flatMap((each) => (this.in(each).length > 0 ? [fieldAround(each)] : [])),
    );
    return this.#names.has(key);
  }

  /** The qualifier that a literal's field has in the type that the literal is made for. */
  inLiteral(literal: Node, key: string | undefined): Qualifier | undefined {
    if (key === undefined || !this.namesField(key)) return undefined;
    const type = this.#types.contextOf(literal);
    return type && this.ofDeclared(this.#types.member(type, key)?.declared);
  }

  /** The qualifier of a field, or of a variable that another module exports. */
  ofDeclared(declared: Declared | undefined): Qualifier | undefined {
    if (declared?.origin.package === "tsarc") return declared.name === "value" ? "Autoreleasing" : undefined;
    if (declared?.isAccessor || declared?.isMethod) return undefined;
    return this.#declarations(declared)
      .map((node) => this.of(node))
      .find(Boolean);
  }
}
