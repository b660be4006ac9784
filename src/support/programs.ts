import which from 'which';

/**
 * Finds what a command names. A Windows shell also runs batch files, but Node starts only .exe and
 * .com files. Other systems ignore the extensions, so they have no batch files.
 */
export async function lookUpProgram(
  command: string,
  env: NodeJS.ProcessEnv,
): Promise<'program' | 'batch-file' | 'missing'> {
  const find = (pathExt: string): Promise<string | null> =>
    which(command, { nothrow: true, path: env.PATH, pathExt });
  if (await find('.COM;.EXE')) return 'program';
  return (await find('.BAT;.CMD')) ? 'batch-file' : 'missing';
}
