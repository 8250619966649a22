// CanvasKit paints go through async functions and a Map cache.
import { ck } from "../../../test/corpus/probes/canvaskit.mjs";
import { Chart } from "./chart.ts";
import { PaintCache } from "./paints.ts";

async function work(frames: number): Promise<number> {
  const surface = ck.MakeSurface(64, 16)!;
  const paints = new PaintCache(16);
  const chart = new Chart(surface.getCanvas(), paints);
  let checksum = 0;
  for (let frame = 0; frame < frames; frame++) {
    const bars = Array.from({ length: 8 }, (_, index) => ({
      series: (index + (frame >> 1)) % 40,
      height: 1 + ((frame + index * 5) % 15),
    }));
    checksum += await chart.draw(bars, frame % 2 === 0);
  }
  return checksum;
}

await work(2_000); // warm-up
const start = performance.now();
const checksum = await work(8_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
