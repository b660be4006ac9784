import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { hostAddress } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { nodeObject } from '../harness/fleet/objects.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';

const NODES = '/api/v1/nodes';

/** The change is a CA, which needs no restart here. */
describe("a stale Node with win-3's address, in a selector's pool", () => {
  const fleet = useFleet({ reset: 'once' });
  const file = (name: string) => join(fleet().dir, name);

  before(async () => {
    const { hosts } = parse(await readFile(file('inventory.yaml'), 'utf8'));
    const blocks = hosts.map(
      ({ address, port }: Record<string, string>, index: number) =>
        `Host ${hostAddress(index + 1)}\n  HostName ${address}\n  Port ${port}\n`,
    );
    await writeFile(file('pool_config'), blocks.join(''));
    await writeFile(file('ca.pem'), PROXY_CA.pem);
    await editInventory(fleet(), {
      hosts: [{ selector: 'kubernetes.io/os=windows' }],
      proxy: { source: 'none', trustedCA: 'ca.pem' },
      'ssh.config': './pool_config',
      'antrea.cleanup': 'off',
      'rollout.restartOnCaChange': false,
      'rollout.settle': '0s',
    });
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    await admin(
      fleet(),
      'POST',
      NODES,
      nodeObject({ name: 'win-old', address: hostAddress(3) }, '1'),
    );
  });

  after(() => fleet().api('DELETE', `${NODES}/win-old`));

  it('fails only the two Nodes that clash', async () => {
    const diff = await wproxyJson(fleet(), ['diff']);
    expectExit(diff, 1);
    expect(
      diff.json.hosts.map(({ name, status }) => `${name} ${status}`),
      diff.stdout,
    ).to.deep.equal(['win-1 in-sync', 'win-2 drift', 'win-3 failed', 'win-old failed']);
  });

  it('lets another host be rolled back', async () => {
    expectExit(await wproxy(fleet(), ['rollback', ...ONLY_WIN_1]), 0);
    expect(await fleet().host('win-1').rootCertificates()).not.to.include(PROXY_CA.thumbprint);
  });
});
