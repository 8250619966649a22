// What the commands' output has in common.
export const exitCodes = { clean: 0, errors: 1, misuse: 2 } as const;

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && stream.hasColors();
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
