import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { ConfigResult } from '../../src/report/types.js';
import type { HistoryResult } from '../../src/results/history.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { EXPIRED_CA, PROXY_CA, SECOND_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { eventsOf, expectUntouched, leaseOf } from '../harness/support/evidence.js';
import { type Receiver, startReceiver } from '../harness/support/receiver.js';
import { expectExit, expectNoLeak, ONLY_WIN_1, SECRET } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';

const REASON = `CHG-7 <!channel> & http://svc:${SECRET}@proxy.example`;
const MASKED_REASON = 'CHG-7 <!channel> & http://svc:***@proxy.example';

/** The change is a CA, which needs no restart here. rotation.test.ts has one that does. */
describe('a change under change control', () => {
  const fleet = useFleet({ reset: 'once' });
  let receiver: Receiver;
  let revision: string;

  const setBundle = (...authorities: { pem: string }[]) =>
    writeFile(join(fleet().dir, 'ca.pem'), authorities.map(({ pem }) => pem).join(''));
  const runs = async () => (await wproxyJson<HistoryResult>(fleet(), ['history'])).json.runs;
  const events = () => receiver.take().map(({ event }) => event);

  before(async () => {
    receiver = await startReceiver();
    await setBundle(PROXY_CA);
    await editInventory(fleet(), {
      name: 'ams-prod',
      proxy: { source: 'none', trustedCA: 'ca.pem' },
      'antrea.cleanup': 'off',
      'rollout.restartOnCaChange': false,
      'notify.webhook': receiver.url,
    });
  });

  after(async () => {
    await receiver.stop();
    await rm(join(fleet().dir, '.local'), { recursive: true, force: true });
  });

  it('names the cluster, the revision and the time in each format', async () => {
    const config = await wproxyJson<ConfigResult>(fleet(), ['config']);
    revision = config.json.revision!;
    expect(revision).to.match(/^[\da-f]{12}$/);
    expect(config.json.cluster).to.equal('ams-prod');
    expect(Date.parse(config.json.time!)).to.be.closeTo(Date.now(), 600_000);
    await expectNoLeak(fleet(), config);

    const heading = new RegExp(`Cluster ams-prod, revision ${revision}, at \\d{4}-.*Z`);
    const [text, markdown, junit] = await Promise.all([
      wproxy(fleet(), ['config']),
      wproxy(fleet(), ['diff', ...ONLY_WIN_1, '-o', 'markdown', '--metrics-file', 'diff.prom']),
      wproxy(fleet(), ['verify', ...ONLY_WIN_1, '-o', 'junit']),
    ]);
    expect(text.stdout).to.match(heading);
    expect(markdown.stdout).to.match(heading);
    expect(junit.stdout)
      .to.include(`<property name="revision" value="${revision}"/>`)
      .and.to.include('<property name="cluster" value="ams-prod"/>')
      .and.to.include('<property name="time"');
  });

  it('changes nothing, records nothing and sends nothing for another revision', async () => {
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1, '--revision', '0123456789ab']);
    expectExit(sync, 1);
    expect(sync.json.error).to.include({ code: 'revision-not-approved' });
    expect(sync.json.error?.message).to.include(revision).and.to.include('0123456789ab');
    await expectUntouched(fleet(), 'win-1');
    expect(await leaseOf(fleet())).to.equal(undefined);
    expect(events()).to.eql([]);
  });

  it('keeps watch waiting until the inventory approves', async () => {
    await editInventory(fleet(), { 'rollout.revision': '000000000000' });
    const watch = startWatch(fleet(), [...ONLY_WIN_1, '--interval', '1s', '--reason', REASON]);
    try {
      expect((await watch.result(1)).error?.code).to.equal('revision-not-approved');
      const approve = () => editInventory(fleet(), { 'rollout.revision': revision.toUpperCase() });
      const { run } = await watch.after(approve, 'changed');
      expect(run).to.include({ command: 'sync', revision, reason: MASKED_REASON });
      expect(await runs())
        .to.have.length(1)
        .and.to.containSubset([run]);
    } finally {
      await watch.stop();
    }
    expect(await fleet().host('win-1').rootCertificates()).to.include(PROXY_CA.thumbprint);
  });

  it('has told the webhook, the Events and the history why', async () => {
    const told = receiver.take();
    const [, started, finished] = told;
    expect(told.map(({ event }) => event)).to.eql(['failed', 'started', 'finished', 'recovered']);
    expect(started.text).to.include('ams-prod').and.to.include('CHG-7 &lt;!channel&gt; &amp; ');
    expect(finished.text).to.include('1 host changed: win-1');
    expect(JSON.stringify([started, finished])).not.to.include(SECRET);
    expect((await eventsOf(fleet()))[0].message).to.include(`reason: ${MASKED_REASON}`);

    const history = await wproxy(fleet(), ['history']);
    expect(history.stdout)
      .to.include(MASKED_REASON)
      .and.to.include(`+ trusted CA ${PROXY_CA.subject}`)
      .and.to.match(/win-1 +changed, from \S+Z to \S+Z/);
    await expectNoLeak(fleet(), history);
  });

  it('sends a halt once, and records it and its end', async () => {
    expectExit(await wproxy(fleet(), ['halt', '--reason', 'pulls fail']), 0);
    expectExit(await wproxy(fleet(), ['sync', '--limit', 'win-2']), 1);
    expectExit(await wproxy(fleet(), ['resume', '--reason', 'mended']), 0);
    expect(events()).to.eql(['halted']);
    expect((await runs()).map(({ command, reason }) => [command, reason])).to.eql([
      ['resume', 'mended'],
      ['halt', 'pulls fail'],
      ['sync', MASKED_REASON],
    ]);
  });

  it('serves a later host with the same approval, though the receiver is silent', async () => {
    receiver.behaviour.status = 'silence';
    const sync = await wproxyJson(fleet(), ['sync', '--limit', 'win-2', '--revision', revision]);
    receiver.behaviour.status = 200;
    expectExit(sync, 0);
    expect(sync.json.result).to.equal('changed');
    expect(sync.json.warnings.join()).to.match(/"started": no answer.*"finished": no answer/);
    await expectNoLeak(fleet(), sync);
  });

  it('keeps the history on this machine with cluster: none', async () => {
    await setBundle(PROXY_CA, SECOND_CA, EXPIRED_CA);
    await editInventory(fleet(), {
      cluster: 'none',
      name: undefined,
      'rollout.revision': undefined,
    });
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 0);
    expect(sync.json.cluster).to.equal('none');
    expect((await runs()).map(({ id }) => id)).to.eql([sync.json.run?.id]);
  });

  it('prints only the warnings of a --quiet run that finds all in sync', async () => {
    const sync = await wproxy(fleet(), ['sync', '--quiet', ...ONLY_WIN_1]);
    expectExit(sync, 0);
    expect(sync.stdout).to.equal('');
    expect(sync.stderr).to.match(/^Warning: .*Example Expired CA.*\n$/);
  });

  it('has labelled the metrics with the name', async () => {
    const metrics = await readFile(join(fleet().dir, 'diff.prom'), 'utf8');
    for (const sample of metrics
      .trim()
      .split('\n')
      .filter((row) => !row.startsWith('#'))) {
      expect(sample).to.match(/^\w+\{cluster="ams-prod"[,}]/);
    }
  });
});
