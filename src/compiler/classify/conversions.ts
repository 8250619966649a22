// Spreads countedness through conversions between types, and finds the ones that lose it.
import type { Types } from "../types/queries.ts";
import type { Declared, SignatureInfo, TypeInfo } from "../types/table.ts";
import { type Cell, type Countedness, COUNTED, EXPOSES, HIDDEN } from "./counted.ts";
import type { Notebook } from "./notebook.ts";
import { keepsOperands } from "./platform-functions.ts";

/** A value of one type used as another. */
export interface Conversion {
  source: TypeInfo;
  target: TypeInfo;
  /** The conversions of its elements, members, parameters and results. */
  inner: Conversion[];
  /** A method of a library's object whose result is counted, and whose note the target type hides. */
  hiddenMethod?: [string, SignatureInfo];
  /** For functions: the actual signature, and the one that it is called through. */
  signatures?: [SignatureInfo, SignatureInfo];
}

/** Instantiating a recursive generic makes new types without end. */
const MAX_DEPTH = 10;

const isOpaque = ({ shape }: TypeInfo): boolean => shape === "any" || shape === "unknown";
const isStandard = ({ declared }: TypeInfo): boolean =>
  declared === undefined || declared.origin.package === "standard";
const isOwn = ({ declared }: TypeInfo): boolean => declared !== undefined && declared.origin.kind !== "outside";

/** Whether the type is made of nothing but type parameters, primitives and generics of them. */
function saysNothing(type: TypeInfo, depth = 3): boolean {
  if (type.shape !== "object" && type.shape !== "union") return true;
  if (depth === 0 || (type.shape === "object" && type.target === undefined)) return false;
  return type.parts.every((part) => saysNothing(part, depth - 1));
}

export class Conversions {
  /** Pairs of generics whose members are being connected, and all whose members have been. */
  readonly #expanding = new Set<string>();
  readonly #expanded = new Set<string>();
  readonly #types: Types;
  #hiding: Set<TypeInfo> | undefined;
  readonly #counted: Countedness;
  readonly #notebook: Notebook;
  readonly #known = new Map<TypeInfo, Map<TypeInfo, Conversion>>();
  /** Each cell's facts must end up in its type, if nothing more exact has put them there. */
  readonly marks: [Cell, TypeInfo][] = [];
  /** Each function's signature, with one that it is called through. */
  readonly signatures: [actual: SignatureInfo, declared: SignatureInfo][] = [];

  constructor(types: Types, counted: Countedness, notebook: Notebook) {
    this.#types = types;
    this.#counted = counted;
    this.#notebook = notebook;
  }

  /** It has bits if a compiled getter may stand behind the property. */
  getter(property: Declared): Cell {
    return this.#counted.cell(`getter ${property.id}`);
  }

  /** It has bits if one of the platform's methods may stand behind the project's declaration. */
  builtIn(method: Declared): Cell {
    return this.#counted.cell(`built-in ${method.id}`);
  }

