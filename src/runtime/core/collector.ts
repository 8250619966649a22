// Makes the JavaScript collector run when GC-owned values may be piling up. It cannot see native memory by itself.
import type { Slots } from "./header.ts";
import { checkPile, forgetPile } from "./pile.ts";
import { COLLECTOR_ALLOWANCE, isDue, measureRecent, MEGABYTE, pressure, repay } from "./pressure.ts";
import { atTaskEnd } from "./run-loop.ts";
import { shared } from "./shared.ts";

/** A collector that can be called comes on time, so more may build up before it. */
const DIRECT_ALLOWANCE = 96 * MEGABYTE;
/** About what a program's code and libraries take, before it has any data. */
const SMALL_HEAP = 48 * MEGABYTE;
/** The most ballast buffers to hold while waiting for a browser's collector to run. */
const MOST_BALLAST = 4;

const state = shared("collector", { collect: undefined as (() => void) | undefined, ballast: [] as ArrayBuffer[] });

/** Call this when the JavaScript collector has been given the references in `slots`. */
export function leftToCollector(slots: Slots): void {
  pressure.watching = true;
  pressure.onCollectorDue = collectAtTaskEnd;
  if (!isDue(pressure.collector)) return;
  collectAtTaskEnd();
  checkPile(slots);
}

/** Finalizers run only between tasks, so there is nothing to gain sooner. */
function collectAtTaskEnd(): void {
  atTaskEnd("collector", collectIfDue);
}

function collectIfDue(): void {
  forgetPile();
  measureRecent();
  if (isDue(pressure.collector)) (state.collect ??= directCollector() ?? addBallast)();
}

/** Returns V8's `gc` function. Throws in a host that lacks Node's modules. */
export function exposedCollector(): () => void {
  if (globalThis.gc !== undefined) return globalThis.gc;
  const v8 = process.getBuiltinModule("node:v8");
  v8.setFlagsFromString("--expose-gc");
  try {
    return process.getBuiltinModule("node:vm").runInNewContext("gc") as () => void;
  } finally {
    // The program's own contexts must not gain a global.
    v8.setFlagsFromString("--no-expose-gc");
  }
}

function directCollector(): (() => void) | undefined {
  try {
    const gc = exposedCollector();
    return () => {
      gc();
      const heap = process.getBuiltinModule("node:v8").getHeapStatistics().used_heap_size;
      repay(pressure.collector, DIRECT_ALLOWANCE, 2 * (heap - SMALL_HEAP));
    };
  } catch {
    return undefined;
  }
}

/** Fires when a browser's collector has run. */
const witness = /* @__PURE__ */ new FinalizationRegistry<void>(() => {
  state.ballast = [];
  repay(pressure.collector, COLLECTOR_ALLOWANCE, 0);
});

/** Provokes a browser's collector with a large buffer. An untouched buffer takes address space, but no memory. */
function addBallast(): void {
  const { ballast } = state;
  if (ballast.length === 0) witness.register({});
  if (ballast.length === MOST_BALLAST) ballast.pop();
  try {
    ballast.push(new ArrayBuffer((ballast.length + 1) * COLLECTOR_ALLOWANCE));
  } catch {
    // An engine collects all that it can before it refuses.
  }
}
