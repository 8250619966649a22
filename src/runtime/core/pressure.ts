// Memory pressure: how much native memory has built up since each collector last ran. Only a library object that is
// stored can be in a cycle or in foreign hands, so only those are weighed, and none before a collector has work.
import { emptySlots, extraOf, Flag, type Header, type Slots } from "./header.ts";
import { shared } from "./shared.ts";

export const MEGABYTE: number = 2 ** 20;

/** How far the weight may rise, at the least, before each collector runs. */
export const FIRST_CYCLE_ALLOWANCE: number = MEGABYTE / 8;
export const COLLECTOR_ALLOWANCE: number = 64 * MEGABYTE;

/** The least that an object weighs, so that handles add up even if they hold no bytes. */
const LEAST = 1024;
/** An object that is lighter than this may be one that was made empty, to be filled later. */
const LIGHT = 64 * 1024;
/** A light object is measured when this many others have been stored. Most are gone before the first. */
const AGES = [1, 4, 16, 64, 255];
const RECENT = 256;
/** Measuring costs more than making a tiny object. After this many in a row with few bytes or none, young ones are sampled. */
const STREAK = 256;
const SAMPLE = 16;
const TINY = 4 * 1024;
/** The index in `AGES` from which every object is measured. */
const OLD = 3;

/** How far the weight has risen above its lowest point since a collector ran, and how far it may rise. */
export interface Debt {
  bytes: number;
  allowance: number;
}

export const pressure = shared("pressure", {
  /** Set for good by the first suspect or GC-owned value. */
  watching: false,
  bytes: 0,
  handles: 0,
  cycles: { bytes: 0, allowance: FIRST_CYCLE_ALLOWANCE } as Debt,
  collector: { bytes: 0, allowance: COLLECTOR_ALLOWANCE } as Debt,
  /** Runs when the weight grows while the JavaScript collector is due. */
  onCollectorDue: undefined as (() => void) | undefined,
  /** The objects that were stored last, in a ring. Most are dead, which is cheaper than taking each one out. */
  recent: undefined as Slots | undefined,
  next: 0,
  /** How many tiny objects have been measured since the last one that was not. */
  streak: 0,
});

export function isDue({ bytes, allowance }: Debt): boolean {
  return bytes >= allowance;
}

/**
 * A collector has run. `cost` is the size in bytes of the live graph that it had to visit. The next run waits in
 * proportion, which keeps time linear, but never for so long that a WebAssembly heap would fill up.
 */
export function repay(debt: Debt, least: number, cost: number): void {
  debt.bytes = 0;
  debt.allowance = Math.max(least, pressure.bytes / 8, Math.min(cost, 256 * MEGABYTE));
}

/** Adds a library object that is being stored to the weight, unless it has been added already. */
export function weigh(header: Header): void {
  if (header.flags & (Flag.WEIGHED | Flag.FREED | Flag.PINNED)) return;
  header.flags |= Flag.WEIGHED;
  const recent = (pressure.recent ??= emptySlots(RECENT));
  const place = (pressure.next = (pressure.next + 1) % RECENT);
  recent[place] = header;
  for (let index = pressure.streak < STREAK || place % SAMPLE === 0 ? 0 : OLD; index < AGES.length; index++) {
    const older = recent[(place + RECENT - AGES[index]) % RECENT];
    if (isWeighed(older) && (older.extra?.weight ?? 0) < LIGHT) measure(older);
  }
  if (isDue(pressure.collector)) pressure.onCollectorDue?.();
}

function isWeighed(header: Header | undefined): header is Header {
  return header !== undefined && (header.flags & (Flag.WEIGHED | Flag.DEAD)) === Flag.WEIGHED && header.count > 0;
}

/** Takes an object out of the weight, because it has been freed or tsarc will no longer free it. */
export function unweigh(header: Header): void {
  // The object lives on in other hands, so the ring must not keep it.
  if (header.flags & Flag.WEIGHED && header.flags & (Flag.PINNED | Flag.HANDED_OVER)) {
    const place = pressure.recent!.indexOf(header);
    if (place >= 0) pressure.recent![place] = undefined;
  }
  header.flags &= ~Flag.WEIGHED;
  const { extra } = header;
  if (extra === undefined || extra.weight === 0) return;
  change(-extra.weight);
  extra.weight = 0;
  pressure.handles--;
}

/** Catches up with what has been resized, or freed by other code, and lets go of the dead. */
export function measureRecent(): void {
  pressure.recent?.forEach((header, place, recent) => {
    if (isWeighed(header)) measure(header);
    else recent[place] = undefined;
  });
}

/** The bytes that a library object holds, if its note can tell. A note never makes the program throw. */
export function bytesOf({ kind, value }: Header): number | undefined {
  try {
    const bytes = kind?.bytes?.(value!);
    return Number.isFinite(bytes) ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** The program or the library may free a library object while it is still counted. */
export function isFreed({ flags, kind, value }: Header): boolean {
  return (flags & Flag.FREED) !== 0 || (value !== undefined && Boolean(kind?.freed?.(value)));
}

function measure(header: Header): void {
  if (header.kind === undefined || isFreed(header)) return unweigh(header);
  const bytes = bytesOf(header);
  // Objects of unknown size bring a collection on each time that their number grows by a thousand, or doubles.
  const weight = Math.max(LEAST, bytes ?? Math.floor(COLLECTOR_ALLOWANCE / (1024 + pressure.handles)));
  pressure.streak = (bytes ?? 0) > TINY ? 0 : Math.min(pressure.streak + 1, STREAK);
  const extra = extraOf(header);
  if (extra.weight === 0) pressure.handles++;
  change(weight - extra.weight);
  extra.weight = weight;
}

function change(bytes: number): void {
  const { cycles, collector } = pressure;
  pressure.bytes += bytes;
  cycles.bytes = Math.max(0, cycles.bytes + bytes);
  collector.bytes = Math.max(0, collector.bytes + bytes);
}
