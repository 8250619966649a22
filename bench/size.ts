// The runtime's share of a production bundle.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { compile, nameOf, programsIn } from "./build.ts";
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

/** The smallest, the median and the largest of the corpus's programs. */
export function sizeRows(): Row[] {
  const whole = bundled("*");
  const sizes = ["speed", "programs"]
    .flatMap((folder) => programsIn(`test/corpus/${folder}`))
    .map((program): Row => {
      const code = [...compile(join(root, program)).values()].join();
      const used = new Set([...code.matchAll(/\$arc\.(\w+)/g)].map((match) => match[1]));
      const name = `Runtime and notes, minified and gzipped: what ${nameOf(program)} uses`;
      return { name, against: "all of it", ours: bundled(`{ ${[...used].join()} }`), theirs: whole, unit: "KB" };
    })
    .toSorted((a, b) => a.ours - b.ours);
  return [sizes[0], sizes[sizes.length >> 1], sizes.at(-1)!];
}
