// `await` and `yield`.
import type * as ts from "typescript/ast";
import { COUNTED, LASTING } from "../classify/flow/graph.ts";
import { type Code, splice } from "../emit/code.ts";
import { isAsync } from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { lower } from "./expressions.ts";

export function lowerAwait(b: Builder, node: ts.AwaitExpression): Value {
  const { expression } = node;
  const operand = lower(b, expression);
  const job = b.name("job");
  if (!b.analysis.isCounted(expression)) {
    b.use([operand], true);
    const watched = (): Code =>
      b.frameSize() > 0 && b.unit.parent !== undefined ? b.runtime("suspend", job, operand.code) : operand.code;
    const code = splice(node, [[expression, watched]]);
    if (!b.analysis.isCounted(node)) return uncounted(code);
    return b.own(
      node,
      b.analysis.bitsOf(node),
      [],
      (frame, slot) => b.runtime("welcomed", frame, slot, code),
      "the promise's result",
    );
  }
  b.forcesFrame = true;
  const suspends = b.storing(expression, b.give(operand), "awaiting", job, operand.code);
  // The frame now owns the promise, so what made it can go before the wait.
  const code = splice(node, [[expression, b.point(expression, suspends)]]);
  b.use([], true);
  const bits = b.analysis.bitsOf(node);
  if ((bits & COUNTED) === 0) return uncounted(b.runtime("resume", b.frame, "0", code));
  return b.own(node, bits, [], (frame, slot) => b.runtime("resume", frame, slot, code), "the promise's result");
}

export function lowerYield(b: Builder, node: ts.YieldExpression): Value {
  const { expression } = node;
  const job = b.name("job");
  let code: Code;
  if (expression === undefined) {
    b.use([], true);
    code = splice(node, []);
  } else {
    const operand = lower(b, expression);
    const counted = b.analysis.isCounted(expression);
    b.forcesFrame ||= counted;
    let given = operand.code;
    if (node.asteriskToken === undefined) {
      if (counted) given = b.point(expression, b.storing(expression, b.give(operand), "yielded", job, given));
      else b.use([operand]);
      const sent = given;
      given = () => (b.frameSize() > 0 ? b.runtime("pause", job, sent) : sent);
      b.use([], true);
    } else if (counted) {
      const awaits = isAsync(b.unit.node) ? ["true"] : [];
      const cursor = b.own(
        expression,
        LASTING,
        [operand],
        (frame, slot) => b.runtime("delegate", frame, slot, operand.code, job, ...awaits),
        "the iterator",
      );
      given = cursor.code;
      b.use([operand, cursor], true);
    } else b.use([], true);
    code = splice(node, [[expression, given]]);
    if (counted && node.asteriskToken === undefined && !isAsync(b.unit.node)) code = b.runtime("resumed", job, code);
  }
  const bits = b.analysis.bitsOf(node);
  if ((bits & COUNTED) === 0) return uncounted(code);
  return b.own(node, bits, [], (frame, slot) => b.runtime("retain", frame, slot, code), "the value sent in");
}
