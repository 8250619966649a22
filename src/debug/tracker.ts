// The table of live objects: debug mode's observer of the runtime.
import { debug, Flag, type Header, type Observer } from "../runtime/core/header.ts";
import { CycleLog } from "./cycles.ts";
import type { Tracked } from "./graph.ts";
import { type Origin, roleOf, typeOf } from "./origins.ts";
import { currentSite, formatSite, NOWHERE, type Site } from "./sites.ts";
import { Timeline } from "./timeline.ts";
import { makeZombie, revive } from "./zombies.ts";

/* oxlint-disable typescript/unbound-method -- a method is passed only to mark where a stack trace starts */
export class Tracker implements Observer {
  readonly live = new Map<Header, Tracked>();
  readonly origins: Origin[] = [];
  readonly timeline = new Timeline();
  readonly cycleLog = new CycleLog();
  /** The serial of the next object. */
  serial = 0;
  readonly #bySite = new Map<Site, Map<string, Origin>>();
  readonly #graves = new WeakMap<Header, { made: Site; released: Site }>();

  created(header: Header, value: object | undefined): void {
    if (header.flags & Flag.LIBRARY) revive(value!);
    const role = roleOf(header, value);
    const constructed = header.flags & (Flag.MANAGED | Flag.OPAQUE) && typeof value === "object" ? value : undefined;
    const site = role === "box" ? NOWHERE : currentSite(this.created, constructed);
    const origin = this.#origin(typeOf(header, value), site, role);
    this.live.set(header, { origin, serial: this.serial++ });
    origin.created++;
    origin.peak = Math.max(origin.peak, ++origin.live);
    if (role === "resource") this.timeline.change(origin.series, 1);
  }

  /** A promise or generator is known by its header's flags alone. */
  attached(): void {}

  destroyed(header: Header): void {
    const made = this.#remove(header)?.site ?? NOWHERE;
    // A library object with no kind has been given away, and lives on.
    if ((header.flags & Flag.MANAGED) === 0 && header.kind === undefined) return;
    this.#graves.set(header, { made, released: currentSite(this.destroyed) });
    makeZombie(header);
  }

  disowned(header: Header): void {
    this.#remove(header);
  }

  collecting(garbage: readonly Header[]): void {
    this.cycleLog.record(garbage, this.live);
  }

  describe(header: Header): string {
    const grave = this.#graves.get(header);
    const made = `\n  made at ${formatSite(grave?.made ?? this.live.get(header)?.origin.site ?? NOWHERE)}`;
    if (grave === undefined) return made;
    const { released } = grave;
    return `${made}\n  last released ${released === NOWHERE ? "by the run loop" : `at ${formatSite(released)}`}`;
  }

  #origin(type: string, site: Site, role: Origin["role"]): Origin {
    let byType = this.#bySite.get(site);
    if (byType === undefined) this.#bySite.set(site, (byType = new Map()));
    let origin = byType.get(type);
    if (origin === undefined) {
      const series = role === "resource" ? this.timeline.indexOf(type) : -1;
      byType.set(type, (origin = { type, site, role, series, created: 0, live: 0, peak: 0 }));
      this.origins.push(origin);
    }
    return origin;
  }

  #remove(header: Header): Origin | undefined {
    const origin = this.live.get(header)?.origin;
    if (origin === undefined) return undefined;
    this.live.delete(header);
    origin.live--;
    if (origin.role === "resource") this.timeline.change(origin.series, -1);
    return origin;
  }
}

/** Turns debug mode on for this thread, unless this or another copy of tsarc has done so. */
export function startTracking(): Tracker {
  return (debug.observer ??= new Tracker()) as Tracker;
}
