// The frees of OpenCV.js, CanvasKit and manifold, with a use after each that shows where it happened.
import { ck, live as liveInSkia } from "../../corpus/probes/canvaskit.mjs";
import { live as liveInManifold, manifold } from "../../corpus/probes/manifold.mjs";
import { cv, live as liveInOpenCv } from "../../corpus/probes/opencv.mjs";

function matrices() {
  const now = cv.Mat.ones(2, 2, cv.CV_8U);
  const alias = now.clone();
  const later = now.row(0).deleteLater();
  now.delete();
  console.log(now.isDeleted(), alias.data[0], later.isDeleted());
  alias.deleteLater();
  return later;
}

function drawing() {
  const block = ck.Malloc(Uint8Array, 4);
  const surface = ck.MakeSurface(1, 1);
  const builder = new ck.PathBuilder();
  const path = builder.addRect([0, 0, 1, 1]).detachAndDelete();
  const paint = new ck.Paint();
  const shader = ck.Shader.MakeColor(ck.BLUE, ck.ColorSpace.SRGB);
  paint.setShader(shader);
  shader.delete();
  surface.getCanvas().drawPath(path, paint);
  const format = { width: 1, height: 1, colorType: ck.ColorType.RGBA_8888, alphaType: ck.AlphaType.Unpremul };
  console.log(
    surface
      .getCanvas()
      .readPixels(0, 0, { ...format, colorSpace: ck.ColorSpace.SRGB }, block)
      .join(),
  );
  for (const each of [path, paint]) each.delete();
  surface.dispose();
  ck.Free(block);
  console.log([builder, shader, path, surface].map((each) => each.isDeleted()).join());
}

function solids() {
  const made = [manifold.Manifold.cube(2), manifold.Manifold.cube(1)];
  made.push(...made[0].split(made[1]));
  console.log(made[3].volume());
  made.forEach((each) => each.delete());
}

const queued = matrices();
cv.flushPendingDeletes();
console.log(queued.isDeleted());
drawing();
solids();
console.log("live", liveInOpenCv() + liveInSkia() + liveInManifold());
