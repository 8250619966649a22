// The frees of jax-js, MuPDF, tree-sitter and photon, and their objects' answers afterwards.
import { jit, makeJaxpr, numpy as np, tree } from "@jax-js/jax";
import { live as liveInJax } from "../../corpus/probes/jax.mjs";
import { live as liveInMupdf, mupdf } from "../../corpus/probes/mupdf.mjs";
import { live as liveInPhoton, photon } from "../../corpus/probes/photon.mjs";
import { json, live as liveInTreeSitter, Parser } from "../../corpus/probes/tree-sitter.mjs";

function arrays() {
  const params = { scale: np.array([2, 3]), shift: np.array([1, 1]) };
  const apply = jit(({ scale, shift }, x) => x.mul(scale).add(shift));
  console.log(apply(tree.ref(params), np.array([1, 2])).js(), apply(tree.ref(params), params.shift.ref).js());
  const rows = params.scale.ref[Symbol.iterator]();
  for (const row of rows) console.log(row.item());
  apply.dispose();
  tree.dispose(params);
}

function disposals() {
  const freed = np.array([1, 2]);
  freed.dispose();
  console.log(freed.refCount);

  // An operation with nothing to do gives its operand back, with the reference that it took.
  const original = np.array([3, 4]);
  const same = original.ref.astype(original.dtype);
  same.dispose();
  console.log(same === original, original.refCount, original.js());

  // A tracer does not show its count, and the jitted function keeps a reference to the constant.
  const constant = np.array([5, 6]);
  const shift = (x) => {
    tree.dispose(x.ref.sum());
    return x.add(constant.ref);
  };
  const fast = jit(shift);
  console.log(fast(np.array([1, 1])).js());
  const { jaxpr } = makeJaxpr((x) => fast(x))(constant);
  console.log(/name=\w+/.exec(jaxpr.toString())[0]);
  jaxpr.dispose();
  tree.dispose([constant]);
  console.log(fast(np.array([2, 2])).js());
  fast.dispose();
}

function pages() {
  const pixmap = new mupdf.Pixmap(mupdf.ColorSpace.DeviceRGB, [0, 0, 2, 2], false);
  const device = new mupdf.DrawDevice(mupdf.Matrix.identity, pixmap);
  pixmap.clear(9);
  device.close();
  device.destroy();
  console.log(pixmap.getPixels()[0], device.pointer);
  pixmap.destroy();
}

function trees() {
  const parser = new Parser().setLanguage(json);
  const parsed = parser.parse("[1, 2]");
  const cursor = parsed.walk();
  parser.delete();
  console.log(cursor.gotoFirstChild(), cursor.nodeText);
  parsed.delete();
  cursor.delete();
}

function images() {
  const image = new photon.PhotonImage(new Uint8Array([1, 2, 3, 255]), 1, 1);
  const colour = new photon.Rgb(200, 0, 0);
  photon.mix_with_colour(image, colour, 0.5);
  console.log(image.get_raw_pixels().join());
  image.free();
}

for (const each of [arrays, disposals, pages, trees, images]) each();
await new Promise((resolve) => setTimeout(resolve));
console.log("live", liveInJax() + liveInMupdf() + liveInTreeSitter() + liveInPhoton());
