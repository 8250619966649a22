// Vitest moves `vi.mock(…)` above a file's imports. A compiled factory needs the runtime, so that has to move too.
import { runtimeImport } from "../host/as-written.ts";
import type { Output } from "../host/strip.ts";

const hoistedCall = /\b(vi|vitest)\s*\.\s*(?:mock|hoisted)\s*\(/;
const preamble = new RegExp(String.raw`${runtimeImport.source}(\s*)(\1\.recognise\([^)]*\))`);

export function withHoistedRuntime(output: Output): Output {
  const vi = hoistedCall.exec(output.code)?.[1];
  if (vi === undefined) return output;
  const hoist = (_: string, name: string, space: string, setUp: string): string =>
    `const ${name} = await ${vi}.hoisted(() => import("tsarc/runtime"));${space}${vi}.hoisted(() => ${setUp})`;
  return { ...output, code: output.code.replace(preamble, hoist) };
}
