// Traces frees, and scopes of frees such as `tidy`.
import { isAwaitExpression, type Node, NodeFlags } from "typescript/ast";
import { contains, isCall } from "../../compiler/syntax.ts";
import type { Reason } from "../reasons.ts";
import { type Arguments, callValue, operandsOf } from "./functions.ts";
import { originOf, PARTS, PRIMITIVE, type Thing, unite, type Value } from "./heap.ts";
import { guarded } from "./paths.ts";
import { type FreeingScope, SEES_EFFECTS, type Trace } from "./trace.ts";

/** The containers in which a library finds its objects. */
const isSearched = (thing: Thing): boolean => thing.kind === "array" || thing.kind === "record";

/** Gives nothing if the call turns out to be some other object's method. */
export function traceCleanup(trace: Trace, call: Node, args: Arguments): Value | undefined {
  const site = trace.facts.sites.get(call)!;
  if (site.kind === "scope") return traceScope(trace, call, site.library!, args);
  // Without the free, its operand would be a dropped result, which tsarc may hold until the count has been read.
  const givesResult = (node: Node): boolean => node !== call && (isCall(node) || isAwaitExpression(node));
  if (trace.facts.measures(trace.frame.code) && contains(call, givesResult)) trace.keep([call], { kind: "measured" });
  if (site.kind === "receiver") {
    // The free of a value that is missing throws, and a `catch` may be waiting for that.
    const mayThrow = !(call.flags & NodeFlags.OptionalChain) && args.receiver.some(({ kind }) => kind === "primitive");
    if (mayThrow && trace.catches > 0) trace.keep([call], { kind: "caught" });
    const isLibrarys = site.library && args.receiver.every(({ kind }) => kind !== "instance" && kind !== "record");
    return free(trace, call, args.receiver) || isLibrarys ? PRIMITIVE : undefined;
  }
  const given = site.kind === "elements" ? args.receiver : operandsOf({ ...args, receiver: [] });
  const found = [...trace.heap.reach(given, isSearched)];
  const doubt = found.map((thing) => trace.doubt(thing)).find(Boolean);
  if (doubt) trace.keep([call], doubt);
  // The search also goes into whatever keeps other objects.
  const keeper = found.find((thing) => thing.handle && trace.heap.field(thing, PARTS)?.length);
  if (keeper) trace.keep([call], { kind: "shape" });
  free(
    trace,
    call,
    found.filter((thing) => !isSearched(thing)),
  );
  return PRIMITIVE;
}

/** Returns whether each of `value` is sure to be a library's object. */
export function free(trace: Trace, site: Node, value: Value): boolean {
  const { heap } = trace;
  const objects = value.filter(({ kind }) => kind !== "primitive");
  if (objects.length > 0) trace.reached.add(site);
  trace.frees += objects.length;
  // This free may stay, and an owner such as a context may insist that its objects go first.
  for (const owner of objects.filter(SEES_EFFECTS)) {
    const isOwned = ({ handle }: Thing): boolean =>
      !handle!.note.plain && !!handle!.note.owner && handle !== owner.handle;
    trace.wait(isOwned);
  }
  // Freeing plain memory has no effect on what it keeps.
  const wholes = objects.filter(({ handle }) => !handle?.note.plain);
  const parts = [...heap.reach(wholes.flatMap((thing) => heap.field(thing, PARTS) ?? []))];
  for (const thing of objects) {
    trace.change(thing);
    const { watchers, freedBy } = heap.entry(thing);
    const reason = thing.reason ?? trace.doubt(thing) ?? refusal(trace, site, thing);
    if (reason) trace.keep([site], reason);
    else if (watchers.length > 0) trace.watchedFrees.push({ site, thing, watchers });
    // A second free may throw, and then both have an effect. A loop's free only seems to meet one object twice.
    const isSecond = freedBy.some((other) => other !== site || trace.handlers > 0);
    const isSame = !thing.isMany && objects.every((each) => originOf(each) === originOf(thing));
    if (isSecond && isSame) trace.keep([site, ...freedBy], { kind: "used", at: site });
  }
  for (const part of parts) {
    const reason = part.kind === "function" ? undefined : trace.doubt(part);
    if (reason) trace.keep([site], reason);
  }
  for (const thing of [...objects, ...parts]) if (thing.handle) markFreed(trace, site, thing);
  return objects.every((thing) => !refusal(trace, site, thing));
}

/** Why the site does not do to `thing` what tsarc would. */
function refusal(trace: Trace, site: Node, { handle }: Thing): Reason | undefined {
  const { method, library } = trace.facts.sites.get(site)!;
  const isItsFree = library ? handle?.notes.name === library : !method || handle?.note.frees?.includes(method);
  return handle?.note.free && isItsFree ? undefined : { kind: "untyped" };
}

function markFreed(trace: Trace, site: Node, thing: Thing): void {
  const { heap } = trace;
  const { freedBy, older = new Set([...heap.entries.keys()].filter(({ handle }) => handle)) } = heap.entry(thing);
  heap.update(thing, { freedBy: unite(freedBy, [site]), older });
  trace.change(thing);
  if (trace.facts.definitions.measuresUnseen) trace.wait();
}

/**
 * Traces a scope such as `tidy`, which frees what was made inside it. That is redundant for whatever nothing holds by
 * its end.
 */
function traceScope(trace: Trace, site: Node, library: string, args: Arguments): Value {
  trace.reached.add(site);
  if (trace.facts.measures(trace.frame.code)) trace.keep([site], { kind: "measured" });
  const scope: FreeingScope = { site, library, before: trace.heap.copy() };
  const { length } = trace.temporaries;
  let result: Value = [];
  const body = (): void => {
    result = callValue(
      trace,
      args.values.at(-1) ?? [],
      { receiver: PRIMITIVE, values: [], more: trace.unknown({ kind: "opaqueResult", at: site }) },
      site,
    );
    trace.temporaries.length = length;
  };
  trace.scopes.push(scope);
  guarded(trace, body, () => {
    const { heap } = trace;
    const hidden = [...heap.reach(result, isSearched)]
      .filter((thing) => !isSearched(thing))
      .flatMap((thing) => heap.targets(thing));
    for (const thing of [...trace.alive(), ...heap.reach(hidden)])
      if (trace.isFreedBy(scope, thing)) markFreed(trace, site, thing);
  });
  trace.scopes.pop();
  return result;
}
