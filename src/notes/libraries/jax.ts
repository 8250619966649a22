import { type Argument, defineNotes, type MemberNote, type Notes } from "../define.ts";

const borrows: MemberNote = { receiver: "borrowed", rest: "borrowed" };
const traced: Argument = { keep: "keptByResult", callback: { args: "owned", result: "consumed" } };
const transform: MemberNote = { args: [traced], returns: { rest: "consumed", result: "owned" } };

export const jax: Notes = defineNotes({
  package: "@jax-js/jax",
  versions: "0.1.25",
  types: {
    Tracer: {
      is: (value) => value._trace !== undefined && "ref" in value,
      free: (value) => value.dispose(),
      frees: ["dispose"],
      plain: true,
      duplicate: (value) => value.ref,
    },
    OwnedFunction: {
      is: (value) => typeof value === "function" && typeof value.dispose === "function",
      free: (value) => value.dispose(),
      frees: ["dispose"],
    },
  },
  defaults: { call: { receiver: "consumed", rest: "consumed", result: "owned" } },
  members: {
    "Tracer.ref": { manual: "returnsReceiver" },
    "Tracer.toString": borrows,
    jit: transform,
    grad: transform,
    valueAndGrad: transform,
    vmap: transform,
    "tree.map": { args: [{ keep: "borrowed", callback: { result: "held" } }], rest: "borrowed", result: "fresh" },
  },
});
