// With no library that has views, a typed array is not counted, unless its type may be false.
import { afterAll, expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { makeProject, notes } from "./cases.ts";

const KEEPER = `import { Image } from "pictures";
  let kept: Uint8Array | undefined;
  const keep = (bytes: Uint8Array) => void (kept = bytes);`;

const uses = {
  "narrowed from a union": `const give = (each: Image | Uint8Array) => each instanceof Uint8Array && keep(each);
    give(new Image("a"));`,
  "a handle through any": `const give = (each: any) => keep(each); give(new Image("a"));`,
  "a holder through any": `const give = (each: any) => keep(each); give({ image: new Image("a") });`,
  "a handle through a cast": `keep(new Image("a") as unknown as Uint8Array);`,
  "a holder through a cast": `keep([new Image("a")] as any);`,
};

const sources = Object.fromEntries(Object.values(uses).map((use, index) => [`case-${index}.ts`, KEEPER + use]));
const cwd = makeProject(sources);
const project = new Project({ cwd, files: Object.keys(sources), notes: [{ ...notes, members: {} }] });
afterAll(() => project.close());

test.for(Object.keys(uses).map((name, index) => [name, index]))("%s", ([, index]) => {
  expect(project.compile(`case-${index}.ts`).code.includes("assignBox")).toBe(index > 0);
});
