// The trap programs again, with no types: each library is known only at run time.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";
import { copyPrograms, faultsOf } from "./cases.ts";

const sandbox = new Sandbox();
const cwd = copyPrograms(sandbox, "untyped");

/** Gives each import of a package the type `any`. */
const throughAny = (code) =>
  code.replaceAll(
    /^import (?:\* as (\w+)|(\{[^}]*\})) from "(?!\.|node:|tsarc)([^"]+)";/gm,
    (_, namespace, names, from) =>
      `const ${namespace ?? names.replaceAll(" as ", ": ")} = /** @type {any} */ (await import("${from}"));`,
  );

for (const name of readdirSync(cwd).filter((each) => each.endsWith(".ts"))) {
  const { code } = transformSync(readFileSync(join(cwd, name), "utf8"), { loader: "ts" });
  writeFileSync(join(cwd, name.replace(/ts$/, "js")), throughAny(code.replace("./cases.ts", "./cases.js")));
  rmSync(join(cwd, name));
}
const compilerOptions = { allowJs: true, noEmit: true };
writeFileSync(
  join(cwd, "tsconfig.json"),
  JSON.stringify({ extends: "../../corpus/tsconfig.json", compilerOptions, include: ["*.js"] }),
);

// What the probes export is `any` too.
const probes = sandbox.path("untyped/corpus/probes");
for (const name of readdirSync(probes).filter((each) => each.endsWith(".d.mts"))) {
  const exported = readFileSync(join(probes, name), "utf8").matchAll(
    /^export (?:declare )?(?:(?:const|function|\* as) (\w+)|\{(.*)\})/gm,
  );
  const names = [...exported]
    .map(([, one, list]) => one ?? list)
    .join()
    .split(",");
  writeFileSync(join(probes, name), names.map((each) => `export const ${each.trim()}: any;\n`).join(""));
}

const programs = "canvaskit jax manifold mupdf opencv parquet photon quickjs tfjs tree-sitter".split(" ");

// With no type to say so, a callback is not known to be lent an array by uncompiled code, and consumes it as written.
const skipped = ["uncompiled code lends an array", "converting a lent array"];

test.concurrent.for(programs)("%s: nothing is freed early or left behind", async (name, { expect }) => {
  expect(await faultsOf(cwd, `${name}.js`, skipped)).toEqual([]);
});
