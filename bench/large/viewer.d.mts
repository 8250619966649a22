export function show(image: object): number;
