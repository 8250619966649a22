export function lendArray(use: (x: never) => void, values?: number): number;
