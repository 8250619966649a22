import { join, relative } from "node:path";
import { transformSync } from "esbuild";
import type { Diagnostic } from "../../dist/compiler/api.js";
import { Project } from "../../dist/compiler/index.js";
import type { Sandbox } from "./sandbox.ts";

/** Compiles a sandbox as one project, and writes `NAME.js` beside each `NAME.ts`. Returns each file's diagnostics. */
export function compileSandbox(sandbox: Sandbox, optimise = true): Map<string, Diagnostic[]> {
  sandbox.write("tsconfig.json", JSON.stringify({ extends: join(import.meta.dirname, "../corpus/tsconfig.json") }));
  const project = new Project({ tsconfig: sandbox.path("tsconfig.json"), optimise });
  try {
    return new Map(
      project.files.map((file) => {
        const name = relative(sandbox.folder, file);
        const { code, diagnostics } = project.compile(file);
        const stripped = transformSync(code, { loader: "ts", target: "es2022", sourcefile: name }).code;
        sandbox.write(name.replace(/\.ts$/, ".js"), stripped.replaceAll(/(from "\.[^"]*)\.ts"/g, '$1.js"'));
        return [name, diagnostics];
      }),
    );
  } finally {
    project.close();
  }
}
