// Judges each conversion from a counted type to an uncounted one. Safety rests on this, not on countedness being complete.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import {
  argumentsOf,
  calleeOf,
  isAccess,
  isCall,
  isLiteralHolder,
  leavesOf,
  memberName,
  rewrap,
  unwrap,
} from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { hasForeignRoot } from "./bases.ts";
import { COUNTED, EXPOSES } from "./counted.ts";
import type { Site } from "./flows.ts";
import { isOnlyInspected } from "./inspected.ts";

export type Escape =
  /** It exposes nothing counted, so the collector can keep it for whoever has it. */
  | { kind: "collected" }
  | { kind: "to-any"; type: string; target: string }
  | { kind: "hidden"; type: string; place: string }
  | { kind: "from-any"; type: string }
  | { kind: "to-foreign"; type: string; callee: string }
  | { kind: "hidden-method"; type: string; target: string; method: string };

/** Whether the expression is a bridge cast, whose operand is trusted. */
export function isBridge(analysis: Analysis, node: Node): boolean {
  const noted = analysis.notedAt(unwrap(node));
  return noted?.notes.name === "tsarc" && noted.name.includes("bridge");
}

/** Whether the expression is the operand of a bridge cast. */
export function isBridged(analysis: Analysis, node: Node): boolean {
  let outer = rewrap(node);
  if (ts.isAwaitExpression(outer.parent)) outer = rewrap(outer.parent);
  return isCall(outer.parent) && isBridge(analysis, outer.parent);
}

/** Whether it shows a Managed or library object that no bridge cast vouches for. */
function exposes(analysis: Analysis, node: Node, behindGenerics = true): boolean {
  return leavesOf(node).some((leaf) => {
    const type = analysis.types.typeOf(leaf);
    if (behindGenerics && type?.shape === "parameter" && !isBridge(analysis, leaf) && analysis.counted.mayExpose(type))
      return true;
    if (isBridge(analysis, leaf) || (analysis.bitsOf(leaf) & EXPOSES) === 0) return false;
    if (!isLiteralHolder(leaf)) return true;
    const contents = ts.isArrayLiteralExpression(leaf) ? leaf.elements : leaf.properties;
    return contents.some((each: Node) => {
      const { initializer, expression, name } = each as { initializer?: Node; expression?: Node; name?: Node };
      const inner =
        ts.isSpreadElement(each) || ts.isSpreadAssignment(each)
          ? expression
          : ts.isObjectLiteralExpression(leaf)
            ? (initializer ?? name)
            : each;
      return inner !== undefined && exposes(analysis, inner, behindGenerics);
    });
  });
}

function isGivenToInspect(analysis: Analysis, node: Node): boolean {
  const call = (ts.isSpreadElement(node.parent) ? node.parent : rewrap(node)).parent;
  if (!isCall(call) || analysis.members.callee(call).kind !== "project") return false;
  // `resolve: (value: any) => void` may only ever hold functions that do know their parameter's type.
  const [typed, untyped] = ["typed", "untyped"].map(
    (fact) => analysis.counted.cell(`${fact} ${analysis.types.signatureOf(call).id}`).bits,
  );
  const isType = analysis.types.signatureOf(call).node()?.kind === ts.SyntaxKind.FunctionType;
  if (analysis.types.typeOf(node)?.shape === "unknown" && isType && typed && !untyped) return true;
  // The answer depends on the body of a function that may be in another file.
  analysis.current = node.getSourceFile();
  const inspected = isOnlyInspected(analysis, node);
  analysis.current = undefined;
  return inspected;
}

