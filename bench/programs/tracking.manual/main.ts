// @tsarc manual
// Small OpenCV matrices are kept in records and class instances.
import { Tracker } from "./tracker.ts";

async function work(frames: number): Promise<number> {
  const tracker = new Tracker();
  let checksum = 0;
  for (let frame = 0; frame < frames; frame++) checksum += await tracker.step(frame);
  tracker.dispose();
  return checksum;
}

await work(2_000); // warm-up
const start = performance.now();
const checksum = await work(10_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
