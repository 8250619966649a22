// Rewrites one file without its manual memory management. Each node's new text is its old text with its children's
// new text put in, so whatever is not converted stays as it was written.
import * as ts from "typescript/ast";
import { isAccess, unwrap } from "../compiler/syntax.ts";
import { Clearing } from "./clearing.ts";
import type { Facts } from "./facts.ts";
import { Layout } from "./layout.ts";
import { asLoop, eachCall, freesEach, isInert, type Loop } from "./loops.ts";
import { unscopedStatements, unscopedValue } from "./scopes.ts";
import {
  canSplice,
  childrenOf,
  descendants,
  fitted,
  isNegation,
  isOperator,
  isStatementList,
  placeKey,
  type StatementList,
} from "./syntax.ts";
import { dropUnused } from "./unused.ts";

const { SyntaxKind: Kind } = ts;

export class Rewriter {
  readonly facts: Facts;
  readonly layout: Layout;
  /** What stops the file from being converted. */
  readonly obstacles: Map<ts.Node, string> = new Map();
  /** Frees that now happen later. */
  readonly remarks: Map<ts.Node, string> = new Map();
  readonly #source: ts.SourceFile;
  readonly #clearing: Clearing;
  readonly #statements = new Map<ts.Node, string[] | undefined>();
  readonly #texts = new Map<ts.Node, string>();

