// Routes are searched for with the same general helpers that sort a few matrices.
import { cv } from "../../../test/corpus/probes/opencv.mjs";
import { Heap, required, times } from "./collections.ts";
import { bends, Point, route } from "./grid.ts";

function smallestTile(): number {
  const tiles = times(3, (index) => new cv.Mat(8 - index, 8, cv.CV_8UC1));
  const heap = new Heap<(typeof tiles)[number]>((tile) => tile.rows);
  for (const tile of tiles) heap.put(tile);
  const { rows } = required(heap.take(), "tile");
  for (const tile of tiles) tile.delete();
  return rows;
}

function work(routes: number): number {
  let checksum = smallestTile();
  for (let index = 0; index < routes; index++)
    checksum += bends(route(new Point(index % 11, index % 7), new Point(47 - (index % 13), 47 - (index % 5))));
  return checksum;
}

work(50); // warm-up
const start = performance.now();
const checksum = work(250);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
