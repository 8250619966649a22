// A long sum or method chain is a deep tree, which no pass may walk by recursion alone.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import type { Notes } from "../../dist/notes/define.js";
import { Sandbox } from "../support/sandbox.ts";

const notes: Notes = {
  package: "pictures",
  types: { Image: { free: (value) => value.free(), frees: ["free"], is: (value) => "pixels" in value, plain: true } },
};
const sandbox = new Sandbox({ "tsconfig.json": `{ "compilerOptions": { "lib": ["esnext"], "types": ["node"] } }` });
cpSync(join(import.meta.dirname, "../fixtures/library"), sandbox.path("node_modules/pictures"), { recursive: true });

function open(expression: string) {
  sandbox.write(
    "long.ts",
    `import { Image } from "pictures";
    import type {} from "tsarc";
    const make = (): Image => new Image("a");
    const maybe = (): Image | undefined => undefined;
    console.log("result", ${expression});`,
  );
  return new Project({ files: [sandbox.path("long.ts")], notes: [notes], verify: false });
}

function compile(expression: string) {
  const project = open(expression);
  const compiled = project.compile(sandbox.path("long.ts"));
  project.close();
  expect(compiled.diagnostics).toEqual([]);
  return compiled;
}

const sum = (terms: number) => `0${" + make().name.length".repeat(terms)}`;
const chain = (links: number) => `typeof make()${".blur()".repeat(links)}`;

test.for([
  ["a sum", sum(5000), 5000],
  ["a method chain", chain(3000), 3001],
] as const)("%s of thousands of terms compiles, and owns each value", ([, expression, values]) => {
  const { remarks } = compile(expression);
  expect(remarks.filter(({ operation }) => operation === "own").length).toBeGreaterThanOrEqual(values);
});

test.for([
  ["counted", "maybe() ?? ", "make()"],
  ["uncounted", "/a/.exec('b') ?? ", "[]"],
] as const)("a row of thousands of %s fallbacks is checked", ([, term, last]) => {
  const project = open(`() => { const value: object = ${term.repeat(4000)}${last}; }`);
  expect(project.diagnostics()).toEqual([]);
  project.close();
});

test.for([
  ["a sum", sum(100), "100", 100],
  ["a method chain", chain(1200), "object", 1201],
  ["a row of fallbacks", `(${"maybe() ?? ".repeat(100)}make()).name`, "a", 1],
  [
    "a row of fallbacks that has one type",
    `(${"maybe() ?? ".repeat(150)}make().blur() ?? maybe() ?? make()).name.length > 0`,
    "true",
    2,
  ],
] as const)(
  "%s that is lowered in stretches evaluates each term once, and frees it",
  ([, expression, result, made]) => {
    sandbox.write("long.mjs", transformSync(compile(expression).code, { loader: "ts" }).code);
    const { stdout, stderr } = sandbox.node("long.mjs");
    expect(stderr).toBe("");
    const lines = stdout.split("\n");
    expect(lines).toContain(`result ${result}`);
    expect(["+", "-"].map((sign) => lines.filter((line) => line.startsWith(sign)).length)).toEqual([made, made]);
  },
);

test("variables that live through hundreds of statements go right after their last use", () => {
  const names = Array.from({ length: 200 }, (_, index) => `v${index}`);
  const body = [
    ...names.map((name) => `const ${name} = new Image("${name}");`),
    ...names.map((name) => `console.log("use", ${name}.name);`),
  ];
  sandbox.write("long.mjs", transformSync(compile(`(() => { ${body.join("\n")} })()`).code, { loader: "ts" }).code);
  expect(sandbox.node("long.mjs").stdout.split("\n").slice(0, 600)).toEqual([
    ...names.map((name) => `+ ${name}`),
    ...names.flatMap((name) => [`use ${name}`, `- ${name}`]),
  ]);
});
