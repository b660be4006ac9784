import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { wproxy, wproxyJson } from '../../harness/support/cli.js';
import { expectExit } from '../../harness/support/scenes.js';

const ESCAPE = '\u001B[';

describe('the command line', () => {
  const folder = { dir: '' };

  before(async () => {
    folder.dir = await mkdtemp(join(tmpdir(), 'wproxy-cli-'));
    for (const name of ['inventory', 'from-env', 'from-flag']) {
      const lines = [
        'cluster: none',
        'proxy: { source: none }',
        'ssh: { user: admin, config: none }',
        `hosts: [{ name: ${name}, address: 127.0.0.1 }]`,
      ];
      await writeFile(join(folder.dir, `${name}.yaml`), lines.join('\n'));
    }
  });

  after(() => rm(folder.dir, { recursive: true }));

  describe('finds the inventory', () => {
    const cases = [
      ['in the current folder', [], undefined, 'inventory'],
      ['there too when WPROXY_INVENTORY is empty', [], '', 'inventory'],
      ['by WPROXY_INVENTORY', [], 'from-env.yaml', 'from-env'],
      ['by -i first', ['-i', 'from-flag.yaml'], 'from-env.yaml', 'from-flag'],
    ] as const;
    for (const [how, args, WPROXY_INVENTORY, host] of cases) {
      it(how, async () => {
        const config = await wproxyJson(folder, ['config', ...args], { WPROXY_INVENTORY });
        expectExit(config, 0);
        expect(config.json.hosts.map(({ name }) => name)).to.deep.equal([host]);
      });
    }
  });

  describe('answers bad input with one JSON document', () => {
    const cases = [
      [['config', '--limt', 'a'], 'usage', '--limit'],
      [['snyc'], 'usage', 'sync'],
      [['config', '--parallel', '0'], 'usage', '1 or more'],
      [['config', 'win-1'], 'usage', 'too many arguments'],
      [[], 'usage', 'command'],
      [['halt', '--limit', 'inventory'], 'usage', '--limit'],
      [['resume', '--limit', 'inventory'], 'usage', '--limit'],
      [['status', '--limit', 'inventory'], 'usage', '--limit'],
      [['history', '--limit', 'inventory'], 'usage', '--limit'],
      [['config', '--limit', 'nobody'], 'limit-no-match', 'nobody'],
      [['config', '-i', 'missing.yaml'], 'file-missing', 'missing.yaml'],
    ] as const;
    for (const [args, code, cause] of cases) {
      it(['wproxy', ...args].join(' '), async () => {
        const run = await wproxyJson(folder, [...args]);
        expectExit(run, 1);
        expect(run.json).to.deep.include({ schemaVersion: 1, result: 'failed', hosts: [] });
        expect(run.json.error).to.include({ code }).and.to.have.property('hint');
        expect(run.json.error?.message).to.include(cause);
      });
    }

    it('also when -o is joined to other flags', async () => {
      const { stdout } = await wproxy(folder, ['config', '--limt', '-qo', 'json']);
      expect(JSON.parse(stdout).error.code).to.equal('usage');
    });
  });

  it('has examples in its help, and in that of each command', async () => {
    const help = await wproxy(folder, ['--help']);
    expectExit(help, 0);
    expect(help.stdout).to.match(/Examples:\n {2}wproxy /);
    const commands =
      /^Commands:\n(.*?)\n\n/ms.exec(help.stdout)?.[1].match(/(?<=^ {2})\w+/gm) ?? [];
    expect(commands).to.include.members(['sync', 'rollback']);
    for (const command of commands.filter((name) => name !== 'help')) {
      const { stdout } = await wproxy(folder, [command, '--help']);
      expect(stdout).to.include(`Examples:\n  wproxy ${command}`);
    }
  });

  it('puts an error on stderr when the output is text, even with --quiet', async () => {
    const run = await wproxy(folder, ['config', '--quiet', '-i', 'missing.yaml']);
    expect(run).to.include({ code: 1, stdout: '' });
    expect(run.stderr)
      .to.include('missing.yaml')
      .and.not.to.match(/\n\s+at /);
  });

  it('colours a pipe only on request, and never with NO_COLOR', async () => {
    const colours = async (env: NodeJS.ProcessEnv) =>
      (await wproxy(folder, ['config'], env)).stdout.includes(ESCAPE);
    expect(await colours({})).to.equal(false);
    expect(await colours({ FORCE_COLOR: '1' })).to.equal(true);
    expect(await colours({ FORCE_COLOR: '1', NO_COLOR: '1' })).to.equal(false);
  });
});
