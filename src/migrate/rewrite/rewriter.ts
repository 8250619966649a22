// Rewrites one file without some of its frees. Each node's new text is its old text with its children's new text
// put in, so whatever is not removed stays as it was written.
import * as ts from "typescript/ast";
import { isAccess, unwrap } from "../../compiler/syntax.ts";
import type { Facts } from "../facts.ts";
import { actsItself, asLoop, isPure, onlyCounts } from "./effects.ts";
import { Layout } from "./layout.ts";
import { canUnscope, unscopedStatements, unscopedValue } from "./scopes.ts";
import { canSplice, childrenOf, isOperator, isStatementList, type StatementList } from "./syntax.ts";
import { dropUnused } from "./unused.ts";

const { SyntaxKind: Kind } = ts;

export class Rewriter {
  readonly facts: Facts;
  readonly layout: Layout;
  /** The frees that the new text lacks. A free whose result is used cannot go. */
  readonly dropped: Set<ts.Node> = new Set();
  readonly #redundant: ReadonlySet<ts.Node>;
  /** The redundant frees and all that is around them. Nothing else changes. */
  readonly #affected = new Set<ts.Node>();
  readonly #statements = new Map<ts.Node, string[] | undefined>();
  readonly #texts = new Map<ts.Node, string>();

  constructor(source: ts.SourceFile, facts: Facts, redundant: ReadonlySet<ts.Node>) {
    this.facts = facts;
    this.layout = new Layout(source);
    this.#redundant = redundant;
    for (const site of redundant)
      ts.findAncestor(site, (node) => this.#affected.has(node) || !this.#affected.add(node));
  }

  text(node: ts.Node): string {
    if (!this.#affected.has(node)) return this.layout.text.slice(node.getStart(), this.layout.endOf(node));
    if (!this.#texts.has(node)) this.#texts.set(node, this.#converted(node) ?? this.#copy(node));
    return this.#texts.get(node)!;
  }

  #copy(node: ts.Node): string {
    const { text } = this.layout;
    let out = "";
    let cursor = node.getStart();
    for (const child of childrenOf(node)) {
      if (child.end <= cursor) continue;
      out += text.slice(cursor, child.getStart()) + this.text(child);
      cursor = this.layout.endOf(child);
    }
    return out + text.slice(cursor, this.layout.endOf(node));
  }

  #converted(node: ts.Node): string | undefined {
    if (isStatementList(node)) return this.#list(node);
    if (ts.isStatement(node)) return this.#embedded(node);
    if (
      ts.isVariableDeclarationList(node) &&
      this.#redundant.has(node) &&
      (node.flags & ts.NodeFlags.BlockScoped) === ts.NodeFlags.Using
    ) {
      this.dropped.add(node);
      return this.#copy(node).replace(/^using/, "const");
    }
    if (node.parent && ts.isArrowFunction(node.parent) && node.parent.body === node) {
      const code = this.#discardedFree(node);
      if (code) return this.layout.block(code.map((statement) => this.layout.terminated(statement, node)));
    }
    return this.#takeScope(node) ? unscopedValue(node, this) : undefined;
  }

  /** Whether `node` is a scope of frees that goes. */
  #takeScope(node: ts.Node): node is ts.CallExpression {
    const goes =
      this.#redundant.has(node) &&
      this.facts.sites.get(node)!.kind === "scope" &&
      canUnscope(node as ts.CallExpression);
    if (goes) this.dropped.add(node);
    return goes;
  }

  /** The operands of `node`, if it is a free that goes. */
  #operandsOfFree(node: ts.Node): readonly ts.Node[] | undefined {
    if (!this.#redundant.has(node) || !ts.isCallExpression(node)) return undefined;
    const { kind } = this.facts.sites.get(node)!;
    if (kind === "arguments") return node.arguments;
    const isBare = kind === "elements" || (kind === "receiver" && node.arguments.length === 0);
    return isBare ? [(unwrap(node.expression) as ts.PropertyAccessExpression).expression] : undefined;
  }