function judge(analysis: Analysis, { node, target, conversion, foreign }: Site): Escape | undefined {
  const { types, counted } = analysis;
  const source = types.typeOf(node);
  if (
    source === undefined ||
    isBridge(analysis, node) ||
    isBridged(analysis, node) ||
    analysis.views.expressions.has(node)
  )
    return undefined;
  const bits = analysis.bitsOf(node);
  const opaque = target?.shape === "any" || target?.shape === "unknown";
  const type = (): string => types.text(types.typeOf(unwrap(node)) ?? source);
  if (foreign !== undefined) {
    if ((bits & COUNTED) === 0) return undefined;
    if (analysis.conversions.hidesHandle(source)) return { kind: "to-foreign", type: type(), callee: foreign };
    // Behind an interface that shows nothing counted, foreign code cannot reach what an instance holds.
    const isHandle = analysis.notebook.handleOf(source) !== undefined || counted.isManaged(source);
    const hidden =
      target !== undefined &&
      !opaque &&
      !isHandle &&
      (counted.bits(target) & EXPOSES) === 0 &&
      source.target?.declared?.origin.package !== "standard";
    return !hidden && !(hasForeignRoot(analysis, source) && !isHandle) && exposes(analysis, node)
      ? { kind: "to-foreign", type: type(), callee: foreign }
      : { kind: "collected" };
  }
  if (opaque) {
    if ((bits & COUNTED) === 0 || isGivenToInspect(analysis, node)) return undefined;
    const lost = counted.bits(target) === 0 && analysis.conversions.hidesHandle(source);
    if (lost || exposes(analysis, node, target.shape === "any"))
      return { kind: "to-any", type: type(), target: target.shape };
    return bits & COUNTED && counted.bits(target) === 0 ? { kind: "collected" } : undefined;
  }
  if (source.shape === "any" && target !== undefined && bits & EXPOSES) return undefined;
  if (source.shape === "any" && target !== undefined && counted.bits(target) & EXPOSES) {
    const noted = analysis.notedAt(node);
    const known =
      (noted !== undefined && noted.note.refuse === undefined) ||
      (analysis.bindingOf(node) !== undefined && bits !== 0);
    return known ? undefined : { kind: "from-any", type: types.text(target) };
  }
  const loss = conversion && analysis.conversions.lossIn(conversion);
  if (loss === undefined) return undefined;
  const texts = { type: types.text(loss.source), target: types.text(loss.target) };
  return loss.hiddenMethod === undefined
    ? { kind: "to-any", ...texts }
    : { kind: "hidden-method", ...texts, method: loss.hiddenMethod[0] };
}

export function findEscapes(analysis: Analysis, sites: readonly Site[]): void {
  for (const site of sites) {
    if (site.when?.bits === 0) continue;
    analysis.current = site.node.getSourceFile();
    const escape = judge(analysis, site);
    if (escape !== undefined && (analysis.escapes.get(site.node)?.kind ?? "collected") === "collected")
      analysis.escapes.set(site.node, escape);
  }
  analysis.current = undefined;
  // A call that cancels something matters only once something counted can be waiting.
  for (const file of analysis.files.values()) {
    for (const node of file.calls) {
      const via = analysis.notedAt(node)?.note.via;
      if (typeof via === "string" && hasCountedOperand(analysis, node))
        analysis.used.set(via, (analysis.used.get(via) ?? new Set<string>()).add(file.source.path));
    }
  }
}

/** Whether a call is given anything counted, or a callback that gives something counted. */
export function hasCountedOperand(analysis: Analysis, call: Parameters<typeof argumentsOf>[0]): boolean {
  const callee = unwrap(calleeOf(call));
  if (isAccess(callee) && analysis.isCounted(callee.expression)) return true;
  const { types, counted } = analysis;
  // `bind`, `call` and `apply` are given their function as the receiver.
  const isFunction = isAccess(callee) && /^(bind|call|apply)$/.test(memberName(callee) ?? "");
  return [...(isFunction ? [callee.expression] : []), ...argumentsOf(call)].some((argument) => {
    if (analysis.isCounted(ts.isSpreadElement(argument) ? argument.expression : argument)) return true;
    const type = types.typeOf(argument);
    if (type === undefined || type.shape === "primitive" || type.target !== undefined) return false;
    return (
      counted.resultsOf(type) !== 0 || types.signatures(type).some((signature) => counted.bits(signature.result) !== 0)
    );
  });
}
