import { run, staysFlat } from "./cases.ts";
import type { Canvas, Image, ImageInfo, MallocObj, Paint, Path, Surface } from "canvaskit-wasm";
import { weak, type WeakReference } from "tsarc";
import { ck, live } from "../../corpus/probes/canvaskit.mjs";

const info = (width: number, height: number): ImageInfo => ({
  width,
  height,
  colorType: ck.ColorType.RGBA_8888,
  alphaType: ck.AlphaType.Unpremul,
  colorSpace: ck.ColorSpace.SRGB,
});
const corner = (source: Canvas | Image): string => source.readPixels(0, 0, info(1, 1))!.join();

function solid(red: number, green: number, blue: number): Paint {
  const paint = new ck.Paint();
  paint.setShader(ck.Shader.MakeColor(ck.Color(red, green, blue), ck.ColorSpace.SRGB));
  return paint;
}

function canvasOutlivesItsVariable() {
  const open = (): Canvas => ck.MakeSurface(4, 4)!.getCanvas();
  const first = open();
  const second = open();
  first.drawPaint(solid(255, 0, 0));
  console.log(corner(first), corner(second));
}

function builderReturnsItself() {
  const builder = new ck.PathBuilder();
  const closed: Path = builder.moveTo(0, 0).lineTo(4, 0).lineTo(4, 4).close();
  builder.addPath(new ck.PathBuilder().addRect([0, 0, 1, 1]).detachAndDelete());
  console.log(Object.is(closed, builder), builder.snapshot().countPoints(), builder.detachAndDelete().countPoints());
}

function recordingAndSnapshotSurvive() {
  const record = () => {
    const recorder = new ck.PictureRecorder();
    recorder.beginRecording([0, 0, 4, 4]).drawPaint(solid(0, 0, 255));
    return recorder.finishRecordingAsPicture();
  };
  const render = (): Image => {
    const surface = ck.MakeSurface(4, 4)!;
    surface.getCanvas().drawPicture(record());
    return surface.makeImageSnapshot();
  };
  const image = render();
  ck.MakeSurface(4, 4)!.getCanvas().clear(ck.WHITE);
  console.log(corner(image));
}

function gettersAndRecordsAreOwned() {
  const surface = ck.MakeSurface(4, 4)!;
  const { colorSpace } = surface.imageInfo();
  const other = surface.makeImageSnapshot().getColorSpace();
  const typeface = new ck.Font(ck.Typeface.GetDefault()).getTypeface();
  console.log(ck.ColorSpace.Equals(colorSpace, other), typeface?.isDeleted());
  console.log(ck.ColorSpace.SRGB.isDeleted(), surface.makeSurface(surface.imageInfo()).width());
}

function surfaceNeedsItsBlock() {
  const direct = (): Surface => ck.MakeRasterDirectSurface(info(4, 4), ck.Malloc(Uint8Array, 64), 16)!;
  const surface = direct();
  const neighbour = ck.Malloc(Uint8Array, 64).toTypedArray().fill(7);
  surface.getCanvas().clear(ck.GREEN);
  console.log(
    corner(surface.getCanvas()),
    neighbour.every((byte) => byte === 7),
  );
}

function pixelsAreReadIntoABlock() {
  const canvas = ck.MakeSurface(4, 4)!.getCanvas();
  canvas.clear(ck.BLUE);
  const pixels = canvas.readPixels(0, 0, info(1, 1), ck.Malloc(Uint8Array, 4))!;
  ck.Malloc(Uint8Array, 4).toTypedArray().fill(7);
  console.log(pixels.join());
}

function shaderNeedsItsUniforms() {
  const tinted = (): Paint => {
    const uniforms = ck.Malloc(Float32Array, 4);
    uniforms.toTypedArray().set([1, 0, 1, 1]);
    const paint = new ck.Paint();
    paint.setShader(ck.RuntimeEffect.Make("uniform half4 c; half4 main(float2 p) { return c; }")!.makeShader(uniforms));
    return paint;
  };
  const paint = tinted();
  ck.Malloc(Float32Array, 4).toTypedArray().fill(0);
  const canvas = ck.MakeSurface(4, 4)!.getCanvas();
  canvas.drawPaint(paint);
  console.log(corner(canvas));
}

