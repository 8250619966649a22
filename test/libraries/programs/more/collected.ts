// A database or a session that uncompiled code was given is freed once that code has dropped it, unless it freed it.
import assert from "node:assert/strict";
import * as ort from "onnxruntime-web";
import initSqlJs from "sql.js";
import { elementwise } from "../../../corpus/libraries/support/onnx-models.mjs";
import { collect } from "../../../corpus/probes/collector.mjs";
import { runAll } from "./cases.ts";
import { foreign } from "./foreign.mjs";
import { frees } from "./free-counts.mjs";

const SQL = await initSqlJs();
const made = { databases: 0, sessions: 0 };
const live = () => made.databases + made.sessions - frees.databases - frees.sessions;

const giveDatabase = () => (made.databases++, foreign.keep(new SQL.Database()));
const giveSession = async () => (
  made.sessions++,
  foreign.keep(await ort.InferenceSession.create(elementwise("Add", [1])))
);

async function dropIt() {
  await collect();
  assert.equal(live(), 1);
  foreign.keep(undefined);
  await collect();
}

async function freeIt(method: string) {
  await foreign.call(method);
  foreign.keep(undefined);
  await collect();
}

const droppedDatabase = () => (giveDatabase(), dropIt());
const droppedSession = () => giveSession().then(dropIt);
const closedDatabase = () => (giveDatabase(), freeIt("close"));
const releasedSession = () => giveSession().then(() => freeIt("release"));

await runAll(live, [droppedDatabase, droppedSession, closedDatabase, releasedSession]);
