// Reads, compiles and judges the pages in pages/. Each `##` heading is a program, and its oracle is itself uncompiled.
//
//   ```ts                  the body of the program's `main`, or a module that exports `main`
//   ```ts file=NAME        another of its files; with `uncompiled`, one that the compiler does not see
//   Kept: NAMES.           these handles are never freed
//   Collected.             it is freed only once the JavaScript collector has run
//   Needs `EXPRESSION`.    it is skipped on a Node that lacks this
//   ```json                before the first heading: compiler options for the page
//
// A program prints `alive: NAMES` to say which handles must be live at that point. None may be at its end.
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { transformSync } from "esbuild";
import { Project, type SharedTypeScript } from "../../dist/compiler/index.js";
import type { Notes } from "../../dist/notes/define.js";
import { makeFolder, node, root, write } from "../support/index.ts";

const free = {
  free: (value) => value.free(),
  frees: ["free"],
  freed: (value) => value.state.freed,
  standIn: (value) => Object.create(Object.getPrototypeOf(value), { state: { value: value.state } }),
};
export const notes: Notes = {
  package: "pictures",
  types: {
    Image: { ...free, is: (value) => value.constructor?.name === "Image", plain: true },
    Device: { ...free, is: (value) => value.constructor?.name === "Device" },
  },
  members: { "Image.pixels": { result: "view" } },
};

/** A project with the library that prints its handles' lives. */
export function makeProject(files, options = {}): string {
  const compilerOptions = { strict: true, module: "nodenext", lib: ["esnext", "dom"], types: ["node"], ...options };
  const base = { "package.json": { type: "module" }, "tsconfig.json": { compilerOptions } };
  const folder = makeFolder({ ...base, ...files }, ["@types/node"]);
  symlinkSync(root, join(folder, "node_modules/tsarc"), "junction");
  cpSync(join(import.meta.dirname, "../fixtures/library"), join(folder, "node_modules/pictures"), { recursive: true });
  return folder;
}

const PRELUDE = 'import { Device, Image, blend } from "pictures"; import { log, see, tick } from "../support.js"; ';

const SUPPORT = `import type { Device, Image } from "pictures";
  export const log = (...values: (string | number | boolean | null | undefined)[]) => console.log(...values);
  export const see = (...handles: (Image | Device | undefined)[]) => log(handles.map((each) => each?.name).join(" "));
  export const tick = () => new Promise<void>((resolve) => setTimeout(resolve, 2));`;

