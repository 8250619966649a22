// ONNX Runtime, for the web and for Node. A tensor on the CPU is plain JavaScript, and is not counted.
import { shared } from "../../runtime/core/shared.ts";
import { type Call, defineNotes, type Handle, type Notes } from "../define.ts";
import { has } from "./recognise.ts";
import { after, copyOf } from "./stand-ins.ts";

/** The session that computed each output on the GPU. The runtime destroys all its buffers with its last session. */
const sessions = shared("onnx.sessions", new WeakMap<object, object>());

/** The sessions that may leave their outputs on the GPU. */
const leaveOutputs = shared("onnx.leaveOutputs", new WeakSet<object>());

function create(call: Call): unknown {
  const opening = call.invoke();
  if (opening instanceof Promise && call.args.some((each) => each?.preferredOutputLocation !== undefined))
    opening.then(
      (session) => leaveOutputs.add(session),
      () => {},
    );
  return opening;
}

/** Uncompiled code may drop a session and go on using its outputs on the GPU, so such a session gets no stand-in. */
function sessionStandIn(session: Handle): Handle {
  if (leaveOutputs.has(session)) return undefined;
  const standIn = copyOf(session, Object.keys(session));
  after(session, ["release"], () => (standIn.handler = undefined));
  return standIn;
}

function run(call: Call): unknown {
  const { receiver, args } = call;
  // The program may fill the same record again before the run has read it.
  const inputs = args.slice(0, 2).flatMap((each) => Object.values(each ?? {}));
  const running = call.invoke();
  if (!(running instanceof Promise)) return running;
  const releases = inputs.map((input) => call.hold(input));
  const settled = (outputs: Handle): void => {
    for (const output of Object.values<Handle>(outputs ?? {}))
      if (typeof output?.disposer === "function" && !inputs.includes(output)) sessions.set(output, receiver);
    for (const release of releases) release();
  };
  running.then(settled, () => settled(undefined));
  return running;
}

export const onnxRuntime: Notes = defineNotes({
  package: "onnxruntime-web",
  also: ["onnxruntime-common", "onnxruntime-node"],
  versions: ">=1.17.0 <1.32.0",
  globals: ["ort"],
  root: has("InferenceSession", "Tensor", "env"),
  classes: { InferenceSessionFactory: (value) => "create" in value && "endProfiling" in (value.prototype ?? {}) },
  types: {
    InferenceSession: {
      is: has("handler", "endProfiling", "release"),
      freeAsync: (session) => session.release(),
      // Only a stand-in shows that a session has been released. A second release may free another session.
      freed: (session) => session.handler === undefined,
      standIn: sessionStandIn,
      frees: ["release"],
      // The size of its model is not recorded.
      bytes: () => 8 * 2 ** 20,
    },
    Tensor: {
      is: (value) => sessions.has(value),
      free: (tensor) => tensor.dispose(),
      freed: (tensor) => tensor.location === "none",
      frees: ["dispose"],
      bytes: (tensor) => tensor.size * 4,
      owner: (tensor) => sessions.get(tensor),
    },
  },
  // A tensor uses the memory that it is made from, which may be another library's.
  defaults: { call: { rest: "collected" } },
  members: {
    "InferenceSessionFactory.create": { rest: "untilSettled", via: create },
    "InferenceSession.run": { receiver: "untilSettled", rest: "borrowed", via: run },
    "Tensor.getData": { receiver: "untilSettled" },
    // Nothing shows how long the GPU's commands will need these.
    "Tensor.gpuBuffer": { receiver: "collected" },
    "Tensor.mlTensor": { receiver: "collected" },
  },
});
