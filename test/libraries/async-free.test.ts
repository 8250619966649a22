import { expect, test } from "vitest";
import { makeFolder, tsarc } from "../support/index.ts";

test("an owner outlasts the asynchronous free of what needs it, and a failed free is not reported", async () => {
  const cwd = makeFolder({
    "node_modules/store/package.json": { name: "store", version: "1.0.0", type: "module", main: "index.js" },
    "node_modules/store/index.d.ts": `export class Store { connect(): Connection } export class Connection { store: Store }`,
    "node_modules/store/index.js": `
      export class Store { connect() { return new Connection(this); } free() { console.log("store freed"); } }
      export class Connection {
        constructor(store) { this.store = store; }
        async close() { await new Promise((done) => setTimeout(done)); console.log("closed"); throw new Error("late"); }
      }`,
    "tsarc.config.ts": `export default { package: "store", types: {
      Store: { is: (value) => "connect" in value, free: (value) => value.free() },
      Connection: { is: (value) => "store" in value, freeAsync: (value) => value.close(), owner: (value) => value.store },
    } };`,
    "main.mts": `import { Store } from "store"; new Store().connect(); console.log("dropped");`,
  });
  expect(await tsarc(["run", "main.mts"], { cwd })).toEqual({
    status: 0,
    stdout: "dropped\nclosed\nstore freed\n",
    stderr: "",
  });
});
