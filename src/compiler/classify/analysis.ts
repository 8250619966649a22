// What the classify pass has found, project-wide, and the questions that later passes ask about it.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { ProjectOptions } from "../api.ts";
import * as syntax from "../syntax.ts";
import { NodeMap } from "../types/node-map.ts";
import type { OpenProgram } from "../types/program.ts";
import type { Types } from "../types/queries.ts";
import type { Declared } from "../types/table.ts";
import { type Callee, isTrue, resolveCallee } from "./callees.ts";
import { COUNTED, OPAQUE } from "./flow/flags.ts";
import type { Shape } from "./flow/shape.ts";
import { Modules, type Resolve } from "./flow/modules.ts";
import { Places } from "./flow/places.ts";
import { findLibraries, packageNameOf } from "./libraries.ts";
import { type Members, nameOf, type Noted } from "./members.ts";
import type { Notebook, Package } from "./notebook.ts";
import { Overwrites } from "./overwrites.ts";
import { type Qualifier, Qualifiers } from "./qualifiers.ts";
import type { Binding, FileScopes, Unit } from "./scopes.ts";
import { isHeldToType } from "./silenced.ts";
import { alternativesOf, isPrimitive, type TypeFacts } from "./type-facts.ts";
import type { Typing } from "./typing.ts";

export class Analysis {
  readonly typing: Typing;
  readonly types: Types;
  readonly notebook: Notebook;
  readonly facts: TypeFacts;
  readonly members: Members;
  readonly qualifiers: Qualifiers;
  readonly places: Places;
  readonly modules: Modules;
  readonly resolve: Resolve;
  /** All of the project's files, and those of them that are not manual. */
  readonly scopes: ReadonlyMap<ts.SourceFile, FileScopes>;
  readonly files: ReadonlyMap<ts.SourceFile, FileScopes>;
  /** The packages with counted types that the project may meet. */
  readonly libraries: Package[];
  /** Whether any file imports from tsarc, as one that uses a qualifier must. */
  readonly usesQualifiers: boolean;
  /** Whether any file has a `@consumes` tag. */
  readonly tagsConsumes: boolean;
  readonly hasPlainBodies: boolean;
  /** The files that something counted may reach. The graph has no others, and they are left as they are. */
  readonly near: ReadonlySet<ts.SourceFile>;
  /** The names of the project's getters and setters. */
  readonly accessorNames = new Set<string>();
  /** The accessor names that `defineProperty` gives to some object. */
  readonly definedAccessors = new Set<string>();
  /** The fields that have decorators, by name. */
  readonly decoratedFields = new Map<string | undefined, ts.PropertyDeclaration[]>();
  /** For each function, the parameters that always reach a call which moves them. */
  readonly consumes = new Map<Node, Set<number>>();
  /** The `unknown` variables that only bridge casts fill. Each is a `void *`. */
  readonly bridged = new Set<Binding>();
  /** The helpers' functions that have plain bodies, and the classes whose methods those are. */
  readonly plainHelpers = new Set<Node>();
  /** The calls of those functions that need them to count, and so announce themselves whatever their results are. */
  readonly countingCalls = new Set<Node>();
  /** The untyped reads that are taken to give numbers. Any object that one gives escapes. */
  numbers: ReadonlySet<Node> = new Set();
  readonly #callees = new NodeMap<Callee>();
  readonly #readings = new Map<Node, Node[]>();
  readonly #askedEntryPoints = new Set<string>();
  #publicFiles: Set<ts.SourceFile> | undefined;
  #used: Set<unknown> | undefined;
  #overwrites: Overwrites | undefined;

