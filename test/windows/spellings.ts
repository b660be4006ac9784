/** The texts that betray an ASCII secret in a log: itself, and its base64 at each alignment. */
export function spellingsOf(secret: string): string[] {
  const encoded = (['utf8', 'utf16le'] as const).flatMap((encoding) =>
    [0, 1, 2].map((skipped) => {
      const bytes = Buffer.from(secret, encoding).subarray(skipped);
      // Only whole groups of three bytes are spelled the same whatever stands around them.
      return bytes.subarray(0, bytes.length - (bytes.length % 3)).toString('base64');
    }),
  );
  return [secret, ...encoded];
}
