// Where a call takes its arguments, and what keeps them.
import * as ts from "typescript/ast";
import { SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { SignatureInfo, TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import { EXPOSES, HIDDEN } from "./counted.ts";
import { type Flows, isOpaque, type Trust } from "./flows.ts";
import { callsTypeArgument, constraintSites } from "./generics.ts";
import { keepsOperands } from "./platform-functions.ts";
import { callbackSites, connectPlatformCall, timerParameter } from "./platform.ts";

export class CallFlows {
  readonly #analysis: Analysis;
  readonly #flows: Flows;

  constructor(analysis: Analysis, flows: Flows) {
    this.#analysis = analysis;
    this.#flows = flows;
  }

  needsSignature(call: syntax.CallNode): boolean {
    const callee = this.#analysis.members.callee(call);
    const isObject = (each: ts.Node): boolean =>
      this.#flows.typeOf(ts.isSpreadElement(each) ? each.expression : each) !== undefined;
    if (callee.kind === "project") return isObject(call) || syntax.argumentsOf(call).some(isObject);
    if (callee.kind === "foreign" || callee.notes.name === "standard") return syntax.argumentsOf(call).some(isObject);
    return syntax.argumentsOf(call).some(syntax.isClosure);
  }

  connect(call: syntax.CallNode): void {
    if (connectPlatformCall(this.#analysis, this.#flows, call) || !this.needsSignature(call)) return;
    const analysis = this.#analysis;
    const callee = analysis.members.callee(call);
    const signature = analysis.types.signatureOf(call);
    const access = syntax.unwrap(syntax.calleeOf(call));
    const receiver = syntax.isAccess(access) ? access.expression : undefined;
    const evolving = receiver && analysis.bindingOf(receiver);
    const pairs = callee.kind === "project" ? signature.instantiation() : [];
    for (const pair of pairs) analysis.counted.instantiate(...pair);
    this.#flows.sites.push(...constraintSites(analysis, call, pairs));
    for (const [{ parts }, argument] of pairs)
      if (parts.length > 0) this.#flows.converted.push([call, analysis.conversions.convert(argument, parts[0])]);
    const via = callee.kind === "noted" ? callee.note.via : undefined;
    // The standard library stores what it is given under the type that its receiver or its result has.
    const untyped = [this.#flows.typeOf(receiver), this.#flows.typeOf(call)].some(
      (type) =>
        type?.target !== undefined &&
        type.parts.some(isOpaque) &&
        !/Generator|Iterator/.test(type.declared?.name ?? ""),
    );
    const stores =
      typeof via === "string" &&
      /^(push|unshift|splice|mutate|insert|upsert|weakInsert|promiseOf)$/.test(via) &&
      untyped;
    const adds = typeof via === "string" && /^(push|unshift|splice|insert|weakInsert)$/.test(via);
    const unnoted = callee.kind === "project" && callee.definition === undefined && keepsOperands(signature);
    const trust: Trust =
      (callee.kind === "project" && !callsTypeArgument(analysis, call)) || stores || adds ? "checked" : "trusted";
    // The platform puts nothing into a literal that it only reads, whatever the parameter's type could hold.
    const onlyReads =
      callee.kind === "noted" &&
      callee.notes.name === "standard" &&
      Object.entries(callee.note).every(([key, word]) => key === "result" && word === "owned");
    const offset = call.kind === K.TaggedTemplateExpression ? 1 : 0;
    syntax.argumentsOf(call).forEach((argument, index) => {
      const value = ts.isSpreadElement(argument) ? argument.expression : argument;
      if (this.#flows.typeOf(value) === undefined || (onlyReads && syntax.isLiteralHolder(value))) return;
      const target = this.parameter(signature, index + offset);
      // Any other call borrows from a variable, which goes on keeping the value.
      const keeps = call.kind === K.NewExpression || typeof via === "string" || syntax.isCall(syntax.unwrap(value));
      if (keeps && (callee.kind === "project" || typeof via === "string")) this.#flows.precision.store(value, target);
      const rejects =
        target?.shape === "any" &&
        (callee.kind === "project" ? signature.origin.package === "standard" : via === "promiseOf" || via === "step");
      if (rejects) this.#flows.throw(value);
      else if (this.#flows.isInferred(evolving) && stores)
        for (const cell of this.#flows.cellsOf(value)) cell.feeds(analysis.cellOf(evolving), HIDDEN | EXPOSES);
      else if (value !== argument) this.#flows.flowElements(value, target, trust);
      else this.#flows.flow(isOpaque(target) ? syntax.unwrap(value) : value, target, trust);
      if (callee.kind === "foreign" || unnoted)
        this.#flows.sites.push({ node: value, target, conversion: undefined, foreign: callee.name });
      else if (callee.kind === "project" && callee.definition === undefined)
        this.#flows.sites.push({
          node: value,
          target,
          conversion: undefined,
          foreign: callee.name,
          when: analysis.counted.cell(`keeps ${signature.id}`),
        });
      else if (via === "timer" && isOpaque(target)) this.#flows.flow(value, timerParameter(analysis, call, index));
      else if (callee.kind === "noted" && callee.notes.name === "standard")
        this.#flows.sites.push(...callbackSites(analysis, value, target));
    });
  }

  parameter(signature: SignatureInfo, index: number): TypeInfo | undefined {
    return index < signature.arity || signature.hasRest ? signature.parameter(index) : undefined;
  }

  /** What a noted call keeps makes its keeper counted. */
  markResult(call: syntax.CallNode): void {
    const analysis = this.#analysis;
    const { note } = analysis.notedAt(call)!;
    if (note.receiver === undefined && note.args === undefined && note.rest === undefined) return;
    const access = syntax.unwrap(syntax.calleeOf(call));
    const receiver = syntax.isAccess(access) ? access.expression : undefined;
    const operands = [
      ...(receiver === undefined ? [] : [[receiver, note.receiver] as const]),
      ...syntax.argumentsOf(call).map((each, index) => [each, note.args?.[index] ?? note.rest] as const),
    ];
    for (const [operand, argument] of operands) {
      const keep = typeof argument === "object" ? argument.keep : argument;
      const keeper = this.#flows.typeOf(
        keep === "keptByResult" ? call : keep === "keptByReceiver" ? receiver : undefined,
      );
      if (keeper !== undefined)
        for (const cell of this.#flows.cellsOf(operand)) analysis.conversions.spread(cell, keeper);
    }
  }
}
