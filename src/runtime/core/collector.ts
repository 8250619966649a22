// Brings the JavaScript collector on, which does not feel native memory, when GC-owned values may be piling up.
import type { Slots } from "./header.ts";
import { checkPile, forgetPile } from "./pile.ts";
import { isDue, measureRecent, MEGABYTE, pressure, repay } from "./pressure.ts";
import { atTaskEnd } from "./run-loop.ts";
import { shared } from "./shared.ts";

const LEAST_ALLOWANCE = 64 * MEGABYTE;
/** About what a program's code and libraries take, before it has any data. */
const SMALL_HEAP = 48 * MEGABYTE;
/** The most buffers that are offered to a collector that does not come. */
const MOST_BALLAST = 4;

const state = shared("collector", { collect: undefined as (() => void) | undefined, ballast: [] as ArrayBuffer[] });

/** The collector has been given the references in `slots`. */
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

/** The collector of a host that has Node's modules. */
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
      repay(pressure.collector, LEAST_ALLOWANCE, 2 * (heap - SMALL_HEAP));
    };
  } catch {
    return undefined;
  }
}

/** Tells when a browser's collector has come. */
const witness = /* @__PURE__ */ new FinalizationRegistry<void>(() => {
  state.ballast = [];
  repay(pressure.collector, LEAST_ALLOWANCE, 0);
});

/** Engines do count a buffer's bytes. One that is never touched takes address space, and no memory. */
function addBallast(): void {
  const { ballast } = state;
  if (ballast.length === 0) witness.register({});
  if (ballast.length === MOST_BALLAST) ballast.pop();
  try {
    ballast.push(new ArrayBuffer((ballast.length + 1) * LEAST_ALLOWANCE));
  } catch {
    // An engine collects all that it can before it refuses.
  }
}
