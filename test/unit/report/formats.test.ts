import { expect } from 'chai';
import { fail, pass } from '../../../src/commands/doctor/checks.js';
import { diagnosis } from '../../../src/commands/doctor/doctor.js';
import { type MetricsInput, renderMetrics } from '../../../src/report/metrics.js';
import { render } from '../../../src/report/render.js';
import {
  OUTPUT_FORMATS,
  type CommandResult,
  type OutputFormat,
} from '../../../src/report/types.js';
import { drifted, everyKind, failed, fleet, host } from './results.js';

const as = (format: OutputFormat, result: CommandResult) =>
  render(result, format, { color: format !== 'text', columns: null });
const PROBLEM = { code: 'lock-held', message: 'Another run holds the lock', hint: 'Wait.' };

describe('every result in every format', () => {
  for (const result of everyKind('a\x1b[2J\x07\r\0\x9b\u202e\ud800\uffffz')) {
    for (const format of OUTPUT_FORMATS) {
      it(`spells out the control characters in ${result.command} as ${format}`, () => {
        const output = as(format, result);
        expect(output)
          .to.include('u001b')
          .and.match(/[^\n]\n$/);
        expect(output.replaceAll('\n', '')).not.to.match(/[\p{Cc}\p{Cs}\u202e\uffff]/u);
      });
    }

    it(`gives ${result.command} as JSON unchanged, after schemaVersion`, () => {
      const parsed = JSON.parse(as('json', result));
      expect(parsed).to.deep.equal({ schemaVersion: 1, ...result });
      expect(Object.keys(parsed)[0]).to.equal('schemaVersion');
    });
  }
});

describe('Markdown', () => {
  it('leads with the summary, and lists the changes', () => {
    expect(as('markdown', fleet('diff', 'drift', [drifted('win-1')])))
      .to.include(
        '## wproxy diff\n\n**1 host: 1 drifted. A sync will restart 1.**\n\n### win-1: drift\n',
      )
      .and.include('- \\~ NO\\_PROXY\n  - \\- .old.example\n  - \\+ .corp.example\n');
  });

  it("keeps users' text as text", () => {
    for (const result of everyKind('<b>*x*</b> [a](b) `c` | &lt; @team #12 :100:')) {
      const output = as('markdown', result);
      expect(output).to.include('&lt;b&gt;\\*x\\*&lt;/b&gt; \\[a\\](b) \\`c\\` \\| &amp;lt;');
      expect(output).not.to.match(/<b>|\[a\]|@team|#12|:100:/);
    }
  });

  it('lets no line of a message start a heading or a list', () => {
    const output = as(
      'markdown',
      fleet('diff', 'failed', [failed('win-1', 'No\n# big\n1. one\n---')]),
    );
    expect(output).to.include('  - \\# big\n  - 1\\. one\n  - \\---\n');
  });
});

describe('JUnit', () => {
  const verdicts = (result: CommandResult) =>
    [...as('junit', result).matchAll(/<testcase [^>]* name="(.*?)"(?:>\s*<([\w-]+))?/g)].map(
      ([, name, tag]) => `${name} ${tag ?? 'passed'}`,
    );

  it('makes drift a failure, a failure an error and a deferral skipped', () => {
    const hosts = [
      host('a'),
      drifted('b'),
      failed('c'),
      host('d', { status: 'deferred', deferred: PROBLEM }),
    ];
    const result = fleet('diff', 'failed', hosts);
    expect(verdicts(result)).to.deep.equal(['a passed', 'b failure', 'c error', 'd skipped']);
    expect(as('junit', result))
      .to.include('<testsuite name="wproxy diff" tests="4" failures="1" errors="1" skipped="1">')
      .and.include('<error type="ssh-unreachable" message="Connection refused">');
  });

  it('has a case for a run that failed or was put off as a whole', () => {
    expect(verdicts(fleet('sync', 'failed', [host('a')], { error: PROBLEM }))).to.deep.equal([
      'a passed',
      'run error',
    ]);
    expect(verdicts(fleet('sync', 'deferred', [], { deferred: PROBLEM }))).to.deep.equal([
      'run skipped',
    ]);
  });

  it("has a case for each of doctor's checks", () => {
    const doctor = everyKind('x').find(({ command }) => command === 'doctor')!;
    expect(verdicts(doctor)).to.deep.equal(['inventory system-out', 'ssh: x failure']);
  });

  it("keeps users' text as text", () => {
    for (const result of everyKind('<b a="1">&]]>')) {
      const output = as('junit', result);
      expect(output).to.include('&lt;b a=&quot;1&quot;&gt;&amp;]]&gt;');
      expect(output).not.to.match(/<b|\]\]>|&(?!lt;|gt;|amp;|quot;)/);
    }
  });
});

describe('metrics', () => {
  const LAST_SUCCESS = 'wproxy_last_success_timestamp_seconds';
  const metrics = (status: Parameters<typeof fleet>[1], seconds: number, previous: string | null) =>
    renderMetrics({
      result: fleet('sync', status, [host('a'), host('b', { status: 'changed', restarted: true })]),
      durationMs: 1234.4,
      now: new Date(seconds * 1000),
      previous,
    });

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

  const after = (previous: string | null, result: MetricsInput['result']) =>
    renderMetrics({ result, durationMs: 0, now: new Date(2000_000), previous });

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
