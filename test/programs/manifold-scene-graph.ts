// A small parametric modeller: a tree of shapes, each caching its solid until a parameter changes.
import type { Manifold, Vec3 } from "manifold-3d";
import { live, manifold } from "../corpus/probes/manifold.mjs";

// oxlint-disable-next-line typescript/unbound-method -- they are static
const { cube, cylinder, union } = manifold.Manifold;

abstract class Shape {
  static builds = 0;
  private cached?: Manifold;
  protected abstract build(): Manifold;

  get solid(): Manifold {
    if (!this.cached) Shape.builds++;
    return (this.cached ??= this.build());
  }
  invalidate() {
    this.cached = undefined;
  }
  *walk(): Generator<Shape> {
    yield this;
  }
}

class Primitive extends Shape {
  constructor(
    public make: () => Manifold,
    readonly at: Vec3 = [0, 0, 0],
  ) {
    super();
  }
  protected build() {
    return this.make().translate(this.at);
  }
}

class Group extends Shape {
  constructor(
    readonly mode: "join" | "cut",
    readonly children: Shape[],
  ) {
    super();
  }
  protected build() {
    const [first, ...rest] = this.children.map((child) => child.solid);
    return this.mode === "join" ? union([first, ...rest]) : rest.reduce((body, tool) => body.subtract(tool), first);
  }
  override *walk() {
    yield this;
    for (const child of this.children) yield* child.walk();
  }
}

function edit(root: Shape, target: Shape, change: () => void) {
  change();
  for (const shape of root.walk()) if ([...shape.walk()].includes(target)) shape.invalidate();
}

function main() {
  const drill = cylinder(30, 2, 2, 16);
  const holes = [8, 20, 32].map((x) => new Primitive(() => drill, [x, 14, -5]));
  const wall = new Primitive(() => cube([40, 4, 20]));
  const body = new Group("join", [new Primitive(() => cube([40, 20, 4])), wall]);
  const bracket = new Group("cut", [body, ...holes]);
  const report = (label: string) =>
    console.log(label, bracket.solid.volume().toFixed(1), "genus", bracket.solid.genus(), "builds", Shape.builds);

  report("drawn");
  edit(bracket, wall, () => (wall.make = () => cube([40, 4, 35])));
  report("taller");
  edit(bracket, holes[1], () => (holes[1].make = () => drill.scale([2, 2, 1])));
  report("wider hole");
  edit(bracket, bracket, () => bracket.children.splice(1));
  report("no holes");
}

main();
console.log("live", live());
