import { describe, expect, test } from "vitest";
import { describeOutcome, draw, failed, shrink, sizeOf, tryAll } from "./campaign.ts";
import { modelPrograms } from "./model/programs.ts";
import { languagePrograms } from "./program.ts";

const typedPrograms = languagePrograms(["typed"]);

describe.each([
  { family: "typed", programs: typedPrograms, count: 100 },
  { family: "loose, erased and CommonJS", programs: languagePrograms(["loose", "erased", "commonjs"]), count: 100 },
  { family: "library-only", programs: languagePrograms(undefined, false), count: 100 },
  { family: "model", programs: modelPrograms, count: 150 },
])("$family programs", ({ family, programs, count }) => {
  test("behave as their oracle says, with and without the optimiser", async () => {
    // A rule with a type error would test `any` where it means to test a type.
    const outcomes = await tryAll(draw(programs, 1, count), { checkTypes: ["typed", "model"].includes(family) });
    const smallest = await shrink(programs, outcomes.filter(failed).slice(0, 2));
    expect(smallest.map(describeOutcome)).toEqual([]);
    expect(outcomes.filter(({ verdict }) => verdict.kind === "pass").length).toBeGreaterThan(count * 0.95);
  });
});

/** Replaces one of the runtime's entry points in compiled output. */
const replacing = (entry, standIn) => ({
  builds: ["naive"],
  tamper: (code) => code.replaceAll(`$arc.${entry}(`, `(${standIn})(`),
});
const noRetain = replacing("retain", "(frame, slot, value) => value");
const noRelease = replacing("leave", "(frame, from, to, value) => value");

describe("a broken compiler", () => {
  test.for([
    { drops: "retains", family: "language", programs: typedPrograms, options: noRetain, kind: "use after free" },
    { drops: "releases", family: "language", programs: typedPrograms, options: noRelease, kind: "leak" },
    { drops: "releases", family: "model", programs: modelPrograms, options: noRelease, kind: "differs" },
  ])("that drops $drops fails the $family programs", async ({ programs, options, kind }) => {
    const outcomes = await tryAll(draw(programs, 1, 100), options);
    expect(outcomes.map(({ verdict }) => verdict.kind)).toContain(kind);
  });

  test("is shown by a small program", async () => {
    const outcomes = await tryAll(draw(typedPrograms, 1, 10), noRelease);
    const leak = outcomes.find(({ verdict }) => verdict.kind === "leak");
    const [smallest] = await shrink(typedPrograms, [leak], noRelease);
    expect(smallest.verdict.kind).toBe("leak");
    expect(sizeOf(smallest.sample)).toBeLessThan(Math.min(sizeOf(leak.sample), 250));
  });
});
