import { staysFlat } from "../cases.ts";
import assert from "node:assert/strict";
import initSqlJs from "sql.js";
import type { Database } from "sql.js";
import { live } from "../../../corpus/libraries/support/sqljs.mjs";
import { nextTask, runAll } from "./cases.ts";
import { foreign } from "./foreign.mjs";

const SQL = await initSqlJs();

function numbers(count: number): Database {
  const database = new SQL.Database().run("create table numbers (n)");
  for (let n = 1; n <= count; n++) database.prepare("insert into numbers values (?)").run([n]);
  return database;
}

function statementKeepsItsDatabase() {
  const total = numbers(4).prepare("select sum(n) from numbers");
  assert.equal(live(), 2);
  assert.deepEqual(total.get([]), [10]);
}

function iteratorKeepsItsDatabase() {
  const seen = [];
  for (const statement of numbers(3).iterateStatements("select count(*) from numbers; select max(n) + 1 from numbers"))
    seen.push(statement.get([])[0]);
  assert.deepEqual(seen, [3, 4]);
}

async function functionKeepsWhatItCaptures() {
  function withLookup() {
    const other = numbers(5).prepare("select count(*) from numbers where n > ?");
    return numbers(2).create_function("above", (n: number) => other.get([n])[0]);
  }
  const database = withLookup();
  await nextTask();
  assert.deepEqual(database.exec("select above(n) from numbers")[0].values, [[4], [3]]);
}

function exportOutlivesItsDatabase() {
  const bytes = numbers(2).export();
  assert.equal(live(), 0);
  const rows: unknown[] = [];
  new SQL.Database(bytes).each(
    "select n from numbers",
    (row) => rows.push(row.n),
    () => rows.push("end"),
  );
  assert.deepEqual(rows, [1, 2, "end"]);
}

function othersDatabaseStaysOpen() {
  foreign.construct(SQL.Database);
  const lent = (): Database => foreign.kept();
  lent().run("create table numbers (n)").run("insert into numbers values (7)");
  assert.deepEqual(lent().prepare("select n from numbers").get([]), [7]);
  assert.equal(live(), 1);
  foreign.call("close");
}

function freesLeftIn() {
  const database = numbers(1);
  const [freed, forgotten] = [database.prepare("select 1"), database.prepare("select 2")];
  freed.free();
  assert.equal(live(), 2);
  database.close();
  assert.throws(() => forgotten.step(), /Statement closed/);
}

function queries() {
  const database = numbers(3);
  staysFlat(live, (index) => {
    assert.deepEqual(database.prepare("select sum(n) + ? from numbers").get([index]), [6 + index]);
    if (index % 20 === 0) numbers(1);
  });
}

await runAll(live, [
  statementKeepsItsDatabase,
  iteratorKeepsItsDatabase,
  functionKeepsWhatItCaptures,
  exportOutlivesItsDatabase,
  othersDatabaseStaysOpen,
  freesLeftIn,
  queries,
]);
