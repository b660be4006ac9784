import { chmodSync, readFileSync, realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { expect } from 'chai';
import { localHooks } from '../../../src/hooks/hooks.js';
import { loadInventory } from '../../../src/inventory/load.js';
import { type Clock, systemClock } from '../../../src/support/clock.js';
import { GOOD, PASSWORD } from '../../faults/settings.js';
import { waitFor } from '../../harness/fleet/wait.js';
import { MINIMAL, useFolder } from '../inventory/support.js';

const SUBJECT = { host: 'win-1', node: null, revision: '3fa1c09b77d2' };

/** Shows that it lives by listening, which a zombie does not. */
const CHILD = `
  process.on('SIGTERM', () => {});
  const server = require('net').createServer().listen(0, '127.0.0.1', () => {
    require('fs').writeFileSync('port', String(server.address().port));
    process.send('up');
  });`;
const withChild = (then: string) => `
  require('child_process')
    .spawn(process.execPath, ['-e', ${JSON.stringify(CHILD)}], { stdio: [0, 1, 2, 'ipc'] })
    .on('message', () => { ${then} });`;

describe('a hook', function () {
  this.timeout(60_000);
  const { path, write } = useFolder();
  const read = (name: string) => readFileSync(path(name), 'utf8');

  async function hooksFor(command: unknown, { more = '', env = {}, clock = systemClock } = {}) {
    write('inventory.yaml', `${MINIMAL}${more}hooks:\n  afterNode: ${JSON.stringify(command)}\n`);
    const inventoryPath = path('inventory.yaml');
    const { hooks, secrets } = await loadInventory(inventoryPath, { env, sourceNames: ['none'] });
    return localHooks(hooks!, {
      inventoryPath,
      secrets,
      desired: GOOD,
      runId: 'run-7',
      env,
      clock,
    });
  }

  async function run(
    script: string,
    options?: Parameters<typeof hooksFor>[1],
    ...args: (string | number)[]
  ) {
    write('hook.cjs', script);
    const hooks = await hooksFor([process.execPath, 'hook.cjs', ...args], options);
    return hooks.run('afterNode', SUBJECT, new AbortController().signal);
  }

  function expectChildGone() {
    const isRefused = () =>
      new Promise((resolve) => {
        const socket = connect(Number(read('port')), '127.0.0.1');
        socket.on('error', () => resolve(true));
        socket.on('connect', () => resolve(!socket.destroy()));
      });
    return waitFor("the end of the hook's child", isRefused);
  }

  it("runs in the inventory's folder, with its arguments as they are and no password", async () => {
    const kept = { PATH: '/usr/bin:/opt/node@20/bin', HTTP_PROXY: 'http://proxy.example:3128' };
    const secret = {
      SSH_PASSWORD: 'abc',
      TOKEN: 'long-token',
      HEADER: 'Bearer long-token',
      COPY_OF_THE_PROXY_PASSWORD: PASSWORD,
      https_proxy: 'token@proxy.example:3128',
      DATABASE: 'postgres://app:other@db.example',
    };
    const more = 'ssh: {passwordEnv: SSH_PASSWORD}\nenv: {A: {fromEnv: TOKEN}}\n';
    const script = `require('fs').writeFileSync('seen',
      JSON.stringify([process.cwd(), process.argv.slice(2), process.env]))`;
    const options = { more, env: { ...kept, ...secret } };
    expect(await run(script, options, '$HOME; exit 1', '', 7)).to.equal(null);
    expect(JSON.parse(read('seen'))).to.eql([
      realpathSync(path('.')),
      ['$HOME; exit 1', '', '7'],
      {
        ...kept,
        WPROXY_HOOK: 'afterNode',
        WPROXY_HOST: 'win-1',
        WPROXY_NODE: '',
        WPROXY_REVISION: '3fa1c09b77d2',
        WPROXY_RUN: 'run-7',
      },
    ]);
  });

  it('shows only the masked end of a flood, and none of its arguments', async () => {
    const script = `
      process.stdout.write('flood '.repeat(2e6));
      console.log('${PASSWORD} at http://a:other@b.example');
      process.exitCode = 4;`;
    const failure = await run(script, {}, 'argument');
    expect(failure).to.match(/exited with 4: ….* flood \*\*\* at http:\/\/a:\*\*\*@b.example$/);
    expect(failure).to.have.length.below(500).and.not.to.include('argument');
  });

  it('passes although it leaves a child behind, which is ended', async () => {
    expect(await run(withChild('process.exit(0)'))).to.equal(null);
    await expectChildGone();
  });

  it('is asked to end at its deadline, and then killed with its children', async () => {
    const wrote = (name: string) => () =>
      Promise.resolve(name)
        .then(read)
        .catch(() => false);
    const sleep: Clock['sleep'] = async (ms) => {
      await waitFor('the hook', wrote(ms === 600_000 ? 'hanging' : 'asked'), 50_000);
    };
    const script = `const note = (name) => require('fs').writeFileSync(name, 'yes');
      process.on('SIGTERM', () => note('asked'));
      ${withChild("note('hanging')")}`;
    const failure = await run(script, { clock: { ...systemClock, sleep } });
    expect(failure).to.include('did not end within 10m');
    await expectChildGone();
  });

  it('is found missing, with its line, until it is there and executable', async () => {
    const hooks = await hooksFor('./check.sh');
    const problem = () => hooks.check().catch(({ message }: Error) => message);
    const failure = () => hooks.run('afterNode', SUBJECT, new AbortController().signal);
    expect(await problem()).to.match(/inventory.yaml:4: .*check.sh, is missing/);
    expect(await failure()).to.include('cannot be started (ENOENT)');
    write('check.sh', '#!/bin/sh\n');
    expect(await problem()).to.include('not executable');
    chmodSync(path('check.sh'), 0o755);
    expect([await problem(), await failure()]).to.eql([undefined, null]);
  });

  for (const [command, mistake] of [
    ['./check.sh --quick', 'is a command line'],
    [[], 'names no program'],
    [{ run: './check.sh' }, 'cannot be a map'],
  ] as const) {
    it(`is refused if it ${mistake}`, async () => {
      const refusal = await hooksFor(command).catch(({ message }: Error) => message);
      expect(refusal).to.include(`inventory.yaml:4: hooks.afterNode ${mistake}`);
    });
  }
});
