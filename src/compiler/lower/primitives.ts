// Conversions to a primitive, which consume some libraries' objects. The runtime spares counted ones by itself.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { isAny } from "../classify/type-facts.ts";
import type { HandleType } from "../classify/notebook.ts";
import { form } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Builder, Value } from "./builder.ts";

const KEEP_OBJECTS = new Set([
  K.EqualsToken,
  K.CommaToken,
  K.EqualsEqualsEqualsToken,
  K.ExclamationEqualsEqualsToken,
  K.InstanceOfKeyword,
  K.InKeyword,
]);
const CONVERTERS = /^((\w+\.)?(String|Number|BigInt|isNaN|isFinite|parseInt|parseFloat)|Math\.\w+)$/;

/** Whether converting the expression to a primitive may run its `toString` or `valueOf`. */
export function mayBeObject({ analysis }: Builder, node: Node): boolean {
  const isObject = (type: TypeInfo | undefined): boolean =>
    type !== undefined && (type.shape === "union" ? type.parts.some(isObject) : type.shape !== "primitive");
  return isObject(analysis.types.typeOf(node));
}

function isConverted({ analysis }: Builder, node: Node): boolean {
  const outer = syntax.rewrap(node);
  const { parent } = outer;
  if (ts.isTemplateSpan(parent)) return !ts.isTaggedTemplateExpression(parent.parent.parent);
  if (ts.isPrefixUnaryExpression(parent)) return parent.operator !== K.ExclamationToken && !syntax.isTarget(node);
  if (ts.isBinaryExpression(parent)) {
    const operator = parent.operatorToken.kind;
    if (operator === K.EqualsEqualsToken || operator === K.ExclamationEqualsToken)
      return !analysis.isCounted(syntax.unwrap(outer === parent.left ? parent.right : parent.left));
    if (KEEP_OBJECTS.has(operator) || syntax.isLogical(parent) || syntax.isLogicalAssignment(parent)) return false;
    return !syntax.isTarget(node);
  }
  const isStandard = (callee: Node): boolean => analysis.members.declaredAt(callee)?.origin.package === "standard";
  if (ts.isPropertyAccessExpression(parent))
    return /^(join|toString)$/.test(parent.name.text) && syntax.isCallee(parent) && isStandard(parent);
  if (!ts.isCallExpression(parent) || parent.expression === outer) return false;
  const callee = syntax.unwrap(parent.expression);
  return isStandard(callee) && CONVERTERS.test(callee.getText());
}

/** The counted types that the value may have, and that converting it would consume. */
function consumedKinds({ analysis }: Builder, node: Node): HandleType[] {
  const type = analysis.types.typeOf(node);
  const kinds =
    type && isAny(type)
      ? analysis.libraries.flatMap(({ handles }) => [...handles.values()])
      : analysis.facts.handlesIn(type);
  return kinds.filter(({ note }) => note.consumedByConversion);
}

/** Whether the value is none of the project's objects, and goes straight into arithmetic. It is then sure enough to be a number. */
export function isComputedWith(b: Builder, node: Node): boolean {
  const { parent } = syntax.rewrap(node);
  const isOperand = ts.isBinaryExpression(parent) || ts.isPrefixUnaryExpression(parent);
  if (!isOperand || b.analysis.shapesOf(node).length > 0 || b.analysis.usesQualifiers) return false;
  return (
    isConverted(b, node) &&
    (syntax.memberName(node as syntax.AccessNode) === undefined || consumedKinds(b, node).length === 0)
  );
}

/** `value`, or where converting it could consume an object that was only lent, a stand-in for it. */
export function spareLent(b: Builder, node: Node, value: Value): Value {
  if (!b.analysis.isCounted(node) || syntax.isTransparent(node) || !isConverted(b, node)) return value;
  const kinds = consumedKinds(b, node);
  return kinds.length === 0 ? value : { ...value, code: runtime("convertible", form("types", kinds), value.code) };
}
