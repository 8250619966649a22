// Handles that pass through real utility packages.
import { join } from "node:path";
import { corpus } from "../support/index.ts";
import { testPrograms } from "../support/programs.ts";

testPrograms(join(corpus, "packages"));
