// Runs one build of a batch of programs, in a worker, on a clock that only moves when nothing else is left to do.
import { setImmediate as nextTurn } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { begin, see, stage, state } from "handles";

const timers = new Set();
const handedOver = new Set();
let now = 0;

function schedule(callback, delay, args, repeats) {
  const timer = { due: now + delay, delay, repeats, run: () => callback(...args) };
  timers.add(timer);
  return timer;
}
globalThis.setTimeout = (callback, delay, ...args) => schedule(callback, delay || 1, args, false);
globalThis.setInterval = (callback, delay, ...args) => schedule(callback, delay || 1, args, true);
globalThis.setImmediate = (callback, ...args) => schedule(callback, 0, args, false);
globalThis.clearTimeout = globalThis.clearInterval = globalThis.clearImmediate = (timer) => void timers.delete(timer);

function describe(error) {
  return error instanceof Error ? (error.name === "Error" ? error.message : error.name) : typeof error;
}
process.on("unhandledRejection", (error) => see("unhandled", describe(error)));
process.on("rejectionHandled", () => see("handled late"));
process.on("uncaughtException", uncaught);

/** An uncaught value goes to uncompiled code, so the handle in it is no longer the program's to free. */
function uncaught(error) {
  const id = (error?.evidence ?? error)?.id;
  handedOver.add(id);
  see("uncaught", describe(error), id);
}

/** Each printed line carries this count, so one promise job more or fewer shows. */
async function countJobs() {
  for (state.jobs = 0; state.jobs < 24; state.jobs++) await undefined;
}

async function turn(task) {
  void countJobs();
  try {
    task();
  } catch (error) {
    uncaught(error);
  }
  await nextTurn();
  // Node puts off the jobs that follow an uncaught exception until after the next callback.
  await nextTurn();
}

async function run(main, reset, throwAt) {
  begin(throwAt, workerData.compiled);
  handedOver.clear();
  await turn(() => {
    main();
    see("returned");
  });
  while (timers.size > 0) {
    const timer = [...timers].reduce((first, other) => (other.due < first.due ? other : first));
    now = timer.due;
    if (timer.repeats) timer.due += timer.delay;
    else timers.delete(timer);
    await turn(timer.run);
  }
  if (reset) await turn(reset);
  const { log, faults, live, steps } = state;
  return {
    throwAt,
    steps,
    log,
    faults,
    live: [...live].map((handle) => handle.id).filter((id) => !handedOver.has(id)),
  };
}

async function topLevelOf(path) {
  await new Promise((resolve, reject) => {
    stage.ready = resolve;
    import(path).catch(reject);
  });
  return () => stage.start();
}

for (const { index, main, other, topLevel, throws } of workerData.jobs) {
  const entry = topLevel ? await topLevelOf(main) : (await import(main))[`main_${index}`];
  const reset = (await import(other))[`reset_${index}`];
  const runs = [await run(entry, reset, 0)];
  const steps = new Set(throws.map((fraction) => Math.ceil(fraction * runs[0].steps)));
  for (const step of steps) if (step > 0) runs.push(await run(entry, reset, step));
  parentPort.postMessage({ index, runs });
}
parentPort.postMessage("done");
