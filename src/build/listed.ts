import { API } from "typescript/sync";
import type { ProjectOptions } from "../compiler/api.ts";
import { readTsconfigs } from "../compiler/types/tsconfig.ts";
import { sourceName } from "../file-names.ts";

/** The tsconfig for `entries`, and the source files that it and its references list. Any of them can make a type counted. */
export function listedFiles(
  options: ProjectOptions,
  cwd: string,
  entries: string[],
): { tsconfig?: string; files: string[] } {
  const api = new API({ cwd });
  try {
    const configs = readTsconfigs(api, options, cwd, entries);
    const files = configs.flatMap((config) => config.fileNames).filter((file) => sourceName.test(file));
    return { tsconfig: configs[0]?.path, files };
  } finally {
    api.close();
  }
}
