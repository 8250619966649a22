// A library of handles that notices misuse. Faults are recorded, not thrown: programs catch errors.
const FUEL = 300;

/** The run whose turn it is. */
export let state;

/** A run in which step `throwAt` throws. Uncompiled programs share what they consume, so there nothing is freed. */
export function createRun(settings) {
  const counters = { steps: 0, ids: 0, flips: 0, jobs: 0, heapTop: 0 };
  return { throwAt: 0, collectAt: 0, ...settings, ...counters, log: [], faults: [], live: new Set(), scopes: [] };
}

export function resume(run) {
  state = run;
}

export function tick() {
  if (++state.steps === state.collectAt) globalThis.gc();
  if (state.steps === state.throwAt) throw new Error("injected");
  if (state.steps > FUEL) throw new Error("out of fuel");
  return state.steps;
}

export function flip() {
  tick();
  return (0x2d9b_4ca7 >> ((state.flips++ + state.throwAt) % 31)) % 2 === 1;
}

export function see(...values) {
  state.log.push(`${values.join(" ")} @${state.jobs}`);
  return values.length;
}

export function serial() {
  return ++state.ids;
}

/** Waits for the next run of this module. `stage.start` begins it, and `stage.ready` hears that it waits. */
export function cue() {
  const { stage } = state;
  return new Promise((resolve) => {
    stage.start = resolve;
    stage.ready?.();
  });
}

/** The native half of a handle. It does not refer to the handle, so the JavaScript collector can take that. */
class Allocation {
  /** A finalizer may free it during another run's turn. */
  #run = state;
  #offset;
  /** The program, or foreign code, has freed it. Using it after that is the program's own business. */
  freedByHand = false;
  reclaimed = false;

  constructor(id) {
    this.id = id;
    state.live.add(this);
    state.scopes.at(-1)?.push(this);
  }
  use() {
    if (this.reclaimed) this.#run.faults.push(`use after free: ${this.id}`);
    return this.id;
  }
  get viewed() {
    return this.#offset !== undefined;
  }
  view() {
    const run = this.#run;
    run.heap ??= new Uint8Array(4096);
    if (this.#offset === undefined) {
      this.#offset = run.heapTop += 2;
      run.heap.fill((this.use() % 200) + 1, this.#offset, this.#offset + 2);
    }
    this.use();
    return run.heap.subarray(this.#offset, this.#offset + 2);
  }
  freeByHand() {
    this.freedByHand = true;
    this.#run.live.delete(this);
  }
  /** The free that the notes name, so that tsarc's frees can be told from the program's. */
  reclaim() {
    if (!this.#run.live.delete(this)) this.#run.faults.push(`double free: ${this.id}`);
    this.reclaimed = true;
    if (this.#offset !== undefined) this.#run.heap.fill(0, this.#offset, this.#offset + 2);
  }
}

export class Part {
  constructor(owner) {
    Object.defineProperty(this, "owner", { value: owner });
  }
  get id() {
    return this.owner.id;
  }
}

export class Twig extends Part {
  next() {
    return new Twig(this.owner);
  }
  self() {
    return this;
  }
  get children() {
    return [this.next(), this.next()];
  }
}

class Handle {
  constructor(id) {
    if (id === undefined) tick();
    // A private field would not work through a Proxy.
    Object.defineProperty(this, "allocation", { value: new Allocation(id ?? serial()) });
  }
  get id() {
    return this.allocation.use();
  }
  get part() {
    this.allocation.use();
    return new Part(this);
  }
  twigs(other = this) {
    this.allocation.use();
    return [new Twig(this), new Twig(other)];
  }
  get bytes() {
    return this.allocation.view();
  }
  next() {
    see("next", this.id);
    return new this.constructor();
  }
  self() {
    this.allocation.use();
    return this;
  }
  mix(other) {
    see("mix", this.id, other.id);
    return new this.constructor();
  }
  weigh(others) {
    return see("weigh", this.id, ...others.map((other) => other.id));
  }
  pick(others) {
    this.weigh(others);
    return others.at(-1);
  }
  split() {
    tick();
    see("split", this.id);
    return [new this.constructor(serial()), new this.constructor(serial())];
  }
  absorb(other) {
    see("absorb", this.id, other.id);
    if (state.compiled && !other.allocation.freedByHand) other.allocation.reclaim();
    return new this.constructor();
  }
  visit(visitor) {
    const results = [visitor(0), visitor(1)];
    see("visit", this.id, results[0].id, results[1].id);
    return new this.constructor();
  }
  async later() {
    await undefined;
    return this.next();
  }
  duplicate() {
    return new this.constructor(this.id);
  }
  isFreed() {
    this.allocation.use();
    return this.allocation.freedByHand;
  }
  free() {
    see("free", this.id, this.allocation.freedByHand);
    this.allocation.freeByHand();
  }
  [Symbol.dispose]() {
    this.free();
  }
}

export class Tile extends Handle {
  get brand() {
    return "tile";
  }
}

export class Port extends Handle {
  get brand() {
    return "port";
  }
}

export class Lock extends Handle {
  get brand() {
    return "lock";
  }
  /** The same array each time, where the others make a new one. */
  get bytes() {
    this.allocation.use();
    return (this.allocation.bytes ??= super.bytes);
  }
}

export function dispose(handles) {
  for (const handle of Object.values(handles)) handle.free();
}

/** Frees what `body` makes, except for its result. */
export function tidy(body) {
  const { scopes } = state;
  let result;
  scopes.push([]);
  try {
    return (result = body());
  } finally {
    for (const allocation of scopes.pop()) {
      if (allocation === result?.allocation) scopes.at(-1)?.push(allocation);
      else if (!allocation.reclaimed) allocation.freeByHand();
    }
  }
}
