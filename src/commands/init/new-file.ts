import { lstat, open, rm } from 'node:fs/promises';
import { hasCode, WproxyError } from '../../support/errors.js';
import { unwritable } from '../../support/files.js';

/** Fails early, before the cluster is searched. The guard against overwriting is `createFile`. */
export async function refuseExisting(path: string): Promise<void> {
  if (await lstat(path).catch(() => null)) throw exists(path);
}

export async function createFile(path: string, text: string): Promise<void> {
  const file = await open(path, 'wx').catch((error: unknown) => {
    throw hasCode(error, 'EEXIST') ? exists(path) : unwritable(path, error);
  });
  try {
    await file.writeFile(text).finally(() => file.close());
  } catch (error) {
    await rm(path, { force: true }).catch(() => undefined);
    throw unwritable(path, error);
  }
}

function exists(path: string): WproxyError {
  return new WproxyError(
    'inventory-exists',
    `${path} already exists, and init does not overwrite files`,
    'Name another file with -i, or move this one away.',
  );
}
