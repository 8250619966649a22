// What a free becomes. A local lets go of its value by itself; a field, an element or a long-lived variable is cleared.
import * as ts from "typescript/ast";
import { type Symbol, type Type, TypeFlags } from "typescript/sync";
import { isAccess, unwrap } from "../compiler/syntax.ts";
import { typescriptName } from "../file-names.ts";
import type { Facts } from "./facts.ts";
import { laterUse } from "./later-use.ts";
import { descendants, isStatementList, methodCall, placeKey } from "./syntax.ts";

export interface ClearingHost {
  /** The statements that keep an expression's side effects. */
  effects(expression: ts.Node): string[];
  remark(node: ts.Node, message: string): void;
}

interface Place {
  /** Fit to assign to. */
  text: string;
  key: string;
  /** The declared type. */
  type: Type;
  symbol?: Symbol;
  /** What must exist for the place to exist. */
  guard?: string;
}

export class Clearing {
  /** The `const` lists and `readonly` keywords that stand in the way of a clearing. */
  readonly unlocked: Set<ts.Node> = new Set();
  /** By place key: whether every free of it leaves it empty. */
  readonly freed: Map<string, boolean> = new Map();
  readonly #facts: Facts;
  readonly #host: ClearingHost;
  readonly #source: ts.SourceFile;

  constructor(facts: Facts, source: ts.SourceFile, host: ClearingHost) {
    this.#facts = facts;
    this.#source = source;
    this.#host = host;
  }

  /** The statements, with no semicolons, that stand for freeing `operand`, or all that it holds, at `at`. */
  free(operand: ts.Node, at: ts.Node): string[] {
    const node = unwrap(operand);
    if (ts.isSpreadElement(node) || ts.isSpreadAssignment(node)) return this.free(node.expression, at);
    if (ts.isArrayLiteralExpression(node)) return node.elements.flatMap((element) => this.free(element, at));
    if (ts.isObjectLiteralExpression(node)) return node.properties.flatMap((property) => this.free(property, at));
    if (ts.isPropertyAssignment(node)) return this.free(node.initializer, at);
    if (ts.isShorthandPropertyAssignment(node) || ts.isOmittedExpression(node)) return [];

    const method = methodCall(node);
    if (method && this.#facts.isStandard(method.call)) {
      const { call, receiver, name } = method;
      if (name === "values" || (name === "from" && call.arguments.length === 1))
        return this.free(call.arguments[0] ?? receiver, at);
      if (name === "get" && this.#facts.isPure(receiver)) return this.#mapEntry(receiver, call.arguments[0], at);
    }
    if (
      ts.isElementAccessExpression(node) &&
      !this.#facts.isPure(node.argumentExpression) &&
      this.#facts.isPure(node.expression)
    ) {
      // The index is evaluated once, as before.
      if (!ts.isOptionalChain(node)) return [`${node.getText()} = ${this.#nothing()}`];
    }
    const place = this.#facts.isPure(node) ? this.#place(node, at) : undefined;
    if (place) return this.#clear(place, node, at);
    this.freed.set(placeKey(node), false);
    return this.#host.effects(node);
  }

  #clear(place: Place, node: ts.Node, at: ts.Node): string[] {
    const use = ts.isElementAccessExpression(node)
      ? laterUse(placeKey(node.expression), at, place.key)
      : laterUse(place.key, at);
    const statements = use === "overwritten" ? [] : use === "read" ? undefined : this.#emptied(place);
    this.freed.set(place.key, statements !== undefined && this.freed.get(place.key) !== false);
    if (statements) return guarded(place.guard, statements);
    const why = use === "read" ? "is used afterwards" : "cannot be cleared here";
    this.#host.remark(node, `\`${place.text}\` ${why}, so its value lives until it is overwritten or its owner dies`);
    return [];
  }

