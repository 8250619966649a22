// Compiles packages in a process of its own, so that one which exhausts the compiler only stays uncompiled.
import { readFileSync, writeFileSync } from "node:fs";
import { tuneForOneRun } from "../../engines.ts";
import { compileSources, type Source } from "./compile.ts";

tuneForOneRun();
const [sources, plainBodies] = JSON.parse(readFileSync(0, "utf8")) as [Source[], boolean];
writeFileSync(3, JSON.stringify(compileSources(sources, plainBodies)));
