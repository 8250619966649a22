// Work whose time must grow no faster than its size.
import { live, Thing } from "./library/index.js";

interface Link {
  thing: Thing;
  next?: Link;
  previous?: Link;
}

const turn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

function ring(size: number): Link {
  const head: Link = { thing: new Thing(0) };
  let tail = head;
  for (let index = 1; index < size; index++) tail = tail.next = { thing: new Thing(index), previous: tail };
  return head;
}

const cases: Record<string, (size: number) => void | Promise<void>> = {
  array(size) {
    const things: Thing[] = [];
    for (let index = 0; index < size; index++) things.push(new Thing(index));
    while (things.length > 0) things.pop();
  },
  Map(size) {
    const things = new Map<number, Thing>();
    for (let index = 0; index < size; index++) things.set(index, new Thing(index));
    for (let index = 0; index < size; index++) things.delete(index);
  },
  chain(size) {
    let head: Link | undefined;
    for (let index = 0; index < size; index++) head = { thing: new Thing(index), next: head };
  },
  async "small cycles"(size) {
    for (let index = 0; index < size / 2; index++) {
      ring(2);
      if (index % 100 === 0) await turn();
    }
  },
  // Both the graph and the number of turns grow, so scanning the graph on each turn would cost a hundred times more.
  async "live cyclic graph"(size) {
    let link = ring(size / 5);
    for (let index = 0; index < size / 50; index++) {
      link = link.next!;
      await turn();
    }
  },
};

for (const [name, run] of Object.entries(cases)) {
  for (const [label, size] of [
    ["warm-up", 100_000],
    ["small", 100_000],
    ["large", 1_000_000],
  ] as const) {
    const start = performance.now();
    await run(size);
    await turn();
    console.error(name, label, (performance.now() - start).toFixed(1));
    // The last scan of a large graph is deferred.
    while (live() > 0) await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
