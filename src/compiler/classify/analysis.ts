// What the classify pass has found, project-wide, and the questions that later passes ask about it.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { MemberNote } from "../../notes/define.ts";
import {
  branchesOf,
  type CallNode,
  type ClassNode,
  type FunctionNode,
  isAccess,
  isCall,
  isCallee,
  isClass,
  isFunction,
  isTarget,
  keyOf,
  memberName,
  rewrap,
} from "../syntax.ts";
import { unresolvedImports } from "../types/imports.ts";
import { NodeMap } from "../types/node-map.ts";
import type { OpenProgram } from "../types/program.ts";
import type { Types } from "../types/queries.ts";
import type { Declared, TypeInfo } from "../types/table.ts";
import { Conversions } from "./conversions.ts";
import { Cell, COUNTED, type Countedness, EXPOSES, HIDDEN, PRECISE, type Seed } from "./counted.ts";
import { typesOf } from "./erasure.ts";
import type { Escape } from "./escapes.ts";
import { Members, type Noted } from "./members.ts";
import type { Handle, Notebook } from "./notebook.ts";
import { type Qualifier, Qualifiers } from "./qualifiers.ts";
import type { Binding, FileScopes, Unit } from "./scopes.ts";
import type { Views } from "./views.ts";

/** Some of a project's files, with what an earlier analysis found in the others. */
export interface Part {
  sources: readonly ts.SourceFile[];
  found: boolean;
  consumes: ReadonlyMap<Node, Set<number>>;
  seed: Seed;
}

/** The files' variables and types, from which an analysis starts. */
export type Typed = Pick<Analysis, "types" | "notebook" | "counted" | "files">;

/** Thrown where the analysis of a part cannot stand in for that of the whole. */
export class WholeProjectNeeded extends Error {}

/** Anything here that one file can change for another must be a cell, or be known to `incremental/facts.ts`. */
export class Analysis {
  readonly types: Types;
  readonly notebook: Notebook;
  readonly counted: Countedness;
  readonly conversions: Conversions;
  readonly members: Members;
  readonly files: ReadonlyMap<ts.SourceFile, FileScopes>;
  /** The types that a literal or a `new` is headed for, which may be counted where its own is not. */
  readonly destinations = new Map<Node, TypeInfo[]>();
  /** The `[]` of each array whose type is taken from what is later put in it. */
  readonly evolving = new Map<Node, Binding>();
  /** What each conversion that loses track of a counted value comes to. */
  readonly escapes = new Map<Node, Escape>();
  readonly views: Views = { expressions: new Set(), bindings: new Set(), escapes: new Map() };
  /** For each function, the parameters that reach a call which moves them. */
  readonly consumes: Map<Node, Set<number>>;
  /** Values given to a type that disagrees on what one of their functions consumes, with that function's name. */
  readonly hiddenConsumers = new Map<Node, { name: string; target: string }>();
  /** The `via` entry points that some call with a counted operand uses, with the paths of those calls. */
  readonly used = new Map<string, Set<string>>();
  /** Casts to a type parameter, whose operand is really one of that parameter's arguments. */
  readonly casts: [Node, TypeInfo][] = [];
  /** Calls of a method of `any` inside a generic, with the type parameter that stands for that `any`. */
  readonly untypedCalls = new Map<Node, TypeInfo>();
  /** The files that look into another's variables, and those others. */
  readonly entangled = new Set<ts.SourceFile>();
  /** The file being worked on, in the steps that can stray into another. */
  current: ts.SourceFile | undefined;
  /** For each file, the specifiers that lead nowhere. */
  readonly unresolvedImports: ReadonlyMap<ts.SourceFile, Node[]>;
  /** Whether any file imports from tsarc, or from a package that has counted types. */
  readonly importsCounted: boolean;
  /** The names of the project's getters and setters. */
  readonly accessorNames = new Set<string>();
  /** Whether any file imports from tsarc, as one that uses a qualifier must. */
  readonly usesQualifiers: boolean;
  readonly qualifiers: Qualifiers;
  /** Whether any file has a `@consumes` tag. */
  readonly tagsConsumes: boolean;
  /** The `unknown` variables that only bridge casts fill. Each is a `void *`. */
  readonly bridged = new Set<Binding>();
  readonly #isPart: boolean;
  readonly #bindings = new Map<Binding, Cell>();
  readonly #reads = new NodeMap<Noted | null>();

