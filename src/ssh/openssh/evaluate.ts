import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { isFile } from '../config-file.js';
import type { HostOptions } from '../config.js';
import { isKeyword, type Directive } from '../directives.js';
import { accountHome, expandHome } from '../tokens.js';
import { hostArguments } from './arguments.js';

const TIMEOUT_MS = 20_000;

/** Asks `ssh -G` what applies to a host. Rejects if there is no ssh, or it cannot tell. */
export async function evaluate(...host: Parameters<typeof hostArguments>): Promise<HostOptions> {
  const limits = { timeout: TIMEOUT_MS, killSignal: 'SIGKILL', windowsHide: true } as const;
  const { stdout } = await promisify(execFile)('ssh', ['-G', ...hostArguments(...host)], limits);
  const directives = stdout.split(/\r?\n/).flatMap(directiveOf);
  const first = new Map(directives.toReversed().map((it) => [it.keyword, it]));
  const [address, user] = [first.get('hostname')?.values[0], first.get('user')?.values[0]];
  if (address === undefined || user === undefined) throw new Error('ssh -G named no host');
  // ssh also lists each default key that does not exist.
  const identityFiles = directives.filter(
    ({ keyword, values: [path] }) =>
      keyword === 'identityfile' &&
      (!path.startsWith('~/.ssh/id_') || isFile(expandHome(path) ?? '')),
  );
  return { address, user, first, identityFiles, undecided: [] };
}

/** ssh prints values without quotes, and `~` as the account's home even if HOME is another. */
function directiveOf(line: string): Directive | [] {
  const [, keyword = '', value = ''] = /^(\w+) (.+)/.exec(line) ?? [];
  if (!isKeyword(keyword)) return [];
  const [first = '', ...more] = keyword.endsWith('knownhostsfile')
    ? value.replaceAll(`${accountHome()}/.ssh/`, '~/.ssh/').split(/ (?=[/~]|\w:|__PROGRAMDATA__)/)
    : [value];
  return { keyword, values: [first, ...more], where: `ssh -G, ${keyword}` };
}
