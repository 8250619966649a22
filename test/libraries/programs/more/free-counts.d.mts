export const frees: { databases: number; sessions: number };
