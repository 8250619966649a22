// The built-in notes, as a list.
import type { Notes } from "./define.ts";
import * as libraries from "./libraries/index.ts";

export const builtinNotes: Notes[] = Object.values(libraries);
