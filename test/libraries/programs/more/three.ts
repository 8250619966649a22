import assert from "node:assert/strict";
import { disposed, live } from "../../../corpus/libraries/support/three.mjs";
import * as THREE from "three";
import type { Mesh, MeshBasicMaterial, Object3D, ShaderMaterial } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { run } from "../cases.ts";
import { countStaysFlat, nextTask, runAll, staysFlatInTasks } from "./cases.ts";
import { foreign } from "./foreign.mjs";

const pixel = () => new THREE.DataTexture(new Uint8Array(4), 1, 1);
const crate = () => new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial({ map: pixel() }));

/** Counts the meshes under `root`, once cycles have had their chance to go. Nothing that they use may be disposed. */
async function drawn(root: Object3D): Promise<number> {
  await nextTask();
  let meshes = 0;
  root.traverse((object) => {
    const { geometry, material } = object as Mesh;
    if (geometry === undefined) return;
    meshes++;
    for (const each of [material].flat() as MeshBasicMaterial[])
      for (const resource of [geometry, each, each.map])
        assert.ok(!resource || !disposed(resource.uuid), "disposed early");
  });
  return meshes;
}

async function childKeepsItsScene() {
  const leaf = new THREE.Scene().add(new THREE.Group().add(crate()), crate()).children[0].children[0];
  assert.equal(await drawn(leaf.parent!.parent!), 2);
}

async function addingElsewhereLeavesTheOldParent() {
  const scene = new THREE.Scene();
  scene.add(new THREE.Group().add(crate(), crate()).children[0]);
  scene.attach(new THREE.Group().add(crate(), crate()).children[1]);
  assert.deepEqual([await drawn(scene), live()], [2, 6]);
  scene.clear();
  assert.equal(live(), 0);
}

async function listOfChildrenKeepsThem() {
  const { children } = new THREE.Group().add(crate(), crate());
  assert.equal(await drawn(children[1]), 1);
}

async function clonesShare() {
  function copied() {
    const mesh = crate();
    const many = new THREE.Mesh(mesh.geometry, [mesh.material, new THREE.MeshBasicMaterial()]);
    return new THREE.Group().add(mesh, new THREE.Group().add(many)).clone();
  }
  const copy = copied();
  assert.deepEqual([await drawn(copy), live()], [2, 4]);
  copy.remove(copy.children[1]);
  assert.deepEqual([await drawn(copy), live()], [1, 3]);
}

async function libraryChangesWhatIsOwned() {
  const mesh = crate();
  mesh.material.setValues({ map: pixel() });
  assert.deepEqual([await drawn(mesh), live()], [1, 3]);
  mesh.copy(crate());
  mesh.material.copy(new THREE.MeshBasicMaterial({ map: pixel() }));
  assert.deepEqual([await drawn(mesh), live()], [1, 3]);
  Object.assign(mesh.material, { map: pixel() });
  assert.deepEqual([await drawn(mesh), live()], [1, 3]);
}

async function subclassesOwnWhatTheyPassUp() {
  class Player extends THREE.Mesh {
    hat = crate();
    constructor() {
      super(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial());
      this.add(this.hat);
    }
  }
  const scene = new THREE.Scene().add(new Player());
  assert.deepEqual([await drawn(scene), live()], [2, 5]);
}

async function subclassesAreCloned() {
  class Plain extends THREE.Mesh {}
  class Stack extends THREE.Group {
    constructor() {
      super();
      this.add(crate());
    }
  }
  const copy = new THREE.Scene().add(new Stack(), new Plain(new THREE.PlaneGeometry(), crate().material)).clone();
  // The copy of a stack has its own crate and a copy of the original's.
  assert.equal(await drawn(copy), 3);
}

async function childrenAreReadInEveryWay() {
  const scene = new THREE.Scene().add(crate(), crate(), crate(), crate(), crate());
  const [first] = scene.children;
  const kept = [
    first,
    scene.children.slice(1)[0],
    scene.children.find((_, index) => index === 2)!,
    [...scene.children][3],
  ];
  while (scene.children.length > 0) scene.remove(scene.children[0]);
  assert.deepEqual([await drawn(new THREE.Group().add(...kept)), live()], [4, 12]);
}

async function objectOutlivesItsRemovalInACallback() {
  const scene = new THREE.Scene().add(crate(), crate());
  scene.children.forEach((child) => {
    scene.remove(child);
    assert.ok(!disposed((child as Mesh).geometry.uuid));
  });
  for (const child of scene.children) {
    child.removeFromParent();
    assert.ok(!disposed((child as Mesh).geometry.uuid));
  }
}

async function userDataOwnsItsValues() {
  const scene = new THREE.Scene();
  function highlight() {
    const mesh = crate();
    mesh.userData.original = mesh.material;
    mesh.userData.entity = { mesh };
    mesh.material = new THREE.MeshBasicMaterial();
    scene.add(mesh);
  }
  highlight();
  await nextTask();
  const mesh = scene.children[0] as Mesh;
  mesh.material = mesh.userData.original;
  assert.deepEqual([await drawn(scene), live()], [1, 3]);
}

async function listOfMaterialsIsEdited() {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry().translate(1, 0, 0), [crate().material, crate().material]);
  mesh.material[0] = new THREE.MeshBasicMaterial();
  const light = new THREE.DirectionalLight();
  const scene = new THREE.Scene().add(mesh, light, light.target);
  scene.background = pixel();
  assert.deepEqual([await drawn(scene), live()], [1, 5]);
}