  constructor(program: OpenProgram, typing: Typing, options: ProjectOptions) {
    const { sources } = program;
    const { types, notebook } = (this.typing = typing);
    const files = typing.scopesOf(sources);
    this.types = types;
    this.notebook = notebook;
    this.facts = typing.facts;
    this.members = typing.members;
    this.scopes = new Map(files.map((file) => [file.source, file]));
    this.files = new Map([...this.scopes].filter(([source]) => !syntax.isManualFile(source)));
    this.usesQualifiers = sources.some(({ imports }) => imports.some((name) => syntax.keyOf(name) === "tsarc"));
    this.hasPlainBodies = options.plainBodies === true;
    this.tagsConsumes = sources.some(({ text }) => text.includes("@consumes"));
    this.qualifiers = new Qualifiers(types, notebook, this.usesQualifiers ? sources : []);
    this.resolve = resolverOf(program, this);
    [this.libraries, this.near] = findLibraries(typing, this.resolve, files, options);
    this.places = new Places(types, this.facts, this.scopes, {
      isOpen: options.open === true,
      countsBytes: options.open === true || this.libraries.some(givesViews) || sources.some(extendsBytes),
    });
    this.modules = new Modules(this.places, notebook, this.resolve);
    for (const node of files.flatMap(({ units }) => [...units.keys()])) {
      if (ts.isAccessorDeclaration(node)) this.accessorNames.add(syntax.keyOf(node.name) ?? "");
      else if (ts.isPropertyDeclaration(node) && syntax.hasModifier(node, K.Decorator))
        this.decoratedFields.set(syntax.keyOf(node.name), [
          ...(this.decoratedFields.get(syntax.keyOf(node.name)) ?? []),
          node,
        ]);
    }
    for (const name of files.flatMap(({ calls }) => calls.flatMap(accessorDefinedBy))) {
      this.accessorNames.add(name);
      this.definedAccessors.add(name);
    }
  }

  /** Whether `other` has the same facts about the whole project. If not, an edit has every file compiled again. */
  agreesOnProject(other: Analysis): boolean {
    const textOf = (analysis: Analysis): string => {
      const flags = [analysis.usesQualifiers, analysis.tagsConsumes, analysis.hasConventions, analysis.throwsCounted];
      const used = [...this.#askedEntryPoints].map((via) => analysis.usesEntryPoint(via));
      const near = [...analysis.near].map(({ fileName }) => fileName);
      const sets = [analysis.accessorNames, analysis.definedAccessors, near].map((names) => [...names].sort());
      return JSON.stringify([flags, used, analysis.libraries.map(({ name }) => name), sets]);
    };
    return textOf(this) === textOf(other);
  }

  fileOf(node: Node): FileScopes {
    return this.places.fileOf(node);
  }

  /** Whether the checker's type for the node can be believed where it says that the value is a primitive. */
  isHeldToType(node: Node): boolean {
    return isHeldToType(this.fileOf(node), node);
  }

  bindingOf(node: Node): Binding | undefined {
    return this.scopes.get(node.getSourceFile())?.bindings.get(node);
  }

  /** The flow graph's flags for an expression's value. */
  bitsOf(node: Node): number {
    const bits = this.places.of(node)?.bits ?? 0;
    // A variable has one place, and its uses may be narrowed.
    return bits & COUNTED &&
      isPrimitive(this.types.typeOf(syntax.unwrap(node))) &&
      this.isHeldToType(node) &&
      !syntax.isTarget(node)
      ? 0
      : bits;
  }

  isCounted(node: Node): boolean {
    return (this.bitsOf(node) & COUNTED) !== 0;
  }

  /** Whether the value may have been made by code that the graph does not show. */
  isOpaque(node: Node): boolean {
    return (this.bitsOf(node) & OPAQUE) !== 0;
  }

  shapesOf(node: Node): Shape[] {
    return this.places.of(node)?.shapes ?? [];
  }

  calleeOf(call: syntax.CallNode): Callee {
    let callee = this.#callees.get(call);
    if (callee === undefined) this.#callees.set(call, (callee = resolveCallee(this, call)));
    return callee;
  }

  /** The note that decides a call or a property read, if the compiler can be sure of it. */
  notedAt(node: Node): Noted | undefined {
    if (syntax.isCall(node)) {
      const callee = this.calleeOf(node);
      return callee.kind === "noted" ? callee : undefined;
    }
    const noted = this.members.noteOfNode(node);
    return noted !== undefined && isTrue(this, noted, node as syntax.AccessNode) ? noted : undefined;
  }

  /** Whether the node calls the function that tsarc exports as `name`. */
  isCallOf(name: string, node: Node): boolean {
    const noted = this.usesQualifiers && ts.isCallExpression(node) ? this.members.noteOfNode(node) : undefined;
    return noted?.notes.name === "tsarc" && noted.name.split(".").at(-1) === name;
  }

  /** Whether the node is a bridge cast that keeps a value from escaping. */
  isBridge(node: Node): boolean {
    return this.isCallOf("bridge", node) || this.isCallOf("bridgeRetained", node);
  }

  /** Whether the value may be one of the project's functions that takes or gives something counted. */
  isCountingFunction(node: Node): boolean {
    return this.shapesOf(node).some((shape) => shape.bitsOf("traffic") & COUNTED);
  }

  /** Whether a call is given anything counted, or a callback that takes or gives something counted. */
  hasCountedOperand(call: syntax.CallNode): boolean {
    const callee = syntax.unwrap(syntax.calleeOf(call));
    const operands = syntax.argumentsOf(call).map((each) => (ts.isSpreadElement(each) ? each.expression : each));
    const receiver = syntax.isAccess(callee) && call.kind !== K.NewExpression ? callee.expression : undefined;
    // A class's own static method does not construct it by being called on it.
    const isStatic = (member: Node): boolean => syntax.isClass(member.parent) && syntax.isStatic(member);
    const { shapes = [], flags = OPAQUE } = (receiver && this.places.of(callee)) ?? {};
    const isOwn = !(flags & OPAQUE) && shapes.length === 1 && shapes[0].root.definitions.every(isStatic);
    if (receiver !== undefined && (!isOwn || this.isCounted(receiver))) operands.push(receiver);
    return operands.some((each) => this.isCounted(each) || this.isCountingFunction(each));
  }

  /** Whether some call with a counted operand may go through this entry point of the runtime. */
  usesEntryPoint(via: string): boolean {
    this.#askedEntryPoints.add(via);
    const viaOf = (callee: Callee): unknown =>
      (callee.kind === "noted" ? callee.note : this.members.noteByName(callee.name))?.via;
    const calls = (): syntax.CallNode[] => [...this.near].flatMap((source) => this.scopes.get(source)!.calls);
    this.#used ??= new Set(
      calls().flatMap((call) => (this.hasCountedOperand(call) ? [viaOf(this.calleeOf(call))] : [])),
    );
    return this.#used.has(via);
  }

