// A check skips the analysis where no rule could be broken. It must report all that a build does.
import { expect, test, vi } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox();
const install = (name, declarations) => {
  sandbox.write(`node_modules/${name}/package.json`, JSON.stringify({ name, types: "index.d.ts" }));
  sandbox.write(`node_modules/${name}/index.d.ts`, declarations);
};
install("inks", "export class Ink { free(): void; dry(): void } export function spill(ink: Ink): void;");
install("stationery", `export { Ink as Blot, spill as pour } from "inks";`);

const Ink = { is: (value) => "dry" in value, free: (value) => value.free() };

function check(name, source, members) {
  sandbox.write(name, source);
  const project = new Project({ files: [sandbox.path(name)], notes: [{ package: "inks", types: { Ink }, members }] });
  const analysed = vi.spyOn(project, "analysis", "get");
  try {
    const codes = project.diagnostics().map(({ code }) => code);
    const wasAnalysed = analysed.mock.calls.length > 0;
    expect(project.compile(sandbox.path(name)).diagnostics.map(({ code }) => code)).toEqual(codes);
    return { codes, wasAnalysed };
  } finally {
    project.close();
  }
}

const INDIRECT = `import { Blot, pour } from "stationery";
  export function write() { const blot = new Blot(); pour(blot); blot.dry(); }`;

test("a project whose libraries neither move nor refuse is not analysed", () => {
  expect(check("plain.ts", INDIRECT, {})).toEqual({ codes: [], wasAnalysed: false });
});

test("a move is found through a package that passes the library on", () => {
  expect(check("moves.ts", INDIRECT, { spill: { args: ["consumed"] } }).codes).toEqual(["used-after-move"]);
});

test("so is a call that the notes refuse", () => {
  expect(check("refuses.ts", INDIRECT, { "Ink.dry": { refuse: "Wait." } }).codes).toEqual(["refused-call"]);
});
