// The checker's types, described once each and in batches, in the terms that classification needs.
import { resolve } from "node:path";
import type { Node } from "typescript/ast";
import type * as api from "typescript/sync";
import { ObjectFlags, SymbolFlags, TypeFlags } from "typescript/sync";
import { Answers } from "./answers.ts";
import { batch, type Request } from "./batch.ts";
import { Declared } from "./declared.ts";
import { Origins } from "./origins.ts";
import { counterpartOf } from "./outline.ts";
import type { OpenProgram } from "./program.ts";
import { SignatureInfo } from "./signature.ts";

export type { Declared, SignatureInfo };

export interface Member {
  declared: Declared;
  type: TypeInfo;
}

export type TypeForm = "primitive" | "any" | "unknown" | "union" | "intersection" | "parameter" | "object";

export class TypeInfo {
  /** Only this folder uses these two. */
  readonly type: api.Type;
  readonly table: TypeTable;
  readonly shape: TypeForm;
  readonly depth: number;
  declared: Declared | undefined;
  alias: Declared | undefined;
  /** A union's members, a generic's arguments, or a parameter's constraint. */
  parts: TypeInfo[] = [];
  /** The generic that it instantiates. */
  target: TypeInfo | undefined;
  bases: TypeInfo[] = [];
  /** The types of its data properties and index signatures, where it is worth looking. */
  fields: TypeInfo[] = [];
  index: TypeInfo[] = [];
  isTuple = false;
  /** A `this` type, which stands for its class. */
  isThis = false;

  constructor(table: TypeTable, type: api.Type, depth: number) {
    this.table = table;
    this.type = type;
    this.shape = shapeOf(type);
    this.depth = depth;
  }

  /** `number`, `void` and their like have a name, and a literal or an enum has none. */
  get primitiveName(): string | undefined {
    if (this.type.flags & TypeFlags.Boolean) return "boolean";
    return this.type.isIntrinsicType() ? this.type.intrinsicName : undefined;
  }

  /** Whether this is the instance type that a class or an interface declares, and not the class itself. */
  get isClassOrInterface(): boolean {
    return this.type.isClassOrInterface();
  }

  /** As `isClassOrInterface`, but also true of an instantiation of a generic one. */
  get isInstance(): boolean {
    return this.type.isClassOrInterface() || this.type.isTypeReference();
  }

  get isMapped(): boolean {
    return this.type.isMappedType();
  }

  propertyNames(): string[] {
    const type = this.shape === "object" && this.type.isObjectType() ? this.type : this.type.getApparentType();
    return type.getProperties().map(({ name }) => name);
  }

  /** `undefined`, `null` or `never`. */
  get isEmpty(): boolean {
    return (this.type.flags & (TypeFlags.Undefined | TypeFlags.Null | TypeFlags.Never)) !== 0;
  }
}

const DEFERRED = TypeFlags.TypeParameter | TypeFlags.IndexedAccess | TypeFlags.Conditional | TypeFlags.Substitution;

function shapeOf({ flags }: api.Type): TypeForm {
  if (flags & TypeFlags.Any) return "any";
  if (flags & TypeFlags.Unknown) return "unknown";
  if (flags & (TypeFlags.Boolean | TypeFlags.EnumLike)) return "primitive";
  if (flags & TypeFlags.Union) return "union";
  if (flags & TypeFlags.Intersection) return "intersection";
  if (flags & DEFERRED) return "parameter";
  return flags & (TypeFlags.Object | TypeFlags.NonPrimitive) ? "object" : "primitive";
}

/** How many properties deep to look. Recursive aliases have no end, and other people's types can be vast. */
const DEPTH = { own: 24, outside: 4 };
const NO_FIELDS = SymbolFlags.Function | SymbolFlags.Method | SymbolFlags.Module | SymbolFlags.Enum;
const NOT_DATA = SymbolFlags.Method | SymbolFlags.Function | SymbolFlags.Class | SymbolFlags.Prototype;

