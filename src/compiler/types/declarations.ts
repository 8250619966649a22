// Walks what a package declares, and names each type and member as notes do.
import type { SourceFile } from "typescript/ast";
import {
  type Checker,
  type Project,
  type Signature,
  type Symbol,
  SymbolFlags,
  type Type,
  TypeFlags,
} from "typescript/sync";
import type { OpenProgram } from "./program.ts";

export interface DeclaredType {
  kind: "type";
  name: string;
}

export interface DeclaredMember {
  kind: "member";
  /** The keys under which notes can describe it, in the order in which they are tried. */
  keys: string[];
  /** The type of `this`, for a member of an instance. */
  receiver: Type | undefined;
  type: Type;
  /** Empty for a property that is only read. */
  signatures: readonly Signature[];
}

export type Declared = DeclaredType | DeclaredMember;

const NAMED = SymbolFlags.Class | SymbolFlags.Interface | SymbolFlags.TypeAlias;

/**
 * Everything that can be reached from `roots` and is declared in a file that `isInside` accepts.
 * Nearest first, and lazily: a caller that looks for a few names can stop early.
 */
export function* walkDeclarations(
  project: Project,
  roots: Iterable<SourceFile>,
  isInside: (path: string) => boolean,
): Generator<Declared> {
  const walk = new Walk(project.checker, isInside);
  for (const root of roots) yield* walk.file(root);
  for (const step of walk.steps) yield* step;
}

/** As `walkDeclarations`, from every file of the program that `isInside` accepts. */
export function declarationsIn(
  { project, fileNames }: OpenProgram,
  isInside: (path: string) => boolean,
): Generator<Declared> {
  function* roots(): Generator<SourceFile> {
    for (const path of fileNames.filter(isInside)) yield project.program.getSourceFile(path)!;
  }
  return walkDeclarations(project, roots(), isInside);
}

/** The declared names of `type` and of its bases, nearest first. */
export function lineage(type: Type): string[] {
  const symbol = type.getSymbol();
  const own = [type.getAliasSymbol(), symbol !== undefined && symbol.flags & NAMED ? symbol : undefined];
  const declared = type.isTypeReference() ? type.getTarget() : type;
  const bases = type.isIntersectionType() ? type.getTypes() : (declared.getBaseTypes() ?? []);
  return [...own.flatMap((named) => named?.name ?? []), ...bases.flatMap(lineage)];
}

class Walk {
  /** Grows while it is read. */
  readonly steps: Iterable<Declared>[] = [];
  readonly #seen = new Set<string>();
  readonly #checker: Checker;
  readonly #isInside: (path: string) => boolean;

  constructor(checker: Checker, isInside: (path: string) => boolean) {
    this.#checker = checker;
    this.#isInside = isInside;
  }

  later(step: Iterable<Declared>): void {
    this.steps.push(step);
  }

