// What a type says about the shape of its values.
import * as ts from "typescript/ast";
import type { Analysis } from "../compiler/classify/analysis.ts";
import type { HandleType } from "../compiler/classify/notebook.ts";
import type { TypeInfo } from "../compiler/types/table.ts";

/** `plain` and `handle` are library objects, and `instance` is one of a class of the project's. */
export type Sort = "primitive" | "plain" | "handle" | "list" | "instance";

export interface Parts {
  kind: "array" | "record";
  /** With no key, any other element or property. */
  types: [string | undefined, TypeInfo][];
}

/** The first elements of a library's array are told apart, for the sake of patterns. */
const INDICES = ["0", "1", "2", "3"];

export class Shapes {
  readonly #analysis: Analysis;
  readonly #sorts = new Map<TypeInfo, Sort | undefined>();

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
  }

  handleOf(type: TypeInfo): HandleType | undefined {
    return this.#analysis.notebook.handleOf(type);
  }

  /** The one sort that all its values have, apart from `null` and `undefined`. */
  sortOf(type: TypeInfo): Sort | undefined {
    if (!this.#sorts.has(type)) this.#sorts.set(type, undefined).set(type, this.#findSort(type));
    return this.#sorts.get(type);
  }

  /** The types that a value may have: a union's members, a parameter's constraint, or a promise's result. */
  alternativesOf(type: TypeInfo): TypeInfo[] | undefined {
    const isOpen = type.shape === "union" || type.shape === "parameter" || isPromise(type);
    return isOpen && type.parts.length > 0 ? type.parts.slice(0, isPromise(type) ? 1 : undefined) : undefined;
  }

  /** Whether it is the promise of a library object that is not plain memory, such as a model. */
  promisesMoreThanMemory(type: TypeInfo): boolean {
    return isPromise(type) && type.parts.length > 0 && this.sortOf(type.parts[0]) === "handle";
  }

  /** The parts of an array or a record in which a library gives its objects. */
  partsOf(type: TypeInfo): Parts | undefined {
    if (type.shape !== "object" || !this.mayHoldHandle(type)) return undefined;
    const { types } = this.#analysis;
    if (type.isTuple) {
      const listed = type.parts.map((part, index): Parts["types"][0] => [String(index), part]);
      const isFixed = types.member(type, "length")?.type.primitiveName === undefined;
      return isFixed ? { kind: "array", types: listed } : undefined;
    }
    if (isArray(type)) return { kind: "array", types: [...INDICES, undefined].map((key) => [key, type.parts[0]]) };
    const members = [...types.members(type)];
    if (members.some(([, { declared }]) => declared.isMethod)) return undefined;
    const named = members.map(([key, member]): Parts["types"][0] => [key, member.type]);
    return { kind: "record", types: [...named, ...type.index.map((part): Parts["types"][0] => [undefined, part])] };
  }

  /** An array of primitives, such as a shape, is the engine's own and needs no owner. */
  isPlainArray(type: TypeInfo): boolean {
    const options = type.shape === "union" ? type.parts : [type];
    return options.every(
      (each) =>
        each.isEmpty ||
        ((each.isTuple || isArray(each)) && each.parts.every((part) => this.sortOf(part) === "primitive")),
    );
  }

  mayHoldHandle(type: TypeInfo): boolean {
    const found = new Set([type]);
    for (const each of found) {
      if (this.handleOf(each)) return true;
      for (const part of [...each.parts, ...each.fields, ...each.index]) found.add(part);
    }
    return false;
  }

  #findSort(type: TypeInfo): Sort | undefined {
    // Narrowing may leave a variable with an empty type, though a closure has filled it since.
    if (type.shape === "primitive") return type.isEmpty ? undefined : "primitive";
    const handle = this.handleOf(type);
    if (handle) return handle.note.plain ? "plain" : "handle";
    if (type.shape === "union" || type.shape === "parameter") {
      const sorts = new Set(type.parts.filter(({ isEmpty }) => !isEmpty).map((part) => this.sortOf(part)));
      return sorts.size === 1 ? [...sorts][0] : undefined;
    }
    if (type.shape !== "object") return undefined;
    const { types } = this.#analysis;
    if (type.isTuple) return "list";
    if (isStandard(type)) {
      const generic = type.target ?? type;
      return types.member(generic, "forEach") && (types.member(generic, "length") ?? types.member(generic, "size"))
        ? "list"
        : undefined;
    }
    const { declared } = type;
    return declared?.origin.kind === "compiled" && declared.nodes().some(ts.isClassLikeDeclaration)
      ? "instance"
      : undefined;
  }
}

function isPromise(type: TypeInfo): boolean {
  return isStandard(type) && type.declared!.name === "Promise";
}

function isArray(type: TypeInfo): boolean {
  return isStandard(type) && /^(Readonly)?Array$/.test(type.declared!.name);
}

function isStandard({ declared }: TypeInfo): boolean {
  return declared?.origin.package === "standard";
}
