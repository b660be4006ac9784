import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import type { DoctorResult, UrlResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin, LEASE } from '../harness/support/cluster.js';
import {
  expectExit,
  ONLY_WIN_1,
  plantPassword,
  SECRET,
  setProxy,
} from '../harness/support/scenes.js';

describe('wproxy doctor', () => {
  const fleet = useFleet();
  const file = (name: string) => join(fleet().dir, name);
  const hosts = async () => parse(await readFile(file('inventory.yaml'), 'utf8')).hosts;

  async function doctor(...args: string[]) {
    const run = await wproxyJson<DoctorResult>(fleet(), ['doctor', ...args]);
    const named = (outcome: string) =>
      run.json.checks
        .filter((check) => check.outcome === outcome)
        .map(({ name, subject }) => (subject ? `${name} (${subject})` : name));
    return { ...run, passed: named('pass'), warned: named('warn'), failed: named('fail') };
  }

  it('passes a sound fleet, shows its identity, and changes nothing', async () => {
    await plantPassword(fleet());
    const run = await doctor(...ONLY_WIN_1);
    expectExit(run, 0);
    expect(run.warned).to.eql([]);
    expect(run.passed).to.include.members([
      ...['inventory', 'cluster', 'source', 'rollout', 'nodes', 'API server', 'coverage'],
      'permission (create pods/eviction)',
      'permission (watch proxies.config.openshift.io "cluster")',
      ...['SSH', 'host key', 'login', 'administrator', 'PowerShell', 'match', 'proxy']
        .concat('services', 'overrides', 'Antrea')
        .map((name) => `${name} (win-1)`),
    ]);
    const { metadata } = await admin(fleet(), 'GET', '/api/v1/namespaces/kube-system');
    expect(run.stdout).to.include(metadata.uid).and.not.include(SECRET);

    expect(await fleet().host('win-1').machineVariables()).not.to.have.property('HTTP_PROXY');
    expect(await fleet().host('win-1').shutdownScripts()).to.eql([]);
    expect((await fleet().api('GET', LEASE)).status).to.equal(404);
  });

  it('tells a dead host, an unknown key and a refused login apart, with no cluster to ask', async () => {
    const [first, second, third] = await hosts();
    await fleet().host('win-1').misbehave({ sshDown: true });
    await writeFile(file('no_hosts'), '');
    await editInventory(fleet(), {
      'cluster.kubeconfig': './no-such-file',
      hosts: [first, { ...second, knownHosts: './no_hosts' }, { ...third, user: 'no-such-user' }],
    });
    const run = await doctor();
    expectExit(run, 1);
    expect(run.failed).to.eql([
      'cluster',
      'source',
      'SSH (win-1)',
      'host key (win-2)',
      'login (win-3)',
    ]);
  });

  it('finds all that would stop a sync in one go', async () => {
    const [first, second, third] = await hosts();
    await editInventory(fleet(), {
      hosts: [first, { ...second, node: 'win-9' }],
      antrea: { cleanup: 'required', script: 'C:\\k\\missing.ps1' },
    });
    await fleet().host('win-1').setServiceOverride('containerd', 'Environment', ['NO_PROXY=old']);
    await fleet().host('win-3').misbehave({ sshDown: true });
    const url = `http://${third.address}:${third.port}`;
    await setProxy(fleet(), { httpProxy: url, httpsProxy: url, noProxy: '.svc' });

    const run = await doctor();
    expectExit(run, 1);
    expect(run.failed).to.eql([
      ...['proxy (win-1)', 'overrides (win-1)', 'Antrea (win-1)'],
      ...['match (win-2)', 'proxy (win-2)', 'Antrea (win-2)'],
      'coverage',
    ]);
    expect(run.warned).to.eql(['nodes', 'coverage']);
    expect(run.stdout).to.include('does not cover 10.96.0.1');
    for (const { outcome, hint } of run.json.checks)
      if (outcome === 'fail') expect(hint).to.match(/\w/);
  });
});

describe('wproxy doctor, without dialling a host', () => {
  const fleet = useFleet({ reset: 'once' });

  it('reports a broken inventory as a failed check', async () => {
    await writeFile(join(fleet().dir, 'broken.yaml'), 'proxy: { source: openshfit }');
    const run = await wproxyJson<DoctorResult>(fleet(), ['doctor', '-i', 'broken.yaml']);
    expectExit(run, 1);
    expect(run.json.checks).to.have.length(1);
    expect(run.json.checks[0]).to.include({ name: 'inventory', outcome: 'fail' });
  });

  it('says which clients would proxy a URL, and shows no secret from it', async () => {
    const url = `https://me:${SECRET}@10.96.0.1/v2/?token=${SECRET}`;
    const run = await wproxyJson<UrlResult>(fleet(), ['doctor', '--url', url]);
    expectExit(run, 0);
    expect(run.json.verdicts.map(({ client, proxied, entry }) => [client, proxied, entry])).to.eql([
      ['Go', false, '10.96.0.0/12'],
      ['.NET', true, null],
      ['curl', false, '10.96.0.0/12'],
    ]);
    expect(run.stdout).not.to.include(SECRET);
    expect(await fleet().log()).to.eql([]);
  });

  it("takes an image reference for its registry's URL", async () => {
    const run = await wproxyJson<UrlResult>(fleet(), ['doctor', '--url', 'registry.example/web:2']);
    expect([run.code, run.json.url]).to.eql([0, 'https://registry.example']);
  });

  it('refuses a --limit that names no host', async () => {
    const args = ['doctor', '--url', 'https://registry.example', '--limit', 'win-9'];
    const run = await wproxyJson(fleet(), args);
    expect([run.code, run.json.error?.code]).to.eql([1, 'limit-no-match']);
  });

  it('refuses what is no URL', async () => {
    const run = await wproxyJson(fleet(), ['doctor', '--url', 'registry.example']);
    expect([run.code, run.json.error?.code]).to.eql([1, 'url-invalid']);
  });
});
