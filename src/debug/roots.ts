// What the program owns for good, and so is no leak.
import { anyHeaderOf, Flag, type Header, isObject, ownedBy } from "../runtime/core/header.ts";
import { contentsIn, isRecord } from "../runtime/core/holders.ts";
import type { Table } from "./graph.ts";

/**
 * All that module-level variables, static fields and exports reach. What foreign code held before serial `since`, such
 * as the variables of a `describe`, is a root too.
 */
export function findRooted(table: Table, since: number): Set<Header> {
  const rooted = new Set<Header>();
  for (const [header, { origin, serial, isFixture }] of table)
    if (origin.role === "root" || isFixture || (serial < since && header.flags & Flag.GC_OWNED)) rooted.add(header);

  // A holder that foreign code has seen has no edges, so its contents are read.
  const seen = new Set<object>();
  const addContents = (holder: object): void => {
    for (const waiting = [holder]; waiting.length > 0;) {
      for (const value of contentsIn(waiting.pop()!)) {
        if (!isObject(value) || seen.size === seen.add(value).size) continue;
        const header = anyHeaderOf(value);
        if (header !== undefined) rooted.add(header);
        const isHolder = header === undefined ? Array.isArray(value) || isRecord(value) : header.flags & Flag.EXPOSED;
        if (isHolder && !ArrayBuffer.isView(value)) waiting.push(value);
      }
    }
  };
  addContents(exportsOfCommonJs());
  for (const header of rooted) {
    for (const edge of ownedBy(header)) if (edge !== undefined) rooted.add(edge);
    const exposed = table.get(header)?.exposed?.deref();
    if (exposed !== undefined) addContents(exposed);
  }
  return rooted;
}

/** The exports of the project's own CommonJS modules, which have no headers if other code may import them. */
function exportsOfCommonJs(): unknown[] {
  const modules = globalThis.process?.getBuiltinModule?.("node:module").createRequire(process.execPath).cache ?? {};
  return Object.entries(modules).flatMap(([path, each]): unknown[] =>
    path.includes("node_modules") ? [] : [each?.exports],
  );
}
