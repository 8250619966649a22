// Finds the API note for a type or a member.
import { isVariableDeclaration, SyntaxKind } from "typescript/ast";
import type { MemberNote, Notes, TypeNote } from "../../notes/define.ts";
import type { Declared, TypeInfo } from "../types/table.ts";

/** A counted type of some package. */
export interface Handle {
  name: string;
  note: TypeNote;
  notes: Package;
}

/** All the notes for one package, merged. */
export interface Package {
  name: string;
  handles: Map<string, Handle>;
  uncounted: Set<string>;
  members: Map<string, MemberNote>;
  /** Keys that end in `*`, longest first. */
  prefixes: [string, MemberNote][];
  defaults: NonNullable<Notes["defaults"]>;
}

export class Notebook {
  readonly #packages = new Map<string, Package>();
  readonly #handles = new Map<TypeInfo, Handle | undefined>();
  readonly #names = new Map<TypeInfo, string[]>();

  constructor(all: readonly Notes[]) {
    for (const notes of all) {
      const merged: Package = this.#packages.get(notes.package) ?? {
        name: notes.package,
        handles: new Map(),
        uncounted: new Set(),
        members: new Map(),
        prefixes: [],
        defaults: {},
      };
      for (const name of [notes.package, ...(notes.also ?? [])]) this.#packages.set(name, merged);
      for (const [name, note] of Object.entries(notes.types ?? {}))
        merged.handles.set(name, { name, note, notes: merged });
      for (const name of notes.uncounted ?? []) merged.uncounted.add(name);
      for (const [key, note] of Object.entries(notes.members ?? {})) {
        if (key.endsWith("*")) merged.prefixes.unshift([key.slice(0, -1), note]);
        else merged.members.set(key, note);
      }
      merged.prefixes.sort(([a], [b]) => b.length - a.length);
      Object.assign(merged.defaults, notes.defaults);
    }
  }

  packageOf(declared: Pick<Declared, "origin"> | undefined): Package | undefined {
    const name = declared?.origin.package;
    return name === undefined ? undefined : this.#packages.get(name);
  }

  /** Whether members with no entry follow the package's defaults. Elsewhere they are foreign code. */
  hasDefaults(notes: Package): boolean {
    return notes.handles.size > 0 && notes.name !== "standard";
  }

  /** The note of the type, or of its nearest base that has one. */
  handleOf(type: TypeInfo): Handle | undefined {
    if (this.#handles.has(type)) return this.#handles.get(type);
    this.#handles.set(type, undefined);
    let handle: Handle | undefined;
    for (const declared of [type.alias, type.declared]) {
      // A class's constructor has the same symbol as its instances.
      if (declared === type.declared && !isInstance(type)) continue;
      handle ??= declared && this.packageOf(declared)?.handles.get(declared.name);
    }
    handle ??= this.#unnamedHandle(type);
    const inherited =
      type.shape === "intersection" || type.isThis ? type.parts : type.target ? [type.target] : type.bases;
    for (const base of inherited) handle ??= this.handleOf(base);
    this.#handles.set(type, handle);
    return handle;
  }

  /** The counted types that have been met so far. */
  get met(): Handle[] {
    return [...new Set(this.#handles.values())].filter((handle) => handle !== undefined);
  }

  /** A class that is declared as `const Name: { new (): { … } }` goes by the name of its variable. */
  #unnamedHandle({ type, declared }: TypeInfo): Handle | undefined {
    const notes = declared?.name === "__type" ? this.packageOf(declared) : undefined;
    if (notes === undefined || !this.hasDefaults(notes)) return undefined;
    // Reading a declaration is slow, so only a type with a free method is looked up.
    const frees = new Set([...notes.handles.values()].flatMap(({ note }) => note.frees ?? []));
    if (!type.getProperties().some(({ name }) => frees.has(name))) return undefined;
    const signature = declared!.nodes()[0]?.parent;
    const variable = signature?.kind === SyntaxKind.ConstructSignature ? signature.parent.parent : undefined;
    return variable && isVariableDeclaration(variable) ? notes.handles.get(variable.name.getText()) : undefined;
  }

  isUncounted({ alias, declared }: TypeInfo): boolean {
    return [alias, declared].some((each) => each !== undefined && this.packageOf(each)?.uncounted.has(each.name));
  }

  /** The names of a type and its bases, nearest first. */
  namesOf(type: TypeInfo | undefined): string[] {
    if (type === undefined) return [];
    let names = this.#names.get(type);
    if (names === undefined) {
      this.#names.set(type, []);
      const own = [type.alias?.name, type.declared?.name, this.#unnamedHandle(type)?.name].flatMap((name) =>
        name === undefined || /^(__|")/.test(name) ? [] : [name],
      );
      const inherited = type.shape !== "object" ? type.parts : type.target ? [type.target] : type.bases;
      names = [...new Set([...own, ...inherited.flatMap((base) => this.namesOf(base))])];
      this.#names.set(type, names);
    }
    return names;
  }

  /** The entry for the first of `keys` that has one. An exact key wins over any wildcard. */
  find(notes: Package, keys: string[]): MemberNote | undefined {
    for (const key of keys) if (notes.members.has(key)) return notes.members.get(key);
    for (const key of keys) {
      const match = notes.prefixes.find(
        ([prefix]) => key.startsWith(prefix) && prefix.includes(".") === key.includes("."),
      );
      if (match !== undefined) return match[1];
    }
    return undefined;
  }
}

function isInstance({ type }: TypeInfo): boolean {
  return type.isClassOrInterface() || type.isTypeReference();
}
