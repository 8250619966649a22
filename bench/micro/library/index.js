// A library whose objects cost almost nothing, so that only the bookkeeping shows.
let made = 0;
let freed = 0;
/** Each object is stored here, so that the engine cannot leave out making it. */
const recent = Array.from({ length: 16 });

export class Thing {
  constructor(size) {
    this.size = size;
    this.freed = false;
    recent[made++ & 15] = this;
  }
  get isThing() {
    return true;
  }
  free() {
    if (this.freed) throw new Error("freed twice");
    this.freed = true;
    freed++;
  }
  [Symbol.dispose]() {
    this.free();
  }
}

const others = Array.from({ length: 12 }, () => class extends Thing {});
export const makeOther = (shape) => new others[shape % 12](shape);
export const live = () => made - freed;

export function time(name, frees, body) {
  const count = 500_000;
  const before = freed;
  const rounds = Array.from({ length: 7 }, () => {
    const start = performance.now();
    body(count);
    return ((performance.now() - start) * 1e6) / count;
  });
  if (freed - before !== 7 * count * frees) throw new Error(`${name} freed ${freed - before} objects`);
  console.error(name, rounds.sort((a, b) => a - b)[3].toFixed(2));
}
