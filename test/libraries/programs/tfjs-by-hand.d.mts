export function lendModel(use: (model: never) => void): number;
export function takeModel(make: () => unknown): number;
