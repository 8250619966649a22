// Rapier's classes are written by hand over those of wasm-bindgen, whose finalizers free what is left to the collector.
import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { has, type Test } from "./recognise.ts";

/** What comes out of a world points only to one of the world's sets. */
function setOf(value: Handle): unknown {
  return value.rawSet ?? value.colliderSet ?? value.bodies ?? value.collider?.colliderSet;
}

/** The world keeps one object for each of these, and gives the same one each time. */
function inWorld(is: Test): TypeNote {
  return { is, owner: setOf, keptByOwner: true };
}

/** A new record of a query, which names a collider. */
function hit(...members: string[]): TypeNote {
  return { is: has("collider", ...members), owner: setOf };
}

/** Only read from a world, which makes it the world's dependent. */
function worldPart(...members: string[]): TypeNote {
  return { is: has("raw", ...members), keptByOwner: true };
}

/** The description passes its value on to the body, which is made later. */
const setsUserData: MemberNote = { args: ["collected"], result: "borrowed" };

const builds = ["", "-simd", "-deterministic"].flatMap((flavour) => [flavour, `${flavour}-compat`]);

export const rapier: Notes = defineNotes({
  package: "@dimforge/rapier3d-compat",
  also: ["2d", "3d"].flatMap((size) => builds.map((build) => `@dimforge/rapier${size}${build}`)),
  versions: ">=0.13.0 <0.22.0",
  globals: ["RAPIER"],
  root: has("RigidBodyDesc", "ColliderDesc", "World"),
  classes: {
    RigidBodyDesc: has("setUserData", "setCanSleep", "setLinearDamping"),
  },
  types: {
    World: {
      is: has("createRigidBody", "takeSnapshot", "bodies"),
      free: (world) => world.free(),
      freed: (world) => world.bodies === undefined,
      frees: ["free"],
      finalized: true,
      bytes: (world) => (world.bodies === undefined ? 0 : 32_768 + 1024 * (world.bodies.len() + world.colliders.len())),
      interior: ({ bodies, colliders, impulseJoints, multibodyJoints, softBodies }) =>
        [bodies, colliders, impulseJoints, multibodyJoints, softBodies].flatMap((set) => [set, set?.raw]),
    },
    EventQueue: {
      is: has("drainCollisionEvents", "drainContactForceEvents", "raw"),
      free: (queue) => queue.free(),
      freed: (queue) => queue.raw === undefined,
      frees: ["free"],
      finalized: true,
      bytes: () => 1024,
    },

    RigidBody: inWorld(has("colliderSet", "rawSet", "linvel")),
    Collider: inWorld(has("colliderSet", "setSensor")),
    ImpulseJoint: inWorld(has("bodySet", "rawSet", "anchor1")),
    SoftBody: inWorld(has("rawSet", "bodies", "colliders", "handle")),
    MultibodyJoint: inWorld(has("rawSet", "handle", "setContactsEnabled")),
    KinematicCharacterController: inWorld(has("computeColliderMovement", "bodies")),
    DynamicRayCastVehicleController: inWorld(has("updateVehicle", "bodies")),
    PidController: inWorld(has("applyLinearCorrection", "bodies")),

    RayColliderHit: hit("timeOfImpact"),
    RayColliderIntersection: hit("featureType", "normal"),
    PointColliderProjection: hit("isInside"),
    ColliderShapeCastHit: hit("witness1", "normal1"),
    CharacterCollision: hit("translationDeltaApplied"),

    RigidBodySet: worldPart("forEachActiveRigidBody"),
    ColliderSet: worldPart("createCollider", "castClosure"),
    ImpulseJointSet: worldPart("createJoint", "forEachJointHandleAttachedToRigidBody"),
    MultibodyJointSet: worldPart("createJoint", "unmap"),
    SoftBodySet: worldPart("finishTopologyChange"),
    IntegrationParameters: worldPart("numSolverIterations"),
    IslandManager: worldPart("forEachActiveRigidBodyHandle"),
    BroadPhase: worldPart("castRay", "projectPoint"),
    NarrowPhase: worldPart("contactPair"),
    PhysicsPipeline: worldPart("step"),
    SerializationPipeline: worldPart("serializeAll"),
    DebugRenderPipeline: worldPart("render", "vertices"),
  },
  // Every callback runs during its call only, and is given the world's bodies or colliders.
  defaults: { call: { rest: { keep: "borrowed", callback: { args: "owned", result: "latest" } } } },
  members: {
    "RigidBodyDesc.setUserData": setsUserData,
    "SoftBodyDesc.setUserData": setsUserData,
  },
});
