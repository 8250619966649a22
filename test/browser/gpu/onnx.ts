// Outputs that stay on the GPU, and are fed to the next run.
import * as ort from "onnxruntime-web/webgpu";

async function doubled(times: number) {
  const session = await ort.InferenceSession.create("/double.onnx", {
    executionProviders: ["webgpu"],
    preferredOutputLocation: "gpu-buffer",
  });
  let x: ort.Tensor = new ort.Tensor("float32", [1, 3], [2]);
  for (let run = 0; run < times; run++) x = (await session.run({ x })).y;
  return x;
}

export async function run() {
  ort.env.wasm.numThreads = 1;
  ort.env.wasm.wasmPaths = { wasm: "/ort.wasm" };
  const { prototype } = ort.Tensor as unknown as { prototype: ort.Tensor };
  (globalThis as unknown as { count(owner: object, name: string): void }).count(prototype, "dispose");
  const output = await doubled(10);
  return [output.location, (await output.getData()).join()];
}
