// What the output of the commands and of the loader has in common.
export const exitCodes = { clean: 0, errors: 1, misuse: 2 } as const;

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && stream.hasColors();
}
