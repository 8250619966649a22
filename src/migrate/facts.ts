// What the rewriter needs to know from types and notes.
import { basename } from "node:path";
import * as ts from "typescript/ast";
import { type Checker, type CompilerOptions, type NodeHandle, type Type, TypeFlags } from "typescript/sync";
import type { Analysis } from "../compiler/classify/analysis.ts";
import type { Project } from "../compiler/index.ts";
import { isAccess, isAssignment, isClosure, unwrap } from "../compiler/syntax.ts";
import type { TypeInfo } from "../compiler/types/table.ts";
import type { MemberNote } from "../notes/define.ts";
import { descendants, enclosingFunction, methodCall } from "./syntax.ts";

const { SyntaxKind: Kind } = ts;

/** `ambiguous`: it frees a library's object or calls other code, depending on the value. */
export type ManualUse = NonNullable<MemberNote["manual"]> | "ambiguous";

const manualCounting = new Map<string, ManualUse>([
  ["retain", "returnsArgument"],
  ["autorelease", "returnsArgument"],
  ["release", "freesArguments"],
]);
/** Standard methods that only read. */
const readers = new Set([
  "at",
  "entries",
  "flat",
  "get",
  "has",
  "includes",
  "indexOf",
  "isArray",
  "keys",
  "slice",
  "values",
]);

export class Facts {
  readonly checker: Checker;
  readonly compilerOptions: CompilerOptions;
  readonly #analysis: Analysis;
  readonly #staysManual: ReadonlySet<string>;
  #given: [TypeInfo, TypeInfo][] | undefined;

  /** `staysManual`: the files that this migration gives up on. */
  constructor(project: Project, staysManual: ReadonlySet<string>) {
    this.#analysis = project.analysis;
    this.#staysManual = staysManual;
    this.checker = project.program.project.checker;
    this.compilerOptions = project.program.project.program.getCompilerOptions();
  }

