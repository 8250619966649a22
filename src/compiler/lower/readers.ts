// `keys()`, `values()` and `entries()`, where a loop or a pattern uses the iterator on the spot. It needs no header,
// because the collection lasts for as long.
import * as ts from "typescript/ast";
import { LASTING } from "../classify/flow/flags.ts";
import { constant } from "../ir/code.ts";
import { owning } from "../ir/runtime.ts";
import type { ReaderUse } from "../../runtime/protocols/iteration.ts";
import * as syntax from "../syntax.ts";
import type { Value } from "./builder.ts";
import type { CallSite } from "./call-site.ts";
import { onlyUnpacks } from "./patterns.ts";

function useOf(call: ts.Node): ReaderUse | undefined {
  const { parent } = call;
  if (ts.isForOfStatement(parent) && parent.expression === call && parent.awaitModifier === undefined)
    return onlyUnpacks(parent.initializer) ? "unpacking" : "loop";
  const isUnpacked = ts.isVariableDeclaration(parent) && parent.initializer === call && onlyUnpacks(parent.name);
  return isUnpacked ? "pattern" : undefined;
}

/** The call's value, ready for its loop or pattern, if it has one. */
export function lowerReader(site: CallSite): Value | undefined {
  const { b, node, receiver, args } = site;
  const use = node.flags & ts.NodeFlags.OptionalChain ? undefined : useOf(node);
  if (use === undefined || receiver === undefined || args.length > 0) return undefined;
  const call = owning("reader", site.fn.code, site.self, constant(use));
  const { code, keepers } = b.own(node, LASTING, site.operands, call, "the iterator");
  const isSteady = b.analysis.isSteady(receiver.node, undefined);
  // The second part of each entry is an element, and the first is a number.
  const isEntry = syntax.memberName(site.target as syntax.AccessNode) === "entries";
  const steady = !isSteady || use === "pattern" ? undefined : isEntry ? "parts" : "values";
  return { code, keepers: [...receiver.keepers, ...keepers], reader: { steady } };
}
