// Working while the checker does relies on its client's channel. An answer must always reach its own question.
import { expect, onTestFinished, test } from "vitest";
import { overlap, pipeline } from "../../dist/compiler/types/overlap.js";
import { openProgram } from "../../dist/compiler/types/program.js";
import { makeFolder } from "../support/index.ts";

function open() {
  const program = openProgram({ cwd: makeFolder({ "main.ts": `1; "a"; true;` }), files: ["main.ts"] });
  onTestFinished(() => program.close());
  const { checker } = program.project;
  const typeAt = (index) => checker.getTypeAtLocation(program.sources[0].statements[index].expression);
  return { program, api: program.api, typeAt, text: (type) => checker.typeToString(type) };
}

test("the next question is made, and the last answer used, before the present answer is read", () => {
  const { api, typeAt, text } = open();
  const events = [];
  const types = [];
  function* questions() {
    for (const index of [0, 1, 2]) yield (events.push(`make ${index}`), index);
  }
  const ask = (index) => [typeAt(index), events.push(`read ${index}`)][0];
  pipeline(api, questions(), ask, (type, index) => (types.push(type), events.push(`use ${index}`)));
  expect(events.join()).toBe("make 0,make 1,read 0,use 0,make 2,read 1,use 1,read 2,use 2");
  expect(types.map(text)).toEqual(["1", '"a"', "true"]);
});

test("work is done once even if the client needs to send nothing", () => {
  const { program, api } = open();
  const [source] = program.sources;
  let runs = 0;
  expect(
    overlap(
      api,
      () => program.project.program.getSourceFile(source.fileName),
      () => runs++,
    ),
  ).toBe(source);
  expect(runs).toBe(1);
});

test("a question that comes too early is refused, and later ones get their own answers", () => {
  const { api, typeAt, text } = open();
  expect(() =>
    overlap(
      api,
      () => typeAt(0),
      () => void typeAt(1),
    ),
  ).toThrow(/before its last answer/);
  expect(text(typeAt(2))).toBe("true");
});
