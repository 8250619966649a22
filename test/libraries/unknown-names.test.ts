import { expect, test } from "vitest";
import { makeFolder, tsarc } from "../support/index.ts";

function check(notes: string) {
  const cwd = makeFolder({
    "package.json": { type: "module" },
    "node_modules/pics/package.json": { name: "pics", version: "1.0.0", type: "module" },
    "node_modules/pics/index.d.ts": `
      declare class Base { free(): void; [Symbol.iterator](): Iterator<number> }
      export declare class Image extends Base { static load(): Image; crop(): Image }
      export declare const filters: { blur(image: Image): Image };
      export declare namespace io { function save(image: Image): void }
      declare function inner(): Image;
      export { inner as make };`,
    "node_modules/pics/extra.d.ts": "export declare function sharpen(): void;",
    "main.ts": `import { make } from "pics";\nmake().crop();`,
    "tsarc.config.ts": `export default {\n  package: "pics",\n${notes}\n};`,
  });
  return tsarc(["check", "main.ts"], { cwd });
}

const types = `types: { Base: { is: (value) => "free" in value, free: (value) => value.free() } },`;

test("notes may use every form of key, and name parts of a package that are not imported", async () => {
  const keys = [
    "Image.crop",
    "Image.load",
    "Image.free",
    "Image.constructor",
    "Base.[iterator]",
    "Image.cr*",
    "filters.blur",
    "blur",
    "io.save",
    "save",
    "make",
    "sharpen",
  ];
  const outcome = await check(`${types} members: ${JSON.stringify(Object.fromEntries(keys.map((key) => [key, {}])))}`);
  expect(outcome).toMatchObject({ status: 0 });
});

test("a name that the package does not declare is an error with its line and the nearest name", async () => {
  const { status, stderr } = await check(
    `${types}\nuncounted: ["Imag"],\nmembers: {\n"Image.corp": {},\n"io.load": {},\n"Image.x*": {} }`,
  );
  expect(status).toBe(2);
  expect(stderr).toContain(
    `tsarc.config.ts:4: the notes for pics name the type "Imag", which it does not declare. The nearest is "Image".`,
  );
  expect(stderr).toContain(
    `tsarc.config.ts:6: the notes for pics name the member "Image.corp", which it does not declare. The nearest is "Image.crop".`,
  );
  expect(stderr).toContain(`member "io.load"`);
  expect(stderr).toContain(`member "Image.x*"`);
  expect(stderr).not.toMatch(/\n\s+at /);
});
