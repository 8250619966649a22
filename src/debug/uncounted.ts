// A second opinion: what libraries' own counts show to be alive, beyond the objects that tsarc counts.
import { builtinNotes } from "../notes/builtin.ts";
import { needsFreeing } from "./keepers.ts";
import type { Tracker } from "./tracker.ts";

/** Live objects that compiled code did not make, or no longer owns. */
export interface Uncounted {
  type: string;
  count: number;
  /** The types of live library objects that they may be parts of, as weights are of a model. */
  possibleOwners: string[];
}

interface Counter {
  /** The types that share this count. Notes list the most general one last, and its name stands for them all. */
  types: string[];
  alive: () => number;
}

/** Built-in notes are asked even if no compiled code has used them, because that is the case to catch. */
function countersOf({ kinds }: Tracker): Counter[] {
  const builtin = builtinNotes.flatMap(({ types = {} }) => Object.entries(types));
  const counters = new Map<string, Counter>();
  const seen = new Set<string>();
  for (const [type, { alive }] of [...builtin, ...kinds]) {
    if (alive === undefined || seen.has(type)) continue;
    seen.add(type);
    // Notes that are not built in are copied as text, so only that shows that two types share a count.
    const counter = counters.get(String(alive)) ?? { types: [], alive };
    counters.set(String(alive), counter);
    counter.types.push(type);
  }
  return [...counters.values()];
}

/** The uncounted objects that have appeared since `before` was taken. */
export function findUncounted(tracker: Tracker, before: readonly Uncounted[] = []): Uncounted[] {
  const kinds = [...tracker.live.keys()].filter(needsFreeing).flatMap(({ kind }) => kind ?? []);
  const possibleOwners = [...new Set(kinds.filter(({ alive, plain }) => !alive && !plain).map(({ name }) => name))];
  return countersOf(tracker)
    .map(({ types, alive }) => {
      const type = types.at(-1)!;
      const counted = kinds.filter(({ name }) => types.includes(name)).length;
      const earlier = before.find((each) => each.type === type)?.count ?? 0;
      return { type, count: alive() - counted - earlier, possibleOwners };
    })
    .filter(({ count }) => count > 0);
}