/** The types of one checker. Each update of the program brings a new one. */
export class TypeTable {
  readonly origins: Origins;
  readonly project: api.Project;
  readonly answers: Answers;
  readonly api: api.API;
  readonly #program: OpenProgram;
  readonly #checker: api.Checker;
  readonly #ids = new Map<string, Record<number, object>>();
  readonly #types = new Map<number, TypeInfo>();
  readonly #declared = new Map<api.Symbol, Declared>();
  readonly #members = new Map<TypeInfo, Map<string, Member>>();
  readonly #signatures = new Map<api.Signature, SignatureInfo>();
  readonly #callable = new Map<TypeInfo, SignatureInfo[]>();
  readonly #single = new Map<TypeInfo, Map<string, Member | undefined>>();
  #waiting: TypeInfo[] = [];

  constructor(program: OpenProgram) {
    this.api = program.typescript.api;
    this.#program = program;
    this.project = program.project;
    this.answers = new Answers(program.project.checker);
    this.#checker = program.project.checker;
    this.origins = new Origins(program);
  }

  /** The entry for a type, which is filled in by the next `describeAll`. */
  intern(type: api.Type, depth = 0): TypeInfo {
    let info = this.#types.get(type.id);
    if (info === undefined) {
      this.#types.set(type.id, (info = new TypeInfo(this, type, depth)));
      if (info.shape !== "primitive") this.#waiting.push(info);
    }
    return info;
  }

  described(type: api.Type): TypeInfo {
    const info = this.intern(type);
    this.describeAll();
    return info;
  }

  batch<T>(requests: Request<T>[]): T[] {
    return batch(this.api, requests);
  }

