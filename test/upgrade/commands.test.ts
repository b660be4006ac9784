import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { StatusResult } from '../../src/rollout/results.js';
import { FILES, policyEdits, policyQuery } from '../../src/windows/antrea/registration.js';
import { useFleet } from '../fleet/mocha.js';
import { Machine } from '../sim/host/machine.js';
import { observePolicy } from '../sim/host/operations.js';
import { ISSUING_CA, PROXY_CA, ROOT_CA } from '../support/certificates.js';
import { BIN, editInventory, startWproxy, wproxy, wproxyJson } from '../support/cli.js';
import {
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  logOf,
  turnOf,
  waitForLog,
} from '../support/evidence.js';
import { expectExit, ONLY_WIN_1, wanted } from '../support/scenes.js';
import { ANTREA, WRAPPER } from '../support/windows-host.js';
import { oldBuild } from './old-build.js';

const OLD = { name: '2fdd91d', bin: join(oldBuild(), 'bin', 'wproxy.js') };
const NEW = { name: 'this build', bin: BIN };
const SYNC = ['sync', ...ONLY_WIN_1];

describe('the command lines of 2fdd91d and this build', () => {
  const fleet = useFleet();
  const by = ({ bin }: typeof OLD) => ({ dir: fleet().dir, bin });

  beforeEach(() => editInventory(fleet(), { 'rollout.settle': '0s' }));
  afterEach(() => rm(join(fleet().dir, '.local'), { recursive: true, force: true }));

  async function leaveKubernetes() {
    const { HTTP_PROXY, HTTPS_PROXY, NO_PROXY } = await wanted(fleet());
    const proxy = { httpProxy: HTTP_PROXY, httpsProxy: HTTPS_PROXY, noProxy: NO_PROXY };
    await editInventory(fleet(), { cluster: 'none', proxy });
  }

  async function expectHalted(...versions: (typeof OLD)[]) {
    for (const version of versions) {
      const sync = await wproxyJson(by(version), SYNC);
      expect(sync.json.error?.code, `the sync of ${version.name}`).to.equal('halted');
      expectExit(await wproxy(by(version), ['status']), 1);
    }
  }

  async function expectNotHalted() {
    for (const version of [OLD, NEW]) {
      const sync = await wproxyJson(by(version), [...SYNC, '--max-restarts', '0']);
      expect(sync.json.deferred?.code, `the sync of ${version.name}`).to.equal('restart-limit');
      expectExit(await wproxy(by(version), ['status']), 0);
    }
  }

  /** `first` is alive and then killed while win-1 is down, and `second` has to finish the turn. */
  async function handOver(first: typeof OLD, second: typeof OLD) {
    await fleet().host('win-1').misbehave({ neverReturns: true });
    const run = startWproxy(by(first), SYNC);
    try {
      await waitForLog(fleet(), 'win-1', 'shutdown');
      const refused = await wproxyJson(by(second), ['sync', '--limit', 'win-2']);
      expect(refused.json.deferred?.code).to.equal('lock-held');
    } finally {
      run.child.kill('SIGKILL');
      await run.done;
    }
    const status = await wproxyJson<StatusResult>(by(second), ['status']);
    expect(status.json.turns).to.containSubset([{ host: 'win-1', phase: 'restarting' }]);

    await fleet().host('win-1').misbehave({});
    expectExit(await wproxy(by(second), SYNC), 0);
    await expectHeld(fleet(), 'win-1', await wanted(fleet()));
    expect(await logOf(fleet(), 'shutdown')).to.deep.equal(['win-1 shutdown']);
    expectExit(await wproxy(by(first), ['status']), 0);
  }

  it('wproxy halt stops both, and the resume of 2fdd91d lets both go on', async () => {
    expectExit(await wproxy(by(NEW), ['halt', '--reason', 'change freeze']), 0);
    await expectHalted(OLD, NEW);
    expect((await wproxy(by(OLD), ['status'])).stdout).to.include('change freeze');
    expectExit(await wproxy(by(OLD), ['resume']), 0);
    await expectNotHalted();
  });

  for (const holder of [OLD, NEW]) {
    it(`wproxy halt says whether it stops a run of ${holder.name}, and --wait outlasts it`, async () => {
      await leaveKubernetes();
      await fleet().host('win-1').misbehave({ neverReturns: true });
      const run = startWproxy(by(holder), SYNC);
      await waitForLog(fleet(), 'win-1', 'shutdown');
      const { stdout } = await wproxy(by(NEW), ['halt']);
      expect(stdout.includes('is an older wproxy'), stdout).to.equal(holder === OLD);
      expect(stdout.includes('No further node starts'), stdout).to.equal(holder === NEW);

      const waiting = startWproxy(by(NEW), ['halt', '--wait']);
      await waiting.reached(/Waiting for the run/);
      await fleet().host('win-1').misbehave({});
      expectExit(await waiting.done, 0);
      await run.done;
      await expectHalted(OLD, NEW);
    });
  }

  it('2fdd91d reads a host that has the kinds of setting that it does not know', async () => {
    await writeFile(join(fleet().dir, 'upgrade-ca.pem'), ROOT_CA.pem + ISSUING_CA.pem);
    await editInventory(fleet(), { 'proxy.trustedCA': 'upgrade-ca.pem' });
    expectExit(await wproxy(by(OLD), SYNC), 0);
    await editInventory(fleet(), { 'proxy.winhttp': true });
    expectExit(await wproxy(by(NEW), SYNC), 0);
    expect(await fleet().host('win-1').intermediateCertificates()).to.include(
      ISSUING_CA.thumbprint,
    );

    await editInventory(fleet(), { 'proxy.winhttp': undefined });
    const diff = await wproxyJson(by(OLD), ['diff', ...ONLY_WIN_1]);
    expectExit(diff, 2);
    expect(diff.json.hosts[0].changes.map(({ action, name }) => [action, name])).to.deep.equal([
      ['add', ISSUING_CA.thumbprint],
    ]);
  });

  it("this build replaces 2fdd91d's wrapper of Antrea's cleanup where OVS runs in a pod", async () => {
    await editInventory(fleet(), { proxy: { source: 'none' } });
    expectExit(await wproxy(by(OLD), SYNC), 0);
    const content = btoa((await fleet().host('win-1').readFile(WRAPPER)) ?? '');
    const policy = observePolicy(new Machine(), policyQuery(ANTREA));
    const isReplaced = (...services: string[]) =>
      policyEdits(
        { ...policy, services, files: [{ path: FILES.wrapper, content }] },
        ANTREA,
      ).files.some(({ path }) => path === FILES.wrapper);
    expect(isReplaced('OVSExt')).to.equal(true);
    expect(isReplaced('OVSExt', 'ovsdb-server', 'ovs-vswitchd')).to.equal(false);
  });

  for (const [first, second] of [
    [OLD, NEW],
    [NEW, OLD],
  ]) {
    it(`${second.name} finds no setting to change after ${first.name}, and can roll it back`, async () => {
      await writeFile(join(fleet().dir, 'upgrade-ca.pem'), PROXY_CA.pem);
      await editInventory(fleet(), { 'proxy.trustedCA': 'upgrade-ca.pem', env: { SITE: 'ams' } });
      expectExit(await wproxy(by(first), SYNC), 0);
      const { json } = await wproxyJson(by(second), SYNC);
      // 2fdd91d puts back its own wrapper of Antrea's cleanup, which this build then accepts.
      expect(json.hosts[0].changes.map(({ kind }) => kind)).to.eql(
        second === OLD ? ['shutdown-script'] : [],
      );
      expectExit(await wproxy(by(first), ['diff', ...ONLY_WIN_1]), 0);

      expectExit(await wproxy(by(second), ['rollback', ...ONLY_WIN_1]), 0);
      await expectHeld(fleet(), 'win-1', {}, ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'SITE']);
      expect(await fleet().host('win-1').rootCertificates()).not.to.include(PROXY_CA.thumbprint);
      await expectDisruptions(fleet(), [...turnOf('win-1'), ...turnOf('win-1')]);

      await expectHalted(first, second);
      expectExit(await wproxy(by(first), ['resume']), 0);
      await expectNotHalted();
    });

    it(`${second.name} respects the Lease of ${first.name}, and finishes its turn`, async () => {
      await handOver(first, second);
      await expectNothingLeft(fleet());
    });

    it(`${second.name} does the same with the local lock of ${first.name}`, async () => {
      await leaveKubernetes();
      await handOver(first, second);
    });
  }
});
