/* oxlint-disable typescript/no-explicit-any -- Uncompiled code can keep anything. */
export const foreign: {
  keep(value: unknown): void;
  kept(): any;
  construct(Class: unknown): void;
  call(method: string): unknown;
  freeYogaTree(): void;
  keepSiblings(): void;
};