  constructor(program: OpenProgram, { types, notebook, counted, files }: Typed, part?: Part) {
    const { sources } = part ?? program;
    this.#isPart = part !== undefined;
    this.consumes = new Map(part?.consumes);
    this.types = types;
    this.notebook = notebook;
    this.counted = counted;
    this.files = files;
    this.conversions = new Conversions(types, counted, notebook);
    this.members = new Members(types, notebook);
    const imported = new Set(program.sources.flatMap((source) => source.imports.map((name) => keyOf(name))));
    this.usesQualifiers = imported.has("tsarc");
    this.importsCounted =
      this.usesQualifiers ||
      [...imported].some((name) => notebook.packageOf({ origin: { kind: "outside", package: name } })?.handles.size);
    this.qualifiers = new Qualifiers(types, notebook, this.usesQualifiers ? sources : []);
    this.unresolvedImports = unresolvedImports(program, sources);
    this.tagsConsumes = program.sources.some(({ text }) => text.includes("@consumes"));
  }

  /** Whether the node calls the function that tsarc exports as `name`. */
  isCallOf(name: string, node: Node): boolean {
    const noted = ts.isCallExpression(node) ? this.notedAt(node) : undefined;
    return noted?.notes.name === "tsarc" && noted.name.split(".").at(-1) === name;
  }

  /** The qualifier that a literal's field has in the type that the literal is made for. */
  literalQualifier(literal: Node, key: string | undefined): Qualifier | undefined {
    if (!this.usesQualifiers || key === undefined) return undefined;
    const targets = this.destinations.get(literal) ?? [];
    return targets.map((type) => this.qualifiers.ofDeclared(this.types.member(type, key)?.declared)).find(Boolean);
  }

  fileOf(node: Node): FileScopes {
    return this.#scopesAround(node)!;
  }

  #scopesAround(node: Node): FileScopes | undefined {
    const source = node.getSourceFile();
    if (source !== this.current && this.current !== undefined) this.entangled.add(source).add(this.current);
    const file = this.files.get(source);
    if (file === undefined && this.#isPart && source !== this.current) throw new WholeProjectNeeded();
    return file;
  }

  bindingOf(node: Node): Binding | undefined {
    return this.#scopesAround(node)?.bindings.get(node);
  }

  /** A variable can be counted where its type is not: an implicit `any`, a view. */
  cellOf(binding: Binding): Cell {
    let cell = this.#bindings.get(binding);
    if (cell === undefined) {
      this.#bindings.set(binding, (cell = new Cell()));
      const type = this.types.typeOf(binding.node);
      // The type at a class's name is that of its instances.
      if (isClass(binding.declaration)) this.counted.constructorOf(this.instanceOf(binding.declaration)).feeds(cell);
      else if (type !== undefined && type.shape !== "primitive") this.counted.cell(type).feeds(cell, HIDDEN | EXPOSES);
      // The rest of a tuple may be typed `[]`, and yet be filled under a wider type.
      const element = binding.node.parent;
      const isEmptyRest =
        type?.isTuple && type.parts.length === 0 && ts.isBindingElement(element) && element.dotDotDotToken;
      const whole = isEmptyRest ? this.types.typeOf(element.parent) : undefined;
      if (whole !== undefined) this.counted.cell(whole).feeds(cell);
    }
    return cell;
  }

  /** The type of a class's instances. */
  instanceOf(node: ClassNode): TypeInfo {
    const type = this.types.typeOfAny(node);
    const instance = type.type.isClassOrInterface() ? type : (this.types.signatures(type).at(0)?.result ?? type);
    // A mixin's instances are an intersection with those of its base.
    return instance.shape === "intersection"
      ? (instance.parts.find((part) => part.declared?.id === type.parts[0]?.declared?.id) ?? instance.parts[0])
      : instance;
  }

  /** The facts about an expression's value. */
  bitsOf(node: Node): number {
    let bits = this.#ownBits(node);
    if (bits !== undefined) return bits;
    bits = 0;
    // A row of fallbacks is a deep tree.
    for (const pending = branchesOf(node) ?? []; pending.length > 0;) {
      const branch = pending.pop()!;
      const own = this.#ownBits(branch);
      if (own === undefined) pending.push(...(branchesOf(branch) ?? []));
      else bits |= own;
    }
    return bits;
  }

