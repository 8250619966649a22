// A scene whose meshes share geometries, materials and textures, and are swapped on every frame.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { EffectComposer } from "three/addons/postprocessing/EffectComposer.js";
import { RenderPass } from "three/addons/postprocessing/RenderPass.js";

type Prop = THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial>;

function paint(red: number) {
  const map = new THREE.DataTexture(new Uint8Array([red, 0, 0, 255]), 1, 1);
  map.needsUpdate = true;
  return new THREE.MeshBasicMaterial({ map });
}

/** Drops the oldest prop. Each new one shares its geometry or its material with the one before. */
function swap(scene: THREE.Scene, frame: number) {
  const last = scene.children.at(-1)!.children[0] as Prop;
  const next = last.clone();
  if (frame % 2 === 0) next.material = paint(frame % 256);
  else next.geometry = new THREE.PlaneGeometry(9, 9);
  last.position.z = -1;
  next.position.z = 0;
  scene.add(new THREE.Group().add(next));
  if (scene.children.length > 4) scene.children[0].removeFromParent();
}

/** A task of its own, as an animation frame is, without the wait. */
function nextFrame() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
}

export async function run() {
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(16, 16);
  renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
  const scene = new THREE.Scene().add(new THREE.Group().add(new THREE.Mesh(new THREE.PlaneGeometry(9, 9), paint(0))));
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 2;
  const controls = new OrbitControls(camera, renderer.domElement);
  const composer = new EffectComposer(renderer);
  composer.addPass(new RenderPass(scene, camera));

  const [gl, pixel] = [renderer.getContext(), new Uint8Array(4)];
  const most = { geometries: 0, textures: 0 };
  let wrongPixels = 0;
  for (let frame = 0; frame < 1000; frame++) {
    swap(scene, frame);
    controls.update();
    composer.render();
    most.geometries = Math.max(most.geometries, renderer.info.memory.geometries);
    most.textures = Math.max(most.textures, renderer.info.memory.textures);
    if (frame % 50 === 1) {
      gl.readPixels(8, 8, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      if (pixel[0] !== (frame - 1) % 256) wrongPixels++;
    }
    await nextFrame();
  }
  return { most, wrongPixels };
}
