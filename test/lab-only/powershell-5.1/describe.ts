/** Has PowerShell parse scripts and read the reference assemblies. The judging is done elsewhere. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { POWERSHELL } from '../../harness/lab/image.js';
import { installReferenceAssemblies, withInstallLock } from '../../harness/lab/install.js';
import type { Wine } from '../../harness/lab/wine.js';
import { Framework } from './framework.js';
import { LOADED_ASSEMBLIES, OTHER_ASSEMBLIES } from './built-ins.js';
import type { Script } from './tree.js';

const FOLDER = 'C:\\compatibility';
const PROGRAM = ['describe.ps1', 'ReferenceApi.cs', 'ScriptTree.cs'];

/** `sources` holds each script's text by its name. */
export async function describeScripts(wine: Wine, sources: Map<string, string>) {
  const put = (name: string, content: string | Buffer) =>
    wine.writeFile(`${FOLDER}\\${name}`, content);
  const get = async (name: string) =>
    JSON.parse(await readFile(wine.path(`${FOLDER}\\${name}`), 'utf8'));

  const assemblies = await withInstallLock(installReferenceAssemblies);
  for (const name of [...LOADED_ASSEMBLIES, ...OTHER_ASSEMBLIES]) {
    await put(`api\\${name}.dll`, await readFile(join(assemblies, `${name}.dll`)));
  }
  for (const name of PROGRAM) await put(name, await readFile(new URL(name, import.meta.url)));
  for (const [index, text] of [...sources.values()].entries()) await put(`sources\\${index}`, text);

  await wine.run([POWERSHELL, '-NoProfile', '-NonInteractive', '-File', `${FOLDER}\\describe.ps1`]);

  const scripts = new Map<string, Script>();
  for (const [index, name] of [...sources.keys()].entries()) {
    scripts.set(name, { name, ...(await get(`sources\\${index}.json`)) });
  }
  return { framework: new Framework(await get('api.json')), scripts };
}
