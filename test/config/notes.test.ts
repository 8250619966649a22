import { describe, expect, test } from "vitest";
import { UsageError } from "../../dist/compiler/api.js";
import { loadNotes } from "../../dist/config/notes.js";
import { openProject } from "../../dist/config/open.js";
import { findMistake } from "../../dist/config/validate.js";
import { builtinNotes } from "../../dist/notes/builtin.js";
import { type Files, makeFolder, tsarc } from "../support/index.ts";
import { penNotes, penPackage, penProgram } from "../support/samples.ts";

const shipping = {
  ...penPackage({ tsarc: { notes: "./notes.js" } }),
  "node_modules/pens/notes.js": `import { defineNotes } from "tsarc/notes"; export default defineNotes(${penNotes()});`,
};

describe.concurrent("a handle is freed by notes", () => {
  const cases: Record<string, Files> = {
    "in tsarc.config.ts": {
      ...penPackage(),
      "tsarc.config.ts": `import { defineNotes, type Notes } from "tsarc";
        export default [defineNotes(${penNotes()})] satisfies Notes[];`,
    },
    "that a dependency ships": { ...shipping, "package.json": { dependencies: { pens: "1" } } },
    "that a package ships which no package.json lists": shipping,
  };
  test.for(Object.keys(cases))("%s", async (name, { expect }) => {
    const cwd = makeFolder({ "src/main.ts": penProgram, ...cases[name] });
    expect(await tsarc(["run", "src/main.ts"], { cwd })).toEqual({ status: 0, stdout: "ink 1\ncapped\n", stderr: "" });
  });
});

describe.concurrent("nothing is freed, and a warning says so, by notes", () => {
  const shipped = (more) => ({
    ...shipping,
    "node_modules/pens/notes.js": `export default { ...${penNotes()}, ${more} };`,
  });
  test.for([
    ["for another version", shipped(`versions: "^2"`), "tested with ^2"],
    ["that name a member which the package lacks", shipped(`members: { "Pen.refill": {} }`), `"Pen.refill"`],
  ])("%s", async ([, files, reason], { expect }) => {
    const { status, stdout, stderr } = await tsarc(["run", "main.ts"], {
      cwd: makeFolder({ "main.ts": penProgram, ...files }),
    });
    expect({ status, stdout }).toEqual({ status: 0, stdout: "ink 1\n" });
    expect(stderr).toContain(reason);
    expect(stderr).toContain("tsarc frees none of its objects");
  });
});

test("a project's notes come after those of its dependencies, with their functions as written", () => {
  const notes = loadNotes(
    makeFolder({
      ...shipping,
      "package.json": { devDependencies: { pens: "1", absent: "1" } },
      "tsarc.config.ts": `export default { package: "own", types: { A: { is: (a: any) => { const f = () => a?.b; return f(); } } } };`,
    }),
  );
  expect(notes.map((note) => note.package)).toEqual(["pens", "own"]);
  expect(String(notes[1].types!.A.is).replace(/\s+/g, " ")).toBe("(a) => { const f = () => a?.b; return f(); }");
});

test.for([
  ["export default {", /tsarc\.config\.ts:1:17: /],
  [`throw new Error("no luck");`, /failed as it loaded: Error: no luck/],
  ["export const notes = {};", /default export must be/],
  ["export default {};", /notes\.package must be a string/],
  [`export default { package: "a", member: {} };`, /notes\.member is unknown/],
  [`export default { package: "a", versions: "latest" };`, /semver range/],
  [`export default { package: "a", types: { A: {} } };`, /\["A"\]\.is must be a function/],
  [`export default { package: "a", members: { f: { args: ["consume"] } } };`, /args\[0\] is "consume".*consumed/],
] as const)("a mistake in the config is named: %s", ([text, message]) => {
  const load = () => loadNotes(makeFolder({ "tsarc.config.ts": text }));
  expect(load).toThrow(UsageError);
  expect(load).toThrow(message);
});

test("a package whose notes are missing is named", () => {
  const folder = makeFolder({
    ...penPackage({ tsarc: { notes: "./gone.js" } }),
    "package.json": { dependencies: { pens: "1" } },
  });
  expect(() => loadNotes(folder)).toThrow(/pens.package\.json: "tsarc\.notes" is "\.\/gone\.js"/);
});

test("the built-in notes have the form that is asked of users", () => {
  expect(builtinNotes.flatMap((notes) => findMistake(notes) ?? [])).toEqual([]);
});

test.for([
  [["^2"], 1],
  [["^1.1"], 0],
  [["^2", "1.2.0"], 0],
] as const)("with version 1.2.0 and ranges %j, warnings number %i", ([ranges, count]) => {
  const cwd = makeFolder({ ...penPackage(), "a.ts": penProgram, "b.ts": penProgram });
  const notes = ranges.map((versions) => ({ package: "pens", versions }));
  const project = openProject({ cwd, files: ["a.ts", "b.ts"], notes });
  const warning = { severity: "warning", code: "untested-version", line: 1, column: 21 };
  expect(project.diagnostics()).toMatchObject(Array.from({ length: count }, () => warning));
  project.close();
});