  constructor(source: ts.SourceFile, facts: Facts) {
    this.#source = source;
    this.facts = facts;
    this.layout = new Layout(source);
    this.#clearing = new Clearing(facts, source, {
      effects: (expression) => this.#effects(expression),
      remark: (node, message) => this.remarks.set(node, message),
    });
  }

  rewrite(): string {
    // The first run finds the places that are cleared, which bears on declarations and tests earlier in the file.
    this.text(this.#source);
    for (const found of [this.#statements, this.#texts, this.obstacles]) found.clear();
    return this.text(this.#source);
  }

  text(node: ts.Node): string {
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
      if (this.#clearing.unlocked.has(child) && this.text(child) === "") while (text[cursor] === " ") cursor++;
    }
    return out + text.slice(cursor, this.layout.endOf(node));
  }

  #converted(node: ts.Node): string | undefined {
    if (isStatementList(node)) return this.#list(node);
    if (ts.isStatement(node)) return this.#embedded(node);
    if (ts.isVariableDeclarationList(node)) return this.#declarations(node);
    if (this.#clearing.unlocked.has(node)) {
      // Without any modifier, a parameter is no property.
      return ts.isParameterDeclaration(node.parent) && node.parent.getModifiers()!.length === 1 ? "public" : "";
    }
    if (node.parent && ts.isArrowFunction(node.parent) && node.parent.body === node) {
      const code = this.#discardedFree(node);
      if (code) return this.layout.block(code.map((statement) => this.layout.terminated(statement, node)));
    }
    return this.#freedTest(node) ?? this.#value(node);
  }

  #value(node: ts.Node): string | undefined {
    const use = this.facts.manualUse(node);
    if (use === undefined) return undefined;
    const kept = this.facts.passedOn(node);
    if (kept) return fitted(this.text(kept), kept, node);
    if (use === "runsCallback" && ts.isCallExpression(node) && node.arguments.length > 0) {
      const obstacle = this.facts.scopeObstacle(node);
      if (obstacle) this.obstacles.set(node, obstacle);
      this.#remarkOnScope(node);
      return unscopedValue(node, this);
    }
    const message = ts.isCallExpression(node)
      ? "The result of this call is used. Make the call a statement of its own."
      : "This function is passed on as a value. Call it directly.";
    const ambiguity = "This frees some values and runs other code for the rest. Handle the two kinds apart.";
    this.obstacles.set(node, use === "ambiguous" ? ambiguity : message);
    return undefined;
  }

  #remarkOnScope(call: ts.CallExpression): void {
    const name = this.facts.foreignCalleeIn(call);
    if (name)
      this.remarks.set(call, `\`${name}\` is not compiled, so whatever it left for this scope to free now leaks`);
  }

  /** A value that can be reached is never freed, so asking whether it is becomes asking whether its place is empty. */
  #freedTest(node: ts.Node): string | undefined {
    if (isOperator(node, Kind.AmpersandAmpersandToken) && this.text(node.left) === this.text(node.right)) {
      if (node.left.getText() !== node.right.getText() && this.facts.isPure(node)) return this.text(node.left);
    }
    const test = this.facts.freedTest(isNegation(node) ? node.operand : node);
    const isCleared = test && this.#clearing.freed.get(placeKey(test.subject));
    if (!test || isCleared === undefined) return undefined;
    if (!isCleared) {
      this.obstacles.set(
        node,
        "This asks whether a value is freed, which changes once its free is gone. Keep a flag instead.",
      );
      return undefined;
    }
    const subject = this.text(test.subject);
    if (test.isFreed !== isNegation(node)) return `!${subject}`;
    const user = ts.findAncestor(
      node.parent,
      (above) => !isOperator(above, Kind.AmpersandAmpersandToken, Kind.BarBarToken),
    )!;
    return ts.isIfStatement(user) ? subject : `!!${subject}`;
  }

  #declarations(list: ts.VariableDeclarationList): string | undefined {
    const isUnlocked = this.#clearing.unlocked.has(list);
    if (!(list.flags & ts.NodeFlags.Using)) return isUnlocked ? this.#copy(list).replace(/^const/, "let") : undefined;
    const handles = list.declarations.filter(({ name }) => this.facts.isHandle(this.facts.typeOf(name)));
    if (handles.length === 0) return undefined;
    if (handles.length < list.declarations.length) {
      this.obstacles.set(
        list,
        "This `using` declares both counted and other values. Give each a declaration of its own.",
      );
    }
    return this.#copy(list).replace(/^(await\s+)?using/, isUnlocked ? "let" : "const");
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

  /** What replaces a statement. Nothing, if it stays as it is. */
  #statement(statement: ts.Node): string[] | undefined {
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
      const isScope = ts.isCallExpression(expression) && this.facts.manualUse(expression) === "runsCallback";
      if (isScope) this.#remarkOnScope(expression);
      if (isScope && !this.facts.scopeObstacle(expression)) return unscopedStatements(node, expression, this);
      if (ts.isExpressionStatement(node)) return ended(this.#discarded(expression));
      const code = this.#discardedFree(expression);
      return ended(code && [...code, "return"]);
    }
    if (ts.isBlock(node)) return this.#isEmptied(node) ? [] : undefined;
    if (ts.isTryStatement(node)) return this.#try(node);
    if (ts.isIfStatement(node)) return this.#if(node);
    const loop = asLoop(node, this.facts);
    if (loop) {
      const { code, isKept } = this.#loop(node, loop, this.#isEmptied(loop.body));
      return [...(isKept ? [this.#copy(node)] : []), ...ended(code)!];
    }
    return ts.isForStatement(node) && this.#isEmptied(node.statement) && this.facts.onlyCounts(node) ? [] : undefined;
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
    // It guarded frees alone.
    if (this.#isEmptied(tryBlock) && (!finallyBlock || isFinallyGone)) return [];
    if (!isFinallyGone) return undefined;
    const body = this.text(tryBlock);
    if (!catchClause)
      return canSplice(tryBlock, node) && !ts.isSourceFile(node.parent)
        ? this.layout.unwrapped(body, tryBlock, node)
        : [body];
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
    // Without its own `else`, it would take that of an enclosing `if`.
    const outer = ts.findAncestor(
      node.parent,
      (above) => isStatementList(above) || (ts.isIfStatement(above) && above.end > node.end),
    )!;
    return [ts.isIfStatement(outer) ? `{ ${shortened} }` : shortened];
  }

  /** Whether a loop stays, and the statements that follow it or take its place. */
  #loop(node: ts.Node, loop: Loop, isEmptied: boolean): { isKept: boolean; code: string[] } {
    const isKept = !isEmptied || !isInert(loop.source, this.facts);
    if (freesEach(loop, this.facts) && (!isKept || this.facts.isPure(loop.source))) {
      return { isKept, code: this.#clearing.free(loop.source, node) };
    }
    return { isKept, code: isKept ? [] : this.#effects(loop.source) };
  }

  /** For an expression whose value is that of a free, which is `undefined`. */
  #discardedFree(node: ts.Node): string[] | undefined {
    const inner = unwrap(node);
    // Some frees report what they did. A callback's report is dropped if the file still type-checks without it.
    const isCallback = ts.isArrowFunction(node.parent) && ts.isCallExpression(node.parent.parent);
    if (!isCallback && this.facts.freedBy(inner) && !this.facts.isVoid(inner)) return undefined;
    const isFree =
      ts.isVoidExpression(inner) || this.facts.freedBy(inner) || eachCall(inner, this.facts)?.name === "forEach";
    const guardsFree = isOperator(inner, Kind.AmpersandAmpersandToken) && this.facts.freedBy(unwrap(inner.right));
    return isFree || guardsFree ? this.#discarded(inner) : undefined;
  }

  /** The statements, with no semicolons, for an expression whose value is unused. Nothing, if it stays an expression. */
  #discarded(expression: ts.Node): string[] | undefined {
    const node = unwrap(expression);
    const freed = this.facts.freedBy(node);
    if (freed) return freed.flatMap((operand) => this.#clearing.free(operand, node));
    const kept = this.facts.passedOn(node);
    if (kept) return this.#effects(kept);
    if (ts.isVoidExpression(node)) return this.#discarded(node.expression);
    if (isOperator(node, Kind.CommaToken)) {
      const parts = [node.left, node.right];
      return parts.some((part) => this.#discarded(part)) ? parts.flatMap((part) => this.#effects(part)) : undefined;
    }
    if (isOperator(node, Kind.AmpersandAmpersandToken)) return this.#branches(node.left, node.right, undefined);
    if (isOperator(node, Kind.BarBarToken)) return this.#branches(node.left, undefined, node.right);
    if (ts.isConditionalExpression(node)) return this.#branches(node.condition, node.whenTrue, node.whenFalse);

    const each = eachCall(node, this.facts);
    if (each && this.facts.manualUse(each.callback) === "freesArguments") return this.#clearing.free(each.source, node);
    const loop = asLoop(node, this.facts);
    if (!loop) return undefined;
    const { code, isKept } = this.#loop(node, loop, this.#isEmptied(loop.body));
    if (!isKept) return code;
    return code.length > 0 ? [this.#copy(node), ...code] : undefined;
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
    if (this.facts.isPure(node) && !descendants(node, true).some((part) => this.facts.freedBy(part))) return [];
    if (isAccess(node) && !this.facts.actsItself(node)) return childrenOf(node).flatMap((part) => this.#effects(part));
    const text = this.text(node);
    return [/^(\{|function\b|class\b)/.test(text) ? `(${text})` : text];
  }
}
