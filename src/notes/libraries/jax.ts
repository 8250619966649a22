import { type Argument, defineNotes, type MemberNote, type Notes } from "../define.ts";
import { either, has } from "./recognise.ts";

const borrows: MemberNote = { receiver: "borrowed", rest: "borrowed" };
const rearranges: MemberNote = { rest: "borrowed", result: "borrowed" };
const method: MemberNote = { receiver: "consumed" };

/** How every operation and every transformed function is called. */
const operation: MemberNote = { rest: "consumed", result: "owned" };

const tracedNow: Argument = { keep: "borrowed", callback: { args: "owned", result: "consumed" } };
const tracedLater: Argument = { keep: "keptByResult", callback: { args: "owned", result: "consumed" } };
const transform: MemberNote = { args: [tracedLater], returns: operation };

export const jax: Notes = defineNotes({
  package: "@jax-js/jax",
  versions: "0.1.25",
  root: either(has("jit", "vmap", "numpy"), has("fromfunction", "applyOverAxes", "Array")),
  classes: {
    Array: has("_trace", "fullLower", "refCount"),
    tree: has("leaves", "structure", "unflatten", "ref"),
  },
  // An array's state is in private fields, which no stand-in can share.
  types: {
    // Under a transformation an `Array` is really some other tracer, which has only `ref` and `dispose` in common.
    Tracer: {
      is: (value) => value._trace !== undefined && typeof value.fullLower === "function",
      free: (value) => value.dispose(),
      freed: (value) => value.refCount === 0,
      frees: ["dispose"],
      bytes: (value) => (value.refCount > 0 ? value.size * 4 : 0),
      plain: true,
      duplicate: (value) => value.ref,
      references: (value) => value.refCount,
      elements: (value) => [...value.ref],
      consumedByConversion: true,
    },
    OwnedFunction: {
      is: (value) => typeof value === "function" && !("prototype" in value) && Object.keys(value).join() === "dispose",
      free: (value) => value.dispose(),
      frees: ["dispose"],
      called: operation,
    },
    ClosedJaxpr: {
      is: (value) => typeof value.mapJaxpr === "function",
      free: (value) => value.dispose(),
      frees: ["dispose"],
    },
  },
  defaults: { call: operation },
  members: {
    "Tracer.ref": { manual: "returnsReceiver", receiver: "borrowed", result: "borrowed" },
    ref: { ...rearranges, manual: "returnsArgument" },
    "Tracer.dispose": { ...borrows, manual: "freesReceiver" },
    "tree.dispose": { ...borrows, manual: "freesArguments" },

    "Tracer.toString": borrows,
    "Tracer.[iterator]": {
      ...method,
      result: "borrowed",
      via: (call) => {
        const rows = call.own([...call.invoke()]);
        const steps = rows.values();
        // The rows go when the iteration ends, or else when the collector drops it.
        const end = (): IteratorResult<unknown> => (
          call.keep(iterator, undefined, "rows"),
          { done: true, value: undefined }
        );
        const next = (): IteratorResult<unknown> => {
          const step = steps.next();
          return step.done ? end() : step;
        };
        const iterator: object = Object.assign(rows.values(), { next, return: end });
        call.keep(iterator, rows, "rows");
        return iterator;
      },
    },
    // See `consumedByConversion`.
    "Array.[toPrimitive]": borrows,
    "Array.js": { ...method, resultType: null },
    "Array.jsAsync": { ...method, resultType: null },
    "Array.data": method,
    "Array.blockUntilReady": { receiver: "untilSettled", result: "borrowed" },
    "Array.gpuBufferSync": { ...method, result: "view" },
    "Array.gpuBuffer": {
      ...method,
      result: "view",
      via: (call) => {
        call.own(call.receiver);
        return call.invoke();
      },
    },
    "Array._put": method,
    "Array._putSync": method,
    "Array._realizeSource": borrows,
    "Tracer.*": method,

    shape: borrows,
    ndim: borrows,
    size: borrows,
    isscalar: borrows,
    resultType: borrows,
    blockUntilReady: { rest: "untilSettled", result: "borrowed" },
    devicePut: operation,
    // With different shapes, `allclose` consumes nothing.
    allclose: {
      via: (call) => {
        const operands = call.args.slice(0, 2).filter((each) => each?._trace !== undefined);
        const before = operands.map((each) => each.refCount);
        const result = call.invoke();
        for (const [index, each] of operands.entries()) if (each.refCount === before[index]) each.dispose();
        return result;
      },
    },
    // Without the vectors, these two do not consume their matrix, or the float32 copy that they make of it.
    svdvals: {
      via: (call) => {
        const [matrix] = call.args;
        if (matrix?._trace === undefined) return call.invoke();
        call.args[0] = /float(32|64)/.test(matrix.dtype) ? matrix : matrix.astype("float32");
        const result = call.invoke();
        call.args[0].dispose();
        return result;
      },
    },
    svd: {
      via: (call) => {
        const [matrix, options] = call.args;
        if (matrix?._trace === undefined || options?.computeUv !== false) return call.invoke();
        call.args[0] = /float(32|64)/.test(matrix.dtype) ? matrix : matrix.astype("float32");
        const result = call.invoke();
        call.args[0].dispose();
        return result;
      },
    },

    flatten: rearranges,
    leaves: rearranges,
    structure: rearranges,
    unflatten: { ...rearranges, args: ["borrowed", { iterated: true }] },
    map: { ...rearranges, args: [{ keep: "borrowed", callback: {} }] },

    jit: transform,
    grad: transform,
    valueAndGrad: transform,
    vmap: transform,
    jacfwd: transform,
    jacrev: transform,
    jacobian: transform,
    hessian: transform,
    makeJaxpr: { args: [tracedLater], returns: { rest: "borrowed", result: "owned" } },
    jvp: { args: [tracedNow] },
    vjp: { args: [tracedNow] },
    linearize: { args: [tracedNow] },
    applyAlongAxis: { args: [tracedNow] },
    applyOverAxes: { args: [tracedNow] },
    fromfunction: { args: [tracedNow] },
    reduceWindow: { args: ["consumed", tracedNow] },

    // The result shares the constants.
    "ClosedJaxpr.mapJaxpr": { args: [{ keep: "borrowed", callback: {} }], result: "dependent" },
    "ClosedJaxpr.constructor": { args: ["borrowed", "consumed"] },
  },
});