export function readPage(path: string) {
  const [head, ...sections] = readFileSync(path, "utf8").split(/^## /m);
  const options = JSON.parse(/```json\n(.*?)```/s.exec(head)?.[1] ?? "{}");
  const cases = sections.map((text, index) => {
    const files = [...text.matchAll(/^```\w+(?: file=(\S+))?( uncompiled)?\n(.*?)^```/gms)].map(
      ([, name = "main.ts", uncompiled, code]) => {
        const wrapped = name === "main.ts" && !/\bfunction main\b/.test(code);
        const [, imports, body] = /^((?:import .*\n)*)([^]*)/.exec(code)!;
        const source = wrapped ? `${imports}export async function main() { ${body}}` : code;
        const bare = /node_modules|\.(d\.ts|c[jt]s)$/.test(name) || code.startsWith("// @tsarc manual");
        return { name, uncompiled: uncompiled !== undefined, source: bare ? source : PRELUDE + source };
      },
    );
    return {
      id: `case-${index}`,
      title: text.slice(0, text.indexOf("\n")),
      files,
      kept: /^Kept:( .*)\./m.exec(text)?.[1] ?? "",
      collected: /^Collected\./m.test(text),
      needs: /^Needs `(.*?)`/m.exec(text)?.[1] ?? "true",
    };
  });
  return { options, cases };
}

const RUNNER = `
  const pause = () => new Promise((resolve) => setTimeout(resolve, 3));
  process.on("uncaughtException", (error) => console.log("uncaught:", error?.message));
  process.on("unhandledRejection", (error) => console.log("unhandled:", error?.message));
  for (const { path, collected, needs } of JSON.parse(process.argv[2])) {
    const { promise, resolve } = ((resolve) => ({ promise: new Promise((r) => (resolve = r)), resolve }))();
    process.once("beforeExit", () => resolve("never finished"));
    const fail = (error) => console.log("uncaught:", error?.message);
    if (!eval(needs)) console.log("skipped");
    else if (await Promise.race([promise, import(path).then(({ main }) => main()).then(() => {}, fail)])) fail(Error("hung"));
    process.removeAllListeners("beforeExit");
    await pause();
    for (let turn = 0; collected && turn < 5; turn++) gc(), await pause();
    console.log("\\f");
  }`;

/** What is wrong with a compiled program's trace, given that of its source. */
function faultsIn(trace: string, expected: string, kept: string, optimised: boolean): string[] {
  const own = (text) => text.replaceAll(/^- .*\n/gm, "");
  const faults = own(trace) === own(expected) ? [] : [`printed\n${trace}instead of\n${expected}`];
  if (/^uncaught:/m.test(expected)) faults.push(`the source fails:\n${expected}`);
  const live: string[] = [];
  // Only the optimiser releases a value before the end of its scope.
  const lines = trace.split("\n").filter((line) => optimised || !line.startsWith("alive:"));
  for (const line of [...lines, `alive:${kept}`]) {
    if (line.startsWith("+ ")) live.push(line.slice(2));
    else if (line.startsWith("- ") && live.includes(line.slice(2))) live.splice(live.indexOf(line.slice(2)), 1);
    else if (line.startsWith("alive:") && ["alive:", ...live].join(" ") !== line)
      faults.push(`found ${live.join(" ") || "none"} at "${line}"`);
  }
  return faults;
}

export const modes = ["optimised", "not optimised"];

/**
 * Compiles the cases as one project and runs them. For each mode it gives the faults of each case, or `undefined` if
 * that was skipped.
 */
export async function judge({ options, cases }, shared?: SharedTypeScript) {
  const files = cases.flatMap(({ id, files }) => files.map((file) => ({ ...file, id, name: `${id}/${file.name}` })));
  files.push({ name: "support.ts", source: SUPPORT });
  const sources = Object.fromEntries(files.map(({ name, source }) => [name, source]));
  const folder = makeProject({ ...sources, "runner.js": RUNNER }, options);
  const seen = files.filter(({ name, uncompiled }) => !uncompiled && !name.endsWith(".d.ts"));
  const project = new Project({ files: seen.map(({ name }) => join(folder, name)), notes: [notes], shared });
  const messages = project.diagnostics();
  for (const variant of [...modes, "plain"]) {
    project.setOptimise(variant === "optimised");
    for (const file of files.filter(({ name }) => !name.endsWith(".d.ts"))) {
      const isCompiled = variant !== "plain" && seen.includes(file);
      const stripped = transformSync(isCompiled ? project.compile(join(folder, file.name)).code : file.source, {
        loader: file.name.endsWith("x") ? "tsx" : "ts",
        format: /\.c[jt]s$/.test(file.name) ? "cjs" : undefined,
        target: "node20",
        sourcefile: file.name,
        tsconfigRaw: { compilerOptions: { useDefineForClassFields: true, ...options } },
      });
      write(folder, { [`${variant}/${file.name.replace(/tsx?$/, "js")}`]: stripped.code });
    }
  }
  project.close();

  const messagesOf = ({ id }) => messages.filter(({ file }) => relative(folder, file).split(/[\\/]/)[0] === id);
  const accepted = cases.filter((each) => messagesOf(each).length === 0);
  const run = async (variant) => {
    const list = accepted.map(({ id, collected, needs }) => ({ path: `./${variant}/${id}/main.js`, collected, needs }));
    const { stdout } = await node(["--expose-gc", "runner.js", JSON.stringify(list)], { cwd: folder });
    return stdout.split("\f\n");
  };
  const [expected, ...traces] = await Promise.all(["plain", ...modes].map(run));
  const faultsOf = (each, trace, mode) => {
    const index = accepted.indexOf(each);
    if (index < 0)
      return messagesOf(each).map(({ code, line, column, message }) => `${line}:${column} ${code}: ${message}`);
    return trace[index] === "skipped\n"
      ? undefined
      : faultsIn(trace[index], expected[index], each.kept, mode === "optimised");
  };
  const faults = modes.map((mode, index) => [mode, cases.map((each) => faultsOf(each, traces[index], mode))]);
  return { folder, faults: Object.fromEntries(faults) };
}