  #list(list: StatementList): string {
    const code = list.statements.map((statement) => this.#statement(statement));
    dropUnused(list, code, this.facts);
    const text = ts.isSourceFile(list)
      ? this.layout.list(0, list.text.length, list.statements, code)
      : this.layout.list(list.getStart(), this.layout.endOf(list), list.statements, code);
    return list.statements.length > 0 && /^\{\s*\}$/.test(text) ? "{}" : text;
  }

  /** The body of an `if`, a loop or a label, where exactly one statement must stand. */
  #embedded(statement: ts.Node): string | undefined {
    const code = this.#statement(statement);
    if (!code) return undefined;
    const takesElse =
      ts.isIfStatement(statement.parent) && statement.parent.elseStatement && code[0]?.startsWith("if ");
    return code.length === 1 && !(takesElse && statement.parent.thenStatement === statement)
      ? code[0]
      : this.layout.block(code);
  }

  /** What replaces a statement. Returns nothing if it stays as it is. */
  #statement(statement: ts.Node): string[] | undefined {
    if (!this.#affected.has(statement)) return undefined;
    if (!this.#statements.has(statement)) {
      const code = this.#replaced(statement) ?? [ts.isBlock(statement) ? this.text(statement) : this.#copy(statement)];
      const old = this.layout.text.slice(statement.getStart(), this.layout.endOf(statement));
      this.#statements.set(statement, code.length === 1 && code[0] === old ? undefined : code);
    }
    return this.#statements.get(statement);
  }

  #replaced(node: ts.Node): string[] | undefined {
    const ended = (code: string[] | undefined): string[] | undefined =>
      code?.map((c) => this.layout.terminated(c, node));
    if (ts.isExpressionStatement(node) || (ts.isReturnStatement(node) && node.expression)) {
      const expression = unwrap(node.expression!);
      // A returned value keeps its cast.
      const isWhole = ts.isExpressionStatement(node) || expression === node.expression;
      if (isWhole && this.#takeScope(expression)) return unscopedStatements(node, expression, this);
      if (ts.isExpressionStatement(node)) return ended(this.#discarded(expression));
      const code = this.#discardedFree(expression);
      return ended(code && [...code, "return"]);
    }
    if (ts.isBlock(node)) return this.#isEmptied(node) ? [] : undefined;
    if (ts.isTryStatement(node)) return this.#try(node);
    if (ts.isIfStatement(node)) return this.#if(node);
    const loop = asLoop(node, this.facts);
    if (loop && this.#isEmptied(loop.body)) return ended(this.#effects(loop.source));
    return ts.isForStatement(node) && this.#isEmptied(node.statement) && onlyCounts(node, this.facts) ? [] : undefined;
  }

  #isEmptied(node: ts.Node): boolean {
    if (!ts.isBlock(node)) return (ts.isStatement(node) ? this.#statement(node) : this.#discarded(node))?.length === 0;
    const code = node.statements.map((statement) => this.#statement(statement));
    dropUnused(node, code, this.facts);
    return code.length > 0 && code.every((replacement) => replacement?.length === 0);
  }

  #try(node: ts.TryStatement): string[] | undefined {
    const { tryBlock, catchClause, finallyBlock } = node;
    const isFinallyGone = finallyBlock !== undefined && this.#isEmptied(finallyBlock);
    // The `try` guarded nothing but frees.
    if (
      this.#isEmptied(tryBlock) &&
      (!finallyBlock || isFinallyGone) &&
      !(catchClause && this.#affected.has(catchClause))
    )
      return [];
    if (!isFinallyGone) return undefined;
    const body = this.text(tryBlock);
    if (!catchClause)
      return canSplice(tryBlock, node, this.facts) ? this.layout.unwrapped(body, tryBlock, node) : [body];
    const between = (from: number, to: ts.Node): string => this.layout.text.slice(from, to.getStart());
    return [between(node.getStart(), tryBlock) + body + between(tryBlock.end, catchClause) + this.text(catchClause)];
  }

  #if(node: ts.IfStatement): string[] | undefined {
    const { expression, thenStatement, elseStatement } = node;
    if (elseStatement && !this.#isEmptied(elseStatement)) return undefined;
    if (this.#isEmptied(thenStatement))
      return this.#effects(expression).map((code) => this.layout.terminated(code, node));
    if (!elseStatement) return undefined;
    const { text } = this.layout;
    const head = text.slice(node.getStart(), expression.getStart()) + this.text(expression);
    const shortened = head + text.slice(expression.end, thenStatement.getStart()) + this.text(thenStatement);
    // Without its own `else`, this `if` would take that of an enclosing one.
    const outer = ts.findAncestor(
      node.parent,
      (above) => isStatementList(above) || (ts.isIfStatement(above) && above.end > node.end),
    )!;
    return [ts.isIfStatement(outer) ? `{ ${shortened} }` : shortened];
  }

  /** For an expression whose value is that of a free, which is `undefined`. */
  #discardedFree(node: ts.Node): string[] | undefined {
    const inner = unwrap(node);
    const last = isOperator(inner, Kind.AmpersandAmpersandToken) ? unwrap(inner.right) : inner;
    const { parent } = node;
    // Some frees report what they did, and `a && a.free()` may give `a`. Only a loop is sure not to look.
    const isIgnored = ts.isArrowFunction(parent) && this.facts.ignoresResultOf(parent);
    const givesNothing = last === inner && (ts.isVoidExpression(inner) || this.facts.givesNothing(inner));
    return (isIgnored || givesNothing) && this.#affected.has(last) ? this.#discarded(inner) : undefined;
  }

  /** The statements, with no semicolons, for an expression whose value is unused, unless it stays an expression. */
  #discarded(expression: ts.Node): string[] | undefined {
    const node = unwrap(expression);
    if (!this.#affected.has(node)) return undefined;
    const operands = this.#operandsOfFree(node);
    if (operands) {
      this.dropped.add(node);
      return operands.flatMap((operand) => this.#effects(operand));
    }
    if (ts.isVoidExpression(node)) return this.#discarded(node.expression);
    if (isOperator(node, Kind.CommaToken)) {
      const parts = [node.left, node.right];
      return parts.some((part) => this.#discarded(part)) ? parts.flatMap((part) => this.#effects(part)) : undefined;
    }
    if (isOperator(node, Kind.AmpersandAmpersandToken)) return this.#branches(node.left, node.right, undefined);
    if (isOperator(node, Kind.BarBarToken)) return this.#branches(node.left, undefined, node.right);
    if (ts.isConditionalExpression(node)) return this.#branches(node.condition, node.whenTrue, node.whenFalse);

    const loop = asLoop(node, this.facts);
    return loop && this.#isEmptied(loop.body) ? this.#effects(loop.source) : undefined;
  }

  #branches(condition: ts.Node, whenTrue: ts.Node | undefined, whenFalse: ts.Node | undefined): string[] | undefined {
    if (![whenTrue, whenFalse].some((branch) => branch && this.#discarded(branch))) return undefined;
    const [yes, no] = [whenTrue, whenFalse].map((branch) => (branch ? this.#effects(branch) : []));
    if (yes.length + no.length === 0) return this.#effects(condition);
    const test = this.text(condition);
    if (no.length === 0) return [`if (${test}) ${yes.length === 1 ? yes[0] : this.layout.block(yes)}`];
    return [`if (${test}) ${this.layout.block(yes)} else ${this.layout.block(no)}`];
  }

  /** The statements that keep the side effects of an expression. */
  #effects(expression: ts.Node): string[] {
    const node = unwrap(expression);
    const code = this.#discarded(node);
    if (code) return code;
    if (isPure(node, this.facts)) return [];
    const isWhole = actsItself(node, this.facts) || node.flags & ts.NodeFlags.OptionalChain;
    if (ts.isSpreadElement(node)) return isWhole ? [`[${this.text(node)}]`] : this.#effects(node.expression);
    if ((isAccess(node) || ts.isArrayLiteralExpression(node)) && !isWhole)
      return childrenOf(node).flatMap((part) => this.#effects(part));
    const text = this.text(node);
    return [/^(\{|function\b|class\b)/.test(text) ? `(${text})` : text];
  }
}
