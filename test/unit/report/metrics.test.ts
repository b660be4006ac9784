import { expect } from 'chai';
import { fail, pass } from '../../../src/commands/doctor/checks.js';
import { diagnosis } from '../../../src/commands/doctor/doctor.js';
import { type MetricsInput, renderMetrics } from '../../../src/report/metrics.js';
import { fleet, host } from './results.js';

const after = (previous: string | null, result: MetricsInput['result'], more = {}) =>
  renderMetrics({
    ...{ result, durationMs: 0, now: new Date(2000_000), previous },
    ...{ inventory: { path: '/a.yaml', isRead: true }, exists: (path) => !path.includes('gone') },
    ...more,
  });
const rowsOf = (text: string, metric: string) => text.match(new RegExp(`^${metric}.*`, 'gm')) ?? [];

describe('metrics', () => {
  const LAST_SUCCESS = 'wproxy_last_success_timestamp_seconds';
  const metrics = (status: Parameters<typeof fleet>[1], seconds: number, previous: string | null) =>
    after(
      previous,
      fleet('sync', status, [host('a'), host('b', { status: 'changed', restarted: true })]),
      {
        durationMs: 1234.4,
        now: new Date(seconds * 1000),
      },
    );

  it('gives every status, also at zero', () => {
    const rows = metrics('changed', 1000, null).split('\n');
    expect(rows.filter((row) => !/^#|_result/.test(row))).to.deep.equal([
      'wproxy_hosts{status="in-sync"} 1',
      'wproxy_hosts{status="changed"} 1',
      'wproxy_hosts{status="drift"} 0',
      'wproxy_hosts{status="deferred"} 0',
      'wproxy_hosts{status="failed"} 0',
      'wproxy_restarts 1',
      'wproxy_run_duration_seconds 1.234',
      'wproxy_last_run_timestamp_seconds 1000',
      `${LAST_SUCCESS} 1000`,
      '',
    ]);
    expect(rows).to.include.members([
      '# TYPE wproxy_hosts gauge',
      'wproxy_last_run_result{status="changed"} 1',
    ]);
  });

  it('carries the last success over runs that do not succeed', () => {
    let file = metrics('in-sync', 1000, null);
    for (const status of ['failed', 'drift', 'deferred'] as const) {
      file = metrics(status, 2000, file);
      expect(file).to.include(`\n${LAST_SUCCESS} 1000\n`);
    }
    expect(metrics('in-sync', 3000, file)).to.include(`\n${LAST_SUCCESS} 3000\n`);
  });

  it('counts a run that --limit narrowed as no success', () => {
    const limited = { ...fleet('sync', 'in-sync', [host('a')]), limited: true as const };
    expect(after(metrics('in-sync', 1000, null), limited)).to.include(`\n${LAST_SUCCESS} 1000\n`);
  });

  it('counts a rollback as no success', () => {
    const rolledBack = fleet('rollback', 'changed', [host('a', { status: 'changed' })]);
    expect(after(metrics('in-sync', 1000, null), rolledBack)).to.include(
      `\n${LAST_SUCCESS} 1000\n`,
    );
  });

  it('shows a halt until a run sees that it is gone', () => {
    const run = fleet('sync', 'failed', []);
    const [halted, lifted] = [true, false].map((halted) => ({ ...run, halted }));
    const file = after(after(null, halted), run);
    expect(file).to.include('\nwproxy_halted 1\n');
    expect(after(file, lifted)).to.include('\nwproxy_halted 0\n');
  });

  it("keeps doctor's figures apart from a sync's in one file", () => {
    const refused = fail('proxy in use', { message: 'refused' });
    const sound = after(metrics('in-sync', 1000, null), diagnosis([pass('SSH', 'answers')]));
    expect(sound.split('\n')).to.include.members([
      `${LAST_SUCCESS} 1000`,
      'wproxy_hosts{status="changed"} 1',
      'wproxy_doctor_last_success_timestamp_seconds 2000',
    ]);
    const broken = after(null, diagnosis([refused, refused]));
    expect(metrics('in-sync', 3000, broken).split('\n')).to.include.members([
      'wproxy_doctor_checks{check="proxy in use",outcome="fail"} 2',
      'wproxy_doctor_last_success_timestamp_seconds 0',
    ]);
  });

  it('does not let a passing doctor hide a sync that fails or has stopped', () => {
    const file = after(metrics('failed', 1000, null), diagnosis([pass('SSH', 'answers')]));
    expect(file.split('\n')).to.include.members([
      'wproxy_last_run_result{status="failed"} 1',
      'wproxy_last_run_timestamp_seconds 1000',
    ]);
  });

  for (const previous of [null, 'junk', `${LAST_SUCCESS} soon`]) {
    it(`knows of no success after the file ${previous}`, () => {
      expect(metrics('failed', 2000, previous)).to.include(`\n${LAST_SUCCESS} 0\n`);
    });
  }
});

