// Only a header that may be in a cycle becomes a suspect, so a mark that is missed would be a leak.
import fc from "fast-check";
import { expect, test } from "vitest";
import { collectCycles } from "../../src/runtime/core/cycles.ts";
import { setEdge } from "../../src/runtime/core/edges.ts";
import { createBare, Flag, Header, Kind } from "../../src/runtime/core/header.ts";
import { drop } from "../../src/runtime/core/release.ts";

const plainMemory = Object.assign(new Kind(), { plain: true });
const link = (owner, key, edge) => setEdge(owner, key, (edge.count++, edge));
const isDead = (header) => (header.flags & Flag.DEAD) !== 0;

function reachable(roots) {
  const reached = new Set(roots);
  for (const header of reached) for (const edge of header.edges ?? []) if (edge) reached.add(edge);
  return reached;
}

test("whatever is stored and dropped, exactly the unreachable headers die", () => {
  const step = fc.tuple(fc.constantFrom("store", "store", "store", "clear", "drop"), fc.nat(), fc.nat(), fc.nat(70));
  fc.assert(
    fc.property(
      fc.array(fc.boolean(), { minLength: 1, maxLength: 24 }),
      fc.array(step, { size: "large" }),
      (kinds, steps) => {
        const all = kinds.map((isHandle) =>
          isHandle ? new Header(Flag.LIBRARY, {}, plainMemory) : createBare(Flag.BOX),
        );
        const roots = [...all];
        const last = all.map((_, index) => ["drop", index * 7]);
        for (const [action, first, second, key] of [...steps, ...last]) {
          const alive = [...reachable(roots)];
          if (alive.length === 0) break;
          if (action === "drop") drop(roots.splice(first % roots.length, 1)[0]);
          else if (action === "clear") setEdge(alive[first % alive.length], key % 3, undefined);
          else link(alive[first % alive.length], key, alive[second % alive.length]);
          collectCycles();
          const reached = reachable(roots);
          if (all.some((header) => isDead(header) === reached.has(header))) return false;
        }
        return all.every(isDead);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test("a ring that is too long to search is collected", () => {
  const ring = Array.from({ length: 500 }, () => createBare(Flag.BOX));
  for (const [index, header] of ring.entries()) link(header, "next", ring[(index + 1) % ring.length]);
  for (const header of ring) {
    collectCycles();
    expect(isDead(header)).toBe(false);
    drop(header);
  }
  collectCycles();
  expect(ring.every(isDead)).toBe(true);
});

test("holders that share their contents, and make no cycle, never become suspects", () => {
  const [root, left, right, shared] = Array.from({ length: 4 }, () => createBare(Flag.BOX));
  link(root, "left", left);
  link(root, "right", right);
  link(left, "item", shared);
  link(right, "item", shared);
  link(right, "neighbour", left);
  for (const header of [left, right, shared]) drop(header);
  expect([root, left, right, shared].filter(({ flags }) => flags & Flag.SUSPECT)).toEqual([]);
  drop(root);
  expect([root, left, right, shared].every(isDead)).toBe(true);
});
