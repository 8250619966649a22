// Starts WebGPU on Dawn's null adapter, which validates commands and runs none. It counts buffers and textures.
import { create, globals } from "webgpu";
import { after, createLedger } from "../../../corpus/probes/ledger.mjs";

Object.assign(globalThis, globals);
// Dawn stops if this is collected.
export const gpu = create(["backend=null"]);
export const device = await (await gpu.requestAdapter()).requestDevice();

const ledger = createLedger(() => false);
const alive = new WeakSet();
for (const name of ["createBuffer", "createTexture"])
  after(globals.GPUDevice.prototype, name, (_, made) => (alive.add(made), ledger.add(made)));
for (const { prototype } of [globals.GPUBuffer, globals.GPUTexture]) {
  after(prototype, "destroy", (resource) => {
    if (!alive.delete(resource)) throw new Error("destroyed twice");
    ledger.remove(resource);
  });
}

export const live = () => ledger.live();
