import { staysFlat } from "../cases.ts";
import assert from "node:assert/strict";
import { live } from "../../../corpus/libraries/support/rapier.mjs";
import FLAT from "@dimforge/rapier2d-compat";
import RAPIER from "@dimforge/rapier3d-compat";
import type { Collider, World } from "@dimforge/rapier3d-compat";
import { nextTask, runAll } from "./cases.ts";

await Promise.all([FLAT.init(), RAPIER.init()]);

const origin = { x: 0, y: 0, z: 0 };

function balls(...radii: number[]): World {
  const world = new RAPIER.World(origin);
  for (const radius of radii) {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(10 * radius, 0, 0));
    world.createCollider(RAPIER.ColliderDesc.ball(radius), body);
  }
  world.step();
  return world;
}

function callbackArgumentsKeepTheWorld() {
  const found: Collider[] = [];
  balls(1, 2).forEachCollider((collider) => found.push(collider));
  assert.deepEqual([live(), found.map((each) => each.radius())], [1, [1, 2]]);
  found.length = 0;
  assert.equal(live(), 0);
}

function hitKeepsTheWorld() {
  const hit = balls(1).castRay(new RAPIER.Ray(origin, { x: 1, y: 0, z: 0 }), 50, true)!;
  assert.deepEqual([hit.timeOfImpact, hit.collider.parent()!.translation().x], [9, 10]);
}

function setsAndParametersKeepTheWorld() {
  const { bodies } = balls(1, 2);
  const parameters = balls(3).integrationParameters;
  parameters.dt = 0.5;
  assert.deepEqual([live(), bodies.getAll().map((body) => body.translation().x), parameters.dt], [2, [10, 20], 0.5]);
}

function jointsAndControllersKeepTheWorld() {
  function joined(multibody: boolean) {
    const world = balls(1, 2);
    const [first, second] = world.bodies.getAll();
    const data = RAPIER.JointData.spherical(origin, origin);
    return multibody
      ? world.createMultibodyJoint(data, first, second, true)
      : world.createImpulseJoint(data, first, second, true);
  }
  const joints = [joined(true), joined(false)];
  const controller = balls(1).createCharacterController(0.25);
  assert.deepEqual([live(), joints.map((joint) => joint.isValid()), controller.offset()], [3, [true, true], 0.25]);
}

async function userDataLastsWithItsBody() {
  const world = balls(1);
  const queue = new RAPIER.EventQueue(true);
  world.bodies.getAll()[0].userData = queue;
  const read = () => world.bodies.getAll()[0].userData as typeof queue;
  const other = balls(2);
  other.bodies.getAll()[0].userData = new RAPIER.EventQueue(true);
  await nextTask();
  const stored = other.bodies.getAll()[0].userData as typeof queue;
  other.step(stored);
  assert.equal(live(), 4);
  // What a body holds is left to the collector, or to the program.
  stored.free();
  read().free();
}

function snapshotOutlivesItsWorld() {
  const snapshot = balls(4).takeSnapshot();
  assert.equal(live(), 0);
  assert.equal(RAPIER.World.restoreSnapshot(snapshot).colliders.getAll()[0].radius(), 4);
}

function freesLeftIn() {
  const world = balls(1);
  const queue = new RAPIER.EventQueue(true);
  world.removeCharacterController(world.createCharacterController(0.1));
  world.step(queue);
  queue.free();
  world.free();
  assert.equal(live(), 0);
}

function trials() {
  staysFlat(live, (index) => {
    const body = new FLAT.World({ x: 0, y: -1 }).createRigidBody(FLAT.RigidBodyDesc.fixed().setTranslation(index, 0));
    assert.equal(body.translation().x, index);
  });
}

await runAll(live, [
  callbackArgumentsKeepTheWorld,
  hitKeepsTheWorld,
  setsAndParametersKeepTheWorld,
  jointsAndControllersKeepTheWorld,
  userDataLastsWithItsBody,
  snapshotOutlivesItsWorld,
  freesLeftIn,
  trials,
]);