async function uniformsKeepTheirTextures() {
  const shader = () =>
    new THREE.ShaderMaterial({ uniforms: { image: { value: pixel() }, layer: { value: { image: pixel() } } } });
  const usable = ({ uniforms }: ShaderMaterial) =>
    [uniforms.image.value, uniforms.layer.value.image].every(({ uuid }) => !disposed(uuid));
  const [original, copy] = [shader(), shader().clone()];
  await nextTask();
  assert.deepEqual([usable(original), usable(copy)], [true, true]);
}

async function depthTextureKeepsItsTarget() {
  const { depthTexture } = new THREE.WebGLRenderTarget(4, 4, { depthTexture: new THREE.DepthTexture(4, 4) });
  await nextTask();
  assert.equal(live(), 2);
  assert.ok(!disposed(depthTexture!.uuid));
}

async function whatAConstructorMakesGoes() {
  const scene = new THREE.Scene().add(new THREE.Mesh(), new THREE.GridHelper(), new THREE.BoxHelper(crate()));
  assert.deepEqual([await drawn(scene), live()], [3, 9]);
}

async function whatALoaderMakesGoes() {
  const scene = new THREE.Scene().add(new OBJLoader().parse("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"));
  const file = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ extensions: { KHR_materials_unlit: {} } }],
    extensionsUsed: ["KHR_materials_unlit"],
    accessors: [{ componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [0, 0, 0] }],
  });
  scene.add((await new GLTFLoader().parseAsync(file, "")).scene);
  assert.equal(await drawn(scene), 2);
}

async function loadersCallBack() {
  const scene = new THREE.Scene();
  const file = {
    geometries: [{ uuid: "plane", type: "PlaneGeometry" }],
    materials: [{ uuid: "paint", type: "MeshBasicMaterial" }],
    object: { type: "Mesh", geometry: "plane", material: "paint" },
  };
  scene.add(new THREE.ObjectLoader().parse(file, () => {}));
  const image = new EventTarget();
  Object.assign(globalThis, { document: { createElementNS: () => foreign.kept() } });
  foreign.keep(image);
  new THREE.TextureLoader().load("wood.png", (map) => {
    scene.add(new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial({ map })));
  });
  await nextTask();
  image.dispatchEvent(new Event("load"));
  assert.deepEqual([await drawn(scene), live()], [2, 5]);
  // The loader's callback keeps the scene until the collector takes it.
  scene.clear();
}

async function queriesOnlyBorrow() {
  const scene = new THREE.Scene().add(crate());
  const camera = new THREE.PerspectiveCamera();
  scene.add(camera);
  camera.position.z = 3;
  scene.updateMatrixWorld();
  new THREE.Vector3().project(camera);
  assert.equal(new THREE.Box3().setFromObject(scene).max.x, 0.5);
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(new THREE.Vector2(0.1, 0), camera);
  const [hit] = raycaster.intersectObjects(scene.children);
  scene.clear();
  assert.equal(await drawn(hit.object), 1);
}

function freesLeftIn() {
  const mesh = crate();
  mesh.geometry.dispose();
  mesh.material.dispose();
  assert.equal(live(), 1);
}

function meshesComeAndGo() {
  const scene = new THREE.Scene();
  const shared = new THREE.MeshBasicMaterial();
  countStaysFlat(live, () => void scene.clear().add(new THREE.Mesh(new THREE.BufferGeometry(), shared)));
}

async function groupsComeAndGo() {
  const shared = new THREE.MeshBasicMaterial();
  await staysFlatInTasks(live, () => void new THREE.Group().add(new THREE.Mesh(new THREE.BufferGeometry(), shared)));
}

async function uncompiledCodeMayReadTheWholeScene() {
  const scene = new THREE.Scene().add(crate(), crate());
  foreign.keep(scene.children[0]);
  scene.add(crate());
  const removed = new THREE.Group();
  foreign.keepSiblings();
  scene.clear();
  for (const mesh of foreign.kept()) removed.add(mesh);
  assert.equal(await drawn(removed), 3);
}

async function spritesShareTheLibrarysGeometry() {
  const uuid = new THREE.Sprite().geometry.uuid;
  await nextTask();
  assert.ok(!disposed(uuid));
}

await runAll(live, [
  childKeepsItsScene,
  addingElsewhereLeavesTheOldParent,
  listOfChildrenKeepsThem,
  clonesShare,
  libraryChangesWhatIsOwned,
  subclassesOwnWhatTheyPassUp,
  subclassesAreCloned,
  childrenAreReadInEveryWay,
  objectOutlivesItsRemovalInACallback,
  userDataOwnsItsValues,
  listOfMaterialsIsEdited,
  uniformsKeepTheirTextures,
  depthTextureKeepsItsTarget,
  whatAConstructorMakesGoes,
  loadersCallBack,
  queriesOnlyBorrow,
  freesLeftIn,
  meshesComeAndGo,
  groupsComeAndGo,
]);
await run(live, "uncompiled code", uncompiledCodeMayReadTheWholeScene, 9);
// The glTF loader draws with a copy of each material, and keeps the original to itself.
await run(live, "loaders", whatALoaderMakesGoes, 1);
await run(live, "sprites", spritesShareTheLibrarysGeometry, 1);
