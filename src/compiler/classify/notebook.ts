// Finds the API note for a type or a member.
import { isVariableDeclaration, SyntaxKind } from "typescript/ast";
import type { Notes, TypeNote } from "../../notes/define.ts";
import { hasDefaults, type MergedNotes, mergeNotes } from "../../notes/lookup.ts";
import type { Declared, TypeInfo } from "../types/table.ts";

/** A counted type of some package. */
export interface HandleType {
  name: string;
  note: TypeNote;
  notes: Package;
  /** The counted type that this one extends, if the two are freed in the same way. */
  wider?: HandleType;
}

/** All the notes for one package, merged. */
export interface Package extends MergedNotes {
  handles: Map<string, HandleType>;
  uncounted: Set<string>;
}

export class Notebook {
  readonly #packages = new Map<string, Package>();
  readonly #handles = new WeakMap<TypeInfo, HandleType | undefined>();
  readonly #names = new WeakMap<TypeInfo, string[]>();

  readonly #globals = new Map<string, Package>();
  /** The names of the methods that free a library object, and of the members that count the live ones. */
  readonly freeMethods: string[];
  readonly observers = new Set<string>();
  /** The names of the members that give typed arrays. */
  readonly views = new Set<string>();
  /** The members whose notes have `lookedUp`. */
  readonly tables: { name: string; key: string; notes: Package }[] = [];

  constructor(all: readonly Notes[]) {
    const groups = new Map<string, Notes[]>();
    for (const notes of all) {
      const group = groups.get(notes.package) ?? [];
      group.push(notes);
      for (const name of [notes.package, ...(notes.also ?? [])]) groups.set(name, group);
    }
    const merged = new Map([...new Set(groups.values())].map((group) => [group, this.#merge(group)]));
    for (const [name, group] of groups) this.#packages.set(name, merged.get(group)!);
    const types = all.flatMap((notes) => Object.values(notes.types ?? {}));
    this.freeMethods = [...new Set(types.flatMap(({ frees }) => frees ?? []))];
  }

  #merge(sources: Notes[]): Package {
    const uncounted = new Set(sources.flatMap((each) => each.uncounted ?? []));
    const notes: Package = { ...mergeNotes(sources), handles: new Map(), uncounted };
    for (const [name, note] of notes.types) notes.handles.set(name, { name, note, notes });
    for (const name of sources.flatMap(({ globals }) => globals ?? [])) this.#globals.set(name, notes);
    for (const [key, { observes, typedArray, lookedUp }] of notes.members) {
      const name = key.split(".").at(-1)!;
      if (observes) this.observers.add(name);
      if (typedArray) this.views.add(name);
      if (lookedUp) this.tables.push({ name, key, notes });
    }
    return notes;
  }

  named(name: string): Package | undefined {
    return this.#packages.get(name);
  }

  /** The package that usually goes by this global name. */
  withGlobal(name: string): Package | undefined {
    return this.#globals.get(name);
  }

  packageOf(declared: Pick<Declared, "origin"> | undefined): Package | undefined {
    const name = declared?.origin.package;
    return name === undefined ? undefined : this.#packages.get(name);
  }

  /** The note of the type, or of its nearest base that has one. */
  handleOf(type: TypeInfo): HandleType | undefined {
    if (this.#handles.has(type)) return this.#handles.get(type);
    this.#handles.set(type, undefined);
    let handle: HandleType | undefined;
    for (const declared of [type.alias, type.declared]) {
      // A class's constructor has the same symbol as its instances.
      if (declared === type.declared && !type.isInstance) continue;
      handle ??= declared && this.packageOf(declared)?.handles.get(declared.name);
    }
    handle ??= this.#unnamedHandle(type);
    const inherited =
      type.shape === "intersection" || type.isThis ? type.parts : type.target ? [type.target] : type.bases;
    for (const base of inherited) {
      const above = this.handleOf(base);
      handle ??= above;
      if (type.shape === "object" && above !== handle && above?.note.free === handle?.note.free)
        handle!.wider ??= above;
    }
    this.#handles.set(type, handle);
    return handle;
  }

  /** A class that is declared as `const Name: { new (): { … } }` goes by the name of its variable. */
  #unnamedHandle(type: TypeInfo): HandleType | undefined {
    const { declared } = type;
    const notes = declared?.name === "__type" ? this.packageOf(declared) : undefined;
    if (notes === undefined || !hasDefaults(notes)) return undefined;
    // Reading a declaration is slow, so only a type with a free method is looked up.
    const frees = new Set([...notes.handles.values()].flatMap(({ note }) => note.frees ?? []));
    if (!type.propertyNames().some((name) => frees.has(name))) return undefined;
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
}
