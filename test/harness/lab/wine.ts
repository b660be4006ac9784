import { existsSync, readdirSync } from 'node:fs';
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { WINE, WINE_SERVER } from './install.js';
import { attempt, run, startServer, type Outcome, type Server } from './processes.js';

/** Shared with the original by hard links: a file in these may be replaced, but never edited. */
const LINKED = ['windows', 'Program Files'];
const COPIED = [
  'drive_c',
  'dosdevices/c:',
  'system.reg',
  'user.reg',
  'userdef.reg',
  '.update-timestamp',
];

/** One Wine prefix: a machine's disk, registry and processes. */
export class Wine {
  /** All that Windows processes get from outside, since Unix variables leak into them. */
  readonly env: Record<string, string>;
  #server?: Server;

  constructor(readonly prefix: string) {
    this.env = {
      HOME: prefix,
      TMPDIR: prefix,
      LANG: 'C.UTF-8',
      // Windows PowerShell writes no colour codes.
      NO_COLOR: '1',
      WINEPREFIX: prefix,
      WINESERVER: WINE_SERVER,
      WINEDEBUG: '-all',
      WINEDLLOVERRIDES: 'powershell.exe,shutdown.exe=n;winemenubuilder.exe=',
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
      DOTNET_EnableWriteXorExecute: process.env.DOTNET_EnableWriteXorExecute ?? '1',
    };
  }

  async cloneFrom(original: string): Promise<void> {
    await rm(this.prefix, { recursive: true, force: true, maxRetries: 3 });
    await mkdir(this.path('C:'), { recursive: true });
    const linked = LINKED.map((name) => join(original, 'drive_c', name));
    await run('cp', ['--archive', '--link', ...linked, this.path('C:')]);
    for (const name of COPIED) {
      await cp(join(original, name), join(this.prefix, name), {
        recursive: true,
        verbatimSymlinks: true,
        filter: (source) => !linked.includes(source),
      });
    }
  }

  /** Starts the Wine server on behalf of the fleet in `dir`. The first command boots Windows. */
  async powerOn(dir: string, name: string): Promise<void> {
    this.#server = startServer(dir, name, [WINE_SERVER, '--foreground', '--persistent'], this.env);
    // A command that came earlier would start a second server, which the fleet does not know.
    const socket = `/proc/${this.#server.pid}/cwd/socket`;
    await this.#server.until(() => existsSync(socket));
  }

  async powerOff(): Promise<void> {
    await this.#server?.stop('SIGINT');
  }

  run(args: string[], env: Record<string, string> = {}): Promise<string> {
    return run(WINE, args, { env: { ...this.env, ...env }, cwd: this.prefix });
  }

  attempt(args: string[], env: Record<string, string> = {}): Promise<Outcome> {
    return attempt(WINE, args, { env: { ...this.env, ...env }, cwd: this.prefix });
  }

  /** Where a Windows path lies on this machine, whatever its letter case. */
  path(windowsPath: string): string {
    const [drive, ...names] = windowsPath.split(/[\\/]+/);
    if (drive.toUpperCase() !== 'C:' || names.includes('..')) {
      throw new Error(`${windowsPath} is not a plain path on drive C:`);
    }
    return names.reduce(
      (folder, name) => {
        const present = existsSync(folder) ? readdirSync(folder) : [];
        return join(folder, present.find((it) => it.toLowerCase() === name.toLowerCase()) ?? name);
      },
      join(this.prefix, 'drive_c'),
    );
  }

  async readFile(windowsPath: string): Promise<Buffer | null> {
    return readFile(this.path(windowsPath)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return null;
      throw error;
    });
  }

  /** Null deletes. */
  async writeFile(windowsPath: string, content: string | Buffer | null): Promise<void> {
    const path = this.path(windowsPath);
    await rm(path, { force: true });
    if (content === null) return;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }
}
