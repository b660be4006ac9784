import { expect } from 'chai';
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
    expect(output).to.include('No\\\\u000a\\# big\\\\u000a1. one\\\\u000a---\n');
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
