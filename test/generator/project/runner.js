// Runs one build of a batch of programs. Each run has a clock that only moves when nothing else is left to do.
//
// Forcing the JavaScript collector is slow, so the programs take turns, and one collection between rounds serves all.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as handles from "handles";

const { createRun, resume, see } = handles;
const { build, jobs } = JSON.parse(readFileSync(0, "utf8"));
const compiled = build !== "source";
const { client } = await import(`./${build}/foreign.js`);
globalThis.handles = handles;

/** Few runs have more turns than this, and a collection for those few would cost as much as one for all. */
const COLLECTED_ROUNDS = 6;

function schedule(callback, delay, args, repeats) {
  const { timers, now } = handles.state;
  const timer = { due: now + delay, delay, repeats, run: () => callback(...args) };
  timers.add(timer);
  return timer;
}
globalThis.setTimeout = (callback, delay, ...args) => schedule(callback, delay || 1, args, false);
globalThis.setInterval = (callback, delay, ...args) => schedule(callback, delay || 1, args, true);
globalThis.setImmediate = (callback, ...args) => schedule(callback, 0, args, false);
globalThis.clearTimeout = (timer) => void handles.state.timers.delete(timer);
globalThis.clearInterval = globalThis.clearImmediate = clearTimeout;

function describe(error) {
  return error instanceof Error ? (error.name === "Error" ? error.message : error.name) : typeof error;
}
process.on("unhandledRejection", (error) => see("unhandled", describe(error), handOver(error)));
process.on("rejectionHandled", () => see("handled late"));
process.on("uncaughtException", uncaught);

/** A value that nothing catches goes to uncompiled code, so the handle in it is no longer the program's to free. */
function handOver(error) {
  const id = (error?.evidence ?? error)?.id;
  handles.state.handedOver.add(id);
  if (error instanceof AggregateError) error.errors.forEach(handOver);
  return id;
}

function uncaught(error) {
  if (handles.state.betweenRuns) {
    console.error(error);
    process.exit(1);
  }
  see("uncaught", describe(error), handOver(error));
}

function startRun(settings) {
  return createRun({ compiled, timers: new Set(), now: 0, handedOver: new Set(), ...settings });
}

/** Each printed line carries this count, so one promise job more or fewer shows. */
async function countJobs(run) {
  for (run.jobs = 0; run.jobs < 24; run.jobs++) await undefined;
}

async function turn(run, task) {
  resume(run);
  void countJobs(run);
  try {
    task();
  } catch (error) {
    uncaught(error);
  }
  await nextTurn();
  // Node puts off the jobs that follow an uncaught exception until after the next callback.
  await nextTurn();
}

function* tasksOf({ entry, serve, reset }, run) {
  yield () => {
    entry();
    see("returned");
  };
  if (serve) yield () => client(serve);
  while (run.timers.size > 0) {
    const timer = [...run.timers].reduce((first, other) => (other.due < first.due ? other : first));
    run.now = timer.due;
    if (timer.repeats) timer.due += timer.delay;
    else run.timers.delete(timer);
    yield timer.run;
  }
  if (reset) yield reset;
  for (const handle of run.foreign?.own ?? []) handle.allocation.freeByHand();
  run.foreign = undefined;
  run.uncollected = aliveIn(run).filter((id) => !run.handedOver.has(id));
}

/** Once foreign code has a view itself, whatever is made from its buffer cannot be followed, so the owner stays. */
function aliveIn(run) {
  return [...run.live].filter(({ viewed }) => !(viewed && run.mayKeepViews)).map(({ id }) => id);
}

const idle = startRun({ betweenRuns: true });

async function collect() {
  resume(idle);
  globalThis.gc();
  // Each finalization registry has a task of its own.
  for (let wait = 0; wait < 6; wait++) await nextTurn();
}

/** Gives each run `pace` turns in every round, until all have ended. */
async function interleave(runs) {
  let active = runs.map(([job, run]) => ({ run, tasks: tasksOf(job, run) }));
  for (let round = 0; active.length > 0; round++) {
    for (const { run, tasks } of active) {
      for (let turns = 0, next; turns < run.pace && !(next = tasks.next()).done; turns++) await turn(run, next.value);
    }
    active = active.filter(({ run }) => run.uncollected === undefined);
    if (active.length > 0 && round < COLLECTED_ROUNDS) await collect();
  }
}

/** A finalizer can leave garbage for the next collection, so this goes on while they free anything. */
async function collectAll(runs) {
  const alive = () => runs.reduce((sum, run) => sum + aliveIn(run).length, 0);
  for (let fruitless = 0, before; fruitless < 4 && (before = alive()) > 0;) {
    await collect();
    fruitless = alive() < before ? 0 : fruitless + 1;
  }
}

async function load(job) {
  const open = (path) => (path.endsWith(".cjs") ? createRequire(import.meta.url)(path) : import(path));
  job.stage = {};
  resume(startRun({ stage: job.stage }));
  if (job.topLevel) {
    await new Promise((resolve, reject) => {
      job.stage.ready = resolve;
      import(job.main).catch(reject);
    });
    job.entry = () => job.stage.start();
  }
  const exported = { ...(job.topLevel ? {} : await open(job.main)), ...(await open(job.other)) };
  job.entry ??= exported[`main_${job.index}`];
  job.reset = exported[`reset_${job.index}`];
  job.serve = exported[`serve_${job.index}`];
}

/** The first run is undisturbed. In each later one a step throws, and the collector runs at other points. */
function plan(job, wave) {
  const { stage, handle, foreign, readsBuffer, chances, runs } = job;
  const steps = runs[0]?.steps ?? 0;
  const throwAt = wave === 0 ? 0 : Math.ceil((chances[wave - 1] ?? 0) * steps);
  if (runs.some((run) => run.throwAt === throwAt)) return [];
  const dice = Math.round((chances[wave] ?? 0) * 1000);
  // With nothing foreign, most runs get no collection, which could hide a leak.
  const pace = compiled && (foreign || wave === 1) ? 1 + (dice % 3) : Infinity;
  const collectAt = compiled && foreign && wave === 1 && dice % 25 === 0 ? Math.ceil(chances[0] * throwAt) : 0;
  const run = startRun({
    throwAt,
    collectAt,
    pace,
    stage,
    Handle: handles[handle],
    mayKeepViews: foreign && readsBuffer,
  });
  runs.push(run);
  return [[job, run]];
}

for (const job of jobs) {
  job.runs = [];
  await load(job).catch((error) => (job.failure = error.stack));
}
const loaded = jobs.filter((job) => job.failure === undefined);
const waves = 1 + Math.max(...jobs.map((job) => job.chances.length));
for (let wave = 0; wave < waves; wave++) await interleave(loaded.flatMap((job) => plan(job, wave)));
if (compiled) await collectAll(loaded.flatMap((job) => (job.foreign ? job.runs : [])));

resume(idle);
const results = jobs.map(
  ({ failure, foreign, runs }) =>
    failure ??
    runs.map((run) => {
      const { throwAt, log, faults } = run;
      return { throwAt, log, faults, live: foreign ? aliveIn(run) : run.uncollected };
    }),
);
process.stdout.write(JSON.stringify(results), () => process.exit(0));
