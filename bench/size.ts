// The runtime's share of a production bundle, and what the compiler does to code that touches nothing counted.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { compile } from "./build.ts";
import { programsIn } from "./programs.ts";
import { root, type Row } from "./row.ts";

function bundled(names: string): number {
  const contents = `export ${names} from "./dist/runtime/index.js";`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: root },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  return gzipSync(outputFiles[0].contents, { level: 9 }).length / 1024;
}

export function sizeRows(): Row[] {
  const row = (name: string, ours: number): Row => ({
    name: `Runtime, minified and gzipped: ${name}`,
    against: "limit",
    ours,
    theirs: 5,
    unit: "KB",
    target: "≤ 1",
    met: ours <= 5,
  });
  const files = [...programsIn("test/corpus/speed"), ...programsIn("test/corpus/programs")];
  const sizes = files.map((file) => {
    const used = new Set([...compile(file).matchAll(/\$arc\.(\w+)/g)].map((match) => match[1]));
    return row(`what ${basename(file, ".ts")} uses`, bundled(`{ ${[...used].join()} }`));
  });
  sizes.sort((a, b) => a.ours - b.ours);

  // In these files, the lines that report on a case touch nothing counted.
  const harness = /^function see\(.*?^function report\(.*?^}/ms;
  const language = programsIn("test/corpus/language");
  const same = language.filter((file) =>
    compile(file).includes(harness.exec(readFileSync(join(root, file), "utf8"))![0]),
  );
  const untouched: Row = {
    name: "Uncounted code left as written",
    against: "files",
    ours: same.length,
    theirs: language.length,
    unit: "files",
    target: "1",
    met: same.length === language.length,
  };
  return [sizes[0], sizes[sizes.length >> 1], sizes.at(-1)!, row("all of it", bundled("*")), untouched];
}
