// oxlint-disable restrict-template-expressions, no-unsafe-unary-minus, const-comparisons -- these conversions are the traps
import { run, staysFlat } from "./cases.ts";
import assert from "node:assert/strict";
import {
  blockUntilReady,
  devicePut,
  grad,
  hessian,
  jacfwd,
  jacrev,
  jit,
  jvp,
  lax,
  linearize,
  makeJaxpr,
  nn,
  numpy as np,
  random,
  tree,
  valueAndGrad,
  vjp,
  vmap,
} from "@jax-js/jax";
import { live } from "../../corpus/probes/jax.mjs";
import { lendArray } from "./jax-by-hand.mjs";

const vector = () => np.array([1, 2, 3]);
const matrix = () =>
  np.array([
    [1, 2],
    [3, 4],
  ]);
const is = (x: np.Array, expected: unknown) => assert.deepEqual(x.js(), expected);

// First, so that no compiled code has counted an array yet.
await run(live, "uncompiled code lends an array", () => {
  const count = lendArray((x: np.Array) => assert.equal([...x].length + x.sum().item() + x.max().item(), 16));
  assert.equal(count, 1);
});

await run(live, "converting a lent array leaves it to its owner", () => {
  const convert = (x: np.Array) => {
    const all = [x, x];
    const texts = [`${x}`, String(x), "" + x, all.join("|"), `${all}`];
    assert.deepEqual([+x, -x, Number(x), x > x, ...texts], [7, -7, 7, false, "7", "7", "7", "7|7", "7,7"]);
  };
  assert.equal(lendArray(convert, 7), 1);
  assert.equal(
    lendArray((x: np.Array) => assert.throws(() => +x, /non-scalar/)),
    1,
  );
});

await run(live, "an array is used any number of times, or never", () => {
  const x = vector();
  vector();
  is(x.mul(x).add(x), [2, 6, 12]);
  is(np.concatenate([x, x]), [1, 2, 3, 1, 2, 3]);
  is(x.slice(np.array([2, 0], { dtype: np.int32 })), [3, 1]);
  is(np.zerosLike(x), [0, 0, 0]);
  assert.equal(np.average(x, null, { weights: x }).item().toFixed(2), "2.33");
  assert.deepEqual([...x.dataSync()], [1, 2, 3]);
  assert.equal(x.refCount, 1);
});

await run(live, "calls that only borrow", async () => {
  const x = matrix();
  assert.deepEqual(
    [np.shape(x), np.ndim(x), np.size(x), np.isscalar(x), np.resultType(x, 1)],
    [[2, 2], 2, 4, false, "float32"],
  );
  assert.match(x.toString(), /float32/);
  assert.equal(np.linalg.svdvals(x).shape[0], 2);
  assert.equal(np.allclose(x, vector()), false);
  assert.equal(np.allclose(x, x), true);
  assert.equal(tree.leaves<np.Array>({ x, more: [x] }).length, 2);
  is(await x.blockUntilReady(), [
    [1, 2],
    [3, 4],
  ]);
  is((await blockUntilReady({ x })).x, [
    [1, 2],
    [3, 4],
  ]);
  assert.equal(x.refCount, 1);
});

await run(live, "calls that consume and may give back the same array", async () => {
  const x = vector();
  for (const same of [
    np.array(x),
    np.clip(x),
    np.positive(x),
    np.moveaxis(x, 0, 0),
    lax.stopGradient(x),
    await devicePut(x),
  ]) {
    is(same, [1, 2, 3]);
  }
  is(np.array(vector()), [1, 2, 3]);
  is(x, [1, 2, 3]);
});

await run(live, "reads that settle later", async () => {
  const pending = vector()
    .mul(np.ones([1000, 3]))
    .data();
  const x = vector();
  assert.deepEqual(await Promise.all([x.jsAsync(), x.jsAsync()]), [
    [1, 2, 3],
    [1, 2, 3],
  ]);
  assert.equal((await pending)[2999], 3);
});

await run(live, "conversion to a primitive", () => {
  const sum = vector().sum();
  assert.deepEqual([+sum, `${sum}`, Number(sum), String(sum), "" + sum, +vector().sum()], [6, "6", 6, "6", "6", 6]);
  is(sum, 6);
});

await run(live, "iteration, spreading and destructuring", () => {
  const x = matrix();
  const sums: number[] = [];
  for (const row of x) sums.push(row.sum().item() + row.max().item());
  for (const row of x) if (row.size === 2) break;
  const [first] = x;
  const [left, right] = random.split(random.key(1));
  assert.deepEqual([sums, [...x].length, Array.from(x).length], [[5, 11], 2, 2]);
  is(first, [1, 2]);
  assert.notEqual(random.uniform(left).item(), random.uniform(right).item());
  assert.equal(random.uniform(left).item(), random.uniform(left).item());
  is(x, [
    [1, 2],
    [3, 4],
  ]);
});

await run(live, "a throw that consumes nothing", () => {
  const [x, y] = [vector(), matrix()];
  assert.throws(() => void x.add(y));
  assert.throws(() => void vector().add(matrix()));
  is(x, [1, 2, 3]);
  is(y.sum(), 10);
});

// It loses the reshaped copies that it made of them.
await run(
  live,
  "a throw that consumes both operands",
  () => {
    const [x, y] = [vector(), matrix()];
    assert.throws(() => void np.matmul(x, y));
    assert.deepEqual([x.refCount, y.refCount], [1, 1]);
  },
  2,
);

await run(live, "trees", () => {
  const params = { w: vector(), rest: [vector().mul(2)] };
  const sums = tree.map((a: np.Array, b: np.Array) => a.add(b).add(a), params, params);
  const same = tree.map((a: np.Array) => a, sums);
  const [leaves, shape] = tree.flatten<np.Array>(same);
  const rebuilt = tree.unflatten(shape, leaves) as typeof params;
  is(rebuilt.rest[0], [6, 12, 18]);
  is(params.w, [1, 2, 3]);
});

