// Each page in fixtures/ shows a source, its optimised IR, its emitted code, and the trace of running that: `+` makes
// a handle and `-` frees one. To add one, write a title and a source block, and run this file with `--update`.
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { Project } from "../dist/compiler/index.js";
import type { Notes } from "../dist/notes/define.js";
import { node, root } from "./support/index.ts";
import { shared } from "./support/precompiled.ts";
import { Sandbox } from "./support/sandbox.ts";

const folder = join(import.meta.dirname, "fixtures");
const pages = new Map(
  readdirSync(folder)
    .filter((file) => file.endsWith(".md"))
    .map((file) => {
      const [, head, source] = /^(.*?)```ts\n(.*?)```/s.exec(readFileSync(join(folder, file), "utf8"))!;
      return [file.slice(0, -3), { head, source }];
    }),
);

const free = { free: (value) => value.free(), frees: ["free"] };
const notes: Notes = {
  package: "pictures",
  types: {
    Image: { ...free, is: (value) => value.constructor?.name === "Image", plain: true, unique: true },
    Device: { ...free, is: (value) => value.constructor?.name === "Device" },
  },
  members: { "Image.pixels": { result: "view" } },
};
/** Where a type names its owner, no constructor's result is sure to be unshared. So only one page has such a type. */
const Corner = { is: (value) => value.constructor?.name === "Corner", plain: true, owner: (value) => value.image };
const notesFor = (name) => (name === "dependents" ? { ...notes, types: { ...notes.types, Corner } } : notes);

const sandbox = new Sandbox();
cpSync(join(folder, "library"), sandbox.path("node_modules/pictures"), { recursive: true });
// A package of its own, or the output would name every library that the checkout depends on.
sandbox.write("package.json", JSON.stringify({ type: "module" }));
symlinkSync(root, sandbox.path("node_modules/tsarc"), "junction");
const compilerOptions = { strict: true, module: "nodenext", target: "esnext", lib: ["esnext"], types: ["node"] };
sandbox.write("tsconfig.json", JSON.stringify({ compilerOptions }));

/** Each page is a project of its own, so that what one counts does not show in another. */
function compile(name: string) {
  const project = new Project({ files: [sandbox.path(`${name}.ts`)], notes: [notesFor(name)], shared });
  try {
    const file = sandbox.path(`${name}.ts`);
    const optimised = { ...project.compile(file), ir: project.ir(file) };
    project.setOptimise(false);
    return { ...optimised, naiveCode: project.compile(file).code };
  } finally {
    project.close();
  }
}

async function run(file: string, code: string) {
  sandbox.write(file, transformSync(code, { loader: "ts", target: "node20" }).code);
  const { stdout, stderr } = await node([sandbox.path(file)]);
  expect(stderr).toBe("");
  return stdout;
}

const ownOutput = (trace: string) => trace.replaceAll(/^(- .*|live \d+)\n/gm, "");

describe.concurrent("fixtures", () => {
  test.for([...pages])("%s", async ([name, { head, source }], { expect }) => {
    sandbox.write(`${name}.ts`, source);
    const { code, naiveCode, ir, diagnostics } = compile(name);
    let result;
    if (diagnostics.length > 0) {
      expect(name).toMatch(/^refused-/);
      const lines = diagnostics.map((each) => `${each.line}:${each.column} ${each.code}: ${each.message}\n`);
      result = `## Messages\n\n\`\`\`\n${lines.join("")}\`\`\`\n`;
    } else {
      const [trace, naive, uncompiled] = await Promise.all([
        run(`${name}.js`, code),
        run(`${name}.naive.js`, naiveCode),
        run(`${name}.plain.js`, source),
      ]);
      expect(name).not.toMatch(/^refused-/);
      expect(trace).toMatch(/live 0\n$/);
      expect(naive).toMatch(/live 0\n$/);
      expect(ownOutput(trace)).toBe(ownOutput(uncompiled));
      expect(ownOutput(naive)).toBe(ownOutput(uncompiled));
      // The notes that follow the last line are the same on every page.
      const emitted = code.replace(/\nfunction \$+n1\(\).*$/s, "");
      expect(emitted.split("\n").length).toBe(source.split("\n").length);
      result = `## IR\n\n\`\`\`\n${ir[1]}\`\`\`\n\n## Emitted\n\n\`\`\`ts\n${emitted}\`\`\`\n\n## Trace\n\n\`\`\`\n${trace}\`\`\`\n`;
    }
    await expect(`${head}\`\`\`ts\n${source}\`\`\`\n\n${result}`).toMatchFileSnapshot(join(folder, `${name}.md`));
  });
});

test("the architecture page's example is current", () => {
  const page = readFileSync(join(root, "docs/architecture.md"), "utf8");
  const fence = (info) => new RegExp(`\`\`\`${info}\n(.*?)\`\`\``, "s").exec(page)![1];
  const caller = `const kept = new Image("a");\nsoften(kept);\n`;
  sandbox.write("soften.ts", `import { Image } from "pictures";\n${fence("ts source")}${caller}`);
  const { ir, code } = compile("soften");
  expect(ir[0]).toContain(fence("text naive"));
  expect(ir[1]).toContain(fence("text optimised"));
  expect(code.replaceAll(/ +$/gm, "")).toContain(fence("text output"));
});
