// Each case plants one fault in one pass, and the verifier must find it in a program that the fault would break.
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { Layout } from "../../dist/compiler/emit/layout.js";
import { Project } from "../../dist/compiler/index.js";
import { Liveness } from "../../dist/compiler/ir/liveness.js";
import { Needs } from "../../dist/compiler/ir/needs.js";
import { verify } from "../../dist/compiler/ir/verify.js";
import { OPTIMISED } from "../../dist/compiler/optimise/index.js";
import { lower } from "../../dist/compiler/pipeline.js";
import { Summaries } from "../../dist/compiler/summarise/index.js";
import { makeProject, notes } from "../language/cases.ts";

const noEffects = () => vi.spyOn(Summaries.prototype, "hasEffect").mockReturnValue(false);
const allQuiet = () => vi.spyOn(Summaries.prototype, "isQuiet").mockImplementation((unit) => unit !== undefined);
const neverNeededAgain = () => vi.spyOn(Liveness.prototype, "after").mockReturnValue(false);
const neverLive = () => vi.spyOn(Liveness.prototype, "has").mockReturnValue(false);
/** Hides all readers of a slot but the first `count`. */
const fewReaders = (count) => () =>
  vi.spyOn(Needs.prototype, "of").mockImplementation(function (slot) {
    const { readers, writers } = this.slots.get(slot);
    return { readers: readers.length > count ? readers.slice(0, count) : readers, writers };
  });
const onlyLastReader = () =>
  vi.spyOn(Needs.prototype, "of").mockImplementation(function (slot) {
    const accesses = this.slots.get(slot);
    accesses.readers.splice(0, accesses.readers.length - 1);
    return accesses;
  });

const REPLACED = `const box = { image: new Image("a") };
  function replace() { box.image = new Image("b"); }
  function use(image: Image, _: unknown) { return image.name; }`;

const faults = [
  {
    name: "branches ignores the last use",
    pass: "branches",
    plant: neverNeededAgain,
    body: `function pick(isNew: boolean) { const old = new Image("a"); let image = isNew ? new Image("b") : old;
      image = image.blur(); return old.name + image.name; } pick(false);`,
    found: /`old` is used after/,
  },
  {
    name: "extracts ignores the last use",
    pass: "extracts",
    plant: neverNeededAgain,
    body: `const make = () => [new Image("a")]; const all = make(); const [first] = all;
      all.push(first.blur()); all.reverse(); console.log(first.name);`,
    found: /`all` is used after/,
  },
  {
    name: "forwards overlooks a variable",
    pass: "forwards",
    plant: () =>
      vi.spyOn(Needs.prototype, "of").mockImplementation(function (slot) {
        return slot.name === "`spare`" ? { readers: [], writers: [] } : this.slots.get(slot);
      }),
    body: `const soften = (image: Image) => [image, image.blur()];
      function load() { const spare = new Image("a"); return soften(spare); } load();`,
    found: /a unit with no frame uses one/,
  },
  {
    name: "borrows ignores effects",
    pass: "borrows",
    plant: noEffects,
    body: `${REPLACED} use(box.image, replace());`,
    found: /used after its value may have gone/,
  },
  {
    name: "every known call is quiet",
    pass: "borrows",
    plant: allQuiet,
    body: `${REPLACED} use(box.image, replace());`,
    found: /used after its value may have gone/,
  },
  {
    name: "offers ignores the last use",
    pass: "offers",
    plant: neverNeededAgain,
    body: `function twice(image: Image) { return image.blur().blur().name; }
      const image = new Image("a"); twice(image); console.log(image.name);`,
    found: /`image` is used after/,
  },
  {
    name: "drains ignores the last use",
    pass: "drains",
    plant: neverNeededAgain,
    body: `const images = [new Image("a")]; images.map((each) => each.blur()); console.log(images[0].name);`,
    found: /`images` is used after/,
  },
  {
    name: "moves ignores the last use",
    pass: "moves",
    plant: neverNeededAgain,
    body: `const image = new Image("a"); const all: Image[] = []; all.push(image); all.pop(); console.log(image.name);`,
    found: /`image` is used after/,
  },
  {
    name: "unshared ignores its readers",
    pass: "unshared",
    plant: fewReaders(0),
    body: `const image = new Image("a"); kept.push(image); console.log(image.name);`,
    found: /`image` has no stamp/,
  },
  {
    name: "no finally for block scopes",
    pass: "last use",
    plant: (graphs) => graphs.flatMap(({ blocks }) => blocks).forEach((scope) => (scope.guards = [])),
    body: `for (const name of ["a", "b"]) { const device = new Device(name); if (device.name) continue; }`,
    found: /`device` is left behind/,
  },
  {
    name: "all slots share one index",
    pass: "layout",
    body: `const first = new Device("a"), second = new Device("b"); console.log(first.name, second.name);`,
    found: /`second` takes the index of `first`/,
  },
  {
    name: "every callback is quiet",
    pass: "callbacks",
    plant: allQuiet,
    body: `kept.forEach((image) => { kept.pop(); console.log(image.name); });`,
    found: /callback that may release/,
  },
  {
    name: "local holders ignores its readers",
    pass: "local holders",
    plant: fewReaders(1),
    body: `const pair = [new Image("a")]; console.log(pair.length); shelves.push(pair);`,
    found: /`pair` has no stamp/,
  },
  {
    name: "cursors ignores effects",
    pass: "cursors",
    plant: noEffects,
    body: `let image = kept[0]; if (image.name) image = kept[1]; kept.pop(); console.log(image.name);`,
    found: /`image` is used after/,
  },
  {
    name: "last reads ignores the last use",
    pass: "last reads",
    plant: neverNeededAgain,
    body: `let image = new Image("a"); blend(image, Math.random() > 2 ? (image = new Image("b")) : kept[0]); console.log(image.name);`,
    found: /`image` is used after/,
  },
  {
    name: "borrows forgets that a caller goes on at an await",
    pass: "borrows",
    plant: fewReaders(0),
    body: `async function show(image: Image) { await null; console.log(image.name); } void show(kept[0]);`,
    found: /`image` is used after/,
  },
  {
    name: "parameters ignores that the callee keeps its argument",
    pass: "parameters",
    plant: fewReaders(0),
    body: `function keep(image: Image) { kept.push(image); } const image = new Image("a"); keep(image); console.log(image.name);`,
    found: /`image` has no stamp/,
  },
  {
    name: "dependents ignores its readers",
    pass: "dependents",
    plant: fewReaders(0),
    body: `const corners = kept[0].corners(); const [first] = corners; console.log(first.name);`,
    found: /`corners` has no stamp/,
  },
  {
    name: "awaited ignores another use of the promise",
    pass: "awaited",
    plant: onlyLastReader,
    body: `async function load() { return new Image("a"); }
      async function show() { let loading; await (loading = load()); return loading; }
      void show();`,
    found: /has no stamp/,
  },
  {
    name: "last use ignores later uses",
    pass: "last use",
    plant: neverLive,
    body: `const image = new Image("a"); console.log(image.name); console.log(image.name);`,
    found: /`image` is used after/,
  },
];

