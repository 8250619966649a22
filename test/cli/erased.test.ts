// A program with every type erased frees the same objects, so it prints what its typed original does.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { describe, test } from "vitest";
import { corpus } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";
import { Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox();
cpSync(join(corpus, "probes"), sandbox.path("probes"), { recursive: true });
// The probes stay uncompiled, and say nothing about what they export.
for (const file of readdirSync(sandbox.path("probes")).filter((name) => name.endsWith(".d.mts"))) {
  const names = [
    ...readFileSync(sandbox.path(`probes/${file}`), "utf8").matchAll(
      /^export (?:declare )?(?:const|function|class) (\w+)/gm,
    ),
  ];
  writeFileSync(
    sandbox.path(`probes/${file}`),
    [...new Set(names.map(([, name]) => `export const ${name}: any;\n`))].join(""),
  );
}

describe.concurrent.for(["programs", "language"])("%s", (folder) => {
  const files = readdirSync(join(corpus, folder));
  for (const file of files.filter((name) => name.endsWith(".ts"))) {
    const source = readFileSync(join(corpus, folder, file), "utf8");
    const { code } = transformSync(source, { loader: "ts", target: "esnext" });
    const manual = source.startsWith("// @tsarc manual") ? "// @tsarc manual\n" : "";
    sandbox.write(
      `${folder}/${file.replace(/ts$/, "js")}`,
      manual + code.replaceAll(/(from "\.[^"]*)\.ts"/g, '$1.js"'),
    );
  }

  test.for(files.flatMap((file) => /^(.*)\.out$/.exec(file)?.[1] ?? []))("%s", async (program, { expect }) => {
    const { status, stdout, stderr } = await runProgram(`${program}.js`, { cwd: sandbox.path(folder) });
    expect({ status, stdout }, stderr).toEqual({
      status: 0,
      stdout: readFileSync(join(corpus, folder, `${program}.out`), "utf8"),
    });
  });
});
