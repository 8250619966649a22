// What compiling a package costs its callers that have only plain data. Compare the two:
//   npx tsx bench/packages.ts
//   node dist/cli/main.js run bench/packages.ts
import type { Mat } from "@techstark/opencv-js";
import { chunk, cloneDeep, groupBy, sortBy } from "lodash-es";
import { LRUCache } from "lru-cache";
import { filter, map, range, scan, Subject } from "rxjs";

/** It is never called, but a counted value reaches each package, and so they are compiled. */
export function reach(image: Mat): void {
  chunk([image]);
  new LRUCache<number, Mat>({ max: 1 }).set(0, image);
  new Subject<Mat>().next(image);
}

interface Row {
  id: number;
  key: number;
}

const rows: Row[] = Array.from({ length: 2000 }, (_, id) => ({ id, key: (id * 7919) % 1000 }));

function reshape(): void {
  for (let pass = 0; pass < 5; pass++) {
    chunk(rows, 7);
    sortBy(rows, "key");
    groupBy(rows, ({ key }) => key % 10);
    cloneDeep(rows);
  }
}

function cache(): void {
  const recent = new LRUCache<number, number>({ max: 500 });
  for (let step = 0; step < 100_000; step++) if (recent.get(step % 700) === undefined) recent.set(step % 700, step);
}

function stream(): void {
  const doubled = map((value: number) => value * 2);
  const some = filter((value: number) => value % 3 > 0);
  const total = scan((sum: number, value: number) => sum + value, 0);
  range(0, 100_000).pipe(doubled, some, total).subscribe();
}

function measure(name: string, work: () => void): void {
  let best = Infinity;
  for (let run = 0; run < 15; run++) {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    best = Math.min(best, (user + system) / 1000);
  }
  console.log(`${name}: ${best.toFixed(1)} ms of processor time`);
}

measure("lodash", reshape);
measure("lru-cache", cache);
measure("RxJS", stream);
