// What a type says about the values that opaque code gives. Types only remove work, and only a primitive stops a flow.
import * as ts from "typescript/ast";
import type { Types } from "../types/queries.ts";
import type { TypeInfo } from "../types/table.ts";
import { COUNTED, FOREIGN, LIBRARY, OPAQUE, NOT_PLAIN, type Sieve, UNSURE } from "./flow/flags.ts";
import type { HandleType, Notebook } from "./notebook.ts";

export const isAny = ({ shape }: TypeInfo): boolean => shape === "any" || shape === "unknown";

/** In JavaScript, the checker may infer `never` for a value that is there. */
const isNever = ({ primitiveName }: TypeInfo): boolean => primitiveName === "never";

/** The alternatives of a type, without `null` and `undefined`. */
export function alternativesOf(type: TypeInfo | undefined): TypeInfo[] {
  if (type === undefined) return [];
  return (type.shape === "union" ? type.parts : [type]).filter((part) => !part.isEmpty);
}

/** A number, string or the like. `void`, and a place that is narrowed to `undefined`, may really hold anything. */
export function isPrimitive(type: TypeInfo | undefined): boolean {
  const parts = alternativesOf(type);
  return parts.length > 0 && parts.every((part) => part.shape === "primitive" && part.primitiveName !== "void");
}

/** A typed array, a `DataView` or a buffer. */
export function isBytes(type: TypeInfo | undefined): boolean {
  const parts = alternativesOf(type);
  const isOne = ({ declared }: TypeInfo): boolean =>
    declared?.origin.package === "standard" && /^(\w+\d\w*Array|DataView|(Shared|Array)*Buffer)$/.test(declared.name);
  return parts.length > 0 && parts.every(isOne);
}

/** Whether only the platform declares the type and its parts. An object that a package declares may make handles. */
function isOfPlatform(type: TypeInfo): boolean {
  const seen = new Set([type]);
  for (const each of seen) for (const part of each.parts) seen.add(part);
  return [...seen].every(({ declared }) => (declared?.origin.package ?? "standard") === "standard");
}

/** The counted types that a type mentions, outermost first. */
interface Mentions {
  handles: HandleType[];
  managed: boolean;
}

const NONE: Mentions = { handles: [], managed: false };

export class TypeFacts {
  readonly #types: Types;
  readonly #notebook: Notebook;
  readonly #mentions = new WeakMap<TypeInfo, Mentions>();
  readonly #freeable = new WeakMap<TypeInfo, boolean>();
  readonly #sieves = [new WeakMap<TypeInfo, Sieve>(), new WeakMap<TypeInfo, Sieve>()];

  constructor(types: Types, notebook: Notebook) {
    this.#types = types;
    this.#notebook = notebook;
  }

  isManaged(type: TypeInfo | undefined): boolean {
    if (type === undefined) return false;
    if (type.declared?.name === "Managed" && type.declared.origin.package === "tsarc") return type.isClassOrInterface;
    return (type.shape !== "object" ? type.parts : type.target ? [type.target] : type.bases).some((base) =>
      this.isManaged(base),
    );
  }

  /** Whether a value of this type is a library object or a primitive, and never a container of them. */
  isHandle(type: TypeInfo | undefined): boolean {
    return alternativesOf(type).every(
      (part) => part.shape === "primitive" || this.#notebook.handleOf(part) !== undefined,
    );
  }

  mentionsManaged(type: TypeInfo | undefined): boolean {
    return type !== undefined && this.#mentionsOf(type).managed;
  }

  handlesIn(type: TypeInfo | undefined): HandleType[] {
    return type === undefined ? [] : this.#mentionsOf(type).handles;
  }

  #mentionsOf(type: TypeInfo): Mentions {
    let mentions = this.#mentions.get(type);
    if (mentions !== undefined) return mentions;
    const handles = new Set<HandleType>();
    let managed = false;
    const seen = new Set([type]);
    for (const each of seen) {
      if (each.shape === "primitive" || this.#mentions.get(each) === NONE || this.#notebook.isUncounted(each)) continue;
      const handle = this.#notebook.handleOf(each);
      if (handle !== undefined) handles.add(handle);
      if (each.shape === "object" && (handle !== undefined || this.isManaged(each))) managed ||= handle === undefined;
      else for (const inner of each.parts.concat(each.fields, each.index, each.target ?? [])) seen.add(inner);
    }
    mentions = handles.size > 0 || managed ? { handles: [...handles], managed } : NONE;
    for (const each of mentions === NONE ? seen : [type]) this.#mentions.set(each, mentions);
    return mentions;
  }

