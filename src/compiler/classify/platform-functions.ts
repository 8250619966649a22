// The platform's functions that need their notes, and lose them when they are used as values.
import * as ts from "typescript/ast";
import { keyOf } from "../syntax.ts";
import type { SignatureInfo } from "../types/table.ts";

const SCHEDULES = /^(set(Timeout|Interval|Immediate)|queueMicrotask|nextTick|request(AnimationFrame|IdleCallback))$/;
const STORES =
  /^(Object|Array|Map|Promise)Constructor\.(values|entries|from\w*|of|assign|freeze|seal|create|define\w+|groupBy|resolve|reject|all\w*|any|race)$/;

/** Whether it is a function that keeps its arguments for later, or puts them in its result. */
export function keepsOperands(signature: SignatureInfo): boolean {
  const node = signature.origin.package === "standard" ? signature.node() : undefined;
  const { name } = (node ?? {}) as { name?: ts.Node };
  if (node === undefined || name === undefined) return false;
  const owner = ts.isInterfaceDeclaration(node.parent) ? node.parent.name.text : "";
  return SCHEDULES.test(keyOf(name) ?? "") || STORES.test(`${owner}.${keyOf(name)}`);
}
