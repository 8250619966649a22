// three.js and its addons. It has hundreds of classes that may keep what they are given, so an argument is left to the
// collector unless an entry here says better.
import { defineNotes, type MemberNote, type Notes } from "../define.ts";
import { each } from "../standard/collections.ts";
import { has } from "./recognise.ts";
import { clones, constructs, copies, loads } from "./three/making.ts";
import { types } from "./three/resources.ts";

const borrows: MemberNote = { rest: "borrowed" };
const creates: MemberNote = { rest: "borrowed", result: "owned" };
const untilSettled: MemberNote = { rest: "untilSettled" };
const keptByResult: MemberNote = { rest: "keptByResult" };
const dependent: MemberNote = { result: "dependent" };

const RENDERERS = "WebGLRenderer Renderer";
const LOADERS = "GLTFLoader OBJLoader FBXLoader STLLoader PLYLoader ObjectLoader BufferGeometryLoader";
const TEXTURE_LOADERS = "TextureLoader CubeTextureLoader DataTextureLoader CompressedTextureLoader";

export const three: Notes = defineNotes({
  package: "three",
  versions: ">=0.156.0 <0.189.0",
  globals: ["THREE"],
  root: has("REVISION", "Object3D", "BufferGeometry"),
  // By their methods, so that these pass a class's prototype too.
  classes: {
    CubeCamera: has("traverseVisible", "updateCoordinateSystem"),
    Object3D: has("traverseVisible", "removeFromParent"),
    BufferGeometry: has("toNonIndexed", "computeVertexNormals"),
    Material: has("customProgramCacheKey", "setValues"),
    Texture: has("transformUv", "updateMatrix"),
    RenderTarget: has("setSize", "dispatchEvent", "texture"),
    WebGLRenderer: has("isWebGLRenderer", "setRenderTarget"),
    Renderer: has("renderAsync", "setRenderTarget"),
    PMREMGenerator: has("fromEquirectangular", "fromScene"),
    Vector3: has("unproject", "crossVectors"),
    Box3: has("setFromObject", "expandByObject"),
    Frustum: has("intersectsObject", "intersectsSprite"),
    Raycaster: has("intersectObjects", "setFromCamera"),
    AnimationMixer: has("clipAction", "uncacheRoot"),
    EffectComposer: has("addPass", "swapBuffers"),
    GLTFLoader: has("setDRACOLoader", "parseAsync"),
    ObjectLoader: has("parseGeometries", "parseObject"),
    // The other loaders, and the renderers that draw into the page, differ only in the names of their classes.
    Loader: has("setResourcePath", "loadAsync"),
    CSS2DRenderer: has("domElement", "getSize", "render"),
    TransformControls: has("attach", "detach", "setTranslationSnap"),
  },
  types,
  defaults: { call: { result: "borrowed", rest: "collected" }, read: { result: "borrowed" } },
  members: {
    ...each("Object3D BufferGeometry Material RenderTarget", "constructor", constructs),
    // Its copies share its image, which may be another library's bitmap or view.
    "Texture.constructor": { result: "owned" },
    ...each("Object3D BufferGeometry Material Texture RenderTarget", "clone", clones),
    ...each("Object3D BufferGeometry Material Texture RenderTarget", "copy", copies),
    "Material.setValues": { receiver: "changed", rest: "borrowed" },
    "BufferGeometry.toNonIndexed": creates,
    ...each("RenderTarget", "texture textures", dependent),

    ...each("Object3D", "add attach remove", { rest: "changed" }),
    ...each("Object3D", "removeFromParent clear", { receiver: "changed" }),
    "Object3D.children": { result: "view" },
    "Object3D.traverse*": { args: [{ keep: "borrowed", callback: { args: "held", result: "ignored" } }] },

    ...each(RENDERERS, "render compile initTexture copyTextureToTexture copyFramebufferToTexture", borrows),
    ...each("WebGLRenderer", "initRenderTarget readRenderTargetPixels", borrows),
    ...each(RENDERERS, "compileAsync readRenderTargetPixelsAsync", untilSettled),
    "Renderer.renderAsync": untilSettled,
    ...each(RENDERERS, "setRenderTarget", { holds: "target" }),
    ...each("CSS2DRenderer CSS3DRenderer SVGRenderer", "render", borrows),
    "CubeCamera.update": borrows,
    "WebGLCubeRenderTarget.fromEquirectangularTexture": borrows,
    ...each("PMREMGenerator", "fromScene fromEquirectangular fromCubemap", { args: ["borrowed"], result: "owned" }),
    ...each("BatchedMesh", "addGeometry setGeometryAt", borrows),

    ...each("Vector3", "project unproject", borrows),
    ...each("Box3", "setFromObject expandByObject", borrows),
    "Frustum.intersects*": borrows,
    ...each("Raycaster", "intersectObject intersectObjects", { args: ["borrowed"] }),
    "Raycaster.setFromCamera": { args: ["borrowed", "borrowed"] },

    ...each("AnimationMixer Controls OrbitControls Pass RenderPass EffectComposer", "constructor", keptByResult),
    "AnimationMixer.uncacheRoot": borrows,
    ...each("EffectComposer", "addPass insertPass", { args: ["keptByReceiver"] }),
    ...each("TransformControls", "attach detach", { holds: "object" }),

    ...each(`${LOADERS} ${TEXTURE_LOADERS}`, "load loadAsync", loads),
    ...each(LOADERS, "parse", loads),
    ...each("GLTFLoader ObjectLoader", "parseAsync", loads),
    ...each("", "mergeGeometries mergeVertices toCreasedNormals", creates),
    // SkeletonUtils has the only function of this name.
    clone: creates,
  },
});
