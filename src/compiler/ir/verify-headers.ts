// The verifier's check of values that have been left with no header, or no stamp.
import type { Node } from "typescript/ast";
import type { Graph, Slot } from "./graph.ts";
import type { Access, Operation } from "./operations.ts";
import type { Lenders } from "./verify-facts.ts";

/** What a call says that its callee does, at the most, with the argument at a position. */
export interface Promised {
  position: number;
  access: Access;
}

export function promisesOfCalls(graphs: readonly Graph[]): Map<Node | undefined, Promised[]> {
  const promises = new Map<Node | undefined, Promised[]>();
  for (const { operation } of graphs.flatMap(({ steps }) => steps)) {
    if (operation.kind !== "call" || operation.passes === undefined || operation.access === "any") continue;
    const { callee, passes, access } = operation;
    if (!promises.has(callee)) promises.set(callee, []);
    for (const [position, slot] of passes.slots.entries())
      if (slot !== undefined) promises.get(callee)!.push({ position, access });
  }
  return promises;
}

const lookedUp = ({ name }: Slot): string => `${name} has no stamp, but is looked up`;

/** An operation that leaves a slot's value with no header that can be found, and a test of what may use it then. */
function limitOf(maker: Operation, promised: readonly Promised[]): [Slot, (user: Operation) => boolean] | undefined {
  const only =
    (...allowed: Access[]) =>
    ({ kind, access }: Operation): boolean =>
      kind === "borrow" || access === "inspects" || allowed.includes(access);
  switch (maker.kind) {
    case "make":
      return maker.header === "stamped" ? undefined : [maker.into, maker.header === "none" ? only() : only("compares")];
    case "own":
      if (maker.call.entry === "ownOwner") return [maker.into, only("derives")];
      if (maker.call.entry !== "claimAwaited") return undefined;
      return [maker.into, (user) => user.kind === "keep" && user.call.entry === "awaiting" && user.takes];
    case "parameter": {
      // A function is held to what each call of it says that it does with the argument.
      const claims = promised.filter(({ position }) => position === maker.position).map(({ access }) => access);
      return claims.length === 0 ? undefined : [maker.slot, claims.includes("inspects") ? only() : only("derives")];
    }
    default:
      return undefined;
  }
}

/** A value whose header cannot be found from it must reach only operations that do not look for one. */
export function verifyHeaders(graph: Graph, lenders: Lenders, promised: readonly Promised[]): string | undefined {
  const operations = graph.steps.map(({ operation }) => operation);
  for (const maker of operations) {
    const [slot, allows] = limitOf(maker, promised) ?? [];
    const reaches = ({ uses }: Operation): boolean => uses.some((each) => lenders.dependsOn(each, slot!));
    if (slot !== undefined && !operations.filter(reaches).every(allows!)) return lookedUp(slot);
    if (maker.kind !== "borrow" || !maker.isBare) continue;
    // What is read from a bare literal has a stamp. A borrowed name for the literal is checked in its turn.
    const readsOnly = (user: Operation): boolean =>
      (user.kind === "borrow" && user.isBare) || /^(inspects|reads)$/.test(user.access);
    if (!operations.filter(({ uses }) => uses.includes(maker.into)).every(readsOnly)) return lookedUp(maker.into);
  }
  return undefined;
}
