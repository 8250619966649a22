// The warning about a package that looks as if it needs freeing.
import { expect, test } from "vitest";
import { openProject } from "../../dist/config/open.js";
import { makeFolder } from "../support/index.ts";

const declaring = (member) => ({ "index.d.ts": `export class Thing {\r\n  ${member};\r\n}` });
const packages = {
  "with-wasm": { ...declaring("destroy(): void"), "dist/lib.wasm": "" },
  "with-addon": { ...declaring("close(): this"), "binding.gyp": "" },
  "@scope/inline": { ...declaring("release: () => Promise<void>"), "index.js": "WebAssembly.instantiate(bytes)" },
  untyped: { "index.js": "function Thing() {}\nThing.prototype.free = function () {};", "lib.wasm": "" },
  "types-apart": { "index.js": "", "lib.wasm": "" },
  "@types/types-apart": declaring("delete(): void"),
  // None of these needs freeing.
  "plain-script": { ...declaring("close(): void"), "index.js": "WebAssembly.instantiate(parser)" },
  "plain-pool": { ...declaring("release(): void"), "index.js": "" },
  "keyed-delete": { ...declaring("delete(key: string): void"), "lib.wasm": "" },
  "only-functions": { "index.d.ts": "export function close(): void;", "lib.wasm": "" },
};
const imports = Object.keys(packages).flatMap((name) => (name.startsWith("@types") ? [] : `import "${name}";\n`));

function warnings(files = {}) {
  const installed = Object.entries(packages).flatMap(([name, contents]) =>
    Object.entries({ "package.json": { name, version: "1.0.0" }, ...contents }).map(([file, text]) => [
      `node_modules/${name}/${file}`,
      text,
    ]),
  );
  const sources = { "a.ts": imports.join(""), "b.js": imports.join("") };
  const cwd = makeFolder({ ...Object.fromEntries(installed), ...sources, ...files });
  const project = openProject({ cwd, files: Object.keys(sources) });
  const found = project.diagnostics();
  project.close();
  return found.map(({ code, line, message }) => [code, line, .../^(\S+).*`(\w+)/.exec(message).slice(1)].join(" "));
}

test("each package with native code and a free method gets one warning, at its import", () => {
  expect(warnings()).toEqual([
    "unnoted-package 1 with-wasm destroy",
    "unnoted-package 2 with-addon close",
    "unnoted-package 3 @scope/inline release",
    "unnoted-package 4 untyped free",
    "unnoted-package 5 types-apart delete",
  ]);
});

test("notes end the warning, and may name a package whose types are in @types", () => {
  const config = `export default [
    { package: "with-wasm", also: ["with-addon", "@scope/inline"] },
    { package: "types-apart", types: { Thing: { is: () => false } } },
  ];`;
  expect(warnings({ "tsarc.config.ts": config })).toEqual(["unnoted-package 4 untyped free"]);
});