  *file(file: SourceFile): Generator<Declared> {
    const module = this.#checker.getSymbolAtLocation(file);
    if (module !== undefined) return yield* this.#exports(module, undefined);
    // A script declares globals and ambient modules.
    if (!this.#isNew("globals")) return;
    const meaning = SymbolFlags.Value | SymbolFlags.Type;
    const symbols = [...this.#checker.getSymbolsInScope(file, meaning), ...this.#checker.getAmbientModules()];
    for (const symbol of symbols) yield* this.#symbol(symbol, undefined);
  }

  *#exports(module: Symbol, namespace: string | undefined): Generator<Declared> {
    if (!this.#isNew(`module ${module.id} ${namespace}`)) return;
    for (const symbol of this.#checker.getExportsOfModule(module)) yield* this.#symbol(symbol, namespace);
  }

  *#symbol(exported: Symbol, namespace: string | undefined): Generator<Declared> {
    const symbol = exported.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(exported) : exported;
    if (!this.#declares(symbol)) return;
    if (symbol.flags & NAMED) this.#named(symbol);
    if (symbol.flags & SymbolFlags.Module)
      this.later(this.#exports(symbol, exported.name.replace(/^"(node:)?|"$/g, "")));
    if (symbol.flags & (SymbolFlags.Function | SymbolFlags.Variable)) {
      const name = exported.name === "default" ? symbol.name : exported.name;
      const keys = namespace === undefined ? [name] : [`${namespace}.${name}`, name];
      yield this.#member(keys, undefined, this.#checker.getTypeOfSymbol(symbol), name);
    }
  }

  #named(symbol: Symbol): void {
    if (this.#declares(symbol) && this.#isNew(`type ${symbol.id}`)) this.later(this.#type(symbol));
  }

  *#type(symbol: Symbol): Generator<Declared> {
    yield { kind: "type", name: symbol.name };
    const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
    const names = [...new Set([symbol.name, ...lineage(type)])];
    const keys = (member: string): string[] => names.map((name) => `${name}.${member}`);
    for (const base of type.getBaseTypes() ?? []) this.#follow(base, undefined);
    if (type.isUnionType() || type.isIntersectionType()) {
      for (const part of type.getTypes()) this.#follow(part, undefined);
    }
    if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) return;
    // An alias of a literal type is also an anonymous type, whose members go by their bare names.
    const bare = symbol.flags & SymbolFlags.TypeAlias;
    yield* this.#properties(type, type, (member) => (bare ? [...keys(member), member] : keys(member)));
    const statics = symbol.flags & SymbolFlags.Value ? this.#checker.getTypeOfSymbol(symbol) : type;
    if (statics !== type) yield* this.#properties(statics, undefined, keys);
    this.#followSignatures(type.getCallSignatures());
    yield* this.#constructors(statics);
  }

  /** `new` goes by the name of what it makes. */
  *#constructors(type: Type): Generator<Declared> {
    const signatures = type.getConstructSignatures();
    if (signatures.length === 0) return;
    this.#followSignatures(signatures);
    const keys = lineage(signatures[0].getReturnType()).map((name) => `${name}.constructor`);
    if (keys.length > 0) yield { kind: "member", keys, receiver: undefined, type, signatures };
  }

  *#properties(type: Type, receiver: Type | undefined, keys: (member: string) => string[]): Generator<Declared> {
    const properties = type.getProperties().filter((property) => this.#declares(property));
    const types = this.#checker.getTypeOfSymbol(properties);
    for (const [index, property] of properties.entries()) {
      // The checker calls `[Symbol.iterator]` `__@iterator@12`, and notes call it `[iterator]`.
      const name = property.name.replace(/^__@(\w+)@\d+$/, "[$1]");
      yield this.#member(keys(name), receiver, types[index], name);
    }
  }

  #member(keys: string[], receiver: Type | undefined, type: Type, name: string): DeclaredMember {
    this.#follow(type, name);
    return { kind: "member", keys, receiver, type, signatures: type.getNonNullableType().getCallSignatures() };
  }

  /** `via` is the name by which a value of the type is reached, if it has one. */
  #follow(type: Type, via: string | undefined): void {
    if (this.#isNew(`use ${type.id} ${via}`)) this.later(this.#use(type, via));
  }

  *#use(type: Type, via: string | undefined): Generator<Declared> {
    const alias = type.getAliasSymbol();
    if (alias !== undefined) this.#named(alias);
    if (type.isUnionType() || type.isIntersectionType()) {
      for (const part of type.getTypes()) this.#follow(part, via);
    }
    if (!type.isObjectType()) return;
    if (type.isTypeReference()) {
      for (const argument of this.#checker.getTypeArguments(type)) this.#follow(argument, undefined);
    }
    const symbol = type.getSymbol();
    if (symbol === undefined) return;
    if (symbol.flags & NAMED) return this.#named(symbol);
    // Instances of generic types never run out, so each declaration is entered once.
    if (!this.#declares(symbol) || !this.#isNew(`literal ${symbol.id} ${via}`)) return;
    this.#followSignatures(type.getCallSignatures());
    yield* this.#constructors(type);
    // A class that is declared as `const Name: { new (): { … } }` goes by the name of its variable.
    const made = type.getConstructSignatures()[0]?.getReturnType();
    if (via !== undefined && made?.getSymbol()?.name === "__type") {
      yield { kind: "type", name: via };
      yield* this.#properties(made, made, (member) => [`${via}.${member}`]);
    }
    if (alias !== undefined && this.#declares(alias)) return;
    yield* this.#properties(type, undefined, (member) => (via === undefined ? [member] : [`${via}.${member}`, member]));
  }

  #followSignatures(signatures: readonly Signature[]): void {
    for (const signature of signatures) {
      this.#follow(signature.getReturnType(), undefined);
      for (const type of this.#checker.getTypeOfSymbol(signature.getParameters())) this.#follow(type, undefined);
    }
  }

  #declares(symbol: Symbol): boolean {
    return symbol.declarations.some((declaration) => this.#isInside(declaration.path));
  }

  #isNew(key: string): boolean {
    return this.#seen.size < this.#seen.add(key).size;
  }
}
