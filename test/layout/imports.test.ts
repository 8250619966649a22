// Folders are layers: each may import only those that its line lists.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/index.ts";

const layers = {
  "runtime/core": [],
  "runtime/protocols": ["runtime/core"],
  "runtime/platform": ["runtime/core", "runtime/protocols"],
  "runtime/libraries": ["runtime/core", "runtime/protocols", "runtime/platform", "notes"],
  "compiler/types": [],
  "compiler/classify": ["compiler/types", "notes"],
  "compiler/ir": [],
  "compiler/lower": ["compiler/classify", "compiler/ir", "notes"],
  "compiler/check": ["compiler/types", "compiler/classify", "compiler/ir", "notes"],
  "compiler/summarise": ["compiler/ir"],
  "compiler/optimise": ["compiler/ir", "compiler/summarise", "notes"],
  "compiler/emit": ["compiler/ir", "notes"],
};

test.for(Object.entries(layers))("%s", ([folder, allowed]) => {
  const source = join(root, "src");
  const files = readdirSync(join(source, folder), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".ts"),
  );
  const strays = files.flatMap((name) => {
    const file = join(source, folder, name);
    // An import of types alone leaves nothing behind.
    const specifiers = [
      ...readFileSync(file, "utf8").matchAll(/^(?:import|export) (?!type)[^;]*?from "([^"]+)";/gm),
    ].map(([, each]) => each);
    const targets = specifiers.map((each) =>
      each.startsWith(".") ? relative(source, join(dirname(file), each)) : each,
    );
    const isAllowed = (target: string, index: number) =>
      [folder, ...allowed].some((each) => target.startsWith(`${each}/`)) ||
      // The compiler's passes share packages and the files beside them. The runtime depends on nothing.
      (folder.startsWith("compiler") && (!specifiers[index].startsWith(".") || /^(compiler\/)?[^/]+$/.test(target)));
    return targets.filter((target, index) => !isAllowed(target, index)).map((target) => `${name} imports ${target}`);
  });
  expect(files).not.toEqual([]);
  expect(strays).toEqual([]);
});

test("only compiler/types talks to TypeScript, and the rest only reads its trees", () => {
  const source = join(root, "src");
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter(
    (name) => name.endsWith(".ts") && !/^compiler.types./.test(name),
  );
  // Besides an import, the client can be reached through these members of what that folder gives out.
  const client = /from "typescript(?!\/ast")[^"]*"|\.api\b(?!\.ts)|\bprogram\.project\b|\.type\.(is|get)\w+\(/g;
  const strays = files.flatMap((name) =>
    (readFileSync(join(source, name), "utf8").match(client) ?? []).map((use) => `${name}: ${use}`),
  );
  expect(files).toContain(join("compiler", "project.ts"));
  expect(strays).toEqual([]);
});

test.for(["verify.ts", "verify-facts.ts", "verify-headers.ts"])("%s shares no analysis with the optimiser", (name) => {
  const text = readFileSync(join(root, "src/compiler/ir", name), "utf8");
  const imports = [...text.matchAll(/^import (?!type)[^;]*?from "([^"]+)";/gm)].map(([, each]) => each);
  expect(["./graph.ts", "./verify-facts.ts", "./verify-headers.ts"]).toEqual(expect.arrayContaining(imports));
});