describe('metrics by name', () => {
  const error = { step: 'observe', code: 'ssh-unreachable', message: '', hint: '' } as const;

  it('name at most 20 hosts, failed ones first, until they are in sync', () => {
    const drifted = Array.from({ length: 500 }, (_, n) => host(`w${n}`, { status: 'drift' }));
    const hosts = [host('good'), ...drifted, host('a"\\\n}', { status: 'failed', error })];
    const file = after(null, fleet('diff', 'failed', hosts));
    const rows = rowsOf(file, 'wproxy_host_not_in_sync');
    expect(rows).to.have.length(20);
    expect(rows[0]).to.equal(
      String.raw`wproxy_host_not_in_sync{host="a\"\\ }",status="failed",code="ssh-unreachable"} 1`,
    );
    expect(rowsOf(after(file, diagnosis([])), 'wproxy_host_not_in_sync')).to.eql(rows);
    expect(after(file, fleet('sync', 'in-sync', [host('good')]))).not.to.include('not_in_sync');
  });

  it('give the expiry of each CA, also while the source is unreadable, until it is removed', () => {
    const ca = { thumbprint: 'AB', subject: 'CN=Corp, cluster="x"', expires: '1970-01-02T00:00Z' };
    const run = fleet('sync', 'in-sync', []);
    const file = after(after(null, run, { certificates: [ca] }), run);
    expect(rowsOf(file, 'wproxy_ca')).to.eql([
      String.raw`wproxy_ca_expiry_timestamp_seconds{subject="CN=Corp, cluster=\"x\"",thumbprint="AB"} 86400`,
    ]);
    expect(after(file, run, { certificates: [] })).not.to.include('wproxy_ca');
  });
});

describe('inventories that share a metrics file', () => {
  type Step = [path: string, name: string | undefined, outcome: 'ok' | 'fails' | 'unread'];

  /** Whether the last run failed, by label. */
  function failuresAfter(steps: Step[], file: string | null = null) {
    for (const [path, name, outcome] of steps) {
      const result = fleet('sync', outcome === 'ok' ? 'in-sync' : 'failed', []);
      file = after(file, result, { inventory: { path, name, isRead: outcome !== 'unread' } });
    }
    expect(rowsOf(file!, '# TYPE wproxy_hosts')).to.have.length(1);
    const rows = file!.matchAll(
      /^wproxy_last_run_result\{(?:cluster="(.*)",)?status="failed"\} (.)/gm,
    );
    return [...rows].map(([, cluster = 'no label', value]) => `${cluster} ${value}`).sort();
  }

  const [A, B]: Step[] = [
    ['/a', 'a', 'ok'],
    ['/b', 'b "\\', 'ok'],
  ];
  const B_LABEL = String.raw`b \"\\`;
  const CASES: [string, Step[], string[]][] = [
    ['are each kept', [A, B, ['/a', 'a', 'fails']], ['a 1', `${B_LABEL} 0`]],
    [
      'keep their label when unreadable',
      [B, A, ['/b', undefined, 'unread']],
      ['a 0', `${B_LABEL} 1`],
    ],
    ['leave nothing of an old name', [A, ['/a', 'new', 'ok']], ['new 0']],
    ['leave nothing of an old path', [A, ['/moved', 'a', 'fails']], ['a 1']],
    ['leave nothing of a mistyped path', [A, ['/gone', undefined, 'unread'], A], ['a 0']],
    [
      'do not blame another for a first run that fails',
      [A, ['/b', undefined, 'unread']],
      ['a 0', 'no label 1'],
    ],
    ['leave nothing of that run', [A, ['/b', undefined, 'unread'], B], ['a 0', `${B_LABEL} 0`]],
    [
      'are each kept without names',
      [
        ['/a', undefined, 'ok'],
        ['/b', undefined, 'ok'],
        ['/a', undefined, 'fails'],
      ],
      ['/a 1', 'no label 0'],
    ],
    [
      'take the place of a checkout that is gone',
      [
        ['/gone', undefined, 'fails'],
        ['/b', undefined, 'ok'],
      ],
      ['no label 0'],
    ],
  ];
  for (const [title, steps, expected] of CASES) {
    it(title, () => expect(failuresAfter(steps)).to.eql(expected));
  }

  it('leave nothing of the unlabelled series of an earlier release', () => {
    expect(failuresAfter([A], 'wproxy_last_run_result{status="failed"} 1\n')).to.eql(['a 0']);
  });
});