function pictureNeedsItsUniforms() {
  const tint = (paint: Paint, colour: number[]): Paint => {
    const uniforms = ck.Malloc(Float32Array, 4);
    uniforms.toTypedArray().set(colour);
    paint.setShader(ck.RuntimeEffect.Make("uniform half4 c; half4 main(float2 p) { return c; }")!.makeShader(uniforms));
    return paint;
  };
  const recorder = new ck.PictureRecorder();
  const record = (draw: (canvas: Canvas) => void) => {
    draw(recorder.beginRecording([0, 0, 4, 4]));
    return recorder.finishRecordingAsPicture();
  };
  const paint = new ck.Paint();
  const direct = record((canvas) => canvas.drawPaint(tint(paint, [1, 0, 1, 1])));
  const copy = tint(paint, [1, 1, 0, 1]).copy();
  paint.setShader(null);
  const nest = () => {
    const inner = record((canvas) => canvas.drawRect([0, 0, 4, 4], copy));
    return record((canvas) => canvas.drawPicture(inner));
  };
  const nested = nest();
  copy.setShader(null);
  const neighbours = Array.from({ length: 200 }, () => ck.Malloc(Float32Array, 4));
  for (const block of neighbours) block.toTypedArray().fill(0);
  for (const picture of [direct, nested]) {
    const canvas = ck.MakeSurface(4, 4)!.getCanvas();
    canvas.drawPicture(picture);
    console.log(corner(canvas));
  }
  const before = live();
  for (let i = 0; i < 3; i++) record((canvas) => canvas.drawPaint(tint(new ck.Paint(), [0, 0, 0, 1])));
  console.log(live() - before <= 0);
}

function paragraphsAndLayersKeepTheirUniforms() {
  const blocks: WeakReference<MallocObj>[] = [];
  const tinted = (): Paint => {
    const uniforms = ck.Malloc(Float32Array, 4);
    blocks.push(weak(uniforms));
    const paint = new ck.Paint();
    paint.setShader(ck.RuntimeEffect.Make("uniform half4 c; half4 main(float2 p) { return c; }")!.makeShader(uniforms));
    return paint;
  };
  const builder = ck.ParagraphBuilder.MakeFromFontProvider(
    new ck.ParagraphStyle({ textStyle: {} }),
    ck.TypefaceFontProvider.Make(),
  );
  builder.pushPaintStyle(new ck.TextStyle({}), tinted(), new ck.Paint());
  const paragraphs = [builder.build()];
  builder.reset();
  const canvas = ck.MakeSurface(4, 4)!.getCanvas();
  canvas.saveLayer(tinted());
  console.log(blocks.map((block) => block.deref() !== undefined).join(), paragraphs.length);
  paragraphs.pop();
  console.log(blocks[0].deref() !== undefined);
  canvas.restore();
}

async function drawsOnALaterFrame() {
  globalThis.requestAnimationFrame = (callback) => Number(setTimeout(callback));
  const schedule = (done: (pixel: string) => void, once: boolean) => {
    const paint = solid(0, 255, 255);
    const draw = (canvas: Canvas) => {
      canvas.drawPaint(paint);
      done(corner(canvas));
    };
    if (once) ck.MakeSurface(4, 4)!.drawOnce(draw);
    else ck.MakeSurface(4, 4)!.requestAnimationFrame(draw);
  };
  for (const once of [true, false]) console.log(await new Promise<string>((done) => schedule(done, once)));
}

function emulatedCanvas() {
  const context = ck.MakeCanvas(2, 2).getContext("2d")!;
  ck.MakeSurface(2, 2)!.getCanvas().clear(ck.WHITE);
  context.fillStyle = "#102030";
  context.fillRect(0, 0, 2, 2);
  console.log(context.getImageData(0, 0, 1, 1).data.join());
}

function frames() {
  staysFlat(live, (index) => {
    const surface = ck.MakeSurface(96, 96)!;
    surface.getCanvas().drawPath(new ck.PathBuilder().addCircle(8, 8, 1 + (index % 5)).detach(), solid(1, 2, 3));
    surface.makeImageSnapshot().width();
  });
}

const cases = [
  canvasOutlivesItsVariable,
  builderReturnsItself,
  recordingAndSnapshotSurvive,
  gettersAndRecordsAreOwned,
  surfaceNeedsItsBlock,
  pixelsAreReadIntoABlock,
  shaderNeedsItsUniforms,
  pictureNeedsItsUniforms,
  paragraphsAndLayersKeepTheirUniforms,
  drawsOnALaterFrame,
  emulatedCanvas,
  frames,
];
for (const each of cases) await run(live, each.name, each);
