// Finds where each value goes, so that countedness follows it.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import { assignPattern, flowAssignment } from "./assignments.ts";
import { CallFlows } from "./call-flows.ts";
import { connectCaptures, connectHeritage } from "./captures.ts";
import type { Conversion } from "./conversions.ts";
import { Cell } from "./counted.ts";
import { decoratorSites } from "./decorators.ts";
import { connectArgument, connectGetters, countUnknown } from "./generics.ts";
import { retypeExpando } from "./platform.ts";
import { Precision } from "./precision.ts";
import { askAboutCalls, askAboutFunctions } from "./prefetch.ts";
import type { Binding, FileScopes, Unit } from "./scopes.ts";

/** A place where an expression's value is given to a type, to be judged once countedness has settled. */
export interface Site {
  node: Node;
  target: TypeInfo | undefined;
  conversion: Conversion | undefined;
  /** The value goes to code that is not compiled and has no notes. */
  foreign?: string;
  /** It applies only if this has bits. */
  when?: Cell;
}

/** `checked`: losing track of the value is an escape. `trusted`: notes say what happens to it. */
export type Trust = "checked" | "trusted";

export const isOpaque = (type: TypeInfo | undefined): boolean => type?.shape === "any" || type?.shape === "unknown";

export class Flows {
  readonly sites: Site[] = [];
  /** Every conversion, trusted or not, with the expression that it applies to. */
  readonly converted: [Node, Conversion | undefined][] = [];
  readonly #analysis: Analysis;
  readonly #calls: CallFlows;
  readonly precision: Precision;

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
    this.#calls = new CallFlows(analysis, this);
    this.precision = new Precision(analysis);
  }

  typeOf(node: Node | undefined): TypeInfo | undefined {
    const type = node && this.#analysis.types.typeOf(node);
    return type?.shape === "primitive" ? undefined : type;
  }

  /** Asks in a few batches what `connect` would otherwise ask call by call. */
  prepare(files: readonly FileScopes[]): void {
    for (const file of files) for (const binding of file.declared) this.#retypeCaught(binding);
    for (const file of files)
      for (const node of file.nodes.keys())
        if (syntax.isAccess(node) && syntax.isTarget(node)) retypeExpando(this.#analysis, node);
    const calls = files.flatMap((file) => file.calls.filter((call) => this.#calls.needsSignature(call)));
    askAboutCalls(this.#analysis, calls);
    askAboutFunctions(this.#analysis, files);
  }

  connect(file: FileScopes): void {
    const { members } = this.#analysis;
    for (const node of file.nodes.keys()) if (node.kind !== K.Identifier) this.#visit(node, file.nodes.get(node)!);
    for (const binding of file.declared) this.#connectBinding(binding);
    for (const unit of file.units.values()) connectCaptures(this.#analysis, this, unit);
    for (const call of file.calls) if (members.callee(call).kind === "noted") this.#calls.markResult(call);
  }

  settle(): void {
    const { counted, conversions, types } = this.#analysis;
    for (const [parameter, argument] of counted.instantiations) {
      connectArgument(this.#analysis, parameter, argument);
      // Inside the generic, a value is used as its constraint.
      if (parameter.parts.length > 0) conversions.convert(argument, parameter.parts[0]);
      for (const [node, target] of this.#analysis.casts)
        if (target === parameter && types.signatures(argument).length > 0) this.flow(node, argument);
    }
    countUnknown(this.#analysis, this.sites);
    conversions.settle();
    connectGetters(this.#analysis);
  }

  /** What was thrown is `any` to TypeScript and `unknown` to us, which is counted if anything thrown is. */
  #retypeCaught(binding: Binding): void {
    const { types, conversions, counted } = this.#analysis;
    const rejection = binding.kind === "parameter" && syntax.receivesRejection(binding.declaration.parent);
    const type = this.typeOf(binding.node);
    if ((binding.kind !== "catch" && !rejection) || type === undefined) return;
    if (type.shape !== "any") return conversions.spread(counted.thrown, type);
    for (const node of [binding.node, ...binding.references])
      if (types.typeOf(node)?.shape === "any") types.setType(node, types.unknown);
  }

  /** Whether the variable has no type of its own, and takes that of what is put in it. */
  isInferred(binding: Binding | undefined): binding is Binding {
    if (
      binding === undefined ||
      !ts.isVariableDeclaration(binding.declaration) ||
      binding.declaration.type !== undefined
    )
      return false;
    const { initializer, name } = binding.declaration;
    const type = this.typeOf(binding.node);
    const evolving =
      initializer !== undefined && ts.isArrayLiteralExpression(initializer) && type?.parts[0]?.shape === "any";
    return name === binding.node && (type?.shape === "any" || evolving);
  }

  #connectBinding(binding: Binding): void {
    const analysis = this.#analysis;
    const declared = this.typeOf(binding.node);
    const inferred = this.isInferred(binding);
    if (declared === undefined || binding.kind === "this") return;
    for (const reference of binding.references) {
      const narrowed = this.typeOf(reference);
      if (narrowed === undefined || narrowed === declared) continue;
      if (inferred) analysis.counted.cell(narrowed).feeds(analysis.cellOf(binding));
      else if (declared.shape !== "union" && declared.shape !== "any")
        analysis.conversions.spread(analysis.counted.cell(declared), narrowed);
    }
    const { initializer } = binding.declaration as ts.VariableDeclaration;
    if (inferred && initializer !== undefined && declared.shape !== "any") analysis.evolving.set(initializer, binding);
  }

  /** The cells whose facts an expression's value has. */
  cellsOf(node: Node): Cell[] {
    const analysis = this.#analysis;
    return syntax.leavesOf(node).flatMap((leaf) => {
      const type = this.typeOf(leaf);
      const binding = analysis.bindingOf(leaf);
      if (type === undefined || analysis.views.expressions.has(leaf)) return [];
      if (this.isInferred(binding)) return [analysis.cellOf(binding)];
      if (!analysis.correctedResult(leaf)) return [analysis.counted.cell(type)];
      const cell = new Cell();
      cell.add(analysis.bitsOf(leaf));
      return [cell];
    });
  }

  /** The value of `node` is given to a place of type `target`. */
  flow(node: Node | undefined, target: TypeInfo | undefined, trust: Trust = "checked"): void {
    if (node === undefined || target === undefined || target.shape === "primitive") return;
    // A row of fallbacks is a deep tree.
    const pending = [node];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const source = this.typeOf(next);
      if (source === undefined) continue;
      const isCast = next.kind === K.AsExpression || next.kind === K.TypeAssertionExpression;
      const branches = isCast || syntax.isAssignment(next) ? undefined : syntax.branchesOf(next);
      if (branches === undefined) this.#flowLeaf(next, source, target, trust);
      else pending.push(...branches.reverse());
    }
  }

  #flowLeaf(node: Node, source: TypeInfo, target: TypeInfo, trust: Trust): void {
    const analysis = this.#analysis;
    const conversion = analysis.conversions.convert(source, target);
    if (conversion !== undefined) this.converted.push([node, conversion]);
    const literal = syntax.isLiteralHolder(node) && !isOpaque(target);
    if (literal || syntax.isCall(node)) {
      if (
        source !== target &&
        (literal || node.kind === K.NewExpression || source.parts.some(isOpaque) || source.shape === "any")
      ) {
        analysis.destinations.set(node, [...(analysis.destinations.get(node) ?? []), target]);
      }
    }
    if (source.shape === "any" || source.parts[0]?.shape === "any")
      for (const cell of this.cellsOf(node)) analysis.conversions.spread(cell, target);
    if (literal && source !== target) this.#flowContents(node, target, trust);
    else if (trust === "checked" && source !== target) this.sites.push({ node, target, conversion });
    else if (trust === "checked" && isOpaque(source)) this.sites.push({ node, target, conversion });
  }

  /** Each element or property of a literal is given to its place in `target`. */
  #flowContents(
    node: ts.ArrayLiteralExpression | ts.ObjectLiteralExpression,
    target: TypeInfo | undefined,
    trust: Trust,
  ): void {
    if (target === undefined || this.#analysis.notebook.handleOf(target) !== undefined) return;
    if (target.shape === "union") {
      const source = this.typeOf(node)!;
      const objects = target.parts.filter((part) => part.shape !== "primitive");
      const fitting =
        objects.length > 1 ? objects.filter((part) => this.#analysis.types.isAssignable(source, part)) : objects;
      return fitting.forEach((part) => this.#flowContents(node, part, trust));
    }
    if (ts.isArrayLiteralExpression(node)) {
      return node.elements.forEach((element, index) => {
        const place = target.parts[target.isTuple ? Math.min(index, target.parts.length - 1) : 0];
        if (ts.isSpreadElement(element)) this.flowElements(element.expression, place, trust);
        else this.flow(element, place, trust);
      });
    }
    for (const property of node.properties) {
      if (ts.isSpreadAssignment(property)) {
        const source = this.typeOf(property.expression);
        const conversion = source && this.#analysis.conversions.convert(source, target);
        if (trust === "checked") this.sites.push({ node: property.expression, target, conversion });
        continue;
      }
      const value = ts.isPropertyAssignment(property)
        ? property.initializer
        : ts.isShorthandPropertyAssignment(property)
          ? property.name
          : undefined;
      if (this.typeOf(value) === undefined) continue;
      // A literal that spreads an `any` is one itself.
      if (target.shape === "any") this.flow(value, target, trust);
      const key = syntax.keyOf(property.name);
      this.flow(
        value,
        (key === undefined ? undefined : this.#analysis.types.members(target).get(key)?.type) ?? target.index[0],
        trust,
      );
    }
  }

  flowElements(iterable: Node, target: TypeInfo | undefined, trust: Trust = "checked"): void {
    const source = this.typeOf(iterable);
    if (source === undefined || target === undefined || target.shape === "primitive") return;
    for (const element of this.elementsOf(source)) {
      const conversion = this.#analysis.conversions.convert(element, target);
      if (trust === "checked" && conversion !== undefined)
        this.sites.push({ node: iterable, target: undefined, conversion });
    }
  }

  /** The types that iterating may give, as far as the type's arguments show. */
  elementsOf(type: TypeInfo): TypeInfo[] {
    if (type.shape !== "object") return type.parts.flatMap((part) => this.elementsOf(part));
    return type.isTuple ? type.parts : type.declared?.name.endsWith("Map") ? [] : type.parts.slice(0, 1);
  }

  /** The type that a function's `return` (or with `index` 0, its `yield`) gives its operand to. */
  #returned(node: Node | undefined, unit: Unit, index = 1): void {
    const fn = unit.node;
    if (node === undefined || !syntax.isFunction(fn) || fn.kind === K.Constructor) return;
    const { result } = this.#analysis.types.signatureOf(fn);
    const target = syntax.isGenerator(fn) ? result.parts[index] : syntax.isAsync(fn) ? result.parts[0] : result;
    const source = this.typeOf(node);
    this.precision.store(node, target);
    const promised =
      syntax.isAsync(fn) && source !== undefined
        ? [source, ...(source.shape === "union" ? source.parts : [])].filter((each) =>
            each.declared?.name.startsWith("Promise"),
          )
        : [];
    if (promised.length === 0 || target === undefined) return this.flow(node, target ?? result);
    for (const each of source!.shape === "union" ? source!.parts : [source!]) {
      const conversion = this.#analysis.conversions.convert(
        promised.includes(each) ? (each.parts[0] ?? each) : each,
        target,
      );
      this.sites.push({ node, target: undefined, conversion });
    }
  }

  throw(node: Node): void {
    for (const cell of this.cellsOf(node)) cell.feeds(this.#analysis.counted.thrown);
  }

  #visit(node: Node, unit: Unit): void {
    const analysis = this.#analysis;
    if (syntax.isCall(node)) this.#calls.connect(node);
    else if (syntax.isAssignment(node)) {
      if (node.operatorToken.kind === K.EqualsToken || syntax.isLogicalAssignment(node))
        flowAssignment(this.#analysis, this, node.left, node.right);
    } else if (ts.isVariableDeclaration(node) || ts.isParameterDeclaration(node) || ts.isBindingElement(node)) {
      if (node.initializer !== undefined && node.name !== undefined)
        flowAssignment(this.#analysis, this, node.name, node.initializer);
    } else if (ts.isPropertyDeclaration(node)) {
      this.precision.store(node.initializer, this.typeOf(node));
      this.flow(node.initializer, this.typeOf(node));
    } else if (ts.isShorthandPropertyAssignment(node)) {
      if (node.objectAssignmentInitializer !== undefined)
        flowAssignment(this.#analysis, this, node.name, node.objectAssignmentInitializer);
    } else if (ts.isAsExpression(node) || ts.isTypeAssertion(node)) this.#cast(node);
    else if (syntax.isLiteralHolder(node)) {
      if (!syntax.isTarget(node)) this.#flowContents(node, this.typeOf(node), "checked");
    } else if (ts.isReturnStatement(node)) this.#returned(node.expression, unit);
    else if (ts.isThrowStatement(node)) this.throw(node.expression);
    else if (ts.isYieldExpression(node)) {
      if (node.asteriskToken === undefined) this.#returned(node.expression, unit, 0);
      else
        this.flowElements(
          node.expression!,
          analysis.types.signatureOf(unit.node as syntax.FunctionNode).result.parts[0],
        );
    } else if (ts.isForOfStatement(node)) {
      const source = ts.isVariableDeclarationList(node.initializer) ? undefined : this.typeOf(node.expression);
      for (const element of source === undefined ? [] : this.elementsOf(source))
        assignPattern(this.#analysis, this, node.initializer, element, node.expression);
    } else if (syntax.isFunction(node)) this.#function(node);
    else if (syntax.isClass(node)) connectHeritage(this.#analysis, this, node);
    else if (ts.isDecorator(node)) this.sites.push(...decoratorSites(analysis, node));
    else if (ts.isJsxExpression(node) || ts.isJsxSpreadAttribute(node)) {
      if (node.expression !== undefined)
        this.sites.push({ node: node.expression, target: undefined, conversion: undefined, foreign: "JSX" });
    } else if (ts.isPropertyAccessExpression(node)) {
      if (node.name.text === "reason" && analysis.members.declaredAt(node)?.parentName() === "PromiseRejectedResult")
        analysis.types.setType(node, analysis.types.unknown);
    } else if (ts.isConditionalExpression(node) || (ts.isBinaryExpression(node) && syntax.isLogical(node)))
      this.#choice(node);
  }

  /** TypeScript gives the whole the widest of its operands' types. */
  #choice(node: Node): void {
    const { parent } = node;
    const type = this.typeOf(node);
    // The choice around it has taken these operands to the same type.
    if (syntax.isFallback(parent) && this.typeOf(parent) === type) return;
    const isGuard = ts.isBinaryExpression(node) && !syntax.isFallback(node);
    for (const branch of syntax.branchesOf(node)!.slice(isGuard ? 1 : 0)) this.flow(branch, type, "trusted");
  }

  #cast(node: ts.AsExpression | ts.TypeAssertion): void {
    const target = this.typeOf(node);
    const outer = syntax.rewrap(node);
    // `x as unknown as T` is one conversion.
    if (isOpaque(target) && outer !== node && !isOpaque(this.typeOf(outer))) return;
    let operand: Node = node.expression;
    while (syntax.isTransparent(operand) && isOpaque(this.typeOf(operand))) operand = operand.expression;
    if (target?.shape === "parameter") this.#analysis.casts.push([operand, target]);
    // A cast to `any` that only quiets TypeScript for a call is judged by where the call takes it.
    const passed = isOpaque(target) && syntax.isCall(outer.parent) && !syntax.isCallee(outer);
    if (!passed) this.flow(operand, target);
  }

  #function(node: syntax.FunctionNode): void {
    const { conversions, types } = this.#analysis;
    if (ts.isArrowFunction(node) && !ts.isBlock(node.body))
      this.#returned(node.body, this.#analysis.fileOf(node).units.get(node)!);
    if (syntax.isClosure(node)) return;
    const siblings =
      (node.parent as { statements?: readonly Node[]; members?: readonly Node[] }).statements ??
      (node.parent as ts.ClassDeclaration).members;
    const position = siblings === undefined ? 0 : indexIn(siblings, node);
    for (let index = position - 1; index >= 0; index--) {
      const overload = siblings[index];
      if (
        !syntax.isFunction(overload) ||
        overload.body !== undefined ||
        syntax.hasModifier(overload, K.AbstractKeyword)
      )
        break;
      conversions.convertSignature(types.signatureOf(node), types.signatureOf(overload), (from, to) => {
        this.sites.push({
          node: (node as ts.FunctionDeclaration).name ?? node,
          target: undefined,
          conversion: conversions.convert(from, to),
        });
      });
    }
  }
}

const positions = new WeakMap<readonly Node[], Map<Node, number>>();

function indexIn(list: readonly Node[], node: Node): number {
  if (!positions.has(list)) positions.set(list, new Map([...list].map((each, index) => [each, index])));
  return positions.get(list)!.get(node) ?? 0;
}
