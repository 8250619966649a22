// @tsarc manual
// Small shapes are drawn on a canvas. The note of each drawing call has a function, which the runtime applies.
import { ck } from "../../test/corpus/probes/canvaskit.mjs";

function work(steps: number): number {
  const surface = ck.MakeSurface(64, 64)!;
  const canvas = surface.getCanvas();
  const paint = new ck.Paint();
  const square = ck.XYWHRect(1, 1, 8, 8);
  for (let step = 0; step < steps; step++) {
    paint.setColorComponents(step % 2, 0, 0, 1);
    canvas.drawRect(square, paint);
    canvas.drawCircle(20 + (step % 8), 20, 4, paint);
  }
  const checksum = canvas.getSaveCount();
  paint.delete();
  surface.dispose();
  return checksum;
}

work(20_000); // warm-up
const start = performance.now();
const checksum = work(100_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
