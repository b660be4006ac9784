import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseDocument } from 'yaml';
import { useFleet } from '../harness/fleet/mocha.js';
import { labExtras } from '../harness/lab/extras.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { expectUntouched } from '../harness/support/evidence.js';

const PASSWORD = 'PlantedHeron7';

describe('a sync that a real server refuses', () => {
  const fleet = useFleet({ reset: 'once' });

  async function refusal() {
    const { code, json, stdout, stderr } = await wproxyJson(fleet(), ['sync', '--limit', 'win-1']);
    expect(code, stdout).to.equal(1);
    expect(stdout + stderr).not.to.include(PASSWORD);
    await expectUntouched(fleet(), 'win-1');
    return json.error;
  }

  it('stops before any write when the proxy wants another password', async () => {
    const url = await labExtras(fleet()).startProxy({ user: 'svc', password: 'another' });
    await editInventory(fleet(), {
      proxy: { httpsProxy: url.replace('//', `//svc:${PASSWORD}@`), noProxy: ['10.96.0.1'] },
    });
    expect((await refusal())?.code).to.equal('proxy-credentials-refused');
  });

  it('does not read a 403 for the Proxy as no proxy', async () => {
    const path = join(fleet().dir, 'kubeconfig');
    const kubeconfig = parseDocument(await readFile(path, 'utf8'));
    kubeconfig.setIn(['users', 0, 'user', 'as'], 'no-roles');
    await writeFile(path, String(kubeconfig));
    await editInventory(fleet(), { proxy: { source: 'openshift' } });
    const error = await refusal();
    expect(error?.code).to.equal('api-forbidden');
    expect(error?.message).to.include('proxies');
  });
});
