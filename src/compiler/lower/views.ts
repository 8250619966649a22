// Typed arrays on a library object's memory. One that is used on the spot needs only that its owner lasts.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { takesAddress } from "../classify/addresses.ts";
import type { Code } from "../ir/code.ts";
import { owning } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { Builder, Value } from "./builder.ts";
import { type CallSite, isHarmless } from "./call-site.ts";
import { again } from "./owned-results.ts";

/** Whether nothing can keep the view, or make another from it. */
function isUsedOnTheSpot({ analysis }: Builder, node: Node): boolean {
  const outer = syntax.rewrap(node);
  const { parent } = outer;
  if (ts.isExpressionStatement(parent) || ts.isSpreadElement(parent)) return true;
  if (syntax.isAccess(parent) && !syntax.isCallee(parent))
    return (!analysis.isCounted(parent) && !takesAddress(analysis, parent)) || syntax.isTarget(parent);
  const call = syntax.isAccess(parent) ? syntax.rewrap(parent).parent : parent;
  const note = syntax.isCall(call) ? analysis.notedAt(call)?.note : undefined;
  if (note === undefined || (note.via ?? note.args ?? note.rest ?? note.receiver ?? note.viewOf) !== undefined)
    return false;
  return (
    !analysis.isCounted(call) ||
    syntax.isDiscarded(call) ||
    (note.result === "owned" && analysis.facts.isHandle(analysis.types.typeOf(call)))
  );
}

/** A view of the memory of `owner`. If it needs a header, `withOwner` gives its code and its owner's. */
export function lowerView(b: Builder, node: Node, owner: Value, code: Code, withOwner: () => [Code, Code]): Value {
  if (isUsedOnTheSpot(b, node)) {
    // The read itself needs the owner, even if nothing uses the view.
    b.use([owner], false, "inspects");
    return { code, keepers: owner.keepers, isView: true };
  }
  const [first, second] = withOwner();
  const call = owning("view", first, second);
  return b.own(node, b.analysis.bitsOf(node), [owner], call, "a view, which keeps its owner");
}

/** `view.subarray(…)` or `mat.ptr(…)`. */
export function callForView(site: CallSite): Value {
  const { b } = site;
  site.lowerCallee(false);
  site.lowerArguments();
  site.run(!isHarmless(site) && site.callee.kind !== "noted");
  const owner = site.receiver!;
  return lowerView(b, site.node, owner, site.code(), () => {
    const second = again(site, owner);
    return [site.code(), second];
  });
}
