import { defineNotes, type Handle, type MemberNote, type Notes } from "../define.ts";
import { after, copyOf } from "./stand-ins.ts";

/** These calls change its fields. In older versions, `export` closes the database and opens it again. */
function databaseStandIn(database: Handle): Handle {
  const standIn = copyOf(database, Object.keys(database));
  after(database, ["close", "export", "updateHook"], () => Object.assign(standIn, database));
  return standIn;
}

/** SQLite calls these functions until the database is closed. */
const registers: MemberNote = { rest: "keptByReceiver" };

export const sqlJs: Notes = defineNotes({
  package: "sql.js",
  versions: ">=1.8.0 <1.18.0",
  globals: ["initSqlJs", "SQL"],
  root: (value) => typeof value.Database === "function" && typeof value._sqlite3_open === "function",
  types: {
    Database: {
      is: (value) => typeof value.getRowsModified === "function" && typeof value.filename === "string",
      free: (value) => value.close(),
      freed: (value) => value.db === null,
      frees: ["close"],
      // Asking for its size would run SQL in it. This is what an open one costs before it has any rows.
      bytes: () => 64 * 1024,
      standIn: databaseStandIn,
    },
    Statement: {
      is: (value) => typeof value.getAsObject === "function" && typeof value.db?.filename === "string",
      free: (value) => value.free(),
      // Closing a database frees its statements.
      freed: (value) => value.db.db === null,
      frees: ["free"],
      bytes: () => 2048,
      owner: (value) => value.db,
    },
    StatementIterator: {
      is: (value) => typeof value.getRemainingSQL === "function" && typeof value.db?.filename === "string",
      owner: (value) => value.db,
    },
  },
  uncounted: ["SqlJsStatic"],
  members: {
    "Database.each": { rest: { keep: "borrowed", callback: { result: "latest" } }, result: "borrowed" },
    "Database.create_*": registers,
    "Database.updateHook": { holds: "hook" },
    "StatementIterator.[iterator]": { result: "borrowed" },
    // The iterator frees each statement at its next step.
    "StatementIterator.next": { result: "dependent" },
  },
});