  describeAll(): void {
    while (this.#waiting.length > 0) {
      const wave = this.#waiting;
      this.#waiting = [];
      this.batch(wave.map((info) => this.#describe(info)));
    }
  }

  *#describe(info: TypeInfo): Request<void> {
    const { type } = info;
    const all = (types: readonly (api.Type | undefined)[], step = 0): TypeInfo[] =>
      types.filter((each) => each !== undefined).map((each) => this.intern(each, info.depth + step));
    if (info.shape === "any" || info.shape === "unknown") return;
    info.alias = this.declared(yield* type.getAliasSymbol.gen());
    if (type.isUnionType() || type.isIntersectionType()) info.parts = all(yield* type.getTypes.gen());
    else if (type.isTypeParameter()) {
      info.isThis = type.isThisType === true;
      info.parts = all([yield* type.getConstraint.gen()]);
    } else if (type.isIndexedAccessType()) info.parts = all([yield* type.getObjectType.gen()]);
    else if (type.isSubstitutionType()) info.parts = all([yield* type.getBaseType.gen()]);
    else if (type.isConditionalType())
      info.parts = all([yield* type.getCheckType.gen(), ...(yield* type.getAliasTypeArguments.gen())]);
    if (!type.isObjectType()) return;

    const symbol = yield* type.getSymbol.gen();
    const declared = (info.declared = this.declared(symbol));
    const standard = declared === undefined || declared.origin.package === "standard";
    if (type.isTypeReference()) {
      const target = yield* type.getTarget.gen();
      info.isTuple = (target.objectFlags & ObjectFlags.Tuple) !== 0;
      if (info.depth <= DEPTH.own)
        info.parts = all(yield* this.#checker.getTypeArguments.gen(type), 1).filter((part) => part.type !== type);
      if (target.id !== type.id) return void (info.target = this.intern(target, info.depth));
      if (info.isTuple) return;
    }
    const named = type.isClassOrInterface();
    if (named && !standard) info.bases = all((yield* type.getBaseTypes.gen()) ?? []);
    const mapped = (type.objectFlags & ObjectFlags.Mapped) !== 0;
    if (mapped)
      info.parts = all(yield* type.getAliasTypeArguments.gen(), 1).filter((part) => part.shape === "parameter");

    const own = declared === undefined || declared.origin.kind !== "outside";
    if (info.depth > (own || mapped ? DEPTH.own : DEPTH.outside) || (symbol?.flags ?? 0) & NO_FIELDS) return;
    // The fields of a class's constructor, another package's instance or a platform object are not followed.
    if ((symbol?.flags ?? 0) & SymbolFlags.Class && !(named && own)) return;
    if (!own && standard && !mapped && !(type.objectFlags & ObjectFlags.Instantiated)) return;
    const properties = (yield* type.getProperties.gen()).filter((each) => !(each.flags & NOT_DATA));
    if (properties.length > 0) info.fields = all(yield* this.answers.requestTypesOf(properties), 1);
    info.index = all(
      (yield* type.getIndexInfos.gen()).map((each) => each.valueType),
      1,
    );
  }

  declared(symbol: api.Symbol | undefined): Declared | undefined {
    if (symbol === undefined) return undefined;
    let declared = this.#declared.get(symbol);
    if (declared === undefined) this.#declared.set(symbol, (declared = new Declared(symbol, this)));
    return declared;
  }

  /** One object for each declaration. */
  idOf({ path, index }: api.NodeHandle): object {
    if (!this.#ids.has(path)) this.#ids.set(path, {});
    return (this.#ids.get(path)![index] ??= {});
  }

  /** A declaration as it is now. Its file may have been edited since, in a way that left its outline. */
  current(node: Node): Node {
    if (this.project === this.#program.project) return node;
    const source = node.getSourceFile();
    const now = this.#program.sourceAt(resolve(source.fileName)) ?? source;
    return (now !== source && counterpartOf(node, now)) || node;
  }

  /** Every property, methods included. */
  members(info: TypeInfo): Map<string, Member> {
    let members = this.#members.get(info);
    if (members === undefined) {
      const symbols = info.type.getProperties();
      const types = this.answers.typesOf(symbols);
      const member = (symbol: api.Symbol, index: number): Member => ({
        declared: this.declared(symbol)!,
        type: this.intern(types[index], info.depth + 1),
      });
      this.#members.set(
        info,
        (members = new Map(symbols.map((symbol, index) => [symbol.name, member(symbol, index)]))),
      );
      this.describeAll();
    }
    return members;
  }

  member(info: TypeInfo, name: string): Member | undefined {
    if (info.shape === "primitive" || info.shape === "any" || info.shape === "unknown") return undefined;
    if (info.shape === "union") return info.parts.map((part) => this.member(part, name)).find(Boolean);
    if (this.#members.has(info)) return this.#members.get(info)!.get(name);
    if (!this.#single.has(info)) this.#single.set(info, new Map());
    const known = this.#single.get(info)!;
    if (!known.has(name)) known.set(name, this.#fetchMember(info, name));
    return known.get(name);
  }

  #fetchMember(info: TypeInfo, name: string): Member | undefined {
    const symbol = info.type.getApparentType().getProperty(name);
    if (symbol === undefined) return undefined;
    const type = this.described(this.answers.typesOf([symbol])[0]);
    return { declared: this.declared(symbol)!, type };
  }

  /** Its call signatures, or else its construct signatures. */
  signatures(info: TypeInfo): SignatureInfo[] {
    let list = this.#callable.get(info);
    if (list === undefined) {
      if (info.shape !== "object") list = info.parts.flatMap((part) => this.signatures(part));
      // One question about a generic, such as `Array`, settles it for all of its instantiations.
      else if (info.target !== undefined && this.signatures(info.target).length === 0) list = [];
      else {
        list = this.answers.signaturesOf(info.type).map((each) => this.signature(each));
        this.describeAll();
      }
      this.#callable.set(info, list);
    }
    return list;
  }

  signature(signature: api.Signature): SignatureInfo {
    let info = this.#signatures.get(signature);
    if (info === undefined) this.#signatures.set(signature, (info = new SignatureInfo(signature, this)));
    return info;
  }

  text(info: TypeInfo): string {
    return this.#checker.typeToString(info.type);
  }
}