  /** Nothing, if they are those of the operands whose value it may take. */
  #ownBits(node: Node): number | undefined {
    const type = this.types.typeOf(node);
    if (type === undefined || type.shape === "primitive") return 0;
    // The checker gives a base class's name the type of its instances.
    const base = node.parent.kind === K.ExpressionWithTypeArguments && type.type.isTypeReference();
    if (base) return this.counted.constructorOf(type).bits;
    if (this.views.expressions.has(node)) return HIDDEN;
    let bits = this.counted.bits(type);
    if (node.kind === K.Identifier || node.kind === K.ThisKeyword || node.kind === K.SuperKeyword) {
      const binding = this.bindingOf(node);
      return binding === undefined || (bits !== 0 && type.shape !== "any") ? bits : bits | this.cellOf(binding).bits;
    }
    if (this.evolving.has(node)) return this.cellOf(this.evolving.get(node)!).bits;
    const corrected = this.correctedResult(node);
    if (corrected !== undefined)
      return corrected === null ? 0 : COUNTED | EXPOSES | (corrected.note.plain ? 0 : PRECISE);
    for (const destination of this.destinations.get(node) ?? []) bits |= this.counted.bits(destination) & HIDDEN;
    return bits === 0 ? undefined : bits;
  }

  isCounted(node: Node): boolean {
    return (this.bitsOf(node) & COUNTED) !== 0;
  }

  /** What a note says that a member gives, against its declaration: a handle, or `null` for none. */
  correctedResult(node: Node): Handle | null | undefined {
    const noted = this.notedAt(node);
    const name = noted?.note.resultType;
    return typeof name === "string" ? noted!.notes.handles.get(name) : name;
  }

  /** The note that decides a call or a property read. */
  notedAt(node: Node): Noted | undefined {
    if (isCall(node)) {
      const callee = this.members.callee(node);
      return callee.kind === "noted" ? callee : undefined;
    }
    if (!isAccess(node)) return undefined;
    if (!this.#reads.has(node)) {
      const isRead = this.types.typeOf(node)?.shape !== "primitive" && !isCallee(node) && !isTarget(node);
      const declared = isRead ? this.members.declaredAt(node) : undefined;
      const isData = declared !== undefined && !declared.isMethod && !declared.isStandalone;
      this.#reads.set(node, (isData ? this.members.noteAt("read", node) : undefined) ?? null);
    }
    return this.#reads.get(node) ?? undefined;
  }

  /** The note of a library's function that is used as a value, and not called on the spot. */
  lentFunction(node: Node): Noted | undefined {
    const declared = this.types.typeOf(node)?.declared;
    if (declared?.isMethod !== true || (!isAccess(node) && node.kind !== K.Identifier)) return undefined;
    const notes = this.notebook.packageOf(declared);
    if (notes === undefined || !this.notebook.hasDefaults(notes) || isCallee(node) || isTarget(node)) return undefined;
    if (isAccess(node.parent) && !/^(call|apply|bind)$/.test(memberName(node.parent) ?? "")) return undefined;
    const name = ts.isIdentifier(node) ? node.text : (memberName(node as ts.PropertyAccessExpression) ?? "");
    return (
      this.members.noteAt("call", node) ?? {
        kind: "noted",
        name,
        notes,
        note: { result: "owned", ...notes.defaults.call, ...this.notebook.find(notes, [name]) },
      }
    );
  }

  /** What a library's class makes, if it is used as a value: it may be constructed through any type. */
  lentClass(node: Node): Handle | undefined {
    const type = this.types.typeOf(node);
    if (type?.declared?.origin.kind !== "outside" || type.declared.isMethod) return undefined;
    const { parent } = rewrap(node);
    const tested = ts.isBinaryExpression(parent) && parent.operatorToken.kind === K.InstanceOfKeyword;
    if (tested || isAccess(parent) || parent.kind === K.ExpressionWithTypeArguments) return undefined;
    if (isCallee(node) || isTarget(node) || !this.notebook.packageOf(type.declared)?.handles.size) return undefined;
    const made = this.notebook.handleOf(type) === undefined ? this.types.signatures(type).at(0)?.result : undefined;
    return made && this.notebook.handleOf(made);
  }

  /** What kind of manual memory management a call or a property read is, if it is any. */
  manualUse(node: Node): MemberNote["manual"] {
    return this.notedAt(node)?.note.manual;
  }

  /** Whether the variable may hold a counted value. */
  holds(binding: Binding): boolean {
    return (this.cellOf(binding).bits & COUNTED) !== 0;
  }

  qualifier(binding: Binding): Qualifier | undefined {
    const { declaration } = binding;
    if (this.bridged.has(binding)) return "Unretained";
    const isNamed = (declaration as { name?: Node }).name === binding.node && !isFunction(declaration);
    return isNamed ? this.qualifiers.of(declaration) : undefined;
  }

  /** Whether the variable owns its value. */
  owns(binding: Binding): boolean {
    const qualifier = this.holds(binding) ? this.qualifier(binding) : "Unretained";
    return qualifier === undefined || qualifier === "Strong" || qualifier === "Copy";
  }

  /** Whether closures share the variable through a box. */
  isBoxed(binding: Binding): boolean {
    return binding.captured && (binding.reassigned || binding.capturedEarly) && this.owns(binding);
  }

  /** Whether a unit takes a weak, unretained or bridged reference, through which it could see an early release. */
  takesUnownedReference(node: Node): boolean {
    if (!this.usesQualifiers) return false;
    const { units, bindings } = this.fileOf(node);
    return units.get(node)!.typed.some((each) => {
      const binding = bindings.get(each);
      const qualifiers = ts.isObjectLiteralExpression(each)
        ? each.properties.map((property) =>
            this.literalQualifier(each, ts.isSpreadAssignment(property) ? undefined : keyOf(property.name)),
          )
        : [
            binding
              ? this.qualifier(binding)
              : isAccess(each) && isTarget(each) && this.qualifiers.ofDeclared(this.members.declaredAt(each)),
          ];
      const noted = isCall(each) ? this.notedAt(each) : undefined;
      return (
        qualifiers.includes("Weak") ||
        qualifiers.includes("Unretained") ||
        (noted?.notes.name === "tsarc" && /bridge|weak/.test(noted.name))
      );
    });
  }

  capturesOf(unit: Unit): Binding[] {
    return [...unit.captures].filter((binding) => this.owns(binding));
  }

  /** Whether a function takes part in the return hand-off. */
  returnsCounted(node: FunctionNode): boolean {
    if (node.kind === K.Constructor || node.kind === K.SetAccessor) return false;
    return (this.counted.bits(this.types.signatureOf(node).result) & COUNTED) !== 0;
  }

  /** The facts about what a call leaves to be claimed, which a `void` result can hide. */
  resultOf(call: CallNode, callee: Node): number {
    const bits = this.bitsOf(call);
    return bits !== 0 || this.members.callee(call).kind !== "project"
      ? bits
      : this.counted.resultsOf(this.types.typeOf(callee));
  }

  /** Whether it is the type of a function that takes or gives a Managed or library object. */
  showsHandles(type: TypeInfo | undefined): boolean {
    if (type === undefined || type.shape === "primitive" || type.target !== undefined) return false;
    return this.types
      .signatures(type)
      .flatMap(typesOf)
      .some((each) => this.counted.bits(each) & EXPOSES);
  }

  get throwsCounted(): boolean {
    return this.counted.thrown.bits !== 0;
  }

  /** Whether reading the property may run a compiled getter. */
  mayBeGetter(declared: Declared | undefined): boolean {
    if (declared === undefined) return false;
    const defined = [declared.name, "*"].some((name) => this.counted.named("defines", name).bits !== 0);
    return defined || this.conversions.getter(declared).bits !== 0 || this.isAccessor(declared);
  }

  /** Whether it is a `get` or `set` of the project's. An `accessor` field is stored as any other is. */
  isAccessor(declared: Declared | undefined): boolean {
    return (
      declared?.isAccessor === true &&
      declared.origin.kind !== "outside" &&
      !declared.nodes().some(ts.isPropertyDeclaration)
    );
  }

  /** Whether reading the properties of a value of this type may run a compiled getter that gives something counted. */
  hasGetters(type: TypeInfo | undefined): boolean {
    if (type === undefined || (this.counted.bits(type) & COUNTED) === 0) return false;
    if (type.type.isTypeParameter() && this.counted.cell(`getters ${this.counted.idOf(type)}`).bits !== 0) return true;
    if (type.shape !== "object") return type.parts.some((part) => this.hasGetters(part));
    if (type.declared?.origin.kind !== "compiled" && !type.type.isMappedType()) return false;
    return [...this.types.members(type).values()].some(
      (member) => this.counted.bits(member.type) !== 0 && this.mayBeGetter(member.declared),
    );
  }
}
