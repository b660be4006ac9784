import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import type { AuthContext } from 'ssh2';
import { waitFor } from '../harness/fleet/wait.js';
import { startWproxy, wproxy } from '../harness/support/cli.js';
import { HOST_KEY, useSandbox } from '../unit/ssh/fixtures.js';

describe('a stale password on ten hosts', () => {
  const box = useSandbox();
  const env = { NODE_PASSWORD: 'pl4nted-s3cret' };
  let refusals: number;
  let inventory: string;

  beforeEach(async () => {
    refusals = 0;
    const authenticate = (request: AuthContext) => {
      if (request.method === 'password') refusals++;
      request.reject(['password']);
    };
    const servers = await Promise.all(
      Array.from({ length: 10 }, () => box.server({ authenticate })),
    );
    const hosts = servers.map(({ target }) => `127.0.0.1:${target.port}`);
    const ssh = {
      passwordEnv: 'NODE_PASSWORD',
      knownHosts: box.write('hosts', `* ${HOST_KEY.public}`),
    };
    const settings = { cluster: 'none', proxy: { source: 'none' }, ssh, hosts };
    inventory = box.write('inventory.yaml', JSON.stringify(settings));
  });

  for (const command of ['diff', 'sync', 'doctor']) {
    it(`is refused three times in a ${command}`, async () => {
      const { code, stdout } = await wproxy({ dir: box.path('') }, [command, '-i', inventory], env);
      expect([code, refusals]).to.eql([1, 3]);
      expect(stdout.replace(/\s+/g, ' ')).to.include('was not sent');
    });
  }

  it('is refused three times in all, in a diff of two inventories', async () => {
    const other = box.write('other.yaml', readFileSync(inventory, 'utf8'));
    await wproxy({ dir: box.path('') }, ['diff', '-i', inventory, '-i', other], env);
    expect(refusals).to.equal(3);
  });

  it('is tried again in each round of watch', async () => {
    const args = ['watch', '-i', inventory, '--interval', '1s'];
    const { child, done } = startWproxy({ dir: box.path('') }, args, env);
    await waitFor('a second round', () => refusals >= 6, 50_000).finally(() => child.kill());
    await done;
  });
});
