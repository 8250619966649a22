export function live(): number;
