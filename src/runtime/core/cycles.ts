// The cycle collector: trial deletion, from holders that lost a reference and stayed alive.
import { deallocation, debug, Flag, type Header, ownedBy, type Slots } from "./header.ts";
import { FIRST_CYCLE_ALLOWANCE, isDue, MEGABYTE, pressure, repay } from "./pressure.ts";
import { bury, dropAll, free, markDead, misuse } from "./release.ts";
import { atTaskEnd } from "./run-loop.ts";
import { shared } from "./shared.ts";

/** A live graph of this size is not scanned again every turn. */
const LARGE = 1000;
/** A deferred scan waits this many times as long as the last one took. */
const REST = 10;

/** Dead suspects are dropped from the list at this length. Kept longer, they would make the JavaScript heap grow. */
const FEW_SUSPECTS = 32;

/** Each early scan that finds no garbage lets this much more build up before the next, as far as the limit. */
const BACK_OFF = 1.1;
const BACK_OFF_LIMIT = 32 * MEGABYTE;
/** Scanning one live header is worth this much pressure: below the limit, and above it. */
const BYTES_PER_HEADER = { below: 4096, above: 256 };

const state = shared("cycles", {
  suspects: [] as Header[],
  compactAt: FEW_SUSPECTS,
  deferred: new Set<Header>(),
  timerSet: false,
  lastScanMs: 0,
  /** How many headers the last scan found alive. */
  lastAlive: 0,
  /** How much may build up before the next early scan, going by what the last ones found. */
  patience: FIRST_CYCLE_ALLOWANCE,
  isFreeing: false,
  /** References to the garbage that an early scan left for the task's end, and what its frees threw. */
  spared: [] as Slots,
  errors: [] as unknown[],
});

export function suspect(header: Header): void {
  if (header.edges === undefined && header.extra?.named === undefined) return;
  header.flags |= Flag.SUSPECT;
  const length = state.suspects.push(header);
  if (length === 1) {
    pressure.watching = true;
    atTaskEnd("cycles", collectYoung);
  } else if (length >= state.compactAt) {
    state.suspects = state.suspects.filter((each) => each.count > 0 || each === header);
    state.compactAt = Math.max(FEW_SUSPECTS, state.suspects.length * 2);
  }
  if (isDue(pressure.cycles)) collectEarly();
}

/** Collects in the middle of a task. A release is a safe place for that, because any release may run any code. */
function collectEarly(): void {
  if (state.isFreeing || deallocation.nesting > 0) return;
  const before = pressure.bytes;
  try {
    scan(takeAllSuspects(), 0, true);
  } catch (error) {
    state.errors.push(error);
  }
  state.patience =
    pressure.bytes < before ? FIRST_CYCLE_ALLOWANCE : Math.min(state.patience * BACK_OFF, BACK_OFF_LIMIT);
  const least = Math.min(Math.max(state.patience, state.lastAlive * BYTES_PER_HEADER.below), BACK_OFF_LIMIT);
  repay(pressure.cycles, least, state.lastAlive * BYTES_PER_HEADER.above);
  if (state.spared.length + state.errors.length > 0) atTaskEnd("spared", releaseSpared);
}

function releaseSpared(): void {
  const errors = state.errors.splice(0);
  dropAll(state.spared.splice(0).reverse());
  if (errors.length > 0) throw errors[0];
}

function takeSuspects(): Header[] {
  const { suspects } = state;
  state.suspects = [];
  for (const header of suspects) header.flags &= ~Flag.SUSPECT;
  return suspects.filter((header) => header.count > 0);
}

function takeAllSuspects(): Header[] {
  const roots = [...state.deferred, ...takeSuspects()];
  state.deferred.clear();
  return roots;
}

/** Frees every unreachable cycle now, however large the scan. */
export function collectCycles(): void {
  while (state.suspects.length > 0 || state.deferred.size > 0) scan(takeAllSuspects(), 0);
}

function collectYoung(): void {
  scan(takeSuspects(), Flag.OLD);
  if (state.deferred.size === 0 || state.timerSet) return;
  state.timerSet = true;
  const timer: unknown = setTimeout(() => {
    state.timerSet = false;
    collectCycles();
  }, state.lastScanMs * REST);
  (timer as { unref?: () => void }).unref?.();
}