  #mapEntry(map: ts.Expression, key: ts.Expression, at: ts.Node): string[] {
    const use = laterUse(placeKey(map), at);
    if (use === "overwritten") return this.#host.effects(key);
    if (use === "none" && this.#facts.typeOf(map).getProperty("delete") && !ts.isOptionalChain(map)) {
      return [`${map.getText()}.delete(${key.getText()})`];
    }
    this.#host.remark(map, `\`${map.getText()}\` is not changed here, so the value lives as long as its entry`);
    return this.#host.effects(key);
  }

  /** Nothing, if the place or a part of it cannot be emptied. */
  #emptied(place: Place, depth = 0): string[] | undefined {
    const { text, type, symbol } = place;
    const present = type.getNonNullableType();
    const assign = (value: string): string[] | undefined =>
      !symbol || this.#unlock(symbol) ? [`${text} = ${value}`] : undefined;
    if (this.#facts.isHandle(present, true)) return assign(this.#nothing(symbol && type));

    const guard = present === type ? undefined : text;
    const holdsHandles = (held: Type | undefined): boolean =>
      held !== undefined && this.#facts.isHandle(held.getNonNullableType(), true);
    const { checker } = this.#facts;
    const collection = this.#facts.standardName(present);
    if (collection !== undefined || checker.isTupleType(present)) {
      const held = present.isTypeReference() ? checker.getTypeArguments(present) : [];
      if (!(collection === "Map" ? held.slice(1) : held).every(holdsHandles)) return undefined;
      if (collection === "Array") return guarded(guard, [`${text}.length = 0`]);
      if (collection === "Map" || collection === "Set") return guarded(guard, [`${text}.clear()`]);
      return assign(collection === "ReadonlyArray" ? "[]" : this.#nothing(symbol && type));
    }
    if (holdsHandles(present.getStringIndexType())) return assign("{}");
    if (!present.isObjectType() || depth > 2) return undefined;

    // A record keeps its other fields.
    const statements: string[] = [];
    for (const field of present.getProperties()) {
      const fieldType = checker.getTypeOfSymbol(field);
      const value = fieldType.getNonNullableType();
      if (!this.#facts.isHandle(value) && (!value.isObjectType() || value.getCallSignatures().length > 0)) continue;
      const name = /^[a-z_$][\w$]*$/i.test(field.name) ? `.${field.name}` : `[${JSON.stringify(field.name)}]`;
      statements.push(
        ...(this.#emptied({ text: text + name, key: "", type: fieldType, symbol: field }, depth + 1) ?? []),
      );
    }
    return statements.length > 0 ? guarded(guard, statements) : undefined;
  }

  /** The place that `node` names, if it outlives the function. */
  #place(node: ts.Node, at: ts.Node): Place | undefined {
    const { checker } = this.#facts;
    if (isAccess(node)) {
      const symbol = ts.isPropertyAccessExpression(node) ? checker.getSymbolAtLocation(node.name) : undefined;
      // A library's object frees its own parts.
      if (symbol?.declarations.some((declaration) => !this.#facts.isOwn(declaration))) return undefined;
      if (!symbol && this.#facts.standardName(this.#facts.typeOf(node.expression))?.startsWith("Readonly"))
        return undefined;
      const type = symbol ? checker.getTypeOfSymbol(symbol) : checker.getTypeAtLocation(node);
      return { text: assignable(node), key: placeKey(node), type, symbol, guard: guardOf(node) };
    }
    const symbol = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const declaration = symbol?.valueDeclaration?.resolve();
    if (!symbol || !declaration || declaration.getSourceFile() !== this.#source) return undefined;
    const statement = ts.findAncestor(declaration, ts.isStatement);
    const isModuleLevel = statement && ts.isVariableStatement(statement) && ts.isSourceFile(statement.parent);
    if (isModuleLevel || this.#facts.runningFunction(declaration) !== this.#facts.runningFunction(at)) {
      return { text: node.getText(), key: node.getText(), type: checker.getTypeOfSymbol(symbol), symbol };
    }
    return statement && this.#aliased(declaration, statement, at);
  }

  /** The field that a constant was read from, if nothing can have stored into it since. */
  #aliased(declaration: ts.Node, statement: ts.Statement, at: ts.Node): Place | undefined {
    const list = statement.parent;
    if (!ts.isVariableStatement(statement) || !(statement.declarationList.flags & ts.NodeFlags.Const)) return undefined;
    if (!isStatementList(list)) return undefined;
    const since = list.statements
      .filter((s) => s.pos >= statement.end && s.pos <= at.pos)
      .flatMap((s) => descendants(s));
    if (since.some((node) => this.#facts.actsItself(node) && !this.#facts.manualUse(node))) return undefined;
    if (ts.isVariableDeclaration(declaration)) {
      const field = declaration.initializer && unwrap(declaration.initializer);
      return field && ts.isPropertyAccessExpression(field) && this.#facts.isPure(field)
        ? this.#place(field, at)
        : undefined;
    }
    const owner = declaration.parent.parent;
    if (!ts.isBindingElement(declaration) || !ts.isObjectBindingPattern(declaration.parent)) return undefined;
    if (!ts.isVariableDeclaration(owner) || owner.initializer?.kind !== ts.SyntaxKind.ThisKeyword) return undefined;
    const name = (declaration.propertyName ?? declaration.name)!.getText();
    const symbol = this.#facts.typeOf(owner.initializer).getApparentType().getProperty(name);
    return (
      symbol && { text: `this.${name}`, key: `this.${name}`, type: this.#facts.checker.getTypeOfSymbol(symbol), symbol }
    );
  }

  /** Makes `symbol` assignable, if an edit of this file can. */
  #unlock(symbol: Symbol): boolean {
    const declaration = symbol.valueDeclaration?.resolve();
    // A setter may do anything.
    if (declaration && (ts.isGetAccessorDeclaration(declaration) || ts.isSetAccessorDeclaration(declaration)))
      return false;
    if (!this.#facts.checker.isReadonlySymbol(symbol)) return true;
    if (declaration?.getSourceFile() !== this.#source) return false;
    const isVariable = ts.isVariableDeclaration(declaration) || ts.isBindingElement(declaration);
    const lock = isVariable
      ? ts.findAncestor(declaration, ts.isVariableDeclarationList)
      : declaration.getModifiers()?.find((modifier) => modifier.kind === ts.SyntaxKind.ReadonlyKeyword);
    if (lock) this.unlocked.add(lock);
    return lock !== undefined;
  }

  /** An empty value that `type` admits. */
  #nothing(type?: Type): string {
    const admits = (flag: TypeFlags): boolean =>
      !!type?.isUnionType() && type.getTypes().some(({ flags }) => flags & flag);
    if (admits(TypeFlags.Null)) return "null";
    const isTyped = typescriptName.test(this.#source.fileName);
    const isExact = this.#facts.compilerOptions.exactOptionalPropertyTypes;
    return !isTyped || (admits(TypeFlags.Undefined) && !isExact) ? "undefined" : "undefined!";
  }
}

function guarded(guard: string | undefined, statements: string[]): string[] {
  if (guard === undefined || statements.length === 0) return statements;
  return [`if (${guard}) ${statements.length === 1 ? statements[0] : `{ ${statements.join("; ")}; }`}`];
}

/** An optional chain cannot be assigned to. */
function assignable(node: ts.Node): string {
  if (!ts.isOptionalChain(node)) return node.getText();
  if (ts.isPropertyAccessExpression(node)) return `${assignable(node.expression)}.${node.name.text}`;
  if (ts.isElementAccessExpression(node)) return `${assignable(node.expression)}[${node.argumentExpression.getText()}]`;
  return ts.isNonNullExpression(node) ? `${assignable(node.expression)}!` : node.getText();
}

/** What the last `?.` of a chain tests. */
function guardOf(node: ts.Node): string | undefined {
  if (!ts.isOptionalChain(node)) return undefined;
  return isAccess(node) && node.questionDotToken ? node.expression.getText() : guardOf(node.expression);
}
