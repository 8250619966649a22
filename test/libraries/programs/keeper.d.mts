export function keepWeight(model: unknown): void;
export function keepLayer(model: unknown): void;
export function keepView(matrix: unknown): void;
export function look(value: unknown): string;
export function readAll(): number[];
