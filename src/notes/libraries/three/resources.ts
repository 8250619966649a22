// What three.js's objects own. Each constructor sets a brand, such as `isMesh`, which minifiers leave alone.
import { shared } from "../../../runtime/core/shared.ts";
import type { Handle, TypeNote } from "../../define.ts";
import { isPlain } from "../recognise.ts";

/** The properties of any sort of `Object3D` through which the renderer reaches a resource. */
const DRAWN_WITH = [
  "geometry",
  "material",
  "customDepthMaterial",
  "customDistanceMaterial",
  "morphTexture",
  "background",
  "environment",
  "overrideMaterial",
  "map",
  "target",
  "renderTarget",
];

/** The renderer finds a resource by the object itself, so no stand-in could free it. */
const resource: Omit<TypeNote, "is"> = { free: (value) => value.dispose(), frees: ["dispose"] };

/** Disposing a render target empties its depth texture, so it waits for that to go. */
const waitingTargets = shared("three.waitingTargets", new WeakMap<object, Handle[]>());

function disposeTarget(target: Handle): void {
  const depth = target.depthTexture;
  if (depth) waitingTargets.set(depth, [...(waitingTargets.get(depth) ?? []), target]);
  else target.dispose();
}

function disposeTexture(texture: Handle): void {
  for (const target of waitingTargets.get(texture) ?? []) target.dispose();
  waitingTargets.delete(texture);
  texture.dispose();
}

function pixelBytes(size: Handle): number {
  return 4 * (size?.width ?? 0) * (size?.height ?? 0) * (size?.depth ?? 1);
}

function attributeBytes({ attributes, index }: Handle): number {
  return [index, ...Object.values<Handle>(attributes)].reduce((sum, each) => sum + (each?.array?.byteLength ?? 0), 0);
}

export const types: Record<string, TypeNote> = {
  Object3D: {
    is: (value) => value.isObject3D === true,
    // Only these have memory of their own on the GPU: instances' buffers and shadow maps.
    free: (object) => {
      if (object.isInstancedMesh || object.isBatchedMesh || object.isLight) object.dispose?.();
    },
    frees: ["dispose"],
    owns: () => DRAWN_WITH,
    records: ["userData"],
    tree: { parent: (object) => object.parent, children: (object) => object.children },
  },
  BufferGeometry: { ...resource, is: (value) => value.isBufferGeometry === true, bytes: attributeBytes },
  Material: {
    ...resource,
    is: (value) => value.isMaterial === true,
    owns: (material) => Object.keys(material).filter((key) => typeof material[key] === "object"),
  },
  Texture: {
    ...resource,
    is: (value) => value.isTexture === true,
    free: disposeTexture,
    bytes: (texture) => pixelBytes(texture.image),
  },
  RenderTarget: {
    ...resource,
    is: (value) => value.isRenderTarget === true || value.isWebGLRenderTarget === true,
    free: disposeTarget,
    bytes: pixelBytes,
    owns: () => ["depthTexture"],
  },
};

const isCounted = (value: Handle): boolean => Object.values(types).some(({ is }) => is(value));

/** Whether the library gives the same geometry to every object of this sort. */
function sharesGeometry(object: Handle): boolean {
  return object.isSprite || object.isQuadMesh || object.parent?.type === "ArrowHelper";
}

/** What `value` leads to directly. A parent is left out, and so is all that lies behind an object of another class. */
function inside(value: Handle): unknown[] {
  if (value.isObject3D)
    return [
      ...DRAWN_WITH.flatMap((key) => (key === "geometry" && sharesGeometry(value) ? [] : [value[key]])),
      ...value.children,
    ];
  if (value.isMaterial) return Object.keys(value).flatMap((key) => (value[key]?.isTexture ? [value[key]] : []));
  if (types.RenderTarget.is(value)) return [value.depthTexture];
  // A long list of numbers is common.
  if (Array.isArray(value) && typeof value[0] === "number") return [];
  return isPlain(value) ? Object.values(value) : [];
}

/** The objects and resources that `value` leads to, each before any that leads to it. */
export function reachedFrom(value: Handle, seen: Set<unknown> = new Set(), found: Handle[] = []): Handle[] {
  if (typeof value !== "object" || value === null || seen.has(value)) return found;
  seen.add(value);
  for (const inner of inside(value)) reachedFrom(inner, seen, found);
  if (isCounted(value) && !value.isRenderTargetTexture) found.push(value);
  return found;
}
