// A library of handles that notices misuse. Faults are recorded, not thrown: programs catch errors.
const FUEL = 300;

export let state;

/** Starts a run in which step `throwAt` throws. Uncompiled programs share what they consume, so they free nothing. */
export function begin(throwAt, compiled) {
  state = { throwAt, compiled, steps: 0, ids: 0, flips: 0, jobs: 0, log: [], faults: [], live: new Set() };
}

export function tick() {
  if (++state.steps === state.throwAt) throw new Error("injected");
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

/** `start` begins the next run of the module that is waiting, and `ready` hears that one is. */
export const stage = { start: undefined, ready: undefined };

export function cue() {
  return new Promise((resolve) => {
    stage.start = resolve;
    stage.ready?.();
  });
}

export class Part {
  constructor(owner) {
    Object.defineProperty(this, "owner", { value: owner });
  }
  get id() {
    return this.owner.id;
  }
}

class Handle {
  #id;
  #bytes;
  /** The JavaScript collector may free a handle during some later run. */
  #run = state;

  constructor(id) {
    if (id === undefined) tick();
    this.#id = id ?? ++state.ids;
    state.live.add(this);
  }
  #use() {
    if (this.freed) this.#run.faults.push(`use after free: ${this.#id}`);
    return this.#id;
  }
  get freed() {
    return !this.#run.live.has(this);
  }
  get id() {
    return this.#use();
  }
  get part() {
    this.#use();
    return new Part(this);
  }
  get bytes() {
    return (this.#bytes ??= Uint8Array.of(this.#use()));
  }
  next() {
    see("next", this.#use());
    return new this.constructor();
  }
  self() {
    this.#use();
    return this;
  }
  mix(other) {
    see("mix", this.#use(), other.id);
    return new this.constructor();
  }
  weigh(others) {
    return see("weigh", this.#use(), ...others.map((other) => other.id));
  }
  pick(others) {
    this.weigh(others);
    return others.at(-1);
  }
  split() {
    tick();
    see("split", this.#use());
    return [new this.constructor(++state.ids), new this.constructor(++state.ids)];
  }
  absorb(other) {
    see("absorb", this.#use(), other.id);
    if (state.compiled) other.free();
    return new this.constructor();
  }
  visit(visitor) {
    const results = [visitor(0), visitor(1)];
    see("visit", this.#use(), results[0].id, results[1].id);
    return new this.constructor();
  }
  async later() {
    await undefined;
    return this.next();
  }
  duplicate() {
    return new this.constructor(this.#use());
  }
  free() {
    if (!this.#run.live.delete(this)) this.#run.faults.push(`double free: ${this.#id}`);
    this.#bytes?.fill(0);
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
