// Importing `tsarc/debug` turns debug mode on: the table of live objects, and zombies.
import { formatSite } from "./sites.ts";
import { startTracking } from "./tracker.ts";

const tracker = startTracking();

/** The live Managed or library objects of one type that were made at one site. */
export interface LiveObjects {
  type: string;
  /** `file:line:column` */
  site: string;
  count: number;
  /** The native memory that they hold, where their library's notes can tell. */
  bytes: number;
}

/** The table of live objects, most numerous first. */
export function liveObjects(): LiveObjects[] {
  tracker.measureAll();
  return tracker.origins
    .filter(({ role, live }) => role === "resource" && live.now.count > 0)
    .map(({ type, site, live }) => ({ type, site: formatSite(site), ...live.now }))
    .sort((a, b) => b.count - a.count);
}
