/* oxlint-disable typescript/no-explicit-any -- Uncompiled code can keep anything. */
export const foreign: {
  keep(value: unknown): void;
  kept(): any;
  call(method: string): unknown;
  freeYogaTree(): void;
  keepSiblings(): void;
};