  /** Whether iterating the value runs none of the program's code and makes no holders. */
  isArrayLike(node: Node): boolean {
    const isBuiltIn = ({ kind }: Shape): boolean => kind === "array" || kind === "set";
    if (!this.shapesOf(node).every(isBuiltIn)) return false;
    const parts = alternativesOf(this.types.typeOf(node));
    const isDeclared = parts.every(({ shape, isTuple, declared }) => {
      const name = declared?.origin.package === "standard" ? declared.name : "";
      return shape === "primitive" || isTuple || /^((Readonly)?(Array|Set)|\w+\d+\w*Array)$/.test(name);
    });
    return !this.isOpaque(node) || (parts.length > 0 && isDeclared && this.isHeldToType(node));
  }

  /** Whether what is read from `holder[key]`, or with no key from any element, lives as long as the holder. */
  isSteady(holder: Node, key: string | undefined): boolean {
    return (this.#overwrites ??= new Overwrites(this)).isSteady(holder, key);
  }

  /** Whether the project stores to a property of this name in an object that the graph cannot tell. */
  isReplaced(name: string): boolean {
    return (this.#overwrites ??= new Overwrites(this)).anywhere.has(name);
  }

  /** Whether reading the value's properties may run a compiled getter that gives something counted. */
  hasGetters(node: Node): boolean {
    return this.shapesOf(node).some((shape) => shape.bitsOf("getters") & COUNTED);
  }

  /** Whether the member is a `get` or `set` of the project's. An `accessor` field is stored as any other field is. */
  isAccessor(declared: Declared | undefined): boolean {
    return (
      declared?.isAccessor === true &&
      declared.origin.kind !== "outside" &&
      !declared.nodes().some(ts.isPropertyDeclaration)
    );
  }

  /** Whether a base class may return an object that exists already, as a singleton's does, for the class to fill again. */
  mayConstructAgain(node: syntax.ClassNode): boolean {
    const shapes = this.places.of(syntax.baseOf(node))?.shapes ?? [];
    return shapes.some((shape) => shape.bitsOf("result") & COUNTED);
  }

  /** Whether the project may read a class, or a constructor function, out of one of its instances. */
  isReadFromInstances(node: Node): boolean {
    return this.places.instances.get(node)?.shapes?.some((shape) => shape.bitsOf("classRead") !== 0) === true;
  }

  /** Whether a function takes part in the return hand-off. */
  returnsCounted(node: syntax.FunctionNode): boolean {
    if (node.kind === K.Constructor || node.kind === K.SetAccessor) return false;
    return this.plainHelpers.has(node) || ((this.places.results.get(node)?.bits ?? 0) & COUNTED) !== 0;
  }

  /** Whether the function may run as written, or the class's methods may. */
  mayRunPlain(node: Node): boolean {
    return this.hasPlainBodies || this.plainHelpers.has(node);
  }

  /** Whether a call takes part in the return hand-off. */
  announces(call: Node): boolean {
    return this.isCounted(call) || this.countingCalls.has(call);
  }

  /** The runtime's function that marks `node` as compiled. A function that meets nothing counted needs no mark. */
  markOf(node: syntax.FunctionNode): "gives" | "borrows" | undefined {
    if (this.returnsCounted(node)) return "gives";
    return this.places.shapes.get(node)!.bitsOf("traffic") & COUNTED ? "borrows" : undefined;
  }

  /** Whether the name, tags or file of one of the project's functions can change how it is called. */
  get hasConventions(): boolean {
    return this.usesQualifiers || this.tagsConsumes || this.files.size < this.scopes.size;
  }

  get throwsCounted(): boolean {
    return (this.places.graph.thrown.bits & COUNTED) !== 0;
  }

  /** Whether code outside the project can read what the file exports. */
  isPublic(source: ts.SourceFile): boolean {
    return (this.#publicFiles ??= this.modules.publicFiles()).has(source);
  }

  /** Whether code outside the project can read the variable. */
  isPublished({ exported, scope, node }: Binding): boolean {
    if (!exported || scope.parent === undefined) return exported && this.isPublic(node.getSourceFile());
    return this.shapesOf((scope.node.parent as ts.ModuleDeclaration).name).some(
      (shape) => shape.bitsOf("escaped") !== 0,
    );
  }

  variableBits(binding: Binding): number {
    return this.places.ofBinding(binding)?.bits ?? 0;
  }

  /** Whether the variable may hold a counted value. */
  holds(binding: Binding): boolean {
    return (this.variableBits(binding) & COUNTED) !== 0;
  }

  qualifier(binding: Binding): Qualifier | undefined {
    const { declaration } = binding;
    if (this.bridged.has(binding)) return "Unretained";
    const isNamed = (declaration as { name?: Node }).name === binding.node && !syntax.isFunction(declaration);
    return isNamed ? this.qualifiers.of(declaration) : undefined;
  }

  /** Whether the variable owns its value. An `unseen` variable does not: its value is GC-owned. */
  owns(binding: Binding): boolean {
    const qualifier = this.holds(binding) && !binding.unseen ? this.qualifier(binding) : "Unretained";
    return qualifier === undefined || qualifier === "Strong" || qualifier === "Copy";
  }

  /** Whether closures share the variable through a box. */
  isBoxed(binding: Binding): boolean {
    return binding.captured && (binding.reassigned || binding.capturedEarly) && this.owns(binding);
  }

  capturesOf(unit: Unit): Binding[] {
    return [...unit.captures].filter((binding) => this.owns(binding));
  }

  /** The expressions in which a unit reads a library's own count. */
  #readingsIn(unit: Node): Node[] {
    let readings = this.#readings.get(unit);
    if (readings === undefined) {
      const { typed } = this.fileOf(unit).units.get(unit)!;
      readings = typed.filter((each) => {
        const name = ts.isPropertyAccessExpression(each) ? each.name : each;
        return ts.isIdentifier(name) && this.notebook.observers.has(name.text);
      });
      this.#readings.set(unit, readings);
    }
    return readings;
  }

  /**
   * Whether a function drops the statement's counted result between two readings of a library's count in one block.
   * A leak test does, and expects the second reading to include that result.
   */
  isMeasured(unit: Node, statement: Node): boolean {
    const { parent: block } = statement;
    if (!ts.isExpressionStatement(statement) || !ts.isBlock(block) || ts.isSourceFile(unit)) return false;
    const readings = this.#readingsIn(unit);
    const isReadIn = (start: number, end: number): boolean => readings.some(({ pos }) => pos >= start && pos < end);
    if (!isReadIn(block.pos, statement.pos) || !isReadIn(statement.end, block.end)) return false;
    const value = syntax.unwrap(statement.expression);
    const isResult =
      ts.isAwaitExpression(value) || (syntax.isCall(value) && syntax.calleeOf(value).kind !== K.SuperKeyword);
    return isResult && this.isCounted(value);
  }

  /** Whether a unit could see an early release: through a weak, unretained or bridged reference, or a library's count. */
  seesReleases(node: Node): boolean {
    const { units, bindings } = this.fileOf(node);
    const isUnowned = (qualifier: Qualifier | undefined): boolean => qualifier === "Weak" || qualifier === "Unretained";
    if (this.#readingsIn(node).length > 0) return true;
    if (!this.usesQualifiers) return false;
    return units.get(node)!.typed.some((each) => {
      if (ts.isObjectLiteralExpression(each))
        return each.properties.some(
          (one) => !ts.isSpreadAssignment(one) && isUnowned(this.qualifiers.inLiteral(each, syntax.keyOf(one.name))),
        );
      if (syntax.isAccess(each))
        return syntax.isTarget(each) && isUnowned(this.qualifiers.ofDeclared(this.members.declaredAt(each)));
      const binding = bindings.get(each);
      if (binding !== undefined) return isUnowned(this.qualifier(binding));
      return this.isBridge(each) || this.isCallOf("bridgeTransfer", each) || this.isCallOf("weak", each);
    });
  }
}

/** The platform's own notes only make views of other views. */
function givesViews({ name, members, defaults }: Package): boolean {
  return [...members.values(), ...Object.values(defaults)].some(
    ({ result }) => result === "view" && name !== "standard",
  );
}

const extendsBytes = ({ text }: ts.SourceFile): boolean =>
  /\bextends\s+[\w.]*(\d\w*Array|DataView|Buffer)\s*[{<i]/.test(text);

function accessorDefinedBy(call: syntax.CallNode): string[] {
  const [, name, descriptor] = syntax.argumentsOf(call);
  if (descriptor === undefined || nameOf(syntax.calleeOf(call)) !== "defineProperty" || !ts.isStringLiteral(name))
    return [];
  const keys = ts.isObjectLiteralExpression(descriptor)
    ? descriptor.properties.flatMap((each) => (ts.isSpreadAssignment(each) ? [] : syntax.keyOf(each.name)))
    : [];
  return keys.includes("get") || keys.includes("set") ? [name.text] : [];
}

function resolverOf(program: OpenProgram, { scopes, notebook, types }: Analysis): Resolve {
  const byName = new Map<string, ts.SourceFile>([...scopes.keys()].map((source) => [source.fileName, source]));
  return (source, specifier) => {
    const path = program.importsOf(source).get(specifier);
    const declared = path === undefined ? undefined : notebook.packageOf({ origin: types.origins.of(path) });
    return byName.get(path ?? "") ?? declared ?? notebook.named(packageNameOf(specifier));
  };
}
