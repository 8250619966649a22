// Warns a program that keeps giving foreign code library objects which the collector cannot free.
import { Flag, type Header, type Kind } from "./header.ts";
import { place } from "./pile.ts";
import { isFreed } from "./pressure.ts";
import { shared } from "./shared.ts";

/** One object in this many is kept as a sample, to see whether anyone has freed it by the time of the next. */
const SAMPLE_EVERY = 64;
/** How many samples in a row must still be alive. */
const STRIKES = 3;

interface Tally {
  count: number;
  strikes: number;
  sample?: Header;
  /** The escape that was counted last. A whole scene that is given away at once counts as one. */
  escape: number;
}

export const leftAlone = shared("left-alone", {
  /** How many escapes there have been. */
  escapes: 0,
  tallies: new Map<Kind, Tally>(),
  seen: new WeakSet<Header>(),
  hasSaid: false,
});

/** The library object that a view or a dependent keeps. */
function ownerOf(header: Header): Header | undefined {
  const chain = new Set([header]);
  for (const each of chain) {
    if (each.flags & Flag.LIBRARY) return each;
    if (each.flags & Flag.PART && each.edges?.[0] !== undefined) chain.add(each.edges[0]);
  }
  return undefined;
}

/** Notes may name only a base class, and a minifier may have renamed the object's own. */
function typeName({ value, kind }: Header): string {
  const name: unknown = value?.constructor?.name;
  return typeof name === "string" && name.length > 2 && name !== "Object" ? name : kind!.name;
}

/** Counts an object that has just been pinned, and warns once if its type keeps leaking. */
export function tallyLeftAlone(pinned: Header): void {
  const header = leftAlone.hasSaid ? undefined : ownerOf(pinned);
  const kind = header?.kind;
  if (kind?.free === undefined || kind.finalized || leftAlone.seen.has(header!)) return;
  leftAlone.seen.add(header!);
  const tally = leftAlone.tallies.get(kind) ?? { count: 0, strikes: 0, escape: -1 };
  leftAlone.tallies.set(kind, tally);
  if (tally.escape === leftAlone.escapes) return;
  tally.escape = leftAlone.escapes;
  if (++tally.count % SAMPLE_EVERY !== 0) return;
  tally.strikes = tally.sample === undefined || isFreed(tally.sample) ? 0 : tally.strikes + 1;
  tally.sample = header;
  if (tally.strikes < STRIKES) return;
  leftAlone.hasSaid = true;
  leftAlone.tallies.clear();
  console.error(
    `tsarc: at least ${tally.count} objects of type ${typeName(header!)}${header === pinned ? "" : ", or parts of them,"} ` +
      `have gone to code that tsarc does not compile. Nothing shows when that is done with them, so tsarc does not free them.\n` +
      `${place()}\n  fix: If that code only borrows the value, pass bridge(value). Otherwise free it yourself.`,
  );
}
