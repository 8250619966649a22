// Single functions of any length, in the shapes that would show a pass to be quadratic or too deeply recursive.
const repeat = (count: number, line: (index: number) => string): string =>
  Array.from({ length: Math.floor(count) }, (_, index) => line(index)).join("\n");

/** From a number of lines to a function body, in which `x` is a tensor and `n` a number. */
export const SHAPES: Record<string, (lines: number) => string> = {
  "a chain of locals": (lines) =>
    `const v0 = x.neg();\n${repeat(lines, (i) => `const v${i + 1} = v${i}.abs();`)}\nreturn v${lines};`,
  "many live variables": (lines) =>
    `${repeat(lines / 2, (i) => `const v${i} = x.neg();`)}\n${repeat(lines / 2, (i) => `use(v${i});`)}\nreturn x;`,
  "many closures": (lines) =>
    `${repeat(lines / 2, (i) => `const v${i} = x.neg();\nconst f${i} = () => v${i}.abs(); use(f${i}());`)}\nreturn x;`,
  branches: (lines) =>
    `${repeat(lines / 4, (i) => `const v${i} = x.neg();\nif (n === ${i})\nreturn v${i};\nelse use(n > 1 ? v${i} : x.abs());`)}\nreturn x;`,
  "try blocks": (lines) =>
    repeat(
      lines / 4,
      (i) => `const v${i} = x.neg();\ntry { use(v${i}.abs()); }\ncatch { use(v${i}); }\nfinally { use(x); }`,
    ) + "\nreturn x;",
  "one sum": (lines) => `return x.mul(n\n${repeat(lines, () => "+ x.neg().size")});`,
  "one method chain": (lines) => `return x\n${repeat(lines, () => ".neg()")};`,
};

export function longFunction(shape: string, lines: number): string {
  return `import type { Tensor } from "@tensorflow/tfjs";
function use(x: Tensor): void { x.print(); }
export function long(x: Tensor, n: number): Tensor {
${SHAPES[shape](lines)}
}
`;
}
