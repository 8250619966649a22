// Single functions of any length, in the shapes that would show a pass to be quadratic or too deeply recursive.
const repeat = (count: number, line: (index: number) => string): string =>
  Array.from({ length: Math.floor(count) }, (_, index) => line(index)).join("\n");

/**
 * From a number of lines to a function body. Tensors and conditions come from calls: TypeScript itself walks back from
 * each use of a variable to its declaration, and gives up after 2,000 branches.
 */
export const SHAPES: Record<string, (lines: number) => string> = {
  "a chain of locals": (lines) =>
    `const v0 = make();\n${repeat(lines, (i) => `const v${i + 1} = v${i}.abs();`)}\nreturn v${lines};`,
  "many live variables": (lines) =>
    `${repeat(lines / 2, (i) => `const v${i} = make();`)}\n${repeat(lines / 2, (i) => `void v${i}.print();`)}\nreturn make();`,
  "many closures": (lines) =>
    `${repeat(lines / 2, (i) => `const v${i} = make();\nconst f${i} = () => v${i}.abs(); use(f${i}());`)}\nreturn make();`,
  branches: (lines) =>
    `${repeat(lines / 4, (i) => `const v${i} = make();\nif (pick())\nreturn v${i};\nelse use(pick() ? v${i} : make());`)}\nreturn make();`,
  "try blocks": (lines) =>
    `${repeat(lines / 4, (i) => `const v${i} = make();\ntry { use(v${i}.abs()); }\ncatch { use(v${i}); }\nfinally { use(make()); }`)}\nreturn make();`,
  "one sum": (lines) => `return make().mul(0\n${repeat(lines, () => "+ make().size")});`,
  "one method chain": (lines) => `return make()\n${repeat(lines, () => ".neg()")};`,
};

export function longFunction(shape: string, lines: number): string {
  return `import { scalar, type Tensor } from "@tensorflow/tfjs";
function make(): Tensor { return scalar(1); }
function use(x: Tensor): void { x.print(); }
function pick(): boolean { return Math.random() < 0.5; }
export function long(): Tensor {
${SHAPES[shape](lines)}
}
`;
}
