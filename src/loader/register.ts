// `node --import tsarc/register app.ts`
import { realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isMainThread } from "node:worker_threads";
import { isProjectFile } from "../project-files.ts";
import { install, prepareEntry } from "./install.ts";
import { findSource } from "./resolve.ts";
import { Session } from "./session.ts";

const session = new Session();
// Node has made the script's path absolute. After `--eval` there is no script, only arguments.
const script = process.argv.at(1);
const found = isMainThread && script !== undefined && isAbsolute(script) ? findSource(script) : undefined;
const entry = found === undefined ? undefined : realpathSync(found);
prepareEntry(session, entry !== undefined && isProjectFile(entry) ? entry : undefined);
install(session);
