// Figures and findings as text, for the terminal and the page alike.
import type { Cycle } from "./cycles.ts";
import type { Keeper } from "./keepers.ts";
import type { Leak } from "./leaks.ts";
import { formatSite } from "./sites.ts";
import type { Uncounted } from "./uncounted.ts";

export const CAUSES: Record<Keeper, string> = {
  forGood:
    "code that tsarc does not compile, for good: use a bridge cast if that only borrows it, or else free it yourself",
  reference: "a reference that was never given up (a manual new or retain, bridgeRetained, or unfinished code)",
  collector: "code that tsarc does not compile, until the JavaScript collector drops it",
  cycle: "a cycle that has not been collected",
};

export const NOTHING_COMPILED =
  "nothing was checked, because no code that tsarc compiled has run. " +
  "If the program uses counted objects, check that the loader or plugin is in use, and that their files are not manual.";

export function total(groups: readonly { count: number }[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}

export function number(value: number): string {
  return value.toLocaleString("en");
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(bytes * 1.0005) / 3)));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(milliseconds: number): string {
  const [value, unit] = milliseconds < 1000 ? [milliseconds, "ms"] : [milliseconds / 1000, "s"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

/** Such as `3 × Mat, 24.9 MB`. */
export function formatAmount(type: string, count: number, bytes: number): string {
  return `${number(count)} × ${type}${bytes > 0 ? `, ${size(bytes)}` : ""}`;
}

/** `state` follows the number of objects. */
export function formatLeaks(leaks: readonly Leak[], state: string): string {
  const groups = leaks.map(({ origin, count, bytes, keeper, path }) =>
    [
      `${formatSite(origin.site)}: ${formatAmount(origin.type, count, bytes)}`,
      ...path.toReversed().map((owner) => `  owned by ${owner}`),
      `  kept by ${CAUSES[keeper]}`,
    ].join("\n"),
  );
  return [`tsarc: ${plural(total(leaks), "object")} ${state}`, ...groups].join("\n\n");
}

export function formatCycles(cycles: readonly Cycle[]): string {
  const groups = cycles.map(({ count, path, advice }) =>
    [`${count} × ${path.join("\n  → ")}`, `  to free it at once, ${advice}`].join("\n"),
  );
  return [`tsarc: ${plural(total(cycles), "cycle")} collected`, ...groups].join("\n\n");
}

export function formatUncounted({ type, count, possibleOwners }: Uncounted): string {
  const cause =
    possibleOwners.length > 0
      ? `They may be parts of a live ${possibleOwners.join(" or ")}.`
      : "Code that tsarc does not compile made them, or took them over, and did not free them.";
  return `the library's own count shows ${plural(count, `more ${type} object`)} alive than tsarc counts. ${cause}`;
}