  /** Whatever `cell` holds is also held by values of `target`. */
  spread(cell: Cell, target: TypeInfo): void {
    if (target.shape === "union" || target.shape === "intersection")
      for (const part of target.parts) this.spread(cell, part);
    else if (target.shape !== "primitive" && !isOpaque(target) && this.#notebook.handleOf(target) === undefined)
      this.marks.push([cell, target]);
  }

  convert(source: TypeInfo, target: TypeInfo, depth = 0): Conversion | undefined {
    if (source === target || source.shape === "primitive" || source.shape === "any" || target.shape === "primitive")
      return undefined;
    let targets = this.#known.get(source);
    if (targets === undefined) this.#known.set(source, (targets = new Map<TypeInfo, Conversion>()));
    let conversion = targets.get(target);
    if (conversion === undefined) {
      targets.set(target, (conversion = { source, target, inner: [] }));
      if (!isOpaque(target)) this.#expand(conversion, depth);
    }
    return conversion;
  }

  #expand(conversion: Conversion, depth: number): void {
    const { source, target } = conversion;
    const also = (from: TypeInfo | undefined, to: TypeInfo | undefined, step = 1): void => {
      const inner = from && to && this.convert(from, to, depth + step);
      if (inner !== undefined) conversion.inner.push(inner);
    };
    if (source.shape === "union") return source.parts.forEach((part) => also(part, target, 0));
    if (source.isThis) return also(source.parts[0], target, 0);
    if (target.shape === "intersection") return target.parts.forEach((part) => also(source, part, 0));
    if (target.shape === "union") {
      if (target.parts.includes(source)) return;
      const objects = target.parts.filter((part) => part.shape !== "primitive");
      const fitting = objects.length > 1 ? objects.filter((part) => this.#types.isAssignable(source, part)) : objects;
      return (fitting.length > 0 ? fitting : objects).forEach((part) => also(source, part, 0));
    }
    if (this.#notebook.handleOf(target) !== undefined) return;
    this.spread(this.#counted.cell(source), target);
    if (depth > MAX_DEPTH || source.shape === "unknown") return;
    if (source.shape === "parameter") return also(source.parts[0], target);
    if (target.shape === "parameter") return;

    const generic = source.target ?? source;
    if (generic === (target.target ?? target) && source.parts.length > 0) {
      source.parts.forEach((part, index) => also(part, target.parts[index]));
      if (isStandard(source)) return;
    } else if (source.target !== undefined && target.target !== undefined && isStandard(source) && isStandard(target)) {
      const isMap = (type: TypeInfo): boolean => type.declared?.name.endsWith("Map") === true;
      // An iterable of a Map's entries is one of pairs.
      const slots = isMap(source) && !isMap(target) ? (target.parts[0]?.parts ?? []) : target.parts;
      // `Iterable<T>` leaves what its iterator returns and is sent as `any`, and whoever iterates it sees neither.
      const iterates = /Itera/.test(target.declared?.name ?? "");
      return source.parts.forEach((part, index) => {
        const slot = slots[source.isTuple && !target.isTuple ? 0 : index];
        if (!(iterates && slot !== slots[0] && slot?.shape === "any")) also(part, slot);
      });
    }
    // Whoever calls a `Function` gets `any`.
    if (isStandard(target) && /^(Callable)?Function$/.test(target.declared?.name ?? ""))
      return source.type.isObjectType() && source.type.getCallSignatures().length > 0
        ? also(this.#types.signatures(source).at(-1)!.result, this.#types.unknown)
        : undefined;
    const signature = this.#types.signatures(target).at(-1);
    const actual = signature && this.#types.signatures(source).at(-1);
    if (signature !== undefined && actual !== undefined) {
      conversion.signatures = [actual, signature];
      return this.convertSignature(actual, signature, also);
    }
    // Two types of other people's, or a collection and anything else, have no members of ours to connect.
    const mapped = source.type.isMappedType() || target.type.isMappedType();
    if (!isOwn(source) && !isOwn(target) && !mapped && source.declared !== undefined) return;
    if (target.isTuple || /^(Readonly)?Array$/.test(target.declared?.name ?? "")) return;
    if (source.target === undefined && target.target === undefined) return this.#convertMembers(conversion, also);
    // A generic's methods mention ever new instances of it, which have nothing to add to the first.
    const pair = `${generic.type.id} ${(target.target ?? target).type.id}`;
    const isAbstract = [...source.parts, ...target.parts].every((part) => saysNothing(part));
    if (this.#expanding.has(pair) || (depth > 0 && isAbstract && this.#expanded.has(pair))) return;
    this.#expanded.add(pair);
    this.#expanding.add(pair);
    this.#convertMembers(conversion, also);
    this.#expanding.delete(pair);
  }

  #convertMembers(conversion: Conversion, also: (from: TypeInfo | undefined, to: TypeInfo | undefined) => void): void {
    const { source, target } = conversion;
    const small = isOwn(source) || source.declared === undefined;
    if (small) this.#types.members(source);
    for (const [name, wanted] of this.#types.members(target)) {
      const given = wanted.type.shape === "primitive" ? undefined : this.#types.member(source, name);
      if (given === undefined) {
        // Through the wider type, the object can be given something that it must then own.
        if (isOwn(source) && !wanted.declared.isMethod) this.spread(this.#counted.cell(wanted.type), source);
        continue;
      }
      const library =
        given.declared.origin.package !== "standard" && this.#notebook.packageOf(given.declared) !== undefined;
      if (library && given.declared.isMethod && wanted.declared.origin.kind !== "outside") {
        const signature = this.#types.signatures(given.type).at(-1);
        if (signature !== undefined && this.#counted.bits(signature.result) & EXPOSES)
          conversion.hiddenMethod = [name, signature];
      }
      if (given.declared.isAccessor && given.declared.origin.kind === "compiled")
        this.getter(given.declared).add(COUNTED);
      this.getter(given.declared).feeds(this.getter(wanted.declared));
      if (wanted.declared.origin.kind !== "outside" && this.#types.signatures(wanted.type).length > 0) {
        if (given.declared.origin.package === "standard") {
          this.builtIn(wanted.declared).add(COUNTED);
          for (const signature of /^(on|once|add\w*Listener|prepend\w+)$/.test(name)
            ? this.#types.signatures(wanted.type)
            : [])
            if (signature.arity > 1) this.spread(this.#counted.cell(signature.parameter(1)), source);
          // A method that gives back its receiver, or takes any listener, loses nothing: its note still applies.
          continue;
        }
        this.builtIn(given.declared).feeds(this.builtIn(wanted.declared));
      }
      also(given.type, wanted.type);
    }
    for (const index of target.index) {
      for (const field of [...source.fields, ...source.index]) also(field, index);
      if (isOwn(source)) this.spread(this.#counted.cell(index), source);
    }
  }

  /** A function with the signature `actual` is called through `declared`. */
  convertSignature(
    actual: SignatureInfo,
    declared: SignatureInfo,
    also = (from: TypeInfo, to: TypeInfo): void => void this.convert(from, to),
  ): void {
    if (actual === declared) return;
    this.signatures.push([actual, declared]);
    if (declared.origin.kind === "compiled") {
      const keeps = this.#counted.cell(`keeps ${declared.id}`);
      if (keepsOperands(actual)) keeps.add(COUNTED);
      else this.#counted.cell(`keeps ${actual.id}`).feeds(keeps);
    }
    if (
      declared.origin.kind === "compiled" &&
      declared.arity === 1 &&
      actual.arity === 1 &&
      declared.parameter(0).shape === "any"
    )
      this.#counted.cell(`${isOpaque(actual.parameter(0)) ? "untyped" : "typed"} ${declared.id}`).add(COUNTED);
    this.#counted
      .typeArguments(declared)
      .forEach((cell, index) => cell.feeds(this.#counted.typeArguments(actual)[index] ?? cell));
    // The platform's functions keep nothing that they take as `any`.
    if (actual.origin.package !== "standard") {
      const count = actual.hasRest ? Math.max(actual.arity, declared.arity) : actual.arity;
      for (let index = 0; index < count && (index < declared.arity || declared.hasRest); index++) {
        also(declared.parameter(index), actual.parameter(index));
      }
    }
    const result = this.#counted.cell(`result ${declared.id}`);
    // Only a declaration that hides the result needs this; a generic one shows it at each call.
    if (declared.result.shape === "primitive" || declared.result.shape === "union") {
      this.#counted.cell(`result ${actual.id}`).feeds(result);
      if (declared.result.shape === "primitive") this.#counted.cell(actual.result).feeds(result);
    }
    also(actual.result, declared.result);
  }

  /** Runs to a fixed point. Inner conversions go first, so that an array of something counted needs no mark itself. */
  settle(): void {
    const counted = this.#counted;
    for (let changed = true; changed;) {
      changed = false;
      for (let index = this.marks.length - 1; index >= 0; index--) {
        const [cell, target] = this.marks[index];
        const missing = cell.bits & HIDDEN & ~counted.bits(target);
        if (missing === 0) continue;
        cell.feeds(counted.mark(target), missing);
        if (missing & ~counted.bits(target)) cell.feeds(counted.input(target), missing);
        changed = true;
      }
    }
  }

  /** Whether a value of this type may itself be a library object. The collector could never free one of those. */
  hidesHandle(type: TypeInfo): boolean {
    if (this.#hiding === undefined) {
      const sources = new Set(
        [...this.#known.keys()].filter((source) => this.#notebook.handleOf(source) !== undefined),
      );
      this.#hiding = new Set();
      for (const source of sources) {
        for (const target of this.#known.get(source)?.keys() ?? []) {
          if (target.shape !== "object" || target.declared?.origin.kind === "outside" || sources.has(target)) continue;
          this.#hiding.add(target);
          sources.add(target);
        }
      }
    }
    return this.#hiding.has(type) || (type.shape === "union" && type.parts.some((part) => this.#hiding!.has(part)));
  }

  /** The first conversion inside this one that loses track of a counted value. */
  lossIn(conversion: Conversion, seen = new Set<Conversion>()): Conversion | undefined {
    if (seen.has(conversion)) return undefined;
    seen.add(conversion);
    if (conversion.hiddenMethod !== undefined) return conversion;
    const bits = this.#counted.bits(conversion.source);
    if (isOpaque(conversion.target) && conversion.source.shape !== "unknown") {
      if (bits & EXPOSES || (bits & COUNTED && this.#counted.bits(conversion.target) === 0)) return conversion;
    }
    for (const inner of conversion.inner) {
      const loss = this.lossIn(inner, seen);
      if (loss !== undefined) return loss;
    }
    return undefined;
  }
}
