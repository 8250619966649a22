export function lendArray(use: (x: never) => void): number;
