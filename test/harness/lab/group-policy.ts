/** The one part of Group Policy that the lab has: PowerShell shutdown scripts. */
import { POWERSHELL, SHELL } from './image.js';
import { readRegistry } from './registry.js';
import type { Wine } from './wine.js';

const STATE_KEY =
  'SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Group Policy\\State\\Machine\\Scripts\\Shutdown';

export interface ShutdownScript {
  readonly path: string;
  readonly parameters: string;
}

/** In the order of their keys, which are `<policy>\<script>`. */
export async function shutdownScripts(wine: Wine): Promise<ShutdownScript[]> {
  return [...(await readRegistry(wine, STATE_KEY))]
    .filter(([key, { Script }]) => /^\d+\\\d+$/.test(key) && /\.ps1$/i.test(String(Script?.data)))
    .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
    .map(([, { Script, Parameters }]) => ({
      path: String(Script.data),
      parameters: String(Parameters?.data ?? ''),
    }));
}

/** As on Windows, a script that fails does not hold up the restart. */
export async function runShutdownScripts(wine: Wine): Promise<void> {
  for (const { path, parameters } of await shutdownScripts(wine)) {
    const command = `${POWERSHELL} -NoProfile -ExecutionPolicy Bypass -File "${path}" ${parameters}`;
    const { code, output } = await wine.attempt([SHELL], { SSH_ORIGINAL_COMMAND: command });
    if (code !== 0 || output) console.log(`Shutdown script ${path} exited with ${code}: ${output}`);
  }
}
