// Arguments that are not simply borrowed: `@consumes`, `out(…)`, and those for manual or foreign code.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { taggedConsumes } from "../classify/annotations.ts";
import { LASTING } from "../classify/flow/flags.ts";
import { onlyBorrows } from "../classify/manual.ts";
import { assign, type Code, form, ZERO } from "../ir/code.ts";
import { owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { Builder, Value } from "./builder.ts";
import type { CallSite } from "./call-site.ts";
import { storeInto } from "./stores.ts";

/** The declarations whose names and tags speak for the callee. */
export function declarationsOf({ b, callee, node }: CallSite): Node[] {
  if (callee.kind !== "dynamic") return callee.kind === "exact" ? [callee.definition] : [];
  const { declared, definitions } = callee;
  const hasTags = declared !== undefined && b.analysis.notebook.packageOf(declared) === undefined;
  const isSettled = !b.analysis.hasConventions || (hasTags && definitions.length > 1);
  const all = [...(hasTags ? declared.nodes() : []), ...(isSettled ? [] : definitions)];
  return all.flatMap((each) =>
    syntax.isClass(each) && !ts.isTaggedTemplateExpression(node)
      ? each.members.filter(ts.isConstructorDeclaration)
      : [each],
  );
}

/** Keeps `value` from escaping while the expression that it is in runs. */
export function vouchedFor(b: Builder, node: Node, value: Value, entry: "bridged" | "forManual" = "bridged"): Value {
  const { code, keepers } = b.own(node, LASTING, [value], owning(entry, value.code), "only lent");
  return { code, keepers: [...value.keepers, ...keepers] };
}

/** Wraps the call's arguments. Returns a function that adds the write-backs of `out(…)` to the call's value. */
export function passArguments(site: CallSite): (value: Value) => Value {
  const { b, callee } = site;
  const { analysis } = b;
  const counted = site.args.some(({ node }) => analysis.isCounted(ts.isSpreadElement(node) ? node.expression : node));
  const tagged = counted ? declarationsOf(site).flatMap(taggedConsumes) : [];
  const manual =
    callee.kind === "dynamic" && counted && analysis.hasConventions
      ? callee.definitions.filter((each) => syntax.isManualFile(each.getSourceFile()))
      : [];
  const isManual = manual.length > 0 || (callee.kind === "dynamic" && callee.declared?.origin.kind === "manual");
  const outs: [Node, string][] = [];
  site.args.forEach((argument, index) => {
    const inner = syntax.unwrap(argument.node);
    const isOut = ts.isCallExpression(inner) && analysis.isCallOf("out", inner);
    if (tagged.includes(index)) argument.code = runtime("forConsumer", argument.code);
    if ((isManual || tagged.includes(index)) && callee.kind === "dynamic" && analysis.isCounted(argument.node)) {
      const borrows = !analysis.isOpaque(site.target) && manual.every((each) => onlyBorrows(analysis, each, index));
      const entry = tagged.includes(index) || isOut || (borrows && manual.length > 0) ? "bridged" : "forManual";
      Object.assign(argument, vouchedFor(b, argument.node, { ...argument }, entry), { slot: undefined });
    }
    if (!isOut || inner.arguments.length !== 1) return;
    const stash = b.stash();
    argument.code = assign(stash, argument.code);
    outs.push([syntax.unwrap(inner.arguments[0]), stash]);
  });
  return (value) => {
    const stores = outs.map(([target, stash]) => storeInto(b, target, runtime("writtenBack", stash), true));
    return stores.length === 0
      ? value
      : { ...value, code: form("element", form("array", [value.code, ...stores]), ZERO) };
  };
}

/** Wraps each argument that may be counted. */
export function wrapEach({ b, args }: CallSite, wrap: (code: Code) => Code): void {
  const value = b.name("value");
  for (const argument of args) {
    const { node, code } = argument;
    if (!b.analysis.isCounted(ts.isSpreadElement(node) ? node.expression : node)) continue;
    argument.code = ts.isSpreadElement(node)
      ? form("spread", form("call", form("member", form("array", [code]), "map"), [form("arrow", value, wrap(value))]))
      : wrap(code);
  }
}
