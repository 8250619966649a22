// The table of live objects: debug mode's observer of the runtime.
import { debug, Flag, type Header, type Kind, type Observer } from "../runtime/core/header.ts";
import { bytesOf, isFreed } from "../runtime/core/pressure.ts";
import { CycleLog } from "./cycles.ts";
import { reachableFrom, type Tracked } from "./graph.ts";
import { type Origin, roleOf, typeOf } from "./origins.ts";
import type { PeakWatch } from "./peak.ts";
import { currentSite, formatSite, isInSuite, NOWHERE, type Site } from "./sites.ts";
import { Gauge, Timeline } from "./timeline.ts";
import { makeZombie, revive } from "./zombies.ts";

/** How many of the newest library objects, and how many of the others in turn, are measured at each change. */
const MEASURED = 4;

/* oxlint-disable typescript/unbound-method -- a method is passed only to mark where a stack trace starts */
export class Tracker implements Observer {
  readonly live = new Map<Header, Tracked>();
  readonly origins: Origin[] = [];
  readonly timeline = new Timeline();
  readonly cycleLog = new CycleLog();
  /** One of each kind of library object that has been made, by name. */
  readonly kinds = new Map<string, Kind>();
  /** Set only when a report is to be written. */
  peak: PeakWatch | undefined;
  /** Runs after each creation. */
  afterCreation: (() => void) | undefined;
  /** The serial of the next object. */
  serial = 0;
  readonly #bySite = new Map<Site, Map<string, Origin>>();
  readonly #graves = new WeakMap<Header, { made: Site; released: Site }>();
  /** The library objects that are not freed. Nothing signals when one is filled, resized or freed by its library. */
  readonly #changeable = new Set<Header>();
  #newest: Header[] = [];
  #turn = this.#changeable.values();

  created(header: Header, value: object | undefined): void {
    if (header.flags & Flag.LIBRARY) revive(value!);
    this.#remove(header);
    this.#measureSome();
    const role = roleOf(header, value);
    const constructed = header.flags & (Flag.MANAGED | Flag.OPAQUE) && typeof value === "object" ? value : undefined;
    // A compiled package may make many holders, each far below the user's code, and a trace costs by the frame.
    const site = role === "box" ? NOWHERE : currentSite(this.created, constructed, role === "holder");
    const origin = this.#origin(typeOf(header, value), site, role);
    const bytes = bytesOf(header) ?? 0;
    this.live.set(header, { origin, serial: this.serial++, bytes });
    origin.created++;
    this.#change(origin, 1, bytes);
    if (header.kind !== undefined) {
      this.kinds.set(header.kind.name, header.kind);
      this.#changeable.add(header);
      this.#newest = [header, ...this.#newest.slice(0, MEASURED - 1)];
    }
    this.afterCreation?.();
  }

  /** A promise or generator is known by its header's flags alone. */
  attached(): void {}

  exposed(header: Header, value: object): void {
    const tracked = this.live.get(header);
    if (tracked === undefined || header.flags & Flag.LIBRARY || ArrayBuffer.isView(value)) return;
    tracked.exposed = new WeakRef(value);
    tracked.isFixture = typeof value === "function" && isInSuite(this.exposed);
  }

  freeing(header: Header): void {
    this.#measure(header);
  }

  destroyed(header: Header): void {
    const made = this.#remove(header)?.site ?? NOWHERE;
    // A library object with no kind has been given away, and lives on. A GC-owned one is unreachable, so needs no
    // zombie.
    if ((header.flags & Flag.MANAGED) === 0 && (header.kind === undefined || header.flags & Flag.GC_OWNED)) return;
    this.#graves.set(header, { made, released: currentSite(this.destroyed) });
    makeZombie(header);
  }

  /** Whatever the disowned object keeps goes with it, and so is no leak of the program's. */
  disowned(header: Header): void {
    for (const each of reachableFrom([header])) if (this.live.get(each)?.origin.role !== "root") this.#remove(each);
  }

  collecting(garbage: readonly Header[]): void {
    this.#beforeLoss();
    this.cycleLog.record(garbage, this.live);
  }

  describe(header: Header): string {
    const grave = this.#graves.get(header);
    const made = `\n  made at ${formatSite(grave?.made ?? this.live.get(header)?.origin.site ?? NOWHERE)}`;
    if (grave === undefined) return made;
    const { released } = grave;
    return `${made}\n  last released ${released === NOWHERE ? "by the run loop" : `at ${formatSite(released)}`}`;
  }

  /** Brings every figure up to the present. */
  measureAll(): void {
    for (const header of this.#changeable) this.#measure(header);
    this.timeline.advance();
    this.peak?.consider(true);
  }

  #measureSome(): void {
    for (const header of this.#newest) this.#measure(header);
    if (this.#changeable.size <= this.#newest.length) return;
    for (let left = MEASURED; left > 0; left--) {
      const { value } = this.#turn.next();
      if (value === undefined) this.#turn = this.#changeable.values();
      else this.#measure(value);
    }
  }

  #measure(header: Header): void {
    const tracked = this.live.get(header);
    if (tracked?.bytes === undefined) return;
    if (isFreed(header)) {
      this.peak?.consider();
      return this.#retire(header, tracked);
    }
    const bytes = bytesOf(header) ?? 0;
    if (bytes !== tracked.bytes) this.#change(tracked.origin, 0, bytes - tracked.bytes);
    tracked.bytes = bytes;
  }

  #origin(type: string, site: Site, role: Origin["role"]): Origin {
    let byType = this.#bySite.get(site);
    if (byType === undefined) this.#bySite.set(site, (byType = new Map()));
    const key = `${role} ${type}`;
    let origin = byType.get(key);
    if (origin === undefined) {
      byType.set(key, (origin = { type, site, role, created: 0, live: new Gauge() }));
      this.origins.push(origin);
    }
    return origin;
  }

  #change({ live, role, type }: Origin, count: number, bytes: number): void {
    live.add(count, bytes);
    if (role === "resource") this.timeline.change(type, count, bytes);
  }

  /** The last moment at which the graph still shows what may be a peak. */
  #beforeLoss(): void {
    this.#measureSome();
    this.peak?.consider();
  }

  /** Takes an object out of the figures. */
  #retire(header: Header, tracked: Tracked): void {
    if (tracked.bytes !== undefined) this.#change(tracked.origin, -1, -tracked.bytes);
    tracked.bytes = undefined;
    if (this.#changeable.delete(header)) this.#newest = this.#newest.filter((each) => each !== header);
  }

  #remove(header: Header): Origin | undefined {
    const tracked = this.live.get(header);
    if (tracked === undefined) return undefined;
    this.#beforeLoss();
    this.#retire(header, tracked);
    this.live.delete(header);
    return tracked.origin;
  }
}

/** Turns debug mode on for this thread, unless this or another copy of tsarc has done so. */
export function startTracking(): Tracker {
  return (debug.observer ??= new Tracker()) as Tracker;
}