  /** The flags of a library's result of this type. */
  flagsOfResult(type: TypeInfo | undefined): number {
    if (type === undefined) return OPAQUE;
    const { handles, managed } = this.#mentionsOf(type);
    // A type parameter stands for a handle in one call, and for plain data in the next.
    const hides = (part: TypeInfo): boolean => isAny(part) || (part.shape === "parameter" && handles.length === 0);
    const hidden = [type, ...type.parts, ...type.index].some(hides);
    if (handles.length === 0 && !managed && !hidden) return isOfPlatform(type) ? OPAQUE : OPAQUE | LIBRARY;
    const precise = managed || handles.some(({ note }) => !note.plain);
    return OPAQUE | LIBRARY | COUNTED | (precise ? NOT_PLAIN : 0) | (hidden ? UNSURE : 0);
  }

  /** A collection's `delete(key)`, or a getter for one of its options, only shares its name with a free method. */
  #mayFree(type: TypeInfo, name: string): boolean {
    const needsArgument = ({ parameters: [first] }: ts.MethodDeclaration | ts.MethodSignatureDeclaration): boolean =>
      first !== undefined && !first.questionToken && !first.initializer && !first.dotDotDotToken;
    const isOther = (node: ts.Node): boolean =>
      ts.isAccessorDeclaration(node) ||
      ((ts.isMethodDeclaration(node) || ts.isMethodSignatureDeclaration(node)) && needsArgument(node));
    const nodes = this.#types.member(type, name)?.declared?.nodes() ?? [];
    return nodes.length === 0 || !nodes.every(isOther);
  }

  /** Whether a foreign value of this type may be a library object, though no notes name the type. */
  mayHideHandle(type: TypeInfo): boolean {
    if (type.shape !== "object")
      return (
        isAny(type) ||
        isNever(type) ||
        type.shape === "parameter" ||
        type.parts.some((part) => this.mayHideHandle(part))
      );
    const { declared } = type;
    if (declared === undefined) return !type.isTuple;
    if (declared.origin.package === "standard") return /^(Object|Function)$/.test(declared.name);
    // One question for all of the type's names is quicker than one for each way to free.
    if (!this.#freeable.has(type)) {
      this.#freeable.set(
        type,
        type.propertyNames().some((name) => this.#notebook.freeMethods.includes(name) && this.#mayFree(type, name)),
      );
    }
    return this.#freeable.get(type)!;
  }

  /**
   * What a place of this type does to the flags that reach it. What foreign code gives is GC-owned, and needs no
   * counting, unless that code is really a library's. `opens` says that the place gets the result of a call or a read
   * which might be.
   */
  sieveOf(type: TypeInfo | undefined, opens = false): Sieve | undefined {
    if (type === undefined || (type.shape === "primitive" && !isNever(type))) return undefined;
    const sieves = this.#sieves[Number(opens)];
    if (!sieves.has(type)) sieves.set(type, this.#makeSieve(type, opens));
    return sieves.get(type);
  }

  #makeSieve(type: TypeInfo, opens: boolean): Sieve {
    const objects = alternativesOf(type).filter((part) => part.shape !== "primitive");
    const handles = objects.flatMap((part) => this.#notebook.handleOf(part) ?? []);
    let always = objects.some((part) => this.isManaged(part)) ? COUNTED | NOT_PLAIN : 0;
    for (const { note } of handles) always |= COUNTED | OPAQUE | LIBRARY | (note.plain ? 0 : NOT_PLAIN);
    const seen = new Set<TypeInfo>();
    const isPlain = (part: TypeInfo): boolean =>
      seen.size === seen.add(part).size ||
      part.shape === "primitive" ||
      this.#notebook.handleOf(part)?.note.plain === true ||
      ((part.shape === "union" || part.isTuple || /^(Readonly)?Array$/.test(part.declared?.name ?? "")) &&
        part.parts.every(isPlain));
    const never = isPlain(type) ? UNSURE : 0;
    let shown: number | undefined;
    let hides: boolean | undefined;
    return (flags) => {
      let result = flags | always;
      if (flags & OPAQUE && always === 0)
        result |= shown ??= this.#mentionsOf(type) === NONE ? 0 : this.flagsOfResult(type) | UNSURE;
      const isOpen =
        (opens && flags & FOREIGN && (hides ??= this.mayHideHandle(type))) || (flags & LIBRARY && objects.some(isAny));
      if (isOpen && (result & COUNTED) === 0) result |= COUNTED | UNSURE;
      return result & ~never;
    };
  }
}
