// Libraries that draw and compute on Chromium's software GPU.
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import tsarc from "../../dist/plugins/esbuild.js";
import { elementwise } from "../corpus/libraries/support/onnx-models.mjs";
import { root } from "../support/index.ts";
import { launchChromium, SOFTWARE_GPU } from "./chromium.ts";

const folder = join(import.meta.dirname, "gpu");
// Minified, so that no class has its own name.
const { outputFiles } = await build({
  absWorkingDir: folder,
  entryPoints: ["three.ts", "webgpu.ts", "onnx.ts"],
  plugins: [tsarc()],
  outdir: "out",
  bundle: true,
  minify: true,
  write: false,
  format: "esm",
});
const files = {
  "/": { contentType: "text/html", body: "<!doctype html>" },
  "/double.onnx": { body: Buffer.from(elementwise("Mul", [2, 2])) },
  "/ort.wasm": { path: join(root, "node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.wasm") },
};
for (const { path, text } of outputFiles)
  files[`/${path.split(/[/\\]/).at(-1)}`] = { contentType: "text/javascript", body: text };

const browser = await launchChromium(SOFTWARE_GPU);
afterAll(() => browser.close());

/** Runs in the page, and is not compiled. It counts calls, and how often the same array is uploaded again. */
function installProbe() {
  const calls = (globalThis.calls = { uploadedAgain: 0 });
  globalThis.count = (owner, name, then) => {
    const original = owner[name];
    owner[name] = function (...args) {
      calls[name] = (calls[name] ?? 0) + 1;
      then?.(args);
      return original.apply(this, args);
    };
  };
  const uploaded = new WeakSet();
  const upload = (args) => {
    const array = args.find((each) => ArrayBuffer.isView(each));
    if (uploaded.has(array)) calls.uploadedAgain++;
    else if (array !== undefined) uploaded.add(array);
  };
  for (const name of ["bufferData", "texSubImage2D"]) globalThis.count(WebGL2RenderingContext.prototype, name, upload);
  globalThis.count(GPUBuffer.prototype, "destroy");
}

async function run(name) {
  const page = await browser.newPage();
  await page.route("**/*", (route) => route.fulfill(files[new URL(route.request().url()).pathname] ?? { status: 404 }));
  // WebGPU needs a secure context, which localhost is. Requests are answered here, with no server.
  await page.goto("http://localhost/");
  await page.evaluate(installProbe);
  const result = await page.evaluate(`import("/${name}.js").then(({ run }) => run())`);
  const calls = await page.evaluate("calls");
  await page.close();
  return { result, calls };
}

test("three.js swaps shared meshes for 1,000 frames in flat memory, and uploads nothing twice", async () => {
  const { result, calls } = await run("three");
  expect(result.wrongPixels).toBe(0);
  // Four props use three of each at most, and one more waits for the frame's end.
  expect(result.most.geometries).toBeLessThanOrEqual(4);
  expect(result.most.textures).toBeLessThanOrEqual(4);
  // The first of each, and 500 more. A geometry has four buffers.
  expect(calls).toMatchObject({ uploadedAgain: 0, texSubImage2D: 501, bufferData: 4 * 501 });
});

test("WebGPU's buffers last until their commands are submitted, and are then destroyed", async () => {
  expect(await run("webgpu")).toMatchObject({ result: ["2,20", "4,40", "6,60"], calls: { destroy: 6 } });
});

test("ONNX Runtime's outputs on the GPU keep their session, and are disposed", async () => {
  expect(await run("onnx")).toMatchObject({ result: ["gpu-buffer", "1024,3072"], calls: { dispose: 10 } });
});
