// Platform callbacks give up their captures when they have run or are removed. The JavaScript collector plays no part.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { corpus, makeFolder, tsarc } from "../support/index.ts";
import { thing } from "../support/samples.ts";

/** Each body has `thing` and `use`, and its lines are what it prints before the next case starts. */
const cases: Record<string, [body: string, ...lines: string[]]> = {
  "a file call": [`await new Promise((done) => fs.stat(".", () => done(use())));`, "used"],
  "a file call that fails": [`await new Promise((done) => readFile("none", "utf8", () => done(use())));`, "used"],
  "a file call that throws": [`try { fs.stat(null as never, use); } catch { console.log("threw"); }`, "threw"],
  "a call that nothing waits for": [
    `gzip("text", () => finished.emit("done", use())); return once(finished, "done");`,
    "used",
  ],
  "AsyncLocalStorage.run": [
    `console.log(storage.run(1, () => thing).name !== "", storage.run(2, use));`,
    "used",
    "true 2",
  ],
  "an async AsyncLocalStorage.run": [
    `void storage.run(3, async () => { await null; console.log(use()); });`,
    "used",
    "3",
  ],
  once: [`emitter.once("x", use); setImmediate(() => emitter.emit("x"));`, "used"],
  "an abort listener": [`first.signal.addEventListener("abort", use); setImmediate(() => first.abort());`, "used"],
  "a handler that is taken away": [`port.onmessageerror = use; port.onmessageerror = null;`],
  "a handler that removes itself": [
    `second.signal.onabort = () => { second.signal.onabort = null; use(); }; setImmediate(() => second.abort());`,
    "used",
  ],
  "using on a timer": [`using timer = setInterval(use, 1e6); using immediate = setImmediate(use);`],
};

let printed: string[];
beforeAll(async () => {
  const runs = Object.values(cases).map(
    ([body]) => `await (async () => {
      const thing = new Thing("it");
      const use = () => (console.log(thing.name && "used"), storage.getStore());
      ${body}
    })();
    await nextTask(); await nextTask(); console.log("---");`,
  );
  const main = `import fs, { readFile } from "node:fs"; import { gzip } from "node:zlib";
    import { AsyncLocalStorage } from "node:async_hooks"; import { EventEmitter, once } from "node:events";
    import { setImmediate as nextTask } from "node:timers/promises"; import { Thing } from "./thing.ts";
    const storage = new AsyncLocalStorage<number>(), emitter = new EventEmitter(), finished = new EventEmitter();
    const first = new AbortController(), second = new AbortController(), port = new MessageChannel().port1;
    ${runs.join("\n")}
    port.close();`;
  const cwd = makeFolder({ "package.json": { type: "module" }, "thing.ts": thing, "main.ts": main }, ["@types/node"]);
  const { status, stdout, stderr } = await tsarc(["run", "main.ts"], { cwd });
  expect(status, stderr).toBe(0);
  printed = stdout.split("---\n");
});

test.for(Object.entries(cases).map((entry, index) => ({ name: entry[0], lines: entry[1].slice(1), index })))(
  "$name",
  ({ lines, index }) => expect(printed[index]).toBe([...lines, "freed it\n"].join("\n")),
);

test("a file call fills a view of a matrix that nothing else keeps, and then lets it go", async () => {
  const probe = pathToFileURL(join(corpus, "probes/opencv.mjs")).href;
  const main = `import fs from "node:fs"; import { setImmediate } from "node:timers/promises"; import { cv, live } from "${probe}";
    await new Promise((done) => {
      fs.read(fs.openSync("bytes"), new cv.Mat(1, 3, cv.CV_8U).data, 0, 3, 0, (_error, _length, view) => {
        done(console.log(view.join(), live()));
      });
    });
    await setImmediate();
    console.log(live());`;
  const files = {
    "package.json": { type: "module", dependencies: { "@techstark/opencv-js": "*" } },
    bytes: "abc",
    "main.js": main,
  };
  const cwd = makeFolder(files, ["@types/node", "@techstark/opencv-js"]);
  expect(await tsarc(["run", "main.js"], { cwd })).toEqual({ status: 0, stdout: "97,98,99 1\n0\n", stderr: "" });
});
