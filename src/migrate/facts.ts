// What migration needs to know from the compiler's analysis.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { takesAddress } from "../compiler/classify/addresses.ts";
import type { Analysis } from "../compiler/classify/analysis.ts";
import { NOT_PLAIN, UNSURE } from "../compiler/classify/flow/flags.ts";
import type { Noted } from "../compiler/classify/members.ts";
import type { Binding, FileScopes, Unit } from "../compiler/classify/scopes.ts";
import { isHeldToType } from "../compiler/classify/silenced.ts";
import {
  type AccessNode,
  argumentsOf,
  calleeOf,
  type CallNode,
  isAccess,
  isClosure,
  unwrap,
} from "../compiler/syntax.ts";
import type { TypeInfo } from "../compiler/types/table.ts";
import { Definitions } from "./definitions.ts";
import { Shapes, type Sort } from "./shapes.ts";
import { findSites, type FreeSite } from "./sites.ts";
import type { Value } from "./trace/heap.ts";
import { type Use, Uses } from "./uses.ts";

export class Facts {
  readonly sites: ReadonlyMap<Node, FreeSite>;
  readonly shapes: Shapes;
  readonly definitions: Definitions;
  readonly uses: Uses;
  readonly #analysis: Analysis;
  readonly #measures = new Map<Node, boolean>();

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
    this.shapes = new Shapes(analysis);
    this.uses = new Uses(analysis, this);
    this.sites = findSites(analysis);
    this.definitions = new Definitions(analysis, this);
  }

  fileOf(node: Node): FileScopes {
    return this.#analysis.files.get(node.getSourceFile())!;
  }

  /** The function, initialiser or module that runs `node`. */
  codeAround(node: Node): Node {
    const { nodes } = this.fileOf(node);
    return nodes.get(node)!.node;
  }

  isUnit(node: Node): boolean {
    return this.fileOf(node).units.has(node);
  }

  bindingOf(node: Node): Binding | undefined {
    return this.#analysis.bindingOf(node);
  }

  /** The variables that `node` declares, if they can hold an object and go when it ends. */
  variablesOf(node: Node): Binding[] {
    const scope = this.fileOf(node).scopes.get(node);
    if (!scope || scope.isModule) return [];
    return [...scope.bindings.values()].filter(
      (each) => !["this", "self", "arguments"].includes(each.kind) && !each.unseen && !this.isPrimitive(each),
    );
  }

  isPrimitive(binding: Binding): boolean {
    return this.sortOf(binding.node) === "primitive" && !this.#analysis.holds(binding);
  }

  /** Whether a library's object can be in the node's value. */
  isCounted(node: Node): boolean {
    return this.#analysis.isCounted(node);
  }

  selfOf(code: Node): Binding | undefined {
    return this.#unit(code).self;
  }

  capturesOf(code: Node): Iterable<Binding> {
    return this.#unit(code).captures;
  }

  /** Whether tsarc releases the variable only when it is overwritten or its scope ends, and not after its last use. */
  lastsToEnd(binding: Binding): boolean {
    const analysis = this.#analysis;
    if (binding.kind === "function" || analysis.isBoxed(binding)) return true;
    return (analysis.variableBits(binding) & NOT_PLAIN) !== 0 || this.measures(binding.scope.unit.node);
  }

  /** Whether the variable also lasts that long, unless its value turns out to be plain memory. */
  isUnsure(binding: Binding): boolean {
    return (this.#analysis.variableBits(binding) & UNSURE) !== 0;
  }

  /** Whether tsarc may hold an expression's value to the end of the full expression. */
  mayLast(node: Node): boolean {
    return (this.#analysis.bitsOf(node) & NOT_PLAIN) !== 0;
  }

  /** Whether the code could see an early release, so that tsarc makes none in it. */
  measures(code: Node): boolean {
    if (!this.#measures.has(code)) this.#measures.set(code, this.#analysis.seesReleases(code));
    return this.#measures.get(code)!;
  }

  /** Whether tsarc holds the result that a statement drops, because it stands between two readings of a count. */
  holdsDropped(code: Node, statement: Node): boolean {
    return this.#analysis.isMeasured(code, statement);
  }

  typeOf(node: Node): TypeInfo | undefined {
    return this.#analysis.types.typeOf(node);
  }

  sortOf(node: Node): Sort | undefined {
    const type = this.typeOf(node);
    const sort = type && this.shapes.sortOf(type);
    // JavaScript's types come from the first value that a place is given.
    return sort === "primitive" && !isHeldToType(this.fileOf(node), node) && this.isCounted(node) ? undefined : sort;
  }

  /** Whether iterating the node's value runs none of the program's code. */
  isCollection(node: Node): boolean {
    const sort = this.sortOf(node);
    return sort === "list" || sort === "primitive" || ts.isLiteralExpression(node);
  }

  takesAddress(node: Node): boolean {
    return takesAddress(this.#analysis, node);
  }

  notedAt(node: Node): Noted | undefined {
    const noted = this.#analysis.notedAt(node);
    // One of the project's variables may hold any function of that type.
    const isVariable =
      noted?.indirect &&
      this.#analysis.members.declaredAt(unwrap(calleeOf(node as CallNode)))?.origin.kind !== "outside";
    return isVariable ? undefined : noted;
  }

  /** The note for reading a property of a library's object. */
  libraryRead(access: AccessNode, holders: Value): Use | undefined {
    const isLibrarys = holders.every(({ kind }) => ["handle", "dependent", "unknown", "primitive"].includes(kind));
    const noted = isLibrarys ? this.notedAt(access) : undefined;
    return noted && this.#analysis.members.isLibrary(noted)
      ? this.uses.typed(access, noted)
      : this.uses.untyped(access, holders);
  }

  receiverSortOf(node: Node): Sort | undefined {
    const access = ts.isCallExpression(node) ? unwrap(node.expression) : node;
    return isAccess(access) ? this.sortOf(access.expression) : undefined;
  }

  /** Whether the call is like `tf.keep`: a function that marks its argument, and neither counts nor stores it. */
  exemptsFromScopes({ type, isOnObject }: Use): boolean {
    return !isOnObject && type !== undefined && this.shapes.handleOf(type)?.note.stored !== undefined;
  }

  isPlatform(call: CallNode): boolean {
    const noted = this.notedAt(call);
    if (noted) return noted.notes.name === "standard" && !this.#analysis.members.isLibrary(noted);
    return this.#isPlatformFunction(unwrap(calleeOf(call)));
  }

  /** Whether a call's callback is one such as `Number` or `Math.round`. */
  isGivenPlatformFunction(call: CallNode): boolean {
    const isCallable = (node: Node): boolean => this.#isCallable(node);
    return (
      argumentsOf(call)
        .filter(isCallable)
        .every((node) => this.#isPlatformFunction(node)) && this.takesFunction(call)
    );
  }

  takesUnknownFunction(call: CallNode): boolean {
    return argumentsOf(call).some((node) => this.#isCallable(node) && !isClosure(unwrap(node)));
  }

  takesFunction(call: CallNode): boolean {
    return argumentsOf(call).some((node) => this.#isCallable(node));
  }

  /** Generated declarations say `any` where they mean `void`. */
  givesNothing(call: Node): boolean {
    const type = this.typeOf(call);
    const parts = type?.shape === "union" ? type.parts : [type];
    return parts.every(
      (part) => part?.isEmpty || part?.primitiveName === "void" || (part?.shape === "any" && this.sites.has(call)),
    );
  }

  /** Whether `callback` is given to a call of the platform's whose result is not used. */
  ignoresResultOf(callback: Node): boolean {
    const call = callback.parent;
    const isLoop = ts.isCallExpression(call) && ts.isExpressionStatement(call.parent) && this.isPlatform(call);
    return isLoop && this.givesNothing(call);
  }

  /** Whether the value is a collection other than a typed array, whose methods fill it with no note saying so. */
  isHolder(node: Node): boolean {
    const type = this.typeOf(node);
    return this.sortOf(node) === "list" && !this.#analysis.types.member(type!, "byteLength");
  }

  isGlobal(node: Node): boolean {
    return ts.isIdentifier(node) && !this.bindingOf(node);
  }

  /** Whether reading or writing the property may run a getter or a setter that no note describes. */
  mayBeAccessor(name: string | undefined, access: Node): boolean {
    if (name === undefined) return false;
    if (!isAccess(access) || this.typeOf(access.expression)?.shape === "any")
      return this.#analysis.accessorNames.has(name);
    if (!this.#analysis.accessorNames.has(name) && this.sortOf(access) === "primitive") return false;
    const declared = this.#analysis.members.declaredAt(access);
    if (declared?.origin.kind !== "outside")
      return this.#analysis.accessorNames.has(name) || declared?.isAccessor === true;
    return declared.isAccessor && !this.#analysis.notebook.packageOf(declared);
  }

  #unit(code: Node): Unit {
    return this.fileOf(code).units.get(code)!;
  }

  #isCallable(node: Node): boolean {
    const type = this.typeOf(node);
    return (
      type !== undefined && this.shapes.sortOf(type) === undefined && this.#analysis.types.signatures(type).length > 0
    );
  }

  #isPlatformFunction(node: Node): boolean {
    const declared = this.#analysis.members.declaredAt(node);
    if (declared?.origin.package !== "standard") return false;
    // A union's method is a property that stands for several.
    return (
      declared.isMethod || declared.isStandalone || declared.nodes().every(({ kind }) => kind === K.MethodSignature)
    );
  }
}
