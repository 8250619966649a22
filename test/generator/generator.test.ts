import { describe, expect, test } from "vitest";
import { describeOutcome, draw, failed, shrink, sizeOf, tryAll } from "./campaign.ts";
import { modelPrograms } from "./model/programs.ts";
import { languagePrograms } from "./program.ts";

describe.each([
  { family: "language", programs: languagePrograms, count: 600 },
  { family: "model", programs: modelPrograms, count: 200 },
])("$family programs", ({ programs, count }) => {
  test("behave as their oracle says, with and without the optimiser", async () => {
    const outcomes = await tryAll(draw(programs, 1, count));
    const smallest = await shrink(programs, outcomes.filter(failed).slice(0, 2));
    expect(smallest.map(describeOutcome)).toEqual([]);
    expect(outcomes.filter(({ verdict }) => verdict.kind === "pass").length).toBeGreaterThan(count * 0.97);
  });
});

/** Replaces one of the runtime's entry points in compiled output. */
const replacing = (entry, standIn) => ({ tamper: (code) => code.replaceAll(`$arc.${entry}(`, `(${standIn})(`) });
const noRetain = replacing("retain", "(frame, slot, value) => value");
const noRelease = replacing("leave", "(frame, from, to, value) => value");

describe("a broken compiler", () => {
  test.for([
    { drops: "retains", family: "language", programs: languagePrograms, options: noRetain, kind: "use after free" },
    { drops: "releases", family: "language", programs: languagePrograms, options: noRelease, kind: "leak" },
    { drops: "releases", family: "model", programs: modelPrograms, options: noRelease, kind: "differs" },
  ])("that drops $drops fails the $family programs", async ({ programs, options, kind }) => {
    const outcomes = await tryAll(draw(programs, 1, 100), options);
    expect(outcomes.map(({ verdict }) => verdict.kind)).toContain(kind);
  });

  test("is shown by a small program", async () => {
    const outcomes = await tryAll(draw(languagePrograms, 1, 10), noRelease);
    const leak = outcomes.find(({ verdict }) => verdict.kind === "leak");
    const [smallest] = await shrink(languagePrograms, [leak], noRelease);
    expect(smallest.verdict.kind).toBe("leak");
    expect(sizeOf(smallest.sample)).toBeLessThan(Math.min(sizeOf(leak.sample), 250));
  });
});
