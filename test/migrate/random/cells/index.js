// A library that records which of its objects are alive whenever it makes one, is asked or is waited for.
let alive, events, made, state;
const scopes = [];

export class Cell {
  isFreed = false;
  constructor() {
    events.push({ kind: "made", alive: [...alive] });
    alive.add((this.id = made++));
    scopes.at(-1)?.push(this);
  }
  read() {
    if (this.isFreed) throw new Error(`${this.id} is used after its free`);
    events.push({ kind: `read ${this.id}` });
    return this.id;
  }
  next() {
    this.read();
    return new Cell();
  }
  free() {
    this.isFreed = true;
    alive.delete(this.id);
  }
}

const cellsIn = (value) => (value instanceof Cell ? [value] : Object.values(value ?? {}).flatMap(cellsIn));

export function dispose(value) {
  for (const cell of cellsIn(value)) cell.free();
}

export function tidy(body) {
  let result;
  scopes.push([]);
  try {
    return (result = body());
  } finally {
    const [inside, returned] = [scopes.pop(), cellsIn(result)];
    dispose(inside.filter((cell) => !returned.includes(cell) && !cell.isKept));
    scopes.at(-1)?.push(...inside);
  }
}

export function keep(cell) {
  cell.isKept = true;
  return cell;
}

export function count() {
  events.push({ kind: `count ${[...alive].join()}` });
}

export function coin() {
  state = (state * 48271) % 2147483647;
  return state > 2 ** 30;
}

/** An array whose length migrate cannot know. */
export const some = () => Array(coin() ? 3 : coin() ? 12 : 0).fill(0);

export async function pause() {
  await Promise.resolve();
  events.push({ kind: "paused", alive: [...alive] });
}

export function mayThrow() {
  if (coin() && coin()) throw new Error("thrown");
}

export async function record(seed, program) {
  [alive, events, made, state] = [new Set(), [], 0, seed * 7919];
  try {
    await program();
  } catch (error) {
    events.push({ kind: error.message });
  }
  events.push({ kind: "end", alive: [...alive] });
  console.log(JSON.stringify(events));
  await new Promise((done) => setImmediate(done));
  await new Promise((done) => setTimeout(done));
}
