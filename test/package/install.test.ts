// The package as users get it, installed outside the checkout.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { beforeAll, describe, expect, test } from "vitest";
import { corpus, makeFolder, node, root, write } from "../support/index.ts";
import { copySources, installFlags, pack, succeed } from "../support/packed.ts";

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const expected = readFileSync(join(corpus, "programs/manifold-flange.out"), "utf8");
const program = "programs/manifold-flange.ts";

async function install(source: string) {
  const cwd = makeFolder({ "package.json": { private: true, type: "module" } });
  for (const name of ["probes", program]) cpSync(join(corpus, name), join(cwd, name), { recursive: true });
  const library = `manifold-3d@${manifest.devDependencies["manifold-3d"]}`;
  await succeed("npm", ["install", ...installFlags, source, library], cwd);
  return cwd;
}

let tarball: string;
let app: string;

beforeAll(async () => {
  tarball = await pack();
  app = await install(tarball);
});

test("publint finds nothing in the tarball", async () => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer } });
  expect(messages).toEqual([]);
});

test("from the tarball, the command and tsarc/register run a program", async () => {
  expect(await succeed("npx", ["--no", "tsarc", "run", program], app)).toBe(expected);
  expect(await node(["--import", "tsarc/register", program], { cwd: app })).toMatchObject({
    status: 0,
    stdout: expected,
  });
});

describe("from the tarball, set up as the manual says", () => {
  const manual = readFileSync(join(root, "docs/getting-started.md"), "utf8");
  const fences = Object.fromEntries(
    [...manual.matchAll(/^```\w+ title="(.*)"\n([^]*?)^```/gm)].map(([, title, text]) => [title, text]),
  );
  const webpack = `import webpack from "webpack"; import config from "./webpack.config.js";
    webpack(config, (error, stats) => { if (error || stats.hasErrors()) throw error ?? stats.toString(); });`;

  test.concurrent.for([
    ["run", fences.run],
    ["register", fences.register],
    ["Vite", "node node_modules/vite/bin/vite.js build --ssr src/main.ts", "dist/main.js"],
    ["esbuild", "node build.js", "dist/main.js"],
    ["Rollup", "node node_modules/rollup/dist/bin/rollup -c", "dist/main.js"],
    ["webpack", "node webpack.js", "dist/main.cjs"],
    ["build", fences.build, "dist/main.js"],
  ])("%s gives a corpus program's output, then that of the manual's", async ([name, command, built]) => {
    const cwd = join(app, name);
    cpSync(makeFolder({}, ["vite", "rollup", "webpack"]), cwd, { recursive: true });
    cpSync(join(corpus, "probes"), join(cwd, "probes"), { recursive: true });
    write(cwd, {
      ...Object.fromEntries(Object.entries(fences).filter(([title]) => title.endsWith(".js"))),
      "webpack.js": webpack,
      "tsconfig.json": readFileSync(join(corpus, "tsconfig.json"), "utf8"),
      "src/corpus.ts": readFileSync(join(corpus, program), "utf8"),
      "src/main.ts": `import "./corpus.ts";\n${fences["src/main.ts"]}`,
    });
    const [executable, ...args] = command.trim().replace("npx tsarc", "../node_modules/.bin/tsarc").split(" ");
    const printed = await succeed(executable, args, cwd);
    expect(built ? await succeed("node", [built], cwd) : printed).toBe(`${expected}12\n`);
  });
});

test("every export loads with only the package's own dependencies", async () => {
  const names = Object.keys(manifest.exports).filter((name) => name !== "./package.json");
  write(app, { "all.mjs": names.map((name) => `import "tsarc${name.slice(1)}";`).join("\n") });
  expect(await node(["all.mjs"], { cwd: app })).toEqual({ status: 0, stdout: "", stderr: "" });
});

test("the package has every page that its messages point to", () => {
  const folder = join(app, "node_modules/tsarc");
  const scripts = readdirSync(join(folder, "dist"), { recursive: true }).filter((name) => name.endsWith(".js"));
  const pages = scripts.flatMap(
    (name) => readFileSync(join(folder, "dist", name), "utf8").match(/docs\/[\w-]+\.md/g) ?? [],
  );
  expect(pages).toContain("docs/notes.md");
  expect(pages.filter((page) => !existsSync(join(folder, page)))).toEqual([]);
});

test("its types check in a strict project", async () => {
  write(app, {
    "typed/tsconfig.json": { compilerOptions: { strict: true, module: "nodenext", noEmit: true, types: [] } },
    "typed/a.ts": `import { Managed, type Weak } from "tsarc";
      import { defineNotes } from "tsarc/notes";
      export class View extends Managed { parent: Weak<View>; }
      // @ts-expect-error
      defineNotes({ package: 1 });`,
  });
  expect(await succeed("npx", ["--no", "--", "tsc", "-p", "typed"], app)).toBe("");
});

test("from a git URL, the command runs a program", async () => {
  const repository = copySources();
  // npm installs all of these before it builds a clone, and the test libraries among them take most of a minute.
  const devDependencies = { "@types/node": manifest.devDependencies["@types/node"] };
  write(repository, { "package.json": { ...manifest, devDependencies } });
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Sources"]])
    await succeed("git", args, repository);
  const cwd = await install(`git+${pathToFileURL(repository).href}`);
  expect(await succeed("npx", ["--no", "tsarc", "run", program], cwd)).toBe(expected);
});