  manualUse(node: ts.Node): ManualUse | undefined {
    const analysis = this.#analysis;
    if (!ts.isCallExpression(node)) return isAccess(node) || ts.isIdentifier(node) ? this.#manualRead(node) : undefined;
    const callee = unwrap(node.expression);
    const use = analysis.manualUse(node) ?? this.#manualCounting(callee);
    // Neither a type parameter nor a union names one library's method.
    if (
      !ts.isPropertyAccessExpression(callee) ||
      node.arguments.length > 0 ||
      !analysis.isCounted(unwrap(callee.expression))
    )
      return use;
    const frees = this.#candidates(analysis.types.typeOf(unwrap(callee.expression))).map(
      (type) => analysis.notebook.handleOf(type)?.note.frees?.includes(callee.name.text) === true,
    );
    if (!frees.includes(true)) return use;
    return frees.includes(false) ? "ambiguous" : "freesReceiver";
  }

  /** What a call frees. */
  freedBy(node: ts.Node): readonly ts.Node[] | undefined {
    if (!ts.isCallExpression(node)) return undefined;
    const use = this.manualUse(node);
    const callee = unwrap(node.expression);
    if (use === "freesArguments") return node.arguments;
    return use === "freesReceiver" && isAccess(callee) ? [callee.expression] : undefined;
  }

  /** The operand that a manual use gives back. */
  passedOn(node: ts.Node): ts.Node | undefined {
    const use = this.manualUse(node);
    if (use === "returnsArgument" && ts.isCallExpression(node))
      return node.arguments.find((a, i) => i === 0 && !ts.isSpreadElement(a));
    const access = ts.isCallExpression(node) ? unwrap(node.expression) : node;
    return use === "returnsReceiver" && isAccess(access) ? access.expression : undefined;
  }

  /** Why a scope of frees has to stay, if it has to. */
  scopeObstacle(call: ts.CallExpression): string | undefined {
    const callback = unwrap(call.arguments.at(-1) ?? call);
    const inside = descendants(callback);
    const parameters = isClosure(callback) ? callback.parameters.map(({ name }) => name) : [];
    const isScope = (node: ts.Node): boolean =>
      ts.isIdentifier(node) && parameters.some((name) => name !== node && name.getText() === node.text);
    if (inside.some((node) => isScope(node) && !(isAccess(node.parent) && this.manualUse(node.parent.parent)))) {
      return "The scope is passed on. Let the code that receives it return its values instead.";
    }
    if (
      !isClosure(callback) &&
      this.typeOf(callback)
        .getCallSignatures()
        .some(({ parameters }) => parameters.length > 0)
    ) {
      return "The scope is passed to another function. Write that function in place.";
    }
    for (const callee of [callback, ...inside.filter(ts.isCallExpression).map((inner) => unwrap(inner.expression))]) {
      const declared = this.#analysis.members.declaredAt(callee);
      if (!declared || declared.origin.kind === "outside") continue;
      const file = declared.nodes().at(0)?.getSourceFile().fileName ?? "";
      if (declared.origin.kind === "manual" || this.#staysManual.has(file)) {
        return `This scope may free what \`${declared.name}\` leaves behind, and ${basename(file)} is manual. Migrate that file first.`;
      }
    }
    return undefined;
  }

  /** The name of a function that `node` calls, which is neither the project's, the platform's nor in any notes. */
  foreignCalleeIn(node: ts.Node): string | undefined {
    const { notebook } = this.#analysis;
    const callees = descendants(node)
      .filter(ts.isCallExpression)
      .map((call) => this.#analysis.calleeOf(call));
    return callees.find(
      (callee) =>
        callee.kind === "dynamic" &&
        callee.declared?.origin.kind === "outside" &&
        callee.declared.origin.package !== "tsarc" &&
        !notebook.packageOf(callee.declared),
    )?.name;
  }

  /** Generated declarations say `any` where they mean `void`. */
  isVoid(node: ts.Node): boolean {
    const type = this.checker.getTypeAtLocation(node);
    return (type.isUnionType() ? type.getTypes() : [type]).every(
      ({ flags }) => flags & (TypeFlags.VoidLike | TypeFlags.Any),
    );
  }

  /** The parts of `mat.isDeleted()` and its like. */
  freedTest(node: ts.Node): { subject: ts.Node; isFreed: boolean } | undefined {
    const access = ts.isCallExpression(node) ? node.expression : node;
    if (!ts.isPropertyAccessExpression(access) || isCallee(node)) return undefined;
    const word = /^(?:is)?(deleted|disposed|freed|alive)$/i.exec(access.name.text)?.[1];
    if (word === undefined || !this.isHandle(this.typeOf(access.expression))) return undefined;
    return { subject: access.expression, isFreed: word.toLowerCase() !== "alive" };
  }

  /** Without `null` and `undefined`. */
  typeOf(node: ts.Node): Type {
    return this.checker.getTypeAtLocation(node).getNonNullableType();
  }

  /** Whether every value of the type is a library's counted object, or with `orManaged` a Managed one. */
  isHandle(type: Type, orManaged = false): boolean {
    const { types, notebook, facts } = this.#analysis;
    const info = types.intern(type);
    types.describeAll();
    const candidates = this.#candidates(info);
    return (
      candidates.length > 0 &&
      candidates.every((each) => notebook.handleOf(each) || (orManaged && facts.isManaged(each)))
    );
  }

  /** The name of a type of the standard library. */
  standardName(type: Type): string | undefined {
    const declared = this.#analysis.types.declared(type.getSymbol());
    return declared?.origin.package === "standard" && !declared.name.startsWith("__") ? declared.name : undefined;
  }

  isStandard(call: ts.CallExpression): boolean {
    const callee = unwrap(call.expression);
    const symbol = ts.isPropertyAccessExpression(callee) ? this.checker.getSymbolAtLocation(callee.name) : undefined;
    return this.#analysis.types.declared(symbol)?.origin.package === "standard";
  }

  isOwn(declaration: NodeHandle): boolean {
    return this.#analysis.types.origins.of(declaration.path).kind !== "outside";
  }

  /** The function that runs `node` once the scopes of frees around it are unwrapped. */
  runningFunction(node: ts.Node): ts.Node {
    const found = enclosingFunction(node);
    return isClosure(found) && this.manualUse(found.parent) === "runsCallback" ? this.runningFunction(found) : found;
  }

  isPure(node: ts.Node): boolean {
    return ts.isFunctionLike(node) || !descendants(node, true).some((part) => this.actsItself(part));
  }

  /** Whether evaluating `node`, apart from its operands, can change anything. */
  actsItself(node: ts.Node): boolean {
    if (ts.isCallExpression(node)) {
      const isReader = readers.has(methodCall(node)?.name ?? "") && this.isStandard(node);
      return !isReader && !this.passedOn(node) && !this.freedTest(node);
    }
    if (ts.isPropertyAccessExpression(node)) return this.#analysis.isAccessor(this.#analysis.members.declaredAt(node));
    if (ts.isBinaryExpression(node)) return isAssignment(node);
    if (ts.isPrefixUnaryExpression(node))
      return node.operator === Kind.PlusPlusToken || node.operator === Kind.MinusMinusToken;
    return acting.has(node.kind);
  }

  /** Whether a `for` statement's head changes nothing but its own counter. */
  onlyCounts({ initializer, condition, incrementor }: ts.ForStatement): boolean {
    if (!initializer || !condition || !incrementor || !(initializer.flags & ts.NodeFlags.Let)) return false;
    const counter = (initializer as ts.VariableDeclarationList).declarations[0].name.getText();
    const stepped =
      ts.isPostfixUnaryExpression(incrementor) || ts.isPrefixUnaryExpression(incrementor)
        ? incrementor.operand
        : undefined;
    return stepped?.getText() === counter && this.isPure(initializer) && this.isPure(condition);
  }

  /** A property that counts, or a manual function that is named without being called. */
  #manualRead(node: ts.Node): ManualUse | undefined {
    if (isCallee(node)) return undefined;
    const read = this.#analysis.manualUse(node);
    const isArgument = ts.isCallExpression(node.parent);
    if (read || !isArgument || !this.#analysis.types.typeOf(node)?.declared?.isMethod) return read;
    return this.#analysis.members.noteAt("call", node)?.note.manual ?? this.#manualCounting(node);
  }

  #manualCounting(callee: ts.Node): ManualUse | undefined {
    const declared = this.#analysis.members.declaredAt(callee);
    return declared?.origin.package === "tsarc" && declared.isStandalone
      ? manualCounting.get(declared.name)
      : undefined;
  }

  /** The analysis looks only at calls with counted operands, and here the others matter too. */
  #instantiations(): [TypeInfo, TypeInfo][] {
    if (this.#given) return this.#given;
    const { files, types } = this.#analysis;
    const calls = [...files.values()]
      .flatMap((file) => [...file.nodes.keys()].filter(ts.isCallExpression))
      .filter((call) => this.#analysis.calleeOf(call).kind !== "noted");
    types.askSignatures(calls);
    return (this.#given = [...calls.flatMap((call) => types.signatureOf(call).instantiation())]);
  }

  /** The object types that a value of `type` can have: a union's members, and all that the project gives for a parameter. */
  #candidates(type: TypeInfo | undefined): TypeInfo[] {
    const seen = new Set(type ? [type] : []);
    for (const each of seen) {
      const given =
        each.shape === "parameter" ? this.#instantiations().filter(([parameter]) => parameter === each) : [];
      const inner = given.length > 0 ? given.map(([, argument]) => argument) : each.parts;
      if (each.shape === "union" || each.shape === "parameter") for (const part of inner) seen.add(part);
    }
    return [...seen].filter(({ shape }) => shape !== "primitive" && shape !== "union" && shape !== "parameter");
  }
}

const acting = new Set([
  Kind.NewExpression,
  Kind.TaggedTemplateExpression,
  Kind.AwaitExpression,
  Kind.YieldExpression,
  Kind.DeleteExpression,
  Kind.PostfixUnaryExpression,
  Kind.ClassExpression,
]);

function isCallee(node: ts.Node): boolean {
  const user = ts.findAncestor(node.parent, (above) => unwrap(above) !== node);
  return user !== undefined && ts.isCallExpression(user) && unwrap(user.expression) === node;
}
