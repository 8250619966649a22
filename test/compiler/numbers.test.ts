// Numbers that untyped code reads out of handles must not make the code that they reach count.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { notes } from "../language/cases.ts";
import { Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox({ "package.json": "{}" });
cpSync(join(import.meta.dirname, "../fixtures/library"), sandbox.path("node_modules/pictures"), { recursive: true });

const DOUBLES = "export const use = (point) => [point, { x: point.x * 2 }];";
const KEEPS = "export const use = (point) => [point, { x: point.x }];";
const cases = [
  ["a property that goes on to arithmetic", "use({ x: image.left });", DOUBLES, true],
  ["an element", "const { pixels } = image; use({ x: pixels[0] });", DOUBLES, true],
  ["a name in a pattern", "const { left: x } = image; use({ x });", DOUBLES, true],
  ["a size", "use({ x: image.width }); blend(image, image.width);", KEEPS, true],
  ["a variable that is computed with", "const x = image.left; blend(image, x, x - 1); use({ x });", KEEPS, true],
  ["a value that is only kept", "use({ x: image.left });", KEEPS, false],
  ["a value that is only joined to text", 'const x = image.left; console.log("x: " + x); use({ x });', KEEPS, false],
  ["a value that a library is given", "const x = image.left; blend(image, x); use({ x });", DOUBLES, false],
  ["a size that is used as an object", "const x = image.rows; x.blur(); use({ x });", DOUBLES, false],
].map(([name, body, user, isNumber], index) => {
  const imports = 'import { blend, Image } from "pictures"; import { use } from "./user.js";';
  sandbox.write(`${index}/main.js`, `${imports} function run(image) { ${body} } run(new Image("a"));`);
  sandbox.write(`${index}/user.js`, user);
  return { name, isNumber, main: sandbox.path(`${index}/main.js`), user: sandbox.path(`${index}/user.js`) };
});
const project = new Project({ files: cases.map(({ main }) => main), notes: [notes] });
afterAll(() => project.close());

test.for(cases)("$name: $isNumber", ({ user, isNumber }) => {
  expect(project.compile(user).changed).toBe(!isNumber);
});