await run(live, "a tree whose leaf is replaced while it is mapped", () => {
  const params = { first: vector(), rest: [vector().mul(2)] };
  const mapped = tree.map((leaf: np.Array) => ((params.rest[0] = vector()), leaf.add(1)), params);
  is(mapped.rest[0], [3, 5, 7]);
});

await run(live, "grad: arguments used twice or never, captures and auxiliary results", () => {
  const [x, scale] = [vector(), vector()];
  const f = (a: np.Array, _unused: np.Array) => a.mul(a).mul(scale).sum();
  is(grad(f)(x, x), [2, 8, 18]);
  const [[value, aux], slope] = valueAndGrad((a: np.Array): [np.Array, np.Array] => [f(a, a), a.add(0)], {
    hasAux: true,
  })(x);
  is(value, 36);
  is(aux, [1, 2, 3]);
  is(slope, [2, 8, 18]);
  is(grad(grad((a: np.Array) => a.mul(a).mul(a)))(2), 12);
  is(grad(np.sum)(x), [1, 1, 1]);
});

await run(live, "vmap, jvp and Jacobians", () => {
  const [x, bias] = [vector(), np.array([10, 20])];
  is(vmap((row: np.Array) => row.mul(row).add(bias))(matrix()), [
    [11, 24],
    [19, 36],
  ]);
  is(vmap((row: np.Array) => row)(x), [1, 2, 3]);
  is(vmap((a: np.Array, b: np.Array) => a.add(b).add(b), [0, null])(x, bias), [
    [21, 41],
    [22, 42],
    [23, 43],
  ]);
  const square = (a: np.Array) => a.mul(a);
  is(jvp(square, [x], [x])[1], [2, 8, 18]);
  is(jacrev(square)(bias), [
    [20, 0],
    [0, 40],
  ]);
});

// Each call loses the function's value, of which it wants only the tangent.
await run(
  live,
  "forward Jacobians",
  () => {
    const x = np.array([10, 20]);
    is(jacfwd((a: np.Array) => a.mul(a))(x).sum(0), [20, 40]);
    is(hessian((a: np.Array) => a.mul(a).sum())(x).sum(0), [2, 2]);
    assert.equal(x.refCount, 1);
  },
  2,
);

await run(live, "operations that call back", () => {
  const x = matrix();
  is(
    np.applyAlongAxis((row) => row.mul(row), 1, x),
    [
      [1, 4],
      [9, 16],
    ],
  );
  is(
    np.applyOverAxes((a, axis) => a.add(a).sum(axis), x, [0]),
    [[8, 12]],
  );
  is(
    np.fromfunction((i, j) => i.mul(i).add(j), [2, 2]),
    [
      [0, 1],
      [1, 2],
    ],
  );
  is(lax.reduceWindow(x, np.max, [2, 2]), [[4]]);
});

await run(live, "a jitted function owns what it captured", () => {
  const make = () => {
    const weights = vector();
    return jit((a: np.Array) => a.mul(weights).add(weights));
  };
  const f = make();
  is(f(vector()), [2, 6, 12]);
  is(f(np.ones([1, 3])), [[2, 4, 6]]);
  is(f(vector()), [2, 6, 12]);
  is(jit((a: np.Array) => a)(vector()), [1, 2, 3]);
});

await run(live, "grad of jit, and jit of grad", () => {
  const weights = vector();
  const f = (a: np.Array) => a.mul(a).mul(weights).sum();
  const [outer, inner] = [grad(jit(f)), jit(grad(f))];
  for (let i = 0; i < 2; i++) {
    is(outer(vector()), [2, 8, 18]);
    is(inner(vector()), [2, 8, 18]);
  }
});

await run(live, "the functions from vjp and linearize own their residuals", () => {
  const square = (a: np.Array) => a.mul(a);
  const [, pull] = vjp(square, [vector()]);
  const [value, push] = linearize(square, [vector()]);
  const ones = np.ones([3]);
  for (let i = 0; i < 2; i++) {
    is(pull(ones)[0], [2, 4, 6]);
    is(push(ones), [2, 4, 6]);
  }
  is(value, [1, 4, 9]);
});

await run(live, "makeJaxpr borrows its arguments and owns its constants", () => {
  const x = vector();
  const { jaxpr } = makeJaxpr((a: np.Array) => a.mul(x).add(a))(x);
  assert.match(jaxpr.toString(), /mul/);
  assert.equal(jaxpr.consts.length, 1);
  is(x, [1, 2, 3]);
});

await run(live, "the library's own jitted functions are not ours to free", () => {
  const x = np.zeros([2]);
  for (let i = 0; i < 2; i++) {
    const activations = [np.tanh, nn.gelu];
    for (const activation of activations) is(activation(x).add(1), [1, 1]);
    is(tree.map(np.sinh, { x }).x, [0, 0]);
    const { sinh, shape } = np;
    is(sinh(x), [0, 0]);
    assert.deepEqual(shape(x), [2]);
    is([x].map((a) => np.sinh(a))[0], [0, 0]);
  }
});

await run(live, "10,000 passes leave the arrays and the heap flat", () => {
  const target = np.array(new Float32Array(4096).fill(3));
  const step = jit((w: np.Array) => w.sub(grad((v: np.Array) => np.square(v.sub(target)).sum())(w).mul(0.1)));
  let weights = np.zeros([4096]);
  staysFlat(live, () => {
    weights = step(weights);
    assert.ok(weights.dataSync()[0] > 0);
  });
  assert.equal(weights.mean().item().toFixed(3), "3.000");
});
