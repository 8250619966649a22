// Generic wrappers pass values around as `any`: `F extends (...args: any[]) => any`. Inside a generic function, that
// `any` stands for whatever the function is given, so it is counted as a type parameter is.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import * as syntax from "../syntax.ts";
import { type SignatureInfo, TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import type { FileScopes } from "./scopes.ts";

/** The `any` in a type, or in its arguments. */
export function anyIn(type: TypeInfo | undefined, depth = 3): TypeInfo | undefined {
  if (type === undefined || type.shape === "any") return type;
  if (depth === 0 || (type.target === undefined && type.shape !== "union")) return undefined;
  // What an iterator returns and is sent is `any` by default.
  const parts = /Itera|Generator/.test(type.declared?.name ?? "") ? type.parts.slice(0, 1) : type.parts;
  return parts.map((part) => anyIn(part, depth - 1)).find(Boolean);
}

/** The types of a signature's parameters and result. */
export function typesOf(signature: SignatureInfo): TypeInfo[] {
  return [signature.result, ...Array.from({ length: signature.arity }, (_, index) => signature.parameter(index))];
}

export function eraseGenerics(analysis: Analysis, file: FileScopes): void {
  let end = 0;
  for (const { node } of file.units.values()) {
    if (!syntax.isFunction(node) || node.typeParameters === undefined || node.pos < end) continue;
    end = node.end;
    new Erasure(analysis, file, node).visit(node);
  }
}

class Erasure {
  readonly #analysis: Analysis;
  readonly #file: FileScopes;
  readonly #generic: syntax.FunctionNode;
  readonly #types = new Map<TypeInfo, TypeInfo>();
  readonly #erased = new Set<Node>();
  #parameter: TypeInfo | undefined;

  constructor(analysis: Analysis, file: FileScopes, generic: syntax.FunctionNode) {
    this.#analysis = analysis;
    this.#file = file;
    this.#generic = generic;
  }

  /** The type parameter that takes the place of `any`. */
  get #standIn(): TypeInfo {
    if (this.#parameter !== undefined) return this.#parameter;
    const { types, counted } = this.#analysis;
    const parameters = types.signatureOf(this.#generic).typeParameters();
    const standIn = (this.#parameter = new TypeInfo(parameters[0].type, 0));
    for (const parameter of parameters) {
      counted.cell(parameter).feeds(counted.input(standIn));
      counted.exposed(parameter).feeds(counted.exposed(standIn));
    }
    return standIn;
  }

  #erase(type: TypeInfo): TypeInfo {
    if (type.shape === "any") return this.#standIn;
    if (anyIn(type) === undefined) return type;
    let copy = this.#types.get(type);
    if (copy === undefined) {
      this.#types.set(type, (copy = Object.assign(new TypeInfo(type.type, type.depth), type)));
      copy.parts = type.parts.map((part) => this.#erase(part));
      this.#analysis.types.onDescribed(copy);
    }
    return copy;
  }

  #retype(node: Node): void {
    const { types } = this.#analysis;
    const type = types.typeOf(node);
    if (anyIn(type) === undefined) return;
    types.setType(node, this.#erase(type!));
    this.#erased.add(node);
  }

  /** Whether the value is one that the generic was given, or is made from one. */
  #isGiven(node: Node | undefined): boolean {
    if (node === undefined) return false;
    if (ts.isSpreadElement(node)) return this.#isGiven(node.expression);
    return this.#erased.has(node) || this.#analysis.types.typeOf(node)?.shape === "parameter";
  }

  #declare(declaration: Node): void {
    for (const name of syntax.boundNames((declaration as ts.VariableDeclaration).name)) {
      for (const each of [name, ...(this.#file.bindings.get(name)?.references ?? [])]) this.#retype(each);
    }
  }

  #retypeSignatures(node: syntax.FunctionNode): void {
    const { types } = this.#analysis;
    const type = syntax.isClosure(node) ? types.typeOf(node) : undefined;
    for (const signature of new Set([types.signatureOf(node), ...(type ? types.signatures(type) : [])])) {
      signature.retype((each) => this.#erase(each));
    }
  }

  visit(node: Node): void {
    if (!this.#file.nodes.has(node)) return;
    if (ts.isForOfStatement(node) && ts.isVariableDeclarationList(node.initializer)) {
      this.visit(node.expression);
      if (this.#isGiven(node.expression)) this.#declare(node.initializer.declarations[0]);
      return this.visit(node.statement);
    }
    node.forEachChild((child) => this.visit(child));
    if (syntax.isFunction(node)) {
      if (node !== this.#generic) this.#retypeSignatures(node);
    } else if (ts.isParameterDeclaration(node)) {
      if (!syntax.receivesRejection(node.parent)) this.#declare(node);
    } else if (ts.isVariableDeclaration(node)) {
      if (!ts.isCatchClause(node.parent) && (node.type !== undefined || this.#isGiven(node.initializer)))
        this.#declare(node);
    } else if (syntax.isCall(node)) {
      const callee = syntax.unwrap(syntax.calleeOf(node));
      const receiver = syntax.isAccess(callee) ? callee.expression : undefined;
      if ([callee, receiver, ...syntax.argumentsOf(node)].some((each) => this.#isGiven(each))) this.#retype(node);
      else if (ts.isNewExpression(node) && node.typeArguments !== undefined) this.#retype(node);
      const isMethod =
        this.#erased.has(callee) &&
        receiver !== undefined &&
        syntax.memberName(callee as syntax.AccessNode) !== undefined;
      if (isMethod && !ts.isExpressionStatement(node.parent)) this.#analysis.untypedCalls.set(node, this.#standIn);
    } else if (syntax.isAccess(node) || ts.isAwaitExpression(node)) {
      if (this.#isGiven(node.expression)) this.#retype(node);
    } else if (syntax.isLiteralHolder(node) || syntax.branchesOf(node)?.some((each) => this.#isGiven(each)))
      this.#retype(node);
  }
}