const sources = Object.fromEntries(
  faults.map(({ body }, index) => [
    `case-${index}.ts`,
    `import { blend, Device, Image } from "pictures";
    const kept = [new Image("k"), new Image("l")], shelves: Image[][] = [];
    function main() { ${body} }
    main();`,
  ]),
);
const Corner = { is: (value) => value.constructor?.name === "Corner", plain: true, owner: (value) => value.image };
const project = new Project({
  cwd: makeProject(sources),
  files: Object.keys(sources),
  notes: [{ ...notes, types: { ...notes.types, Corner } }],
});
afterAll(() => project.close());
afterEach(() => vi.restoreAllMocks());

/** The first pass after which the verifier finds something, and what it finds. */
function firstFault(index, { pass, plant }: { pass?; plant? }) {
  const source = project.program.sources.find(({ fileName }) => fileName.endsWith(`case-${index}.ts`));
  // The module itself only sets the scene.
  const graphs = lower(project.analysis, source).graphs.filter(({ node }) => node !== source);
  const summaries = new Summaries(graphs);
  for (const [name, run] of Object.entries(OPTIMISED)) {
    if (name === pass) plant(graphs);
    run(graphs, summaries);
    vi.restoreAllMocks();
    const fault = verify(graphs);
    if (fault !== undefined) return [name, fault[1]];
  }
  const { indices } = new Layout(graphs);
  if (pass === "layout") for (const slot of indices.keys()) indices.set(slot, 1);
  const fault = verify(graphs, indices);
  return fault && ["layout", fault[1]];
}

test.for(faults.map((fault, index) => ({ ...fault, index })))("$name", (fault) => {
  expect(firstFault(fault.index, {})).toBeUndefined();
  expect(firstFault(fault.index, fault)).toEqual([fault.pass, expect.stringMatching(fault.found)]);
});

test("every pass has a planted fault", () => {
  expect(faults.map(({ pass }) => pass)).toEqual(expect.arrayContaining(Object.keys(OPTIMISED)));
});
