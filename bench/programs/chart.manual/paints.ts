// @tsarc manual
// The paints that were used last are kept, so that a frame need not make them again.
import type { Paint } from "canvaskit-wasm";
import { ck } from "../../../test/corpus/probes/canvaskit.mjs";
import { loadStyle } from "./theme.ts";

async function makePaint(series: number, highlighted: boolean): Promise<Paint> {
  const { colour, width } = await loadStyle(series, highlighted);
  const paint = new ck.Paint();
  paint.setColor(ck.Color(...colour));
  if (width !== undefined) {
    paint.setStyle(ck.PaintStyle.Stroke);
    paint.setStrokeWidth(width);
  }
  return paint;
}

export class PaintCache {
  private readonly paints = new Map<string, Paint>();

  constructor(private readonly capacity: number) {}

  async get(series: number, highlighted: boolean): Promise<Paint> {
    const key = `${series}:${highlighted}`;
    const paint = this.paints.get(key) ?? (await makePaint(series, highlighted));
    this.paints.delete(key);
    this.paints.set(key, paint);
    if (this.paints.size > this.capacity) {
      const [oldest] = this.paints.keys();
      this.paints.get(oldest)!.delete();
      this.paints.delete(oldest);
    }
    return paint;
  }

  dispose(): void {
    for (const paint of this.paints.values()) paint.delete();
  }
}
