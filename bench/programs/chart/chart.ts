// A bar chart. Every other frame, a series also gets a faded copy of its paint for a shadow.
import type { Canvas, Paint } from "canvaskit-wasm";
import { ck } from "../../../test/corpus/probes/canvaskit.mjs";
import type { PaintCache } from "./paints.ts";

export interface Bar {
  series: number;
  height: number;
}

async function faded(paint: Paint): Promise<Paint> {
  const shadow = paint.copy();
  shadow.setAlphaf(0.25);
  return shadow;
}

export class Chart {
  constructor(
    private readonly canvas: Canvas,
    private readonly paints: PaintCache,
  ) {}

  async draw(bars: Bar[], withShadows: boolean): Promise<number> {
    let ink = 0;
    for (const [index, { series, height }] of bars.entries()) {
      const paint = await this.paints.get(series, height > 12);
      if (withShadows) ink += await this.drawBar(index * 8 + 1, height, await faded(paint));
      ink += await this.drawBar(index * 8, height, paint);
    }
    return ink;
  }

  private async drawBar(left: number, height: number, paint: Paint): Promise<number> {
    this.canvas.drawRect(ck.XYWHRect(left, 16 - height, 6, height), paint);
    return height + paint.getStrokeWidth();
  }
}
