import { run, staysFlat } from "./cases.ts";
import assert from "node:assert/strict";
import { live, manifold } from "../../corpus/probes/manifold.mjs";

const { CrossSection, ExecutionContext, Manifold } = manifold;
const near = (actual: number, expected: number) =>
  assert.ok(Math.abs(actual - expected) < 1e-6, `${actual} is not ${expected}`);

await run(live, "an operation that changes nothing still gives a new handle", () => {
  const cube = Manifold.cube(2);
  const same = [cube.translate(0, 0, 0), Manifold.union([cube])];
  assert.equal(live(), 3);
  for (const solid of same) near(solid.volume(), cube.volume());
});

await run(live, "a lazy result survives its operands", () => {
  const drilled = Manifold.cube(4).subtract(Manifold.cube([1, 1, 9]).translate(1, 1, -1));
  assert.equal(live(), 1);
  near(drilled.volume(), 60);
});

await run(live, "every element of split, splitByPlane and decompose is owned", () => {
  const [inside] = Manifold.cube(2).split(Manifold.cube(1));
  const top = Manifold.cube(2).splitByPlane([0, 0, 1], 0.5)[0];
  const islands = Manifold.union(inside, top.translate(5, 0, 0)).decompose();
  assert.deepEqual(
    islands.map((island) => Math.round(island.volume())).sort((a, b) => a - b),
    [1, 6],
  );
  assert.equal(CrossSection.square(1).decompose().length, 1);
});

await run(live, "arrays and unions of handles are borrowed", () => {
  const square = CrossSection.square(2);
  const both = CrossSection.union([
    square,
    [
      [2, 0],
      [4, 0],
      [4, 2],
      [2, 2],
    ],
  ]);
  near(both.area(), 8);
  near(Manifold.extrude(square, 3).volume(), 12);
  near(Manifold.hull([Manifold.cube(1), [0.5, 0.5, 4]]).volume(), 2);
  near(square.area(), 4);
});

await run(live, "a mesh has its own copy of the data", () => {
  const mesh = Manifold.cube(3).getMesh();
  assert.equal(live(), 0);
  near(new Manifold(mesh).volume(), 27);
});

await run(live, "a solid survives its context", () => {
  const solid = Manifold.cube(2).withContext(new ExecutionContext());
  near(solid.refine(2).volume(), 8);
});

await run(live, "a callback's captures go when the call ends, also if it throws", () => {
  const stretch = (fail: boolean) => {
    const gauge = Manifold.cube(2);
    return Manifold.cube(1).warp((vertex) => {
      if (fail) throw new Error("stop");
      vertex[0] *= gauge.volume();
    });
  };
  near(stretch(false).volume(), 8);
  assert.throws(() => void stretch(true), /stop/);
  assert.equal(live(), 0);
});

await run(live, "10,000 passes leave the handles and the heap flat", () => {
  staysFlat(live, (i) => {
    const prism = CrossSection.circle(1, 16).extrude(1 + (i % 3));
    assert.equal(prism.translate(i, 0, 0).rotate(0, 0, 90).numTri(), 60);
  });
});
