// WebGPU's buffers and textures. Destroying one before its commands are submitted drops them all, with no exception. So
// whatever refers to one keeps it: a view, a bind group, an encoder, its passes, and the commands that it gives.
import { type Call, defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { each } from "../standard/collections.ts";
import { isPlain, type Test } from "./recognise.ts";

/** By tag, because the classes are missing in Node and differ between frames. */
function tagged(name: string): Test {
  return (value) => value[Symbol.toStringTag] === name;
}

/**
 * A holder has nothing to free. With an empty `free`, one that uncompiled code is given keeps its resources for good.
 */
function holder(name: string): [string, TypeNote] {
  return [name, { is: tagged(name), free: () => {}, finalized: true }];
}

const HOLDERS =
  "GPUTextureView GPUBindGroup GPUCommandEncoder GPUComputePassEncoder GPURenderPassEncoder GPURenderBundleEncoder GPUCommandBuffer GPURenderBundle";

/** The objects that a descriptor names now. Programs fill the same descriptor again for each frame. */
function namedIn(value: Handle, seen: Set<unknown> = new Set()): unknown[] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || seen.has(value)) return [];
  seen.add(value);
  if (String(value[Symbol.toStringTag]).startsWith("GPU")) return [value];
  const inner = (value instanceof Set ? [...value] : Object.values(value)).flatMap((part) => namedIn(part, seen));
  // An iterator or an instance may give more than its properties show, so it is kept whole.
  return isPlain(value) ? inner : [value, ...inner];
}

/** An encoder that uncompiled code made may be finished there, and nothing shows how long its commands last. */
function keepIn(call: Call, owner: unknown, values: unknown[]): void {
  for (const value of values) {
    if (call.isCounted(owner)) call.keep(owner, value);
    else call.hold(value);
  }
}

const makesHolder: MemberNote = {
  result: "owned",
  rest: "borrowed",
  via: (call) => {
    const made = call.own(call.invoke());
    keepIn(call, made, namedIn(call.args));
    return made;
  },
};

const records: MemberNote = {
  rest: "borrowed",
  via: (call) => {
    keepIn(call, call.receiver, namedIn(call.args));
    return call.invoke();
  },
};

/** The encoder keeps the pass, which keeps what it is given. */
const beginsPass: MemberNote = {
  ...makesHolder,
  via: (call) => {
    const pass = call.own(call.invoke());
    keepIn(call, call.receiver, [pass, ...namedIn(call.args)]);
    return pass;
  },
};

const creates: MemberNote = { result: "owned" };
const keepsReceiver: MemberNote = { result: "owned", receiver: "keptByResult" };
/** Work that is already queued completes, whatever is destroyed. */
const borrows: MemberNote = { rest: "borrowed" };

const DRAWERS = "GPURenderPassEncoder GPURenderBundleEncoder";

const shared: Omit<Notes, "package"> = {
  globals: ["GPUBufferUsage", "GPUTextureUsage"],
  classes: { GPUQueue: tagged("GPUQueue") },
  types: {
    GPUBuffer: {
      is: tagged("GPUBuffer"),
      // Destroying a mapped buffer would empty the arrays that were made from its ranges.
      free: (buffer) => {
        if (buffer.mapState === "unmapped") buffer.destroy();
      },
      frees: ["destroy"],
      finalized: true,
      bytes: (buffer) => buffer.size,
    },
    GPUTexture: {
      is: tagged("GPUTexture"),
      free: (texture) => texture.destroy(),
      frees: ["destroy"],
      finalized: true,
      bytes: (texture) => 4 * texture.width * texture.height * texture.depthOrArrayLayers * texture.sampleCount,
    },
    // A device is never freed. It is listed so that untyped code which is given one is counted.
    GPUDevice: { is: tagged("GPUDevice") },
    ...Object.fromEntries(HOLDERS.split(" ").map(holder)),
  },
  members: {
    ...each("GPUDevice", "createBuffer createTexture createCommandEncoder createRenderBundleEncoder", creates),
    "GPUDevice.createBindGroup": makesHolder,
    "GPUDevice.*": { result: "borrowed", rest: "collected" },
    "GPUTexture.createView": keepsReceiver,
    "GPUBuffer.mapAsync": { receiver: "untilSettled", result: "immortal" },

    ...each("GPUCommandEncoder", "beginRenderPass beginComputePass", beginsPass),
    ...each("GPUCommandEncoder GPURenderBundleEncoder", "finish", keepsReceiver),
    ...each("GPUCommandEncoder", "copyBufferToBuffer copyBufferToTexture copyTextureToBuffer", records),
    ...each("GPUCommandEncoder", "copyTextureToTexture clearBuffer resolveQuerySet", records),
    ...each(`GPUComputePassEncoder ${DRAWERS}`, "setBindGroup", records),
    ...each(DRAWERS, "setVertexBuffer setIndexBuffer drawIndirect drawIndexedIndirect", records),
    "GPUComputePassEncoder.dispatchWorkgroupsIndirect": records,
    "GPURenderPassEncoder.executeBundles": records,

    ...each("GPUQueue", "submit writeBuffer writeTexture copyExternalImageToTexture", borrows),
  },
};

/** As the browser's own declarations have it. */
export const webGpu: Notes = defineNotes({ package: "standard", ...shared });

/** As the packages have it that older projects and Node use. A member with no entry may keep its arguments. */
export const webGpuPackages: Notes = defineNotes({
  package: "@webgpu/types",
  also: ["webgpu"],
  ...shared,
  defaults: { call: { result: "borrowed", rest: "collected" }, read: { result: "borrowed" } },
});
