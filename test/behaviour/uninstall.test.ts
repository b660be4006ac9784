import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { UninstallResult } from '../../src/report/types.js';
import type { HistoryResult } from '../../src/results/history.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { applyManifests, deleteManifests, useAccount } from '../harness/lab/accounts.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { eventsOf, expectDisruptions, leaseOf, LEDGER } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';

const FOLDER = 'C:\\Windows\\wproxy';
const SCRIPT_LIST = 'C:\\Windows\\System32\\GroupPolicy\\Machine\\Scripts\\psscripts.ini';
const THEIR_SCRIPT = 'C:\\ops\\flush.ps1';

/** The setting is a CA, which needs no restart here. */
describe('uninstall', () => {
  const fleet = useFleet({ reset: 'once' });
  const uninstall = (...flags: string[]) =>
    wproxyJson<UninstallResult>(fleet(), ['uninstall', '--yes', ...flags]);
  const notes = async () =>
    Object.keys((await leaseOf(fleet()))?.metadata.annotations).filter((key) =>
      key.startsWith('wproxy/'),
    );

  before(async () => {
    // Only the lab's API server knows RBAC. This role may not delete a Lease.
    if (fleet().kind === 'lab') {
      await applyManifests(fleet(), ['rbac']);
      await useAccount(fleet(), 'wproxy-sync');
    }
    await writeFile(join(fleet().dir, 'ca.pem'), PROXY_CA.pem);
    await editInventory(fleet(), {
      proxy: { source: 'none', trustedCA: 'ca.pem' },
      'rollout.restartOnCaChange': false,
    });
    const theirs = `[Shutdown]\r\n0CmdLine=${THEIR_SCRIPT}\r\n0Parameters=\r\n`;
    await fleet().host('win-1').writeFile(SCRIPT_LIST, theirs);
    expectExit(await wproxy(fleet(), ['sync', '--limit', 'win-1,win-2']), 0);
  });

  after(async () => {
    if (fleet().kind === 'lab') await deleteManifests(fleet());
  });

  it('only shows its plan where it cannot ask', async () => {
    const plan = await wproxy(fleet(), ['uninstall', ...ONLY_WIN_1]);
    expectExit(plan, 3);
    expect(plan.stdout)
      .to.include('To remove: the ledger')
      .and.to.include('To remove: the shutdown script')
      .and.to.include('set proxy.source to none and run wproxy sync');
    expect(await fleet().host('win-1').readFile(LEDGER)).to.be.a('string');
  });

  it("leaves the settings, other people's entries and, with --limit, the records", async () => {
    const host = fleet().host('win-1');
    await host.writeFile(`${FOLDER}\\theirs.txt`, 'kept');
    const run = await uninstall(...ONLY_WIN_1, '--reason', 'CHG-8');
    expectExit(run, 0);
    expect(run.json).to.containSubset({ result: 'changed', records: { status: 'kept' } });
    expect(await host.readFile(LEDGER)).to.equal(null);
    expect(await host.readFile(`${FOLDER}\\antrea-shutdown.ps1`)).to.equal(null);
    expect(await host.readFile(`${FOLDER}\\theirs.txt`)).to.equal('kept');
    expect(await host.readFile(SCRIPT_LIST))
      .to.include(THEIR_SCRIPT)
      .and.not.to.include('wproxy');
    expect(await host.rootCertificates()).to.include(PROXY_CA.thumbprint);

    const { runs } = (await wproxyJson<HistoryResult>(fleet(), ['history'])).json;
    expect(runs[0]).to.include({ command: 'uninstall', reason: 'CHG-8' });
  });

  it('removes a damaged ledger and its draft, and then the records', async () => {
    const host = fleet().host('win-2');
    for (const path of [LEDGER, `${LEDGER}.new`]) await host.writeFile(path, '{"old password');
    expect(await notes()).to.include('wproxy/history');
    const run = await uninstall('--reason', 'CHG-9');
    expectExit(run, 0);
    expect(run.json.hosts.map(({ status }) => status)).to.eql(['in-sync', 'changed', 'in-sync']);
    for (const path of [LEDGER, `${LEDGER}.new`, `${FOLDER}\\lock`]) {
      expect(await host.readFile(path)).to.equal(null);
    }
    expect(await host.shutdownScripts()).to.eql([]);
    expect(await notes()).to.eql([]);
    expect((await eventsOf(fleet())).map(({ message }) => message).join()).to.include('CHG-9');
    await expectDisruptions(fleet(), []);
  });
});