/** Finds and frees the garbage reachable from `roots`. Headers with a `skip` flag count as alive, and wait. */
function scan(roots: Header[], skip: number, isEarly = false): void {
  const start = performance.now();
  // For each header reached, the references that come from outside the scanned graph.
  const outside = new Map<Header, number>();
  let metOld = false;
  for (const root of roots) {
    if (root.flags & skip) state.deferred.add(root);
    else if (root.count > 0) outside.set(root, root.count);
  }
  for (const header of outside.keys()) {
    for (const edge of ownedBy(header)) {
      if (edge === undefined || edge.count <= 0) continue;
      if (edge.flags & skip) metOld = true;
      else outside.set(edge, (outside.get(edge) ?? edge.count) - 1);
    }
  }
  const alive: Header[] = [];
  for (const [header, count] of outside) if (count > 0) alive.push(header);
  for (const header of alive) outside.delete(header);
  for (const header of alive) {
    for (const edge of ownedBy(header)) if (edge !== undefined && outside.delete(edge)) alive.push(edge);
  }
  if (metOld) for (const root of roots) if (root.count > 0 && !outside.has(root)) state.deferred.add(root);
  // What is alive in the middle of a task may be garbage by its end, so an early scan marks nothing as old.
  if (alive.length >= LARGE && !isEarly) {
    for (const header of alive) if (header.flags & Flag.OWNS_MORE) header.flags |= Flag.OLD;
    state.lastScanMs = performance.now() - start;
  }
  state.lastAlive = alive.length;
  if (isEarly) spareObservable(outside);
  if (outside.size === 0) return;
  const { isFreeing } = state;
  state.isFreeing = true;
  try {
    freeGarbage([...outside.keys()]);
  } finally {
    state.isFreeing = isFreeing;
  }
}

/** Whether the program can tell when this value dies, by a `dealloc` or a weak reference. */
function isObservable(header: Header): boolean {
  return (header.flags & Flag.MANAGED) !== 0 || header.extra?.weak !== undefined;
}

/** Takes out of `garbage` what the program could see die, and all that it owns. They last until the task's end. */
function spareObservable(garbage: Map<Header, number>): void {
  const spared = [...garbage.keys()].filter(isObservable);
  for (const header of spared) {
    garbage.delete(header);
    header.count++;
    state.spared.push(header);
  }
  for (const header of spared) {
    for (const edge of ownedBy(header)) if (edge !== undefined && garbage.delete(edge)) spared.push(edge);
  }
}

function freeGarbage(garbage: Header[]): void {
  debug.observer?.collecting(garbage);
  const errors: unknown[] = [];
  const each = (headers: Header[], step: (header: Header) => void): void => {
    for (const header of headers) {
      try {
        step(header);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  // The extra reference keeps what a `dealloc` or a weak table unlinks from dying by its count as well.
  const runsCode = garbage.some(isObservable);
  if (runsCode) for (const header of garbage) header.count++;
  for (const header of garbage) header.flags |= Flag.DEAD;
  each(garbage, markDead);
  each(
    garbage.filter((header) => header.flags & Flag.MANAGED),
    (header) => deallocation.run!(header.value!),
  );
  each(dependentsFirst(garbage), free);
  each(garbage, (header) => {
    const { edges } = header;
    header.flags &= ~Flag.MAY_CYCLE;
    header.edges = header.keys = undefined;
    // Only a `dealloc` can resurrect, so without one the references among the garbage need no undoing.
    dropAll(runsCode ? edges : edges?.filter((edge) => edge !== undefined && (edge.flags & Flag.DEAD) === 0));
  });
  each(garbage, (header) => {
    const resurrected = header.count > 1 && header.flags & Flag.MANAGED;
    header.count = 0;
    bury(header);
    if (resurrected) throw misuse("was resurrected: a dealloc left a reference to it.", header);
  });
  if (errors.length > 0) throw errors[0];
}

/** Orders library objects so that each comes before the ones that it needs. */
function dependentsFirst(garbage: Header[]): Header[] {
  const unvisited = new Set(garbage.filter((header) => header.kind !== undefined));
  const order: Header[] = [];
  const visit = (header: Header | undefined): void => {
    if (header === undefined || !unvisited.delete(header)) return;
    header.edges?.forEach(visit);
    order.push(header);
  };
  unvisited.forEach(visit);
  return order.reverse();
}
