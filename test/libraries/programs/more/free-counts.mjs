// Counts frees without holding any object, so that the collector can take one.
import { env, InferenceSession } from "onnxruntime-web";
import initSqlJs from "sql.js";
import { after } from "../../../corpus/probes/ledger.mjs";

env.wasm.numThreads = 1;
export const frees = { databases: 0, sessions: 0 };
after((await initSqlJs()).Database.prototype, "close", () => frees.databases++);
after(InferenceSession.prototype, "release", () => frees.sessions++);
