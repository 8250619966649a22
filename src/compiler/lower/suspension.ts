// `await` and `yield`.
import type * as ts from "typescript/ast";
import { COUNTED, LASTING } from "../classify/flow/flags.ts";
import { type Code, flag, form, splice } from "../ir/code.ts";
import { owning, runtime } from "../ir/runtime.ts";
import { isAsync } from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { lower } from "./expressions.ts";

export function lowerAwait(b: Builder, node: ts.AwaitExpression): Value {
  const { expression } = node;
  const operand = lower(b, expression);
  if (!b.analysis.isCounted(expression)) {
    b.awaits([operand]);
    const watched = b.unit.parent === undefined ? operand.code : form("pause", b.graph, "suspend", operand.code);
    const code = splice(node, [[expression, watched]]);
    if (!b.analysis.isCounted(node)) return uncounted(code);
    return b.own(node, b.analysis.bitsOf(node), [], owning("welcomed", code), "the promise's result");
  }
  const suspends = b.keep(expression, runtime("awaiting", b.job(), operand.code), operand);
  // The frame now owns the promise, so what made it can go before the wait.
  const code = splice(node, [[expression, b.point(expression, suspends)]]);
  b.awaits([]);
  const bits = b.analysis.bitsOf(node);
  if ((bits & COUNTED) === 0) return uncounted(b.discard(node, owning("resume", code)));
  return b.own(node, bits, [], owning("resume", code), "the promise's result");
}

export function lowerYield(b: Builder, node: ts.YieldExpression): Value {
  const { expression } = node;
  let code: Code;
  if (expression === undefined) {
    b.use([], true);
    code = splice(node, []);
  } else {
    const operand = lower(b, expression);
    const counted = b.analysis.isCounted(expression);
    let given = operand.code;
    if (node.asteriskToken === undefined) {
      if (counted) given = b.point(expression, b.keep(expression, runtime("yielded", b.job(), given), operand));
      else b.use([operand]);
      given = form("pause", b.graph, "pause", given);
      b.use([], true);
    } else if (counted) {
      const cursor = b.own(
        expression,
        LASTING,
        [operand],
        owning("delegate", operand.code, b.job(), flag(isAsync(b.unit.node))),
        "the iterator",
      );
      given = cursor.code;
      b.use([operand, cursor], true);
    } else b.use([], true);
    code = splice(node, [[expression, given]]);
    if (counted && node.asteriskToken === undefined && !isAsync(b.unit.node)) code = runtime("resumed", b.job(), code);
  }
  const bits = b.analysis.bitsOf(node);
  if ((bits & COUNTED) === 0) return uncounted(code);
  return b.own(node, bits, [], owning("retain", code), "the value sent in");
}
